/* The terms for arguments that are written one by one, each with its key. */
#include "ext/chat/constraint/calls.h"
#include "runtime/text.h"

/* An argument's pattern, and the spelling of the values that go in it. */
typedef struct ArgumentPattern {
    ct_value head, closer; /* before and after the value */
    Spelling *spelling;
} ArgumentPattern;

typedef struct ArgumentStyle {
    MemberStyle style;
    ArgumentPattern of_strings, of_others;
    ct_value words; /* the description's */
    bool is_raw;    /* strings have no quotes, and run up to the closer */
} ArgumentStyle;

/* ---- One argument ---- */

static Term *typed_argument(Grammar *grammar, const ArgumentStyle *style, Filling filling,
                            Schema schema, unsigned types) {
    const ArgumentPattern *pattern = types == JSON_STRING ? &style->of_strings : &style->of_others;
    Term *value = ct_value_term(grammar, pattern->spelling, schema, types);
    if (!value)
        return NULL;
    ct_value closer = pattern->closer;
    /* A raw string has come with the start of its closer, as a quoted one does with its quote. */
    if (style->is_raw && types == JSON_STRING)
        closer = from(closer, end_of(lead_of(closer)));
    return SEQUENCE(grammar, JOINED(grammar, ct_filled_pattern(grammar, pattern->head, filling)),
                    value, JOINED(grammar, ct_filled_pattern(grammar, closer, filling)));
}

static Term *argument_term(Grammar *grammar, const MemberStyle *base, ct_value name,
                           Schema schema) {
    static const struct {
        JsonType type;
        const char *name; /* in the description's `words` */
    } kinds[] = {{JSON_INTEGER, "integer"}, {JSON_FRACTION, "number"}, {JSON_BOOLEAN, "true"},
                 {JSON_NULL, "null"},       {JSON_ARRAY, "array"},     {JSON_OBJECT, "object"}};
    const ArgumentStyle *style = base->data;
    /* A grammar cannot say that a key which the model chose must come again. */
    if (!is_string(name) && find_text(style->of_others.closer, ct_hole(HOLE_KEY)))
        return NULL;
    Filling filling = {.key = ct_key_term(grammar, NULL, name)};
    Term *term = typed_argument(grammar, style, filling, schema, JSON_STRING);
    /* The kinds in a row that have the same word make one choice. */
    unsigned types = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        ct_value word = ct_string_at(grammar->run, style->words, kinds[i].name);
        types |= kinds[i].type;
        if (i + 1 < COUNT_OF(kinds) &&
            same_string(word, ct_string_at(grammar->run, style->words, kinds[i + 1].name)))
            continue;
        filling.word = size_of(word) ? ct_text_term(grammar, word) : NULL;
        term = CHOICE(grammar, term, typed_argument(grammar, style, filling, schema, types));
        types = 0;
    }
    return term;
}

/* ---- Patterns ---- */

/* Its spelling is still JSON's. */
static ArgumentPattern cut_at_value(Grammar *grammar, ct_value pattern, ct_value calls) {
    Spelling *spelling = ct_json_spelling(grammar, false, ct_list(grammar->run));
    if (spelling)
        ct_add_words(grammar, spelling, ct_get(grammar->run, calls, "values"));
    return (ArgumentPattern){text_before(pattern, ct_hole(HOLE_VALUE)),
                             text_after(pattern, ct_hole(HOLE_VALUE)), spelling};
}

/* What would end a raw value, or be taken for the start of the next argument. */
static void add_raw_signs(ct_run *run, ct_value signs, ArgumentPattern pattern) {
    ct_value rest = pattern.closer, closing = lead_of(ct_take_piece(&rest));
    if (size_of(closing) == 0)
        closing = ct_first_unit(pattern.closer);
    if (size_of(closing) && !string_is(closing, " "))
        ct_append(run, signs, closing);
    ct_value opener = ct_first_unit(trimmed(pattern.head));
    if (size_of(opener) > 2 && *opener.as.bytes == '<')
        ct_add_once(run, signs, opener);
}

/* Gives a pattern its raw strings, and the signs that no value in it may hold. */
static ct_value spell_raw(ct_run *run, ArgumentPattern pattern, ct_value calls,
                          ct_value prose_signs) {
    Spelling *spelling = pattern.spelling;
    ct_value avoided = ct_list(run), closer = lead_of(pattern.closer);
    /* With no closer, only punctuation ends a value. A string that has some needs JSON's quotes. */
    if (size_of(pattern.closer) == 0) {
        for (const char *sign = ",()[]{}<\"'\n"; *sign; sign++)
            ct_append(run, avoided, make_string(sign, 1, STRING_ASCII));
        spelling->quotings[spelling->quoting_count++] =
            (Quoting){closer, closer, .avoided = avoided};
        return ct_list(run);
    }
    add_raw_signs(run, avoided, pattern);
    ct_add_foot_signs(run, avoided, calls, prose_signs);
    spelling->quotings[0] =
        (Quoting){.open = LITERAL(""),
                  .close = closer,
                  .avoided = avoided,
                  .has_entities = ct_truth(run, ct_get(run, calls, "entities"))};
    if (ct_truth(run, ct_get(run, calls, "cdata"))) {
        ct_value opener = LITERAL("<![CDATA["), end = LITERAL("]]>");
        ct_append(run, avoided, opener);
        spelling->quotings[spelling->quoting_count++] = (Quoting){
            opener, JOIN(run, end, closer), .avoided = ct_list_of(run, &end, 1, FLAVOR_LIST)};
    }
    return avoided;
}

