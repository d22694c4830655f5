/* Reads JSON straight into values. The text is copied into the arena once, and strings are then
 * slices of that copy, unescaped where they stand. */
#include "runtime/json.h"

#include <math.h>

#include "runtime/list.h"
#include "runtime/map.h"
#include "runtime/number.h"
#include "runtime/scan.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

/* NULs after the copy: they end every token, and let a scan take whole blocks. */
enum {
    PADDING = 16
};

typedef struct Reader {
    ct_run *run;
    char *at;
    const char *end;
    VECTOR(ct_value) stack; /* the members of the containers that are open */
} Reader;

static ct_value read_value(Reader *reader);

static ct_value refuse(Reader *reader, const char *problem) {
    if (reader->at >= reader->end)
        return ct_fail_as(reader->run, CT_ERROR_DATA, "invalid JSON: it ends early; %s", problem);
    return ct_fail_as(reader->run, CT_ERROR_DATA, "invalid JSON: %s", problem);
}

static inline char peek(Reader *reader) {
    char *at = reader->at;
    while ((uint8_t)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    reader->at = at;
    return *at;
}

/* The four digits of a \u escape at `at`; -1 if that is not one. */
static int32_t read_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        if (digit_value(at[i]) > 15)
            return -1;
        unit = unit * 16 + digit_value(at[i]);
    }
    return unit;
}

int32_t ct_read_json_escape(const char **cursor) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *at = *cursor, *letter = memchr(letters, at[1], sizeof letters - 1);
    int32_t code = letter ? meanings[letter - letters] : read_unit(at);
    if (is_surrogate(code)) {
        int32_t low = code < 0xdc00 ? read_unit(at + 6) : -1;
        bool is_pair = low >= 0xdc00 && low <= 0xdfff;
        code = is_pair ? 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00) : REPLACEMENT_CHARACTER;
        at += is_pair ? 6 : 0;
    }
    if (code >= 0)
        *cursor = at + (letter ? 2 : 6);
    return code;
}

/* Reads the escape at the cursor; -1 if it is bad. */
static int32_t read_escape(Reader *reader) {
    const char *end = reader->at;
    int32_t code = ct_read_json_escape(&end);
    if (code < 0)
        refuse(reader, "a backslash must start an escape such as \\n, \\\\ or \\u4e2d");
    reader->at += end - reader->at;
    return code;
}

/* Reads on in a string, of which all from `start` to the cursor is plain ASCII. */
NEVER_INLINE ct_value read_rest_of_string(Reader *reader, char *start) {
    char *target = reader->at;
    unsigned stops = JSON_STOP_WIDE; /* until the string proves not to be ASCII */
    for (;;) {
        size_t plain =
            ct_scan_json(reader->at, (size_t)(reader->end + PADDING - reader->at), stops);
        if (target != reader->at)
            memmove(target, reader->at, plain);
        target += plain;
        reader->at += plain;
        uint8_t byte = (uint8_t)*reader->at;
        if (LIKELY(byte == '"'))
            break;
        if (byte < ' ')
            return refuse(reader,
                          reader->at == reader->end
                              ? "expected a closing quote"
                              : "a line break or control character in a string must be escaped");
        int32_t code = byte == '\\' ? read_escape(reader) : LAST_CODE_POINT;
        if (code < 0)
            return failure();
        if (code >= 0x80)
            stops = 0;
        if (byte == '\\')
            target += utf8_encode(code, target);
    }
    reader->at++;
    return make_string(start, (size_t)(target - start), stops ? STRING_ASCII : 0);
}

static inline ct_value read_string(Reader *reader) {
    char *start = reader->at + 1;
    size_t plain = ct_scan_json(start, (size_t)(reader->end + PADDING - start), JSON_STOP_WIDE);
    if (start[plain] != '"') {
        reader->at = start + plain;
        return read_rest_of_string(reader, start);
    }
    reader->at = start + plain + 1;
    return make_string(start, plain, STRING_ASCII);
}

static char *skip_digits(char *at) {
    while (is_ascii_digit(*at))
        at++;
    return at;
}

static bool take_word(Reader *reader, const char *word) {
    size_t size = strlen(word);
    bool matches = memcmp(reader->at, word, size) == 0;
    reader->at += matches ? size : 0;
    return matches;
}

