/* Where Python ends a word and a line. */
#ifndef CT_STDLIB_JINJA_WORDS_H
#define CT_STDLIB_JINJA_WORDS_H

#include "runtime/unicode.h"

/* The first white space from `start`, or `end`. */
static inline const char *skip_word(const char *start, const char *end) {
    for (const char *next = start; start < end && !is_space(utf8_next(&next));)
        start = next;
    return start;
}

static inline bool is_line_break(int32_t code) {
    return (code >= '\n' && code <= '\r') || (code >= 0x1c && code <= 0x1e) || code == 0x85 ||
           code == 0x2028 || code == 0x2029;
}

#endif
