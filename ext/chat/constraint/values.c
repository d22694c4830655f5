#include "ext/chat/constraint/variant.h"
#include "ext/chat/format/markers.h"

/* No schema lists this name, so it finds what a schema says of the names that it does not list. */
#define UNLISTED_NAME LITERAL("\x01unlisted")

Spelling *ct_json_spelling(Grammar *grammar, bool has_lines, ct_value avoided) {
    Spelling *spelling = allocate(grammar->run, sizeof *spelling);
    if (!spelling)
        return NULL;
    Term *space = ct_fixed_pattern(grammar, "space", has_lines ? "( |\\n[ \\t]{0,40})?" : " ?");
    Term *margin = has_lines ? space : empty_term(grammar);
    *spelling = (Spelling){
        .quotings = {{LITERAL("\""), LITERAL("\""), .has_escapes = true, .avoided = avoided}},
        .quoting_count = 1,
        .true_word = ct_text_term(grammar, LITERAL("true")),
        .false_word = ct_text_term(grammar, LITERAL("false")),
        .null_word = ct_text_term(grammar, LITERAL("null")),
        .open_array = JOINED(grammar, ct_one_character(grammar, '['), margin),
        .close_array = JOINED(grammar, margin, ct_one_character(grammar, ']')),
        .open_object = JOINED(grammar, ct_one_character(grammar, '{'), margin),
        .close_object = JOINED(grammar, margin, ct_one_character(grammar, '}')),
        .comma = JOINED(grammar, ct_one_character(grammar, ','), space),
        .colon = ct_fixed_pattern(grammar, "colon", ": ?"),
    };
    return spelling;
}

static const Spelling *spelling_for(const Spelling *spelling, JsonType container) {
    const Spelling *own = container == JSON_ARRAY ? spelling->of_arrays : spelling->of_objects;
    return own ? own : spelling;
}

static Term *key_term(Grammar *grammar, const Spelling *spelling, ct_value name) {
    Term *term = spelling->has_bare_keys ? ct_key_term(grammar, NULL, name) : NULL;
    for (size_t i = 0; i < spelling->quoting_count; i++)
        term = CHOICE(grammar, term, ct_key_term(grammar, &spelling->quotings[i], name));
    return term;
}

/* ---- Constants ---- */

static Term *constant_term(Grammar *grammar, const Spelling *spelling, ct_value value);

static Term *constant_array(Grammar *grammar, const Spelling *spelling, ct_value array) {
    ct_items items = ct_items_of(grammar->run, array);
    Terms parts = {0};
    for (size_t i = 0; i < items.count; i++) {
        if (i > 0)
            PUSH(grammar->run, parts, spelling->comma);
        PUSH(grammar->run, parts, constant_term(grammar, spelling, items.values[i]));
    }
    return SEQUENCE(grammar, spelling->open_array, ct_sequence(grammar, parts.items, parts.count),
                    spelling->close_array);
}

static Term *constant_object(Grammar *grammar, const Spelling *spelling, ct_value object) {
    ct_entries entries = ct_entries_of(grammar->run, object);
    Members members = {.separator = spelling->comma};
    for (size_t i = 0; i < entries.count; i++) {
        ct_value name = entries.values[i].key;
        if (!is_string(name))
            return NULL;
        Term *term = SEQUENCE(grammar, key_term(grammar, spelling, name), spelling->colon,
                              constant_term(grammar, spelling, entries.values[i].value));
        if (!term)
            return NULL;
        PUSH(grammar->run, members.listed, (Member){name, ct_rule(grammar, "member", term), true});
    }
    return SEQUENCE(grammar, spelling->open_object, ct_members_term(grammar, members, NULL),
                    spelling->close_object);
}

static Term *constant_term(Grammar *grammar, const Spelling *spelling, ct_value value) {
    ct_run *run = grammar->run;
    unsigned type = ct_json_type(value);
    Term *term = NULL;
    if (type == JSON_NULL)
        return spelling->null_word;
    if (type == JSON_BOOLEAN)
        return value.as.integer ? spelling->true_word : spelling->false_word;
    if (type & JSON_NUMBER)
        return ct_text_term(grammar, ct_to_json(run, value));
    for (size_t i = 0; type == JSON_STRING && i < spelling->quoting_count; i++)
        term = CHOICE(grammar, term, ct_exact_string(grammar, &spelling->quotings[i], value));
    if (type & (JSON_ARRAY | JSON_OBJECT) && nest(run)) {
        spelling = spelling_for(spelling, type);
        term = type == JSON_ARRAY ? constant_array(grammar, spelling, value)
                                  : constant_object(grammar, spelling, value);
        unnest(run);
    }
    return term;
}

