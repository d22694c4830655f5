#include "runtime/spell.h"

static bool matches_pattern(const Binding *pattern, ct_value name, ct_value *key) {
    const char *star = memchr(pattern->name.as.bytes, '*', size_of(pattern->name));
    size_t before = (size_t)(star - pattern->name.as.bytes),
           after = size_of(pattern->name) - before - 1;
    if (size_of(name) < before + after ||
        !same_bytes(name.as.bytes, pattern->name.as.bytes, before) ||
        !same_bytes(end_of(name) - after, star + 1, after))
        return false;
    *key = substring(name, name.as.bytes + before, end_of(name) - after);
    return true;
}

const Binding *ct_find_spell(const Registry *registry, ct_value name, ct_dialect dialect,
                             ct_value *key) {
    const Binding *spell = ct_registry_find(registry, CT_SPELL, name, dialect);
    *key = ct_undefined();
    if (spell && (spell->row->shape == CT_SYNTAX || !memchr(name.as.bytes, '*', size_of(name))))
        return spell;
    for (spell = registry->patterns; spell; spell = spell->older_pattern)
        if (matches_pattern(spell, name, key) &&
            (!spell->row->dialects || spell->row->dialects & 1U << dialect))
            return spell;
    return NULL;
}

int ct_parameter_named(const Binding *row, ct_value name) {
    int position = row->count - 1;
    while (position >= 0 && !same_string(row->parameters[position].name, name))
        position--;
    return position;
}

uint16_t ct_spell_signature(const Binding *spell) {
    const unsigned parsed =
        CT_EVERYDAY | CT_NAME_BODY | CT_EXACT_BODY | CT_CODE_BODY | CT_RUNS_TO_END | CT_MAY_BE_TEXT;
    const ct_intrinsic *row = spell->row;
    return (uint16_t)(1U << 15 | (row->traits & parsed) | (row->where & 3) << 6 |
                      (unsigned)row->shape << 8 | takes(spell, "body") << 10 |
                      needs_body(spell) << 11 | takes(spell, "rest") << 12 |
                      (row->within != NULL) << 13);
}
