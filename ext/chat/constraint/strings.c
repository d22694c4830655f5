/* The terms for strings and keys. */
#include "ext/chat/constraint/values.h"
#include "ext/chat/format/markers.h"
#include "runtime/json.h"
#include "runtime/output.h"
#include "runtime/text.h"

static Term *in_quotes(Grammar *grammar, const Quoting *quoting, Term *inside) {
    return JOINED(grammar, ct_marked_text(grammar, quoting->open), inside,
                  ct_marked_text(grammar, quoting->close));
}

/* A key for `ct_remember_term`, of something that depends on a quoting. */
static ct_value key_for(Grammar *grammar, const Quoting *quoting, const char *what) {
    return ct_format(grammar->run, "%s %p", what, (const void *)quoting);
}

/* ---- Characters ---- */

/* The quote that a string with escapes must escape. Among entities, it is spelt as one of them. */
static int32_t quote_of(const Quoting *quoting) {
    const char *close = quoting->close.as.bytes;
    return quoting->has_entities || size_of(quoting->close) == 0 ? '"' : utf8_next(&close);
}

/* The letter after a backslash that stands for a character; 0 if the character needs none. */
static char escape_letter(const Quoting *quoting, int32_t code) {
    static const char controls[] = "\b\f\n\r\t", letters[] = "bfnrt";
    if (!quoting->has_escapes || code == 0 || code >= 0x80)
        return 0;
    if (code == '\\' || code == quote_of(quoting))
        return (char)code;
    const char *known = strchr(controls, code);
    return known ? letters[known - controls] : (char)0;
}

/* Those of a set that stand for themselves. */
static CharacterSet plain_characters(ct_run *run, const Quoting *quoting, CharacterSet set) {
    if (!quoting->has_escapes)
        return set;
    int32_t quote = quote_of(quoting);
    if (quoting->has_entities)
        set = ct_set_without(run, set, '&', '&');
    set = ct_set_without(run, set, 0, ' ' - 1);
    set = ct_set_without(run, set, '\\', '\\');
    return ct_set_without(run, set, quote, quote);
}

Term *ct_string_character(Grammar *grammar, const Quoting *quoting, CharacterSet set) {
    ct_run *run = grammar->run;
    const char candidates[] = {'\n', '\r', '\t', '\\', '"', '\''};
    CharacterSet letters = {0};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        char letter = escape_letter(quoting, (uint8_t)candidates[i]);
        if (letter && ct_set_has(set, candidates[i]))
            letters = ct_set_with(run, letters, letter, letter);
    }
    set = ct_set_without_signs(run, plain_characters(run, quoting, set), quoting->avoided);
    Term *plain = ct_character_term(grammar, set);
    if (letters.count == 0)
        return plain;
    return CHOICE(
        grammar, plain,
        SEQUENCE(grammar, ct_one_character(grammar, '\\'), ct_character_term(grammar, letters)));
}

/* Any escape that stands for one character. Half of a surrogate pair does not. */
static Term *any_escape(Grammar *grammar, const Quoting *quoting) {
    Term *common = ct_fixed_pattern(
        grammar, "escape",
        "\\\\([\"\\\\/bfnrt]|u(([0-9a-ce-fA-CE-F][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}|"
        "[dD][89abAB][0-9a-fA-F]{2}\\\\u[dD][c-fC-F][0-9a-fA-F]{2}))");
    if (quoting->has_entities)
        return CHOICE(
            grammar, common,
            ct_fixed_pattern(grammar, "entity", "&(amp|lt|gt|#39|#x27);|\\\\&(#34|quot);"));
    if (!string_is(quoting->close, "'"))
        return common;
    return CHOICE(grammar, common, ct_fixed_pattern(grammar, "escape", "\\\\('|x[0-9a-f]{2})"));
}

