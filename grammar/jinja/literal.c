/* Python's escapes in string literals. */
#include "grammar/lexer.h"

#include <stdlib.h>

#include "runtime/output.h"
#include "runtime/unicode.h"

enum {
    CODE_BITS = 21
};

/* See tools/character_names.py. The table would double the size of the JavaScript package, so that
 * build leaves it out. */
#ifdef CT_WITHOUT_CHARACTER_NAMES
static const bool has_character_names = false;
static const uint64_t character_names[] = {0};
#else
static const bool has_character_names = true;
static const uint64_t character_names[] = {
#include "grammar/character_names.inc"
};
#endif

static int compare_names(const void *wanted, const void *entry) {
    uint64_t left = *(const uint64_t *)wanted >> CODE_BITS,
             right = *(const uint64_t *)entry >> CODE_BITS;
    return (left > right) - (left < right);
}

/* Reads from `least` to `most` digits; -1 if there are too few. */
static int64_t read_digits(const char **cursor, const char *end, int base, int least, int most) {
    int64_t code = 0;
    int count = 0;
    for (; count < most && *cursor < end && digit_value(**cursor) < base; count++)
        code = code * base + digit_value(*(*cursor)++);
    return count >= least ? code : -1;
}

static int64_t read_name(const char **cursor, const char *end) {
    static const char ideograph[] = "CJK UNIFIED IDEOGRAPH-";
    const char *name = *cursor + 1;
    const char *close = **cursor == '{' ? memchr(name, '}', (size_t)(end - name)) : NULL;
    if (!close)
        return -1;
    *cursor = close + 1;
    if (strncmp(name, ideograph, sizeof ideograph - 1) == 0) {
        name += sizeof ideograph - 1;
        int64_t code = read_digits(&name, close, 16, 4, 5);
        return name == close ? code : -1;
    }
    uint64_t key = 0xcbf29ce484222325;
    for (; name < close; name++)
        key =
            (key ^ (uint8_t)(*name >= 'a' && *name <= 'z' ? *name - 0x20 : *name)) * 0x100000001b3;
    key <<= CODE_BITS;
    const uint64_t *found =
        bsearch(&key, character_names, COUNT_OF(character_names), sizeof key, compare_names);
    return found ? (int64_t)(*found - key) : -1;
}

/* A surrogate pair is taken as the character that it spells. */
static int64_t read_unit(const char **cursor, const char *end) {
    int64_t code = read_digits(cursor, end, 16, 4, 4);
    if (code < 0xd800 || code > 0xdbff || strncmp(*cursor, "\\u", 2) != 0)
        return code;
    *cursor += 2;
    int64_t low = read_digits(cursor, end, 16, 4, 4);
    return low >= 0xdc00 && low <= 0xdfff ? 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00) : -1;
}

/* Writes the meaning of the escape after a backslash, and steps past it. */
static bool write_escape(ct_run *run, const char **cursor, const char *end) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    const char *start = *cursor, *simple = memchr(letters, *start, sizeof letters - 1);
    int64_t code = utf8_next(cursor);
    if (simple || code == '\n')
        return !simple || write_byte(run, meanings[simple - letters]);
    if (code >= '0' && code <= '7') {
        *cursor = start;
        code = read_digits(cursor, end, 8, 1, 3);
    } else if (code == 'x' || code == 'U') {
        code = read_digits(cursor, end, 16, code == 'x' ? 2 : 8, code == 'x' ? 2 : 8);
    } else if (code == 'u' || code == 'N') {
        code = code == 'u' ? read_unit(cursor, end) : read_name(cursor, end);
    } else if (code >= 0x80) {
        /* Jinja turns such a character into an escape first, whose backslash this one then takes.
         */
        if (code < 0x100)
            return ct_write_format(run, "\\x%02x", (unsigned)code);
        return ct_write_format(run, code < 0x10000 ? "\\u%04x" : "\\U%08x", (unsigned)code);
    } else {
        write_byte(run, '\\');
    }
    return code >= 0 && code <= LAST_CODE_POINT && !is_surrogate(code) &&
           ct_write_code_point(run, (int32_t)code);
}

ct_value ct_unescape(Lexer *lexer, const char *start, const char *end) {
    ct_run *run = lexer->run;
    const char *backslash = memchr(start, '\\', (size_t)(end - start));
    if (!backslash)
        return make_string(start, (size_t)(end - start), 0);
    size_t begin = output_size(run);
    for (; backslash && !run->failed; backslash = memchr(start, '\\', (size_t)(end - start))) {
        write_bytes(run, start, (size_t)(backslash - start));
        start = backslash + 1;
        if (write_escape(run, &start, end))
            continue;
        if (backslash[1] == 'N' && !has_character_names)
            SYNTAX_ERROR(lexer, ct_lexer_place(lexer, backslash),
                         "this build has no table of names for \\N; write the character, or \\u "
                         "and its number");
        else
            SYNTAX_ERROR(lexer, ct_lexer_place(lexer, backslash),
                         "this \\%c escape names no character; for a backslash, write \\\\",
                         backslash[1]);
    }
    write_bytes(run, start, (size_t)(end - start));
    return ct_capture(run, begin, 0);
}
