/* The terms for arguments that are written one by one, each with its key. */
#include "ext/chat/constraint/calls.h"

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

/* ---- Spellings ---- */

/* A constant as the description has it, or as JSON does. The reader takes both. */
static Term *either_word(Grammar *grammar, ct_value word, Term *json) {
    if (!json || size_of(word) == 0 || same_string(word, json->as.text))
        return json;
    return CHOICE(grammar, ct_text_term(grammar, word), json);
}

static void add_words(Grammar *grammar, Spelling *spelling, ct_value values) {
    ct_run *run = grammar->run;
    spelling->true_word =
        either_word(grammar, ct_string_at(run, values, "true"), spelling->true_word);
    spelling->false_word =
        either_word(grammar, ct_string_at(run, values, "false"), spelling->false_word);
    spelling->null_word =
        either_word(grammar, ct_string_at(run, values, "null"), spelling->null_word);
}

static bool has_python_quotes(const Quoting *quoting) {
    return string_is(quoting->open, "'") && quoting->has_escapes;
}

/* Python takes double quotes for a string that holds a single one. */
static void set_quoting(Spelling *spelling, Quoting quoting) {
    spelling->quotings[0] = spelling->quotings[1] = quoting;
    spelling->quotings[1].open = spelling->quotings[1].close = LITERAL("\"");
    spelling->quoting_count = has_python_quotes(&quoting) ? 2 : 1;
}

/* The format's own quotes. */
static Quoting own_quoting(ct_run *run, ct_value calls, ct_items quotes) {
    Quoting quoting = {.open = ct_to_string(run, quotes.values[0]),
                       .close = ct_to_string(run, quotes.values[quotes.count - 1]),
                       .has_escapes = ct_truth(run, ct_get(run, calls, "escapes")),
                       .avoided = ct_list(run)};
    if (quoting.has_escapes && size_of(quoting.close) == 1)
        return quoting;
    if (size_of(quoting.close) != 1) {
        ct_append(run, quoting.avoided, quoting.close);
        return quoting;
    }
    /* With no escapes, a quote ends its string only before one of these. */
    for (const char *next = ",:)]}<"; *next; next++)
        ct_append(run, quoting.avoided,
                  ct_format(run, "%.*s %c", STRING_ARGS(quoting.close), *next));
    return quoting;
}

/* The notation that a description's sample of an array or an object shows: JSON, Python's, or one
 * with the format's own quotes. `own` is NULL if it has none. */
static const Spelling *spelling_of_sample(Grammar *grammar, ct_value values, const char *kind,
                                          const Quoting *own, ct_value avoided) {
    ct_run *run = grammar->run;
    Spelling *spelling = ct_json_spelling(grammar, false, avoided);
    ct_value sample = pattern_in(run, values, kind);
    ct_value before_value = text_before(sample, ct_hole(HOLE_VALUE));
    if (!spelling || size_of(before_value) == 0)
        return spelling;
    bool has_own_quotes = own && size_of(own->open) > 1 && find_text(before_value, own->open);
    if (has_own_quotes) {
        set_quoting(spelling, *own);
        add_words(grammar, spelling, values);
        spelling->has_bare_keys = true;
    } else if (end_of(before_value)[-1] == '\'') {
        set_quoting(spelling, (Quoting){LITERAL("'"), LITERAL("'"), true, false, avoided});
        add_words(grammar, spelling,
                  RECORD(run, "true", LITERAL("True"), "false", LITERAL("False"), "null",
                         LITERAL("None")));
    }
    return spelling;
}

/* What would end a raw value, or be taken for the start of the next argument. */
static ct_value signs_of_raw_value(ct_run *run, ct_value calls, ArgumentPattern pattern) {
    ct_value signs = ct_list(run), closer = pattern.closer;
    ct_value closing = lead_of(ct_take_piece(&closer));
    if (size_of(closing) == 0) {
        closer =
            size_of(pattern.closer) ? pattern.closer : pattern_in(run, calls, "between_arguments");
        closing = ct_first_unit(closer);
    }
    if (size_of(closing) && !string_is(closing, " "))
        ct_append(run, signs, closing);
    ct_value opener = ct_first_unit(trimmed(pattern.head));
    if (size_of(opener) > 2 && *opener.as.bytes == '<')
        ct_add_once(run, signs, opener);
    return signs;
}

static ArgumentPattern pattern_of(Grammar *grammar, ct_value calls, const char *key) {
    ct_run *run = grammar->run;
    ct_value whole = pattern_in(run, calls, key), values = ct_get(run, calls, "values");
    ArgumentPattern pattern = {text_before(whole, ct_hole(HOLE_VALUE)),
                               text_after(whole, ct_hole(HOLE_VALUE)), NULL};
    ct_items quotes = ct_items_at(run, calls, "quotes");
    ct_value avoided = quotes.count ? ct_list(run) : signs_of_raw_value(run, calls, pattern);
    Quoting quoting = {.open = LITERAL(""),
                       .close = lead_of(pattern.closer),
                       .has_entities = ct_truth(run, ct_get(run, calls, "entities")),
                       .avoided = avoided};
    if (quotes.count)
        quoting = own_quoting(run, calls, quotes);
    pattern.spelling = run->failed ? NULL : ct_json_spelling(grammar, false, avoided);
    if (!pattern.spelling)
        return pattern;
    const Quoting *own = quotes.count ? &quoting : NULL;
    set_quoting(pattern.spelling, quoting);
    add_words(grammar, pattern.spelling, values);
    pattern.spelling->of_arrays = spelling_of_sample(grammar, values, "array", own, avoided);
    pattern.spelling->of_objects = spelling_of_sample(grammar, values, "object", own, avoided);
    return pattern;
}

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

const MemberStyle *ct_argument_style(Grammar *grammar, ct_value calls) {
    ct_run *run = grammar->run;
    ArgumentStyle *style = allocate(run, sizeof *style);
    if (!style)
        return NULL;
    *style = (ArgumentStyle){
        .style = {.member = argument_term,
                  .separator = ct_marked_text(grammar, pattern_in(run, calls, "between_arguments")),
                  .data = style},
        .of_others = pattern_of(grammar, calls, "argument"),
        .words = ct_get(run, calls, "words"),
        .is_raw = ct_items_at(run, calls, "quotes").count == 0};
    style->of_strings = size_of(ct_string_at(run, calls, "string_argument"))
                            ? pattern_of(grammar, calls, "string_argument")
                            : style->of_others;
    return run->failed ? NULL : &style->style;
}