static ArgumentStyle *new_style(Grammar *grammar, ArgumentPattern pattern, ct_value separator) {
    ArgumentStyle *style = pattern.spelling ? allocate(grammar->run, sizeof *style) : NULL;
    if (!style)
        return NULL;
    *style = (ArgumentStyle){.style = {.member = argument_term,
                                       .separator = ct_marked_text(grammar, separator),
                                       .data = style},
                             .of_strings = pattern,
                             .of_others = pattern,
                             .is_raw = true};
    return style;
}

/* For a sample such as `<item>{value}</item><item>{value}</item>`; NULL if it is of another kind.
 * The strings in elements have no `<`, which could be taken for an element inside. */
static ArgumentStyle *element_style(Grammar *grammar, ct_value calls, const char *kind) {
    ct_run *run = grammar->run;
    ct_value sample = pattern_in(run, ct_get(run, calls, "values"), kind),
             hole = ct_hole(HOLE_VALUE);
    ct_value head = text_before(sample, hole), closer = text_after(text_after(sample, hole), hole);
    ct_value gap = text_before(text_after(sample, hole), hole), sign = LITERAL("<");
    if (!find_text(head, sign) || !find_text(closer, sign) ||
        !is_blank(ct_without_prefix(gap, JOIN(run, closer, head))))
        return NULL;
    ct_value separator = text_before(text_after(gap, closer), head);
    ArgumentStyle *style =
        new_style(grammar, cut_at_value(grammar, JOIN(run, head, hole, closer), calls), separator);
    if (style)
        style->of_others.spelling->quotings[0] = (Quoting){
            LITERAL(""), lead_of(closer), .avoided = ct_list_of(run, &sign, 1, FLAVOR_LIST)};
    return style;
}

static void spell_containers(Grammar *grammar, Spelling *spelling, ct_value calls,
                             const Quoting *own, ct_value avoided) {
    ct_value values = ct_get(grammar->run, calls, "values");
    Spelling *of_arrays = ct_spelling_of_sample(grammar, values, "array", own, avoided);
    Spelling *of_objects = ct_spelling_of_sample(grammar, values, "object", own, avoided);
    ArgumentStyle *items = own ? NULL : element_style(grammar, calls, "array");
    ArgumentStyle *members = own ? NULL : element_style(grammar, calls, "object");
    if (!of_arrays || !of_objects)
        return;
    of_arrays->item_style = items ? &items->style : NULL;
    of_objects->member_style = members ? &members->style : NULL;
    Spelling *holders[] = {spelling, items ? items->of_others.spelling : NULL,
                           members ? members->of_others.spelling : NULL};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        if (holders[i]) {
            holders[i]->of_arrays = of_arrays;
            holders[i]->of_objects = of_objects;
        }
    }
}

static ArgumentPattern pattern_of(Grammar *grammar, ct_value calls, const char *key,
                                  ct_value prose_signs) {
    ct_run *run = grammar->run;
    ArgumentPattern pattern = cut_at_value(grammar, pattern_in(run, calls, key), calls);
    ct_items quotes = ct_items_at(run, calls, "quotes");
    if (!pattern.spelling)
        return pattern;
    if (quotes.count == 0) {
        spell_containers(grammar, pattern.spelling, calls, NULL,
                         spell_raw(run, pattern, calls, prose_signs));
        return pattern;
    }
    bool has_escapes = ct_truth(run, ct_get(run, calls, "escapes"));
    Quoting inner = ct_own_quoting(
        run, quotes, has_escapes || ct_truth(run, ct_get(run, calls, "inner_escapes")));
    ct_set_quoting(pattern.spelling, ct_own_quoting(run, quotes, has_escapes));
    spell_containers(grammar, pattern.spelling, calls, &inner, ct_list(run));
    return pattern;
}

const MemberStyle *ct_argument_style(Grammar *grammar, ct_value calls, ct_value prose_signs) {
    ct_run *run = grammar->run;
    ArgumentStyle *style = new_style(grammar, pattern_of(grammar, calls, "argument", prose_signs),
                                     pattern_in(run, calls, "between_arguments"));
    if (!style)
        return NULL;
    style->words = ct_get(run, calls, "words");
    style->is_raw = ct_items_at(run, calls, "quotes").count == 0;
    if (size_of(ct_string_at(run, calls, "string_argument")))
        style->of_strings = pattern_of(grammar, calls, "string_argument", prose_signs);
    return run->failed ? NULL : &style->style;
}
