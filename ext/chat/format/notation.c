/* Turns a value into JSON as it arrives. JSON stays as it was written. Beside it, this takes
 * Python's quotes and constants, the format's own quotes, bare keys, a comma before a closer, and
 * line breaks in strings. */
#include <stdio.h>
#include <strings.h>

#include "ext/chat/format/parser.h"

enum {
    LARGEST_EXPONENT = 308 /* of a number that a double can hold */
};

typedef struct Reader {
    const ct_parser *parser;
    ct_run *run;
    const Format *format;
    Notation *notation;
    Scan *scan;
    GrowingText *json;
} Reader;

static Verdict add(const Reader *reader, ct_value text, size_t used) {
    ct_grow_text(reader->run, reader->json, text.as.bytes, size_of(text));
    reader->scan->at += used;
    return MATCH_YES;
}

static Verdict copy(const Reader *reader, size_t size) {
    return add(reader, make_string(reader->scan->at, size, 0), size);
}

static bool needs_escape(char byte) {
    return (uint8_t)byte < ' ' || byte == '"' || byte == '\\';
}

void ct_add_escaped(ct_run *run, GrowingText *json, ct_value text) {
    static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    for (const char *at = text.as.bytes, *stop; at < end_of(text); at = stop + 1) {
        for (stop = at; stop < end_of(text) && !needs_escape(*stop);)
            stop++;
        ct_grow_text(run, json, at, (size_t)(stop - at));
        if (stop == end_of(text))
            break;
        const char *known = *stop ? strchr(plain, *stop) : NULL;
        char escape[8] = {'\\', known ? letters[known - plain] : 'u'};
        ct_grow_text(run, json, escape,
                     known ? 2 : (size_t)sprintf(escape, "\\u%04x", (uint8_t)*stop));
    }
}

void ct_add_quoted(ct_run *run, GrowingText *json, ct_value text) {
    add_text(run, json, LITERAL("\""));
    ct_add_escaped(run, json, text);
    add_text(run, json, LITERAL("\""));
}

static Verdict starts_with(const Scan *scan, ct_value text) {
    size_t left = (size_t)(scan->end - scan->at);
    if (size_of(text) == 0 || *scan->at != *text.as.bytes || ct_lacks_token(scan, text) ||
        memcmp(scan->at, text.as.bytes, left < size_of(text) ? left : size_of(text)) != 0)
        return MATCH_NO;
    return left < size_of(text) ? out_of_text(scan) : MATCH_YES;
}

/* Whether the next byte but for white space, after `skipped` bytes, is one of these. */
static Verdict is_followed_by(Scan scan, size_t skipped, const char *bytes) {
    scan.at += skipped;
    skip_layout(&scan);
    if (scan.at == scan.end)
        return scan.is_last ? MATCH_YES : MATCH_UNDECIDED;
    return *scan.at && strchr(bytes, *scan.at) ? MATCH_YES : MATCH_NO;
}

/* ---- Strings ---- */

/* An escape that neither JSON nor Python has stays as it was written, with its backslash. */
static Verdict read_escape(const Reader *reader) {
    const char *at = reader->scan->at;
    size_t left = (size_t)(reader->scan->end - at);
    size_t size = left < 2 ? 2 : at[1] == 'u' ? 6 : at[1] == 'x' ? 4 : 2, valid = 2;
    if (left < size && !reader->scan->is_last)
        return MATCH_UNDECIDED;
    while (valid < size && valid < left && digit_value(at[valid]) < 16)
        valid++;
    if (left < size || valid < size || !at[1] || !strchr("\"\\/bfnrtux'", at[1]))
        return add(reader, LITERAL("\\\\"), 1);
    if (at[1] == 'x')
        return add(reader, LITERAL("\\u00"), 2);
    return at[1] == '\'' ? add(reader, LITERAL("'"), 2) : copy(reader, size);
}

