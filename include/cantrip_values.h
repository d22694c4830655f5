/* Conveniences for values and text, for hosts and front ends that read and build data of a loose
 * shape, such as options and requests. */
#ifndef CANTRIP_VALUES_H
#define CANTRIP_VALUES_H

#include <string.h>

#include "cantrip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Text ---- */

/* The bytes of a C string, without its NUL. */
static inline ct_text ct_ctext(const char *string) {
    ct_text text = {string, strlen(string)};
    return text;
}
static inline bool ct_same_text(ct_text left, ct_text right) {
    return left.length == right.length &&
           (left.length == 0 || memcmp(left.bytes, right.bytes, left.length) == 0);
}
static inline bool ct_text_starts_with(ct_text text, const char *start) {
    size_t length = strlen(start);
    return length == 0 || (text.length >= length && memcmp(text.bytes, start, length) == 0);
}

/* ---- Values ---- */

/* The two arguments that printf's "%.*s" takes, for a string value. */
#define CT_STRING_ARGS(string) (int)ct_text_of(string).length, ct_text_of(string).bytes

/* These make a string without copying, on the terms of `ct_borrow`. */
static inline ct_value ct_borrow_text(ct_text text) {
    return ct_borrow(text.bytes, text.length, false);
}
static inline ct_value ct_borrow_cstring(const char *string) {
    return ct_borrow_text(ct_ctext(string));
}
/* As `ct_string`, it refuses invalid UTF-8. As with `ct_borrow`, the bytes must outlive the value.
 */
CT_API ct_value ct_borrow_checked(ct_run *run, const char *bytes, size_t length);

static inline bool ct_is_string(ct_value value) {
    return ct_type_of(value) == CT_STRING;
}
static inline bool ct_is_nonempty_string(ct_value value) {
    return ct_is_string(value) && ct_text_of(value).length > 0;
}
/* Whether the value is a string that has exactly this text. */
static inline bool ct_string_is(ct_value value, const char *text) {
    return ct_is_string(value) && ct_same_text(ct_text_of(value), ct_ctext(text));
}
/* False for undefined, for none and for a failure. */
static inline bool ct_is_given(ct_value value) {
    ct_type type = ct_type_of(value);
    return type != CT_UNDEFINED && type != CT_NONE && type != CT_FAILED;
}

/* Each of these reads one key of a mapping. If the key is missing or holds another type, the result
 * is empty, or 0. */
CT_API ct_items ct_items_at(ct_run *run, ct_value mapping, const char *key);
CT_API ct_entries ct_entries_at(ct_run *run, ct_value mapping, const char *key);
CT_API ct_value ct_string_at(ct_run *run, ct_value mapping, const char *key);
static inline int64_t ct_integer_at(ct_run *run, ct_value mapping, const char *key) {
    ct_value value = ct_get(run, mapping, key);
    return ct_type_of(value) == CT_INTEGER ? value.as.integer : 0;
}

/* Makes a mapping from up to 32 keys and their values, and leaves out the values that are
 * undefined: `CT_RECORD_OF(run, "type", type, "text", text)`. The keys are not copied. They must be
 * ASCII, differ from each other and outlive the value, as literals do. */
#define CT_RECORD_OF(run, ...) ct_record(run, __VA_ARGS__, (const char *)NULL)
CT_API ct_value ct_record(ct_run *run, ...);

/* These two are the quickest way to convert data whose sizes are known. The first gives a list of
 * `count` items, all of which the caller must set before the list is used. The second keeps
 * `entries`, which must come from `ct_allocate`, and whose keys must be different strings. */
CT_API ct_value ct_list_to_fill(ct_run *run, size_t count, ct_value **items);
CT_API ct_value ct_map_of_names(ct_run *run, ct_entry *entries, size_t count);

/* ---- For a class whose objects are slow to read ---- */

/* Keeps a value for the rest of the render, under the address of what it was made from. Outside a
 * render it keeps nothing. False on failure. */
CT_API bool ct_cache_value(ct_run *run, const void *address, ct_value value);
/* The value that was kept under an address, or undefined. */
CT_API ct_value ct_cached_value(ct_run *run, const void *address);

#ifdef __cplusplus
}
#endif

#endif