/* A constant may still fail another keyword of its schema. Finding that out means going through all
 * constants again, so it is done only if there is such a keyword. */
static bool may_refuse_constants(const Variant *variant) {
    const uint64_t harmless = 1U << KEY_TYPE | 1U << KEY_DESCRIPTION | 1U << KEY_DEFAULT |
                              1U << KEY_ENUM | 1U << KEY_CONST | 1U << KEY_NULLABLE |
                              1U << KEY_REF | 1U << KEY_ALL_OF | 1U << KEY_ANY_OF;
    for (const Part *part = variant->parts; part; part = part->next)
        if (part->keywords->present & ~harmless)
            return true;
    return false;
}

static Term *constants_term(Grammar *grammar, const Spelling *spelling, Schema schema,
                            const Variant *variant, unsigned types) {
    ct_run *run = grammar->run;
    ct_items constants = ct_items_of(run, variant->constants);
    bool needs_check = may_refuse_constants(variant);
    Terms choices = {0};
    for (size_t i = 0; i < constants.count; i++) {
        ct_value value = constants.values[i];
        if (ct_json_type(value) & types && (!needs_check || ct_schema_allows(run, schema, value)))
            PUSH(run, choices, constant_term(grammar, spelling, value));
    }
    Term *term = ct_choice(grammar, choices.items, choices.count);
    /* llguidance follows one lexeme of many words faster than many lexemes. */
    bool has_containers = variant->types & (JSON_ARRAY | JSON_OBJECT);
    return has_containers ? term : JOINED(grammar, term);
}

/* ---- Strings ---- */

/* Only one of a string's lengths, patterns and formats is enforced. Lengths come first, since a
 * call that broke them would be refused. */
static Term *string_term(Grammar *grammar, const Quoting *quoting, const Variant *variant) {
    static const Keyword shapes[] = {KEY_PATTERN, KEY_FORMAT};
    CountRange length = ct_variant_counts(variant, KEY_MIN_LENGTH, KEY_MAX_LENGTH);
    Term *term = NULL;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        for (const Part *part = variant->parts; part; part = part->next) {
            ct_value given = keyword(part->keywords, shapes[i]);
            if (is_undefined(given))
                continue;
            Term *shaped = NULL;
            if (!term && length.least <= 1 && length.most == UNLIMITED)
                shaped = shapes[i] == KEY_PATTERN
                             ? ct_matching_string(grammar, quoting, given, length.least == 0)
                             : ct_formatted_string(grammar, quoting, given);
            if (shaped)
                term = shaped;
            else
                ct_note_keyword(grammar, ct_keyword_name(shapes[i]));
        }
    }
    return term ? term : ct_counted_string(grammar, quoting, length.least, length.most);
}

/* ---- Arrays and objects ---- */

static Term *item_term(Grammar *grammar, const Spelling *spelling, const Variant *variant,
                       size_t index) {
    const MemberStyle *style = spelling->item_style;
    Schema schema = ct_variant_item(grammar->run, variant, index);
    if (style)
        return style->member(grammar, style, LITERAL(""), schema);
    return ct_value_term(grammar, spelling, schema, JSON_ANY);
}