/* Whether what follows a quote shows that it closes its string. */
static Verdict can_close(const Reader *reader) {
    const Notation *notation = reader->notation;
    Scan after = *reader->scan;
    after.at++;
    if (notation->is_argument && notation->depth == 0)
        return ct_match_rest_of_call(reader->parser, after);
    return is_followed_by(after, 0, ",:)]}<");
}

/* Whether a quote that should end an argument's string starts a quotation in it, as the second one
 * in `'sed -n '1p' f'` does: it stands at the start of a word, and the call cannot go on after it.
 */
static Verdict opens_quotation(const Reader *reader) {
    const Scan *scan = reader->scan;
    const Notation *notation = reader->notation;
    if (!notation->is_argument || notation->depth || !strchr(" =([", scan->at[-1]) ||
        reader->parser->progress.call.value.form.style != VALUE_NOTATION)
        return MATCH_NO;
    if (scan->at + 1 == scan->end)
        return out_of_text(scan);
    Verdict closes = is_layout(scan->at[1]) ? MATCH_YES : can_close(reader);
    if (closes == MATCH_UNDECIDED)
        return closes;
    return closes == MATCH_NO ? MATCH_YES : MATCH_NO;
}

/* Adds the next character to a string, whatever it is. */
static Verdict add_character(const Reader *reader) {
    const char *start = reader->scan->at;
    utf8_next(&reader->scan->at);
    ct_add_escaped(reader->run, reader->json,
                   make_string(start, (size_t)(reader->scan->at - start), 0));
    return MATCH_YES;
}

static Verdict close_string(const Reader *reader) {
    Notation *notation = reader->notation;
    add(reader, LITERAL("\""), size_of(notation->quote));
    notation->quote = ct_undefined();
    notation->wants = notation->wants == WANTS_KEY ? WANTS_COLON : WANTS_COMMA;
    return MATCH_YES;
}

/* A quote that could end both a quotation and its string can be read in two ways. */
static Verdict close_quotation(const Reader *reader) {
    Verdict closes = can_close(reader);
    if (closes != MATCH_NO)
        return closes == MATCH_YES ? MATCH_NO : closes;
    reader->notation->is_in_quotation = false;
    return add_character(reader);
}

/* Reads a quote of one character in a string that such a quote has opened. */
static Verdict read_quote(const Reader *reader) {
    Notation *notation = reader->notation;
    if (notation->is_in_quotation)
        return close_quotation(reader);
    /* With no escapes, a quote may as well be an apostrophe. */
    if (!notation->has_escapes) {
        Verdict closes = can_close(reader);
        if (closes == MATCH_UNDECIDED)
            return closes;
        return closes == MATCH_YES ? close_string(reader) : add_character(reader);
    }
    Verdict opens = opens_quotation(reader);
    if (opens == MATCH_UNDECIDED)
        return opens;
    notation->is_in_quotation = opens == MATCH_YES;
    return opens == MATCH_YES ? add_character(reader) : close_string(reader);
}

static Verdict read_in_string(const Reader *reader) {
    Notation *notation = reader->notation;
    const char *at = reader->scan->at, *stop = at;
    char quote = *notation->quote.as.bytes;
    while (stop < reader->scan->end && *stop != quote && !needs_escape(*stop))
        stop++;
    if (stop > at)
        return copy(reader, (size_t)(stop - at));
    if (*at == '\\' && notation->has_escapes)
        return read_escape(reader);
    Verdict is_quote = starts_with(reader->scan, notation->quote);
    if (is_quote != MATCH_YES)
        return is_quote == MATCH_NO ? add_character(reader) : is_quote;
    return size_of(notation->quote) == 1 ? read_quote(reader) : close_string(reader);
}

static Verdict open_string(const Reader *reader) {
    const Format *format = reader->format;
    Notation *notation = reader->notation;
    Verdict is_own = starts_with(reader->scan, format->open_quote);
    char byte = *reader->scan->at;
    if (is_own == MATCH_UNDECIDED || (is_own == MATCH_NO && byte != '"' && byte != '\''))
        return is_own;
    notation->quote = is_own ? format->close_quote : byte == '"' ? LITERAL("\"") : LITERAL("'");
    notation->has_escapes =
        !is_own || (notation->depth ? format->has_inner_escapes : format->has_escapes);
    notation->is_in_quotation = false;
    return add(reader, LITERAL("\""), is_own ? size_of(format->open_quote) : 1);
}