/* One character of any kind, in a string with escapes. */
static Term *any_character(Grammar *grammar, const Quoting *quoting) {
    ct_run *run = grammar->run;
    ct_value key = key_for(grammar, quoting, "character");
    Term *term;
    if (ct_recall_term(grammar, key, &term))
        return term;
    CharacterSet plain = plain_characters(run, quoting, ct_all_characters(run));
    plain = ct_set_without_signs(run, plain, quoting->avoided);
    term = CHOICE(grammar, ct_character_term(grammar, plain), any_escape(grammar, quoting));
    return ct_remember_term(grammar, key, ct_lexeme(grammar, "character", term));
}

/* ---- Strings ---- */

static Term *counted_inside(Grammar *grammar, const Quoting *quoting, size_t least, size_t most) {
    ct_run *run = grammar->run;
    CharacterSet plain = plain_characters(run, quoting, ct_all_characters(run));
    /* An entity would be counted as several characters, and read as one. */
    if (quoting->has_entities && least > 1)
        plain = ct_set_without(run, plain, '&', '&');
    if (!quoting->has_escapes)
        return ct_free_text(grammar, (FreeText){plain, least, most, quoting->avoided, false});
    if (least > 0 || most != UNLIMITED || ct_length(run, quoting->avoided) == 0)
        return ct_repeat(grammar, any_character(grammar, quoting), least, most);
    Term *stretch = ct_free_text(grammar, (FreeText){plain, 0, UNLIMITED, quoting->avoided, false});
    Term *more = SEQUENCE(grammar, any_escape(grammar, quoting), stretch);
    return SEQUENCE(grammar, stretch, ct_repeat(grammar, more, 0, UNLIMITED));
}

Term *ct_counted_string(Grammar *grammar, const Quoting *quoting, size_t least, size_t most) {
    ct_value key = ct_format(grammar->run, "string %p %zu %zu", (const void *)quoting, least, most);
    Term *term;
    if (ct_recall_term(grammar, key, &term))
        return term;
    return ct_remember_term(
        grammar, key, in_quotes(grammar, quoting, counted_inside(grammar, quoting, least, most)));
}

