/* Code points: UTF-8, and the character classes that the lexer and printing need. */
#ifndef CT_RUNTIME_UNICODE_H
#define CT_RUNTIME_UNICODE_H

#include <utf8proc.h>

#include "runtime/value.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    LAST_CODE_POINT = 0x10ffff
};

static inline bool is_continuation(char byte) {
    return (byte & 0xc0) == 0x80;
}
static inline bool is_surrogate(int64_t code) {
    return code >= 0xd800 && code <= 0xdfff;
}
static inline bool is_ascii_digit(int code) {
    return code >= '0' && code <= '9';
}
static inline bool is_ascii_letter(int code) {
    return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
}
static inline bool is_ascii_alphanumeric(int code) {
    return is_ascii_letter(code) || is_ascii_digit(code);
}

/* The value of a digit in a base up to 36; 36 for any other character. */
static inline int digit_value(int code) {
    if (is_ascii_digit(code))
        return code - '0';
    return is_ascii_letter(code) ? (code | 0x20) - 'a' + 10 : 36;
}

/* The bytes of the character that starts with this one. */
static inline size_t utf8_size(char first) {
    uint8_t byte = (uint8_t)first;
    return byte < 0x80 ? 1 : 2 + (size_t)(byte >= 0xe0) + (size_t)(byte >= 0xf0);
}

/* Reads one code point and steps past it. Strings are always valid UTF-8, so nothing is checked. */
static inline int32_t utf8_next(const char **cursor) {
    const uint8_t *at = (const uint8_t *)*cursor;
    if (at[0] < 0x80) {
        *cursor += 1;
        return at[0];
    }
    int size = 2 + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    int32_t code = at[0] & (0x7f >> size);
    for (int i = 1; i < size; i++)
        code = code << 6 | (at[i] & 0x3f);
    *cursor += size;
    return code;
}

/* Steps back over one code point, and gives it. */
static inline int32_t utf8_previous(const char **cursor) {
    do
        --*cursor;
    while (is_continuation(**cursor));
    const char *at = *cursor;
    return utf8_next(&at);
}

/* Writes up to 4 bytes, and gives how many. */
static inline size_t utf8_encode(int32_t code, char *target) {
    return (size_t)utf8proc_encode_char(code, (uint8_t *)target);
}

bool ct_is_wide_space(int32_t code);
/* Python's str.isspace. */
static inline bool is_space(int32_t code) {
    if (code < 0x80)
        return code <= ' ' && (code >= 0x1c || (code >= '\t' && code <= '\r'));
    return code <= 0x3000 && ct_is_wide_space(code);
}
/* Python's str.isprintable and str.isidentifier. */
bool ct_is_printable(int32_t code);
bool ct_is_name_character(int32_t code, bool first);

/* `is_space` for a byte, with no branch between one kind of space and another. */
static inline bool is_ascii_space(char byte) {
    const uint64_t spaces = 0x1fULL << '\t' | 0x1fULL << 0x1c;
    return (uint8_t)byte <= ' ' && spaces >> byte & 1;
}

/* The first byte from `start` that is no white space; the end of the last one before `end`. */
static inline const char *skip_space(const char *start, const char *end) {
    for (;;) {
        while (start < end && is_ascii_space(*start))
            start++;
        const char *next = start;
        if (start >= end || !(*start & 0x80) || !is_space(utf8_next(&next)))
            return start;
        start = next;
    }
}
static inline const char *skip_space_back(const char *start, const char *end) {
    for (;;) {
        while (start < end && is_ascii_space(end[-1]))
            end--;
        const char *next = end;
        if (start >= end || !(end[-1] & 0x80) || !is_space(utf8_previous(&next)))
            return end;
        end = next;
    }
}
/* The first white space from `start`, or `end`. */
static inline const char *skip_word(const char *start, const char *end) {
    while (start < end) {
        const char *next = start;
        if ((signed char)*start > ' ')
            next++;
        else if (is_space(utf8_next(&next)))
            break;
        start = next;
    }
    return start;
}
static inline ct_value trimmed(ct_value string) {
    const char *start = skip_space(string.as.bytes, end_of(string));
    return substring(string, start, skip_space_back(start, end_of(string)));
}

#endif