/* ---- Words ---- */

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && is_ascii_digit(*at))
        at++;
    return at;
}

static bool is_json_number(ct_value word) {
    const char *end = end_of(word), *start = word.as.bytes + (*word.as.bytes == '-'),
               *at = skip_digits(start, end);
    if (at == start || (*start == '0' && at - start > 1))
        return false;
    if (end - at > 1 && *at == '.' && is_ascii_digit(at[1]))
        at = skip_digits(at + 1, end);
    if (at == end || (*at | 0x20) != 'e')
        return at == end;
    start = at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-'));
    if (start == end || skip_digits(start, end) != end)
        return false;
    int exponent = 0;
    for (const char *digit = start; digit < end && exponent <= LARGEST_EXPONENT; digit++)
        exponent = exponent * 10 + (*digit - '0');
    return exponent <= LARGEST_EXPONENT || at[1] == '-';
}

/* JSON's word for a constant; undefined if this is none. */
static ct_value constant_for(ct_value word, bool ignores_case) {
    static const char *const constants[][2] = {
        {"true", "True"}, {"false", "False"}, {"null", "None"}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const char *json = constants[i][0];
        size_t size = strlen(json);
        if (string_is(word, json) || string_is(word, constants[i][1]) ||
            (ignores_case && size_of(word) == size && strncasecmp(word.as.bytes, json, size) == 0))
            return make_string(json, size, 0);
    }
    return ct_undefined();
}

/* Adds a number that may have a plus sign, or zeros before it. False if it is none. */
static bool add_padded_number(const Reader *reader, ct_value word) {
    bool is_negative = *word.as.bytes == '-';
    const char *start = word.as.bytes + (is_negative || *word.as.bytes == '+');
    while (end_of(word) - start > 1 && *start == '0' && is_ascii_digit(start[1]))
        start++;
    if (start == end_of(word) || !is_ascii_digit(*start) || !is_json_number(from(word, start)))
        return false;
    add(reader, is_negative ? LITERAL("-") : LITERAL(""), 0);
    add(reader, from(word, start), 0);
    return true;
}

/* Adds the value that a word stands for. False if it stands for none. */
static bool add_word(const Reader *reader, ct_value word, bool may_be_text) {
    const Notation *notation = reader->notation;
    unsigned types = notation->depth ? JSON_ANY : notation->types;
    ct_value constant = constant_for(word, !(types & JSON_STRING));
    bool is_value = is_string(constant) || is_json_number(word);
    bool wants_text = notation->is_argument && (types & ~(unsigned)JSON_NULL) == JSON_STRING &&
                      !string_is(constant, "null");
    if (is_value && !wants_text) {
        add(reader, is_string(constant) ? constant : word, 0);
        return true;
    }
    /* Without a schema, `007` is a number only where it cannot be a string. */
    if ((!(types & JSON_STRING) || (notation->is_argument && !may_be_text && !wants_text)) &&
        add_padded_number(reader, word))
        return true;
    if (is_value || may_be_text)
        ct_add_quoted(reader->run, reader->json, word);
    return is_value || may_be_text;
}

static bool continues_word(char byte, bool is_key, bool may_be_text) {
    if (is_key)
        return !needs_escape(byte) && !strchr(":,<>{}[]", byte);
    if (may_be_text)
        return !needs_escape(byte) && !strchr(",<>{}[]()", byte);
    return is_word_byte(byte) || byte == '.' || byte == '-' || byte == '+';
}

