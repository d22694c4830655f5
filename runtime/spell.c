#include "runtime/spell.h"

#include "runtime/access.h"
#include "runtime/command.h"
#include "runtime/effects.h"
#include "runtime/unicode.h"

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
    if (spell && !memchr(name.as.bytes, '*', size_of(name)))
        return spell;
    for (spell = registry->patterns; spell; spell = spell->older_pattern)
        if (spell->name.as.bytes[0] == name.as.bytes[0] && matches_pattern(spell, name, key) &&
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

/* `allowed` may name a spell by its row, as `set:task.*`; as it is written; or by its first word.
 */
static bool is_listed(ct_run *run, ct_value allowed, const Binding *spell, ct_value key) {
    const char *name = spell->row->name, *star = strchr(name, '*');
    if (ct_contains(run, allowed, spell->name))
        return true;
    return star && is_string(key) &&
           ct_contains(
               run, allowed,
               ct_format(run, "%.*s%.*s%s", (int)(star - name), name, STRING_ARGS(key), star + 1));
}

bool ct_may_cast(ct_run *run, const Binding *spell, ct_value key) {
    const ct_intrinsic *row = spell->row;
    /* In a template, the author's own spells are not the model's doing. Nor is how text is shown.
     */
    if ((!run->reply && (row->where & CT_IN_TEMPLATES)) || row->shape != CT_TAG || row->within)
        return true;
    ct_value allowed = ct_node_part(run, LITERAL("allowed"));
    if (!ct_is_list(allowed) || is_listed(run, allowed, spell, key))
        return !run->failed;
    return ct_is_allowed(run, make_string(row->name, strcspn(row->name, ":"), 0));
}

static ct_value prepare(ct_run *run, const Binding *spell, ct_value name, ct_value value) {
    bool is_body = string_is(name, "body");
    value = ct_to_string(run, value);
    if (!ct_failed(value) && !(has_trait(spell, CT_KEEPS_VIEWS) && is_body))
        value = ct_view_of(run, value, CT_TEXT);
    return !ct_failed(value) && is_body && has_trait(spell, CT_NAME_BODY) ? trimmed(value) : value;
}

ct_value ct_cast(ct_run *run, const Binding *spell, const ct_arguments *arguments) {
    unsigned lacking = spell->row->grants & ~run->setup.grants;
    ct_value key = ct_undefined(), *values = allocate_array(run, arguments->named, sizeof *values);
    for (size_t i = 0; values && i < arguments->named; i++) {
        values[i] =
            prepare(run, spell, arguments->names[i], arguments->values[arguments->count + i]);
        key = string_is(arguments->names[i], "key") ? values[i] : key;
    }
    if (run->failed || !ct_may_cast(run, spell, key))
        return failure();
    if (lacking) {
        ct_fail(run, "<%s> needs the grant '%s', which this run does not have (--allow)",
                spell->row->name, ct_grant_name(lacking));
        run->failure.quotes_nothing = true;
        return failure();
    }
    return ct_bind_and_call(run, spell,
                            &(ct_arguments){values, 0, arguments->names, arguments->named});
}
