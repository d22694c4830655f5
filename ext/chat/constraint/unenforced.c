/* The notices for keywords that a grammar does not enforce. */
#include "ext/chat/constraint/variant.h"

void ct_note_keyword(Grammar *grammar, const char *keyword) {
    ct_add_grammar_notice(grammar,
                          ct_format(grammar->run, "the grammar cannot enforce '%s' in %.*s",
                                    keyword, STRING_ARGS(grammar->subject)));
}

/* Whether a keyword's value rules anything out. */
static bool is_binding(const Variant *variant, Keyword which, ct_value value) {
    if (is_undefined(value))
        return false;
    bool is_zero_or_false =
        (is_type(value, CT_INTEGER) || is_type(value, CT_BOOLEAN)) && value.as.integer == 0;
    if (which == KEY_UNIQUE_ITEMS || which == KEY_MIN_PROPERTIES)
        return !is_zero_or_false;
    if (which == KEY_MULTIPLE_OF && is_type(value, CT_INTEGER) && value.as.integer == 1)
        return variant->types & JSON_FRACTION;
    return true;
}

static void note_keywords(Grammar *grammar, const Variant *variant) {
    static const struct {
        Keyword keyword;
        unsigned types; /* of the values that it is about */
    } unenforced[] = {
        {KEY_NOT, JSON_ANY},
        {KEY_IF, JSON_ANY},
        {KEY_DYNAMIC_REF, JSON_ANY},
        {KEY_MULTIPLE_OF, JSON_NUMBER},
        {KEY_UNIQUE_ITEMS, JSON_ARRAY},
        {KEY_CONTAINS, JSON_ARRAY},
        {KEY_UNEVALUATED_ITEMS, JSON_ARRAY},
        {KEY_PATTERN_PROPERTIES, JSON_OBJECT},
        {KEY_UNEVALUATED_PROPERTIES, JSON_OBJECT},
        {KEY_PROPERTY_NAMES, JSON_OBJECT},
        {KEY_MIN_PROPERTIES, JSON_OBJECT},
        {KEY_MAX_PROPERTIES, JSON_OBJECT},
        {KEY_DEPENDENT_REQUIRED, JSON_OBJECT},
        {KEY_DEPENDENT_SCHEMAS, JSON_OBJECT},
    };
    if (variant->skipped)
        ct_note_keyword(grammar, variant->skipped);
    for (const Part *part = variant->parts; part; part = part->next) {
        for (size_t i = 0; i < COUNT_OF(unenforced); i++) {
            Keyword which = unenforced[i].keyword;
            if (variant->types & unenforced[i].types &&
                is_binding(variant, which, keyword(part->keywords, which)))
                ct_note_keyword(grammar, ct_keyword_name(which));
        }
    }
}

/* ---- oneOf ---- */

/* Whether one schema allows only constants, and none that the other allows. */
static bool have_different_constants(ct_run *run, Schema one, Schema other) {
    Variants variants = ct_variants_of(run, one);
    for (size_t i = 0; i < variants.count; i++) {
        if (is_undefined(variants.items[i].constants))
            return false;
        ct_items constants = ct_items_of(run, variants.items[i].constants);
        for (size_t j = 0; j < constants.count; j++)
            if (ct_schema_allows(run, other, constants.values[j]))
                return false;
    }
    return true;
}

/* Whether surely no value fits both: by their types, or by a member that tells them apart. */
static bool are_apart(ct_run *run, const Variant *one, const Variant *other) {
    if (!is_undefined(one->constants) && !is_undefined(other->constants))
        return true;
    unsigned shared = one->types & other->types;
    if (shared != JSON_OBJECT)
        return shared == 0;
    ct_entries names = ct_entries_of(run, ct_variant_names(run, one));
    for (size_t i = 0; i < names.count; i++) {
        ct_value name = names.values[i].key;
        Schema own = ct_variant_member(run, one, name),
               others = ct_variant_member(run, other, name);
        if (names.values[i].value.as.integer &&
            (forbids_all(others.node) || have_different_constants(run, own, others)))
            return true;
    }
    return false;
}

/* A grammar reads `oneOf` as `anyOf`, which is the same if no value fits two choices. Constants are
 * checked one by one, so they need no such proof. Each variant is compared with those before it. */
static bool may_break_one_of(ct_run *run, Variants variants, const Variant *variant) {
    if (is_undefined(ct_variant_keyword(variant, KEY_ONE_OF)))
        return false;
    bool are_all_apart = true;
    for (const Variant *other = variants.items; other < variant && are_all_apart && spend(run, 8);
         other++) {
        Checkpoint checkpoint = checkpoint_open(run);
        are_all_apart = are_apart(run, variant, other);
        checkpoint_release(run, checkpoint);
    }
    return !are_all_apart;
}

void ct_note_unenforced(Grammar *grammar, Variants variants) {
    for (size_t i = 0; i < variants.count; i++) {
        const Variant *variant = &variants.items[i];
        if (is_undefined(variant->constants))
            note_keywords(grammar, variant);
        if (may_break_one_of(grammar->run, variants, variant))
            ct_note_keyword(grammar, ct_keyword_name(KEY_ONE_OF));
    }
}
