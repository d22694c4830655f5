/* The spellings of values that a description shows, in formats whose arguments are not JSON. */
#include "ext/chat/constraint/calls.h"

/* A constant as the description has it, or as JSON does. The reader takes both. */
static Term *either_word(Grammar *grammar, ct_value word, Term *json) {
    if (!json || size_of(word) == 0 || same_string(word, json->as.text))
        return json;
    return CHOICE(grammar, ct_text_term(grammar, word), json);
}

void ct_add_words(Grammar *grammar, Spelling *spelling, ct_value values) {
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

void ct_set_quoting(Spelling *spelling, Quoting quoting) {
    spelling->quotings[0] = spelling->quotings[1] = quoting;
    spelling->quotings[1].open = spelling->quotings[1].close = LITERAL("\"");
    spelling->quoting_count = has_python_quotes(&quoting) ? 2 : 1;
}

Quoting ct_own_quoting(ct_run *run, ct_items quotes, bool has_escapes) {
    Quoting quoting = {.open = ct_to_string(run, quotes.values[0]),
                       .close = ct_to_string(run, quotes.values[quotes.count - 1]),
                       .has_escapes = has_escapes,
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

/* The double quote of a template that escapes its JSON for HTML; "" for any other. */
static ct_value quote_entity_in(ct_value sample) {
    if (find_text(sample, LITERAL("&#34;")))
        return LITERAL("&#34;");
    return find_text(sample, LITERAL("&quot;")) ? LITERAL("&quot;") : LITERAL("");
}

Spelling *ct_spelling_of_sample(Grammar *grammar, ct_value values, const char *kind,
                                const Quoting *own, ct_value avoided) {
    ct_run *run = grammar->run;
    Spelling *spelling = ct_json_spelling(grammar, false, avoided);
    ct_value sample = pattern_in(run, values, kind);
    ct_value before_value = text_before(sample, ct_hole(HOLE_VALUE));
    if (!spelling || size_of(before_value) == 0)
        return spelling;
    bool has_own_quotes = own && find_text(before_value, own->open);
    ct_value entity = quote_entity_in(before_value);
    if (has_own_quotes && (size_of(own->open) > 1 || !own->has_escapes)) {
        ct_set_quoting(spelling, *own);
        ct_add_words(grammar, spelling, values);
        spelling->has_bare_keys = size_of(own->open) > 1;
    } else if (size_of(entity)) {
        ct_set_quoting(spelling, (Quoting){entity, entity, true, true, avoided});
    } else if (end_of(before_value)[-1] == '\'') {
        ct_set_quoting(spelling, (Quoting){LITERAL("'"), LITERAL("'"), true, false, avoided});
        ct_add_words(grammar, spelling,
                     RECORD(run, "true", LITERAL("True"), "false", LITERAL("False"), "null",
                            LITERAL("None")));
    }
    return spelling;
}