static Verdict read_word(const Reader *reader) {
    Scan *scan = reader->scan;
    bool is_key = reader->notation->wants == WANTS_KEY;
    bool may_be_text = reader->notation->is_argument && has_bare_words(reader->format);
    const char *stop = scan->at;
    while (stop < scan->end && stop - scan->at <= LONGEST_HOLE &&
           continues_word(*stop, is_key, may_be_text))
        stop++;
    if (stop == scan->end && !scan->is_last)
        return MATCH_UNDECIDED;
    if (stop - scan->at > LONGEST_HOLE)
        return MATCH_NO;
    ct_value word = trimmed(make_string(scan->at, (size_t)(stop - scan->at), 0));
    if (size_of(word) == 0 || (!is_key && !add_word(reader, word, may_be_text)))
        return MATCH_NO;
    if (is_key)
        ct_add_quoted(reader->run, reader->json, word);
    reader->notation->wants = is_key ? WANTS_COLON : WANTS_COMMA;
    scan->at = stop;
    return MATCH_YES;
}

/* ---- Structure ---- */

static Verdict read_comma(const Reader *reader) {
    Notation *notation = reader->notation;
    char closer[2] = {notation->closers[notation->depth - 1], '\0'};
    Verdict is_last = is_followed_by(*reader->scan, 1, closer);
    if (is_last != MATCH_NO)
        return is_last == MATCH_YES ? add(reader, LITERAL(""), 1) : is_last;
    notation->wants = *closer == '}' ? WANTS_KEY : WANTS_VALUE;
    return copy(reader, 1);
}

static Verdict open_container(const Reader *reader, char byte) {
    Notation *notation = reader->notation;
    const char *closer = byte == '{' ? "}" : byte == '[' ? "]" : ")";
    Verdict is_empty = is_followed_by(*reader->scan, 1, closer);
    if (is_empty == MATCH_UNDECIDED || notation->depth == DEEPEST_NOTATION)
        return notation->depth == DEEPEST_NOTATION ? MATCH_NO : is_empty;
    notation->closers[notation->depth++] = *closer;
    notation->wants = is_empty ? WANTS_COMMA : byte == '{' ? WANTS_KEY : WANTS_VALUE;
    return add(reader, byte == '{' ? LITERAL("{") : LITERAL("["), 1);
}

static Verdict read_token(const Reader *reader) {
    Notation *notation = reader->notation;
    char byte = *reader->scan->at;
    if (is_layout(byte))
        return notation->depth ? copy(reader, 1) : add(reader, LITERAL(""), 1);
    if (notation->wants == WANTS_COLON) {
        notation->wants = WANTS_VALUE;
        return byte == ':' ? copy(reader, 1) : MATCH_NO;
    }
    if (notation->wants == WANTS_COMMA && byte == notation->closers[notation->depth - 1]) {
        notation->depth--;
        return add(reader, byte == '}' ? LITERAL("}") : LITERAL("]"), 1);
    }
    if (notation->wants == WANTS_COMMA)
        return byte == ',' ? read_comma(reader) : MATCH_NO;
    Verdict match = open_string(reader);
    if (match != MATCH_NO)
        return match;
    bool opens = notation->wants == WANTS_VALUE && (byte == '{' || byte == '[' || byte == '(');
    return opens ? open_container(reader, byte) : read_word(reader);
}

Verdict ct_read_notation(const ct_parser *parser, Notation *notation, Scan *scan,
                         GrowingText *json) {
    Reader reader = {parser, parser->run, &parser->format, notation, scan, json};
    Verdict match = MATCH_YES;
    while (match == MATCH_YES && (notation->depth || notation->wants != WANTS_COMMA)) {
        if (scan->at == scan->end)
            return out_of_text(scan);
        match = is_string(notation->quote) ? read_in_string(&reader) : read_token(&reader);
    }
    return match;
}

ct_value ct_notation_as_json(const ct_parser *parser, ct_value text, unsigned types) {
    Notation notation;
    GrowingText json = {0};
    text = trimmed(text);
    Scan scan = {.at = text.as.bytes, .end = end_of(text), .is_last = true};
    start_notation(&notation, types, false);
    return ct_read_notation(parser, &notation, &scan, &json) && scan.at == scan.end
               ? grown_string(&json)
               : ct_undefined();
}
