/* Reads JSON straight into values. The text is copied into the arena once, and strings are then
 * slices of that copy, unescaped where they stand. NULs after the copy end every token.
 *
 * Each function takes the cursor, pushes the value that it reads on a stack, and gives the cursor
 * after it, or NULL on failure. So the cursor stays in a register. */
#include "runtime/json.h"

#include <math.h>

#include "runtime/list.h"
#include "runtime/map.h"
#include "runtime/number.h"
#include "runtime/scan_block.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    FEW_MEMBERS = 64 /* so many fit on the C stack */
};

typedef struct Reader {
    ct_run *run;
    const char *end;
    const char *fault; /* where it failed */
    bool is_utf8;      /* the rest of the text is known to be */
    /* The members of the containers that are open. It has room for a key and a value. */
    ct_value *stack, *top, *limit;
} Reader;

static char *read_container(Reader *reader, char *at);

static char *refuse(Reader *reader, const char *at, const char *problem) {
    reader->fault = at;
    ct_fail_as(reader->run, CT_ERROR_DATA, "invalid JSON: %s%s",
               at >= reader->end ? "it ends early; " : "", problem);
    return NULL;
}

ALWAYS_INLINE char *skip_blanks(char *at) {
    while (UNLIKELY((uint8_t)*at <= ' ') &&
           (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

ALWAYS_INLINE char *push(Reader *reader, ct_value value, char *at) {
    copy_value(reader->top++, &value);
    return at;
}

NEVER_INLINE bool grow_stack(Reader *reader) {
    size_t count = (size_t)(reader->top - reader->stack);
    ct_value *grown = allocate_array(reader->run, 2 * count, sizeof *grown);
    if (!grown)
        return false;
    reader->stack = memcpy(grown, reader->stack, count * sizeof *grown);
    reader->top = grown + count;
    reader->limit = grown + 2 * count - 2;
    return true;
}

ALWAYS_INLINE bool make_room(Reader *reader) {
    return LIKELY(reader->top <= reader->limit) || grow_stack(reader);
}

/* ---- Strings ---- */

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

/* What a letter after a backslash stands for; 0 if it is not such a letter. */
static const char meanings[UINT8_MAX + 1] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

int32_t ct_read_json_escape(const char **cursor) {
    const char *at = *cursor;
    char letter = meanings[(uint8_t)at[1]];
    int32_t code = letter ? letter : read_unit(at);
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

/* Most JSON is ASCII, so the encoding is checked only from the first byte that is not. */
static bool check_rest(Reader *reader, const char *at) {
    size_t size = (size_t)(reader->end - at);
    reader->is_utf8 = reader->is_utf8 || ct_scan_utf8(at, size) == size;
    return reader->is_utf8 || refuse(reader, at, "the text is not UTF-8");
}

/* Reads on in a string, of which all from `start` to the cursor needs no escape in any style. */
NEVER_INLINE char *read_rest_of_string(Reader *reader, char *start, char *at) {
    uint64_t flags = STRING_ASCII | STRING_JSON_PLAIN;
    for (char *target = at;;) {
        size_t plain =
            flags & STRING_ASCII ? scan_padded_json(at, JSON_STOP_WIDE) : scan_padded_json(at, 0);
        if (target != at)
            memmove(target, at, plain);
        target += plain;
        at += plain;
        if (*at == '"')
            return push(reader, make_string(start, (size_t)(target - start), flags), at + 1);
        if ((uint8_t)*at < ' ')
            return refuse(reader, at,
                          at == reader->end
                              ? "expected a closing quote"
                              : "a line break or control character in a string must be escaped");
        if (*at != '\\') {
            if (!check_rest(reader, at))
                return NULL;
            flags &= ~(uint64_t)STRING_ASCII;
            continue;
        }
        if (meanings[(uint8_t)at[1]]) {
            *target++ = meanings[(uint8_t)at[1]];
            at += 2;
            flags &= ~(uint64_t)STRING_JSON_PLAIN;
            continue;
        }
        const char *after = at;
        int32_t code = ct_read_json_escape(&after);
        if (code < 0)
            return refuse(reader, at,
                          "a backslash must start an escape such as \\n, \\\\ or \\u4e2d");
        /* The next scan passes bytes that are not ASCII, so they must be checked now. */
        if (code >= 0x80 && !check_rest(reader, at))
            return NULL;
        flags &= ~(uint64_t)(code >= 0x80 ? STRING_ASCII : STRING_JSON_PLAIN);
        at += after - at;
        target += utf8_encode(code, target);
    }
}

static const uint64_t inert_flags = STRING_ASCII | STRING_JSON_PLAIN | STRING_JSON_INERT;

ALWAYS_INLINE char *read_string(Reader *reader, char *start) {
    size_t size = scan_padded_json(start, JSON_STOP_WIDE | JSON_STOP_HTML);
    return LIKELY(start[size] == '"')
               ? push(reader, make_string(start, size, inert_flags), start + size + 1)
               : read_rest_of_string(reader, start, start + size);
}

/* Whether a byte is from `_` to `~`, as the lower-case letters are. */
ALWAYS_INLINE bool is_in_name(char byte) {
    return (uint8_t)(byte - '_') < 0x7f - '_';
}

/* The same keys come again and again. A processor learns where a loop over their bytes ends, and
 * reads on at once, whereas it must wait for the result of a vector scan. */
ALWAYS_INLINE char *read_key(Reader *reader, char *start) {
    char *at = start;
    while (is_in_name(*at))
        at++;
    if (LIKELY(*at == '"'))
        return push(reader, tagged(make_string(start, (size_t)(at - start), inert_flags)), at + 1);
    if ((at = read_string(reader, start)))
        reader->top[-1] = tagged(reader->top[-1]);
    return at;
}

/* ---- Numbers and words ---- */

static char *skip_digits(char *at) {
    while (is_ascii_digit(*at))
        at++;
    return at;
}

NEVER_INLINE char *read_any_number(Reader *reader, char *start) {
    char *digits = start + (*start == '-'), *whole_end = skip_digits(digits), *at = whole_end;
    if (at == digits)
        return refuse(reader, start, "expected a value");
    if (*digits == '0' && at > digits + 1)
        return refuse(reader, start, "a number cannot start with 0");
    if (*at == '.' && is_ascii_digit(at[1]))
        at = skip_digits(at + 1);
    if ((*at | 0x20) == 'e') {
        char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (is_ascii_digit(*exponent))
            at = skip_digits(exponent);
    }
    ct_value number = at != whole_end ? ct_float(ct_parse_real(start, (size_t)(at - start)))
                                      : ct_parse_digits(reader->run, digits, (size_t)(at - digits),
                                                        10, digits != start);
    return ct_failed(number) ? NULL : push(reader, number, at);
}

/* Reads a number that starts with a digit. Most are small integers. */
ALWAYS_INLINE char *read_number(Reader *reader, char *start) {
    char *at = start + 1;
    uint64_t whole = (uint64_t)(*start - '0');
    for (uint64_t digit; (digit = (uint64_t)(uint8_t)*at - '0') <= 9; at++)
        whole = whole * 10 + digit;
    if (UNLIKELY(*at == '.' || (*at | 0x20) == 'e' || at - start > 18 ||
                 (*start == '0' && at > start + 1)))
        return read_any_number(reader, start);
    return push(reader, ct_integer((int64_t)whole), at);
}

ALWAYS_INLINE bool starts_with(const char *at, const char *word) {
    return memcmp(at, word, strlen(word)) == 0;
}

NEVER_INLINE char *read_word(Reader *reader, char *at) {
    if (starts_with(at, "true"))
        return push(reader, ct_boolean(true), at + strlen("true"));
    if (starts_with(at, "false"))
        return push(reader, ct_boolean(false), at + strlen("false"));
    if (starts_with(at, "null"))
        return push(reader, ct_none(), at + strlen("null"));
    if (starts_with(at, "NaN"))
        return push(reader, ct_float(NAN), at + strlen("NaN"));
    bool is_negative = *at == '-';
    if (starts_with(at + is_negative, "Infinity"))
        return push(reader, ct_float(is_negative ? -INFINITY : INFINITY),
                    at + is_negative + strlen("Infinity"));
    return read_any_number(reader, at);
}

ALWAYS_INLINE char *read_value(Reader *reader, char *at) {
    if (*at == '"')
        return read_string(reader, at + 1);
    if (is_ascii_digit(*at))
        return read_number(reader, at);
    return *at == '{' || *at == '[' ? read_container(reader, at) : read_word(reader, at);
}

/* ---- Containers ---- */

/* These two leave the members on the stack, and stop at the closing bracket. */
ALWAYS_INLINE char *read_items(Reader *reader, char *at) {
    if (*at == ']')
        return at;
    for (;; at = skip_blanks(at + 1)) {
        if (!make_room(reader) || !(at = read_value(reader, at)))
            return NULL;
        if (*at != ',' && *(at = skip_blanks(at)) != ',')
            return *at == ']' ? at : refuse(reader, at, "expected ',' or ']'");
    }
}

ALWAYS_INLINE char *read_entries(Reader *reader, char *at) {
    if (*at == '}')
        return at;
    for (;; at = skip_blanks(at + 1)) {
        if (*at != '"')
            return refuse(reader, at, "expected a key in double quotes");
        if (!make_room(reader) || !(at = read_key(reader, at + 1)))
            return NULL;
        if (*at != ':' && *(at = skip_blanks(at)) != ':')
            return refuse(reader, at, "expected ':'");
        if (!(at = read_value(reader, skip_blanks(at + 1))))
            return NULL;
        if (*at != ',' && *(at = skip_blanks(at)) != ',')
            return *at == '}' ? at : refuse(reader, at, "expected ',' or '}'");
    }
}

static char *read_container(Reader *reader, char *at) {
    ct_run *run = reader->run;
    size_t base = (size_t)(reader->top - reader->stack);
    bool is_map = *at == '{';
    if (!nest(run)) {
        reader->fault = at;
        return NULL;
    }
    at = is_map ? read_entries(reader, skip_blanks(at + 1))
                : read_items(reader, skip_blanks(at + 1));
    unnest(run);
    if (!at)
        return NULL;
    ct_value *members = reader->stack + base;
    size_t count = (size_t)(reader->top - members);
    reader->top = members;
    ct_value container = is_map ? map_of(run, (const ct_entry *)members, count / 2)
                                : ct_list_of(run, members, count, FLAVOR_LIST);
    return ct_failed(container) ? NULL : push(reader, container, at + 1);
}

/* ---- Whole texts ---- */

static ct_value read_text(ct_run *run, ct_text text, bool is_utf8, size_t *stop) {
    *stop = 0;
    char *copy = spend(run, text.length / 2) ? allocate(run, text.length + JSON_PADDING) : NULL;
    if (!copy)
        return failure();
    copy_bytes(copy, text.bytes, text.length);
    memset(copy + text.length, 0, JSON_PADDING);
    ct_value few[FEW_MEMBERS];
    Reader reader = {run, copy + text.length, copy, is_utf8, few, few, few + FEW_MEMBERS - 2};
    char *at = read_value(&reader, skip_blanks(copy));
    if (at && (at = skip_blanks(at)) < reader.end)
        at = refuse(&reader, at, "there is more after the value");
    *stop = (size_t)((at ? at : reader.fault) - copy);
    return at && !run->failed ? *reader.stack : failure();
}

ct_value ct_read_json(ct_run *run, ct_text text, size_t *stop) {
    return read_text(run, text, true, stop);
}

/* A fault of the encoding is the one to report, wherever it is. */
static void explain_failure(ct_run *run, const char *name, ct_text text, size_t stop) {
    if (ct_scan_utf8(text.bytes, text.length) < text.length)
        ct_recover(run);
    if (run->failed || ct_check_encoding(run, name, &text))
        ct_fail_in(run, name, text, stop);
}

ct_value ct_parse_json(ct_run *run, const char *name, const char *bytes, size_t length) {
    ct_text text = {bytes, length};
    ct_value value = failure();
    size_t stop;
    if (run->failed)
        return value;
    /* Text that starts with a bracket has no byte-order mark, and is not UTF-16 if the next byte
     * is not zero. The reader then checks the UTF-8 itself, if it meets a byte that is not ASCII.
     */
    bool starts_plainly = length >= 2 && (bytes[0] == '{' || bytes[0] == '[') && bytes[1];
    if (length > run->limits.data) {
        ct_fail_limit(run, "the size of the data passes", run->limits.data, "data");
        ct_fail_in(run, name, (ct_text){0}, 0);
    } else if ((starts_plainly || ct_check_encoding(run, name, &text)) &&
               ct_failed(value = read_text(run, text, !starts_plainly, &stop))) {
        explain_failure(run, name, text, stop);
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