/* The items with schemas of their own, or else the first, come before the repeat of the others. */
static Term *array_term(Grammar *grammar, const Spelling *spelling, const Variant *variant) {
    CountRange count = ct_variant_counts(variant, KEY_MIN_ITEMS, KEY_MAX_ITEMS);
    size_t prefix = ct_variant_prefix(grammar->run, variant), leading = prefix ? prefix : 1;
    if (count.least > count.most)
        return NULL;
    if (leading > count.most)
        leading = count.most;
    Term *comma = spelling->item_style ? spelling->item_style->separator : spelling->comma;
    Term *other = ct_rule(grammar, "item", item_term(grammar, spelling, variant, prefix));
    Term *rest = ct_repeat(grammar, SEQUENCE(grammar, comma, other),
                           count.least > leading ? count.least - leading : 0,
                           count.most == UNLIMITED ? UNLIMITED : count.most - leading);
    for (size_t i = leading; i-- > 0;) {
        Term *item = i < prefix ? item_term(grammar, spelling, variant, i) : other;
        rest = SEQUENCE(grammar, item, rest);
        if (i > 0)
            rest = ct_rule(grammar, "items", SEQUENCE(grammar, comma, rest));
        if (i >= count.least)
            rest = optional_term(grammar, rest);
    }
    if (spelling->item_style)
        return rest;
    return SEQUENCE(grammar, spelling->open_array, rest, spelling->close_array);
}

static Term *members_term(Grammar *grammar, const MemberStyle *style, const Variant *variant,
                          bool takes_others) {
    ct_run *run = grammar->run;
    ct_value names = ct_variant_names(run, variant);
    ct_entries entries = ct_entries_of(run, names);
    Members members = {.separator = style->separator};
    for (size_t i = 0; i < entries.count && !run->failed; i++) {
        ct_value name = entries.values[i].key;
        Term *term = style->member(grammar, style, name, ct_variant_member(run, variant, name));
        Member member = {name, ct_rule(grammar, "member", term),
                         entries.values[i].value.as.integer};
        if (member.term)
            PUSH(run, members.listed, member);
        else if (member.is_required)
            return NULL;
    }
    Schema others = ct_variant_member(run, variant, UNLISTED_NAME);
    Term *other = NULL;
    if (takes_others && !forbids_all(others.node) && !run->failed)
        other = ct_rule(grammar, "other",
                        style->member(grammar, style, ct_as_list(run, names), others));
    return ct_members_term(grammar, members, other);
}

static Term *object_member(Grammar *grammar, const MemberStyle *style, ct_value name,
                           Schema schema) {
    const Spelling *spelling = style->spelling;
    return SEQUENCE(grammar, key_term(grammar, spelling, name), spelling->colon,
                    ct_value_term(grammar, spelling, schema, JSON_ANY));
}

static Term *object_term(Grammar *grammar, const Spelling *spelling, const Variant *variant) {
    if (spelling->member_style)
        return members_term(grammar, spelling->member_style, variant, true);
    MemberStyle style = {object_member, spelling->comma, spelling, NULL};
    bool is_closed = spelling->has_only_listed_keys &&
                     !is_undefined(ct_variant_keyword(variant, KEY_PROPERTIES)) &&
                     is_undefined(ct_variant_keyword(variant, KEY_ADDITIONAL_PROPERTIES));
    return SEQUENCE(grammar, spelling->open_object,
                    members_term(grammar, &style, variant, !is_closed), spelling->close_object);
}

/* ---- Any value ---- */

static void add_variant(Grammar *grammar, const Spelling *spelling, const Variant *variant,
                        unsigned types, Terms *choices) {
    ct_run *run = grammar->run;
    for (size_t i = 0; types & JSON_STRING && i < spelling->quoting_count; i++)
        PUSH(run, *choices, string_term(grammar, &spelling->quotings[i], variant));
    if (types & JSON_NUMBER)
        PUSH(run, *choices,
             ct_number_term(grammar, ct_lower_bound(run, variant), ct_upper_bound(run, variant),
                            types & JSON_FRACTION));
    if (types & JSON_BOOLEAN)
        PUSH(run, *choices, CHOICE(grammar, spelling->true_word, spelling->false_word));
    if (types & JSON_NULL)
        PUSH(run, *choices, spelling->null_word);
    if (types & JSON_ARRAY)
        PUSH(run, *choices, array_term(grammar, spelling_for(spelling, JSON_ARRAY), variant));
    if (types & JSON_OBJECT)
        PUSH(run, *choices, object_term(grammar, spelling_for(spelling, JSON_OBJECT), variant));
}