static const char *entity_of(int32_t code) {
    static const char signs[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&#34;", "&#39;"};
    const char *sign = code > 0 && code < 0x80 ? strchr(signs, code) : NULL;
    return sign ? entities[sign - signs] : NULL;
}

static ct_value escaped(ct_run *run, const Quoting *quoting, ct_value text) {
    size_t start = output_size(run);
    for (const char *at = text.as.bytes; at < end_of(text); at++) {
        int32_t byte = (uint8_t)*at;
        char letter = escape_letter(quoting, byte);
        if (letter && write_byte(run, '\\'))
            byte = (uint8_t)letter;
        if (quoting->has_escapes && byte < ' ')
            ct_write_format(run, "\\u%04x", (unsigned)byte);
        else if (quoting->has_entities && entity_of(byte))
            write_text(run, entity_of(byte));
        else
            write_byte(run, (char)byte);
    }
    return ct_capture(run, start, 0);
}

/* As templates write it that escape all but ASCII; NULL if it has nothing else. */
static Term *in_ascii(Grammar *grammar, ct_value text) {
    ct_run *run = grammar->run;
    if (string_length(run, text) == size_of(text))
        return NULL;
    size_t start = output_size(run);
    ct_write_json(run, text, &(JsonStyle){.ascii = true});
    ct_value json = ct_capture(run, start, STRING_ASCII);
    if (run->failed)
        return NULL;
    return ct_text_term(grammar, substring(json, json.as.bytes + 1, end_of(json) - 1));
}

Term *ct_exact_string(Grammar *grammar, const Quoting *quoting, ct_value text) {
    ct_value inside = escaped(grammar->run, quoting, text);
    ct_items avoided = ct_items_of(grammar->run, quoting->avoided);
    for (size_t i = 0; i < avoided.count; i++)
        if (find_text(inside, avoided.values[i]))
            return NULL;
    Term *term = ct_text_term(grammar, inside);
    if (quoting->has_escapes && string_is(quoting->close, "\""))
        term = CHOICE(grammar, term, in_ascii(grammar, text));
    return in_quotes(grammar, quoting, term);
}

Term *ct_matching_string(Grammar *grammar, const Quoting *quoting, ct_value pattern,
                         bool may_be_empty) {
    ct_value key = ct_format(grammar->run, "pattern %p %d %.*s", (const void *)quoting,
                             may_be_empty, STRING_ARGS(pattern));
    Term *term;
    if (ct_recall_term(grammar, key, &term))
        return term;
    term = ct_regex_term(grammar, quoting, pattern);
    if (term && term->may_be_empty && !may_be_empty)
        term = NULL;
    return ct_remember_term(grammar, key, in_quotes(grammar, quoting, term));
}

#define YEAR "([1-9]\\d{3}|0[1-9]\\d\\d|00[1-9]\\d|000[1-9])"
#define FOURTH "(0[48]|[2468][048]|[13579][26])"
#define DATE                                                                               \
    "(" YEAR                                                                               \
    "-((0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)" \
    "|(\\d\\d" FOURTH "|" FOURTH "00)-02-29)"
#define HOUR_AND_MINUTE "([01]\\d|2[0-3]):[0-5]\\d"
#define TIME HOUR_AND_MINUTE ":[0-5]\\d(\\.\\d{1,9})?(Z|[+-]" HOUR_AND_MINUTE ")"
#define LABEL "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
#define OCTET "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define HEX "[0-9a-fA-F]"

Term *ct_formatted_string(Grammar *grammar, const Quoting *quoting, ct_value format) {
    static const struct {
        const char *name, *pattern;
    } formats[] = {
        {"date", "^" DATE "$"},
        {"time", "^" TIME "$"},
        {"date-time", "^" DATE "T" TIME "$"},
        {"uuid", "^" HEX "{8}(-" HEX "{4}){3}-" HEX "{12}$"},
        {"email", "^[\\w+'-]+(\\.[\\w+'-]+)*@" LABEL "(\\." LABEL ")+$"},
        {"ipv4", "^" OCTET "(\\." OCTET "){3}$"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (string_is(format, formats[i].name))
            return ct_matching_string(grammar, quoting, ct_borrow_cstring(formats[i].pattern),
                                      false);
    return NULL;
}

/* ---- Keys ---- */

/* Letters of any script, digits, `_` and `-`. */
static CharacterSet bare_key_characters(ct_run *run) {
    static const CodeRange ranges[] = {{'-', '-'}, {'0', '9'},     {'A', 'Z'},      {'_', '_'},
                                       {'a', 'z'}, {0xc0, 0x167f}, {0x3040, 0xd7a3}};
    CharacterSet set = {0};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        PUSH(run, set, ranges[i]);
    return set;
}

/* Where some keys are listed, another has no escapes, with which it could spell one of those. */
Term *ct_key_term(Grammar *grammar, const Quoting *quoting, ct_value name) {
    ct_run *run = grammar->run;
    if (is_string(name))
        return quoting ? ct_exact_string(grammar, quoting, name) : ct_text_term(grammar, name);
    if (quoting && ct_length(run, name) == 0)
        return ct_counted_string(grammar, quoting, 0, UNLIMITED);
    CharacterSet alphabet = bare_key_characters(run);
    if (quoting && quoting->has_escapes)
        alphabet = ct_set_without_signs(run, plain_characters(run, quoting, ct_all_characters(run)),
                                        quoting->avoided);
    Term *key = ct_free_text(
        grammar, (FreeText){alphabet, 1, quoting ? UNLIMITED : LONGEST_BARE_KEY, name, true});
    return quoting ? in_quotes(grammar, quoting, key) : JOINED(grammar, key);
}
