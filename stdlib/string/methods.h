/* What the string intrinsics share.
 *
 * A filter and the method of the same meaning are one function, which starts with `text_of`. A
 * safe subject acts as MarkupSafe 3's Markup: it escapes the text that is put into it, and gives
 * safe results. */
#ifndef CT_STDLIB_STRING_METHODS_H
#define CT_STDLIB_STRING_METHODS_H

#include "runtime/text.h"
#include "runtime/unicode.h"
#include "stdlib/library.h"

#define METHOD(...) ROW(CT_STRING_METHOD, __VA_ARGS__)
#define FILTER(...) ROW(CT_FILTER, __VA_ARGS__)

extern const Table ct_case_table, ct_format_table, ct_layout_table, ct_number_table,
    ct_percent_table, ct_predicate_table, ct_replace_table, ct_search_table, ct_split_table,
    ct_wrap_table;

/* An object that stands for a string is that string here, whatever it prints as. */
ALWAYS_INLINE ct_value text_of(ct_run *run, ct_value value) {
    if (LIKELY(is_string(value)))
        return value;
    ct_value scalar = scalar_of(run, value);
    return is_string(scalar) ? scalar : ct_to_string(run, value);
}

/* Signals written text that is safe if `subject` is, and ASCII if it and `added` both are. */
static inline ct_value written_from(ct_value subject, ct_value added) {
    return with_flags(ct_written(), subject.head & (STRING_SAFE | (added.head & STRING_ASCII)));
}

ALWAYS_INLINE bool expect_string(ct_run *run, ct_value value, const char *what) {
    return LIKELY(is_string(value)) || ct_expect_string(run, value, what);
}

/* Whether UTF-8 can hold this code point. */
static inline bool is_character(int64_t code) {
    return code >= 0 && code <= LAST_CODE_POINT && !is_surrogate(code);
}

/* The last `needle` from `start` to `end`, or NULL. It spends the steps. */
const char *ct_search_back(ct_run *run, const char *start, const char *end, ct_value needle);

/* Finds where the line at `start` ends, as str.splitlines does, and where the next one starts. */
const char *ct_line_end(ct_run *run, const char *start, const char *end, const char **next);

#endif
