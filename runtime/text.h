/* Strings by code point: length, indexing, searching and joining. */
#ifndef CT_RUNTIME_TEXT_H
#define CT_RUNTIME_TEXT_H

#include "runtime/run.h"
#include "runtime/scan.h"

size_t ct_count_string(ct_run *run, ct_value string);
const char *ct_seek_string(ct_run *run, ct_value string, size_t index);

/* The length in code points. */
static inline size_t string_length(ct_run *run, ct_value string) {
    return string.head & STRING_ASCII ? size_of(string) : ct_count_string(run, string);
}
/* The address of a code point; the string's end if it is not that long. */
static inline const char *string_at(ct_run *run, ct_value string, size_t index) {
    if (index >= size_of(string))
        return end_of(string);
    return string.head & STRING_ASCII ? string.as.bytes + index
                                      : ct_seek_string(run, string, index);
}

/* The first `needle` from `start` to `end`, or NULL. It spends the steps. */
static inline const char *ct_search(ct_run *run, const char *start, const char *end,
                                    ct_value needle) {
    const char *found =
        size_of(needle) == 1
            ? memchr(start, *needle.as.bytes, (size_t)(end - start))
            : ct_find(start, (size_t)(end - start), needle.as.bytes, size_of(needle));
    spend(run, 2 + (size_t)((found ? found + size_of(needle) : end) - start) / 4);
    return found;
}
/* A copy of valid UTF-8 that belongs to the run. */
ct_value ct_copy_string(ct_run *run, const char *bytes, size_t size);
/* Joins strings, with their marks; the result is not safe. Growing one string at either end, again
 * and again, takes linear time. */
ct_value ct_concatenate(ct_run *run, const ct_value *strings, size_t count);

#endif