static ct_value read_number(Reader *reader) {
    char *start = reader->at, *digits = start + (*start == '-'), *at = digits;
    uint64_t magnitude = 0;
    for (; is_ascii_digit(*at); at++)
        magnitude = magnitude * 10 + (uint64_t)(*at - '0');
    if (at == digits)
        return take_word(reader, "-Infinity") ? ct_float(-INFINITY)
                                              : refuse(reader, "expected a value");
    if (*digits == '0' && at > digits + 1)
        return refuse(reader, "a number cannot start with 0");
    const char *whole_end = at;
    if (*at == '.' && is_ascii_digit(at[1]))
        at = skip_digits(at + 1);
    if ((*at | 0x20) == 'e') {
        char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (is_ascii_digit(*exponent))
            at = skip_digits(exponent);
    }
    reader->at = at;
    if (at != whole_end)
        return ct_float(ct_parse_real(start, (size_t)(at - start)));
    if (at - digits > 18)
        return ct_parse_digits(reader->run, digits, (size_t)(at - digits), 10, digits != start);
    return ct_integer(digits != start ? -(int64_t)magnitude : (int64_t)magnitude);
}

static inline bool push(Reader *reader, ct_value value) {
    return !ct_failed(value) && PUSH(reader->run, reader->stack, value);
}

static bool read_key(Reader *reader) {
    if (peek(reader) != '"')
        return push(reader, refuse(reader, "expected a key in double quotes"));
    if (!push(reader, read_string(reader)))
        return false;
    if (peek(reader) != ':')
        return push(reader, refuse(reader, "expected ':'"));
    reader->at++;
    return true;
}

static bool read_members(Reader *reader, char closer) {
    reader->at++;
    for (bool more = peek(reader) != closer; more; reader->at += more) {
        if ((closer == '}' && !read_key(reader)) || !push(reader, read_value(reader)))
            return false;
        more = peek(reader) == ',';
        if (!more && *reader->at != closer)
            return push(reader, refuse(reader, closer == '}' ? "expected ',' or '}'"
                                                             : "expected ',' or ']'"));
    }
    reader->at++;
    return true;
}

static ct_value read_container(Reader *reader, char closer) {
    ct_run *run = reader->run;
    size_t base = reader->stack.count;
    if (!nest(run))
        return failure();
    bool complete = read_members(reader, closer);
    unnest(run);
    if (!complete)
        return failure();
    size_t count = reader->stack.count - base;
    const ct_value *members = count ? reader->stack.items + base : NULL;
    reader->stack.count = base;
    if (closer == ']')
        return ct_list_of(run, members, count, FLAVOR_LIST);
    Map *map = map_new(run, count / 2);
    for (size_t i = 0; map && i < count; i += 2)
        map_put_name(run, map, members[i], members[i + 1]);
    return run->failed ? failure() : map_value(map);
}

static ct_value read_value(Reader *reader) {
    char first = peek(reader);
    if (first == '"')
        return read_string(reader);
    if (first <= '9')
        return read_number(reader);
    if (first == '{' || first == '[')
        return read_container(reader, first == '{' ? '}' : ']');
    if (take_word(reader, "true") || take_word(reader, "false"))
        return ct_boolean(first == 't');
    if (take_word(reader, "null"))
        return ct_none();
    if (take_word(reader, "NaN") || take_word(reader, "Infinity"))
        return ct_float(first == 'N' ? NAN : INFINITY);
    return refuse(reader, "expected a value");
}

ct_value ct_read_json(ct_run *run, ct_text text, size_t *stop) {
    *stop = 0;
    char *copy = spend(run, text.length / 2) ? allocate(run, text.length + PADDING) : NULL;
    if (!copy)
        return failure();
    copy_bytes(copy, text.bytes, text.length);
    memset(copy + text.length, 0, PADDING);
    Reader reader = {.run = run, .at = copy, .end = copy + text.length};
    ct_value value = read_value(&reader);
    if (!ct_failed(value) && (peek(&reader) || reader.at < reader.end))
        value = refuse(&reader, "there is more after the value");
    *stop = (size_t)(reader.at - copy);
    return value;
}

ct_value ct_parse_json(ct_run *run, const char *name, const char *bytes, size_t length) {
    ct_text text = {bytes, length};
    ct_value value = failure();
    size_t stop;
    if (run->failed)
        return value;
    if (length > run->limits.data) {
        ct_fail_limit(run, "the size of the data passes", run->limits.data, "data");
        ct_fail_in(run, name, (ct_text){0}, 0);
    } else if (ct_check_encoding(run, name, &text) &&
               ct_failed(value = ct_read_json(run, text, &stop))) {
        ct_fail_in(run, name, text, stop);
    }
    report_outcome(run);
    return value;
}

size_t ct_json_length(const char *bytes, size_t length) {
    size_t at = 0;
    for (JsonNesting nesting = {0}; at < length && !closes_json(&nesting, bytes[at++]);)
        continue;
    return at;
}
