/* What all the files on the three chat APIs share.
 *
 * Each API has a file that reads its answers (see decoder.h) and a file that writes its requests
 * (see request.h). In between, a message is stored in OpenAI's shape (see kept.h). */
#ifndef CT_CHAT_API_API_H
#define CT_CHAT_API_API_H

#include "cantrip_chat.h"
#include "runtime/access.h"
#include "runtime/json.h"

/* The names of the APIs in the order of ct_api, and then NULL. */
extern const char *const ct_api_names[];

static inline bool field_is(ct_run *run, ct_value mapping, const char *key, const char *word) {
    return string_is(ct_get(run, mapping, key), word);
}
/* For RECORD, which leaves out what is undefined: undefined for none, and for what is empty. */
static inline ct_value unless_empty(ct_run *run, ct_value value) {
    return is_given(value) && ct_truth(run, value) ? value : ct_undefined();
}
static inline ct_value given_or(ct_value value, ct_value otherwise) {
    return is_given(value) ? value : otherwise;
}
static inline bool has_prefix(ct_value value, const char *prefix) {
    return is_string(value) && ct_text_starts_with(ct_text_of(value), prefix);
}
static inline bool has_suffix(ct_value value, const char *suffix) {
    size_t size = strlen(suffix);
    return is_string(value) && size_of(value) >= size &&
           memcmp(end_of(value) - size, suffix, size) == 0;
}
static inline ct_value list_with(ct_run *run, ct_value item) {
    return ct_list_of(run, &item, 1, FLAVOR_LIST);
}

/* Whether a value is one of some words, which have spaces between them. */
bool ct_is_one_of(ct_value word, const char *words);
/* A copy of a mapping without the keys that are among some words. */
ct_value ct_without_keys(ct_run *run, ct_value mapping, const char *keys);
/* Adds all entries of a mapping, which may be undefined, to another. */
void ct_put_all(ct_run *run, ct_value target, ct_value source);
/* The value that JSON text holds; undefined, without a failure, if it is no JSON. */
ct_value ct_try_json(ct_run *run, ct_value text);

#endif