static Term *variants_term(Grammar *grammar, const Spelling *spelling, Schema schema,
                           Variants variants, unsigned types) {
    ct_run *run = grammar->run;
    Terms choices = {0};
    if (!nest(run))
        return NULL;
    ct_note_unenforced(grammar, variants);
    for (size_t i = 0; i < variants.count && !run->failed; i++) {
        const Variant *variant = &variants.items[i];
        if (is_undefined(variant->constants))
            add_variant(grammar, spelling, variant, variant->types & types, &choices);
        else
            PUSH(run, choices, constants_term(grammar, spelling, schema, variant, types));
    }
    unnest(run);
    return ct_choice(grammar, choices.items, choices.count);
}

/* A schema is known by its text, since the reader of schemas makes new nodes where it joins some.
 * The subject stands for the document, which gives references their meaning. */
static ct_value key_of_schema(Grammar *grammar, const Spelling *spelling, Schema schema,
                              unsigned types) {
    ct_run *run = grammar->run;
    if (!ct_is_mapping(schema.node))
        return ct_format(run, "any %p %u", (const void *)spelling, types);
    ct_value text = ct_to_json(run, schema.node);
    if (run->failed)
        return text;
    return ct_format(run, "value %p %u %.*s %.*s", (const void *)spelling, types,
                     STRING_ARGS(grammar->subject), STRING_ARGS(text));
}

/* A container may hold itself, so it is a rule that has its name before it has its body. */
static Term *container_rule(Grammar *grammar, const Spelling *spelling, Schema schema,
                            Variants variants, unsigned types) {
    ct_value key = key_of_schema(grammar, spelling, schema, types);
    Term *rule;
    if (ct_recall_term(grammar, key, &rule))
        return rule;
    rule = ct_remember_term(grammar, key, ct_open_rule(grammar, "value"));
    if (!rule)
        return NULL;
    rule->as.rule.body = variants_term(grammar, spelling, schema, variants, types);
    if (rule->as.rule.body)
        return rule;
    if (rule->as.rule.was_recalled)
        ct_fail_as(grammar->run, CT_ERROR_DATA, "a part of %.*s holds itself, and allows no value",
                   STRING_ARGS(grammar->subject));
    return ct_remember_term(grammar, key, NULL);
}

Term *ct_value_term(Grammar *grammar, const Spelling *spelling, Schema schema, unsigned types) {
    if (!spelling || grammar->run->failed)
        return NULL;
    Variants variants = ct_variants_of(grammar->run, schema);
    for (size_t i = 0; i < variants.count; i++)
        if (variants.items[i].types & types & (JSON_ARRAY | JSON_OBJECT))
            return container_rule(grammar, spelling, schema, variants, types);
    return variants_term(grammar, spelling, schema, variants, types);
}

/* ---- A call's arguments ---- */

Term *ct_arguments_term(Grammar *grammar, const MemberStyle *style, ct_value tool,
                        ct_value parameters) {
    ct_run *run = grammar->run;
    grammar->subject = ct_format(run, "the schema of the tool '%.*s'", STRING_ARGS(tool));
    if (run->failed)
        return NULL;
    Schema schema = schema_of(parameters);
    Variants variants = ct_variants_of(run, schema);
    bool takes_others = ct_takes_other_names(run, schema);
    Terms choices = {0};
    ct_note_unenforced(grammar, variants);
    for (size_t i = 0; i < variants.count; i++) {
        if (!is_undefined(variants.items[i].constants))
            ct_note_keyword(grammar, ct_keyword_name(KEY_ENUM));
        if (variants.items[i].types & JSON_OBJECT)
            PUSH(run, choices, members_term(grammar, style, &variants.items[i], takes_others));
    }
    Term *term = ct_rule(grammar, "arguments", ct_choice(grammar, choices.items, choices.count));
    if (!term)
        ct_add_grammar_notice(
            grammar, ct_format(run,
                               "the grammar leaves out the tool '%.*s', since no arguments "
                               "fit its schema",
                               STRING_ARGS(tool)));
    return term;
}

Term *ct_arguments_object(Grammar *grammar, const Spelling *spelling, ct_value tool,
                          ct_value parameters) {
    MemberStyle style = {object_member, spelling->comma, spelling, NULL};
    return SEQUENCE(grammar, spelling->open_object,
                    ct_arguments_term(grammar, &style, tool, parameters), spelling->close_object);
}
