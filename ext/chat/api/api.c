#include "ext/chat/api/api.h"

const char *const ct_api_names[] = {"openai", "responses", "anthropic", NULL};

bool ct_is_one_of(ct_value word, const char *words) {
    if (!is_string(word))
        return false;
    for (const char *start = words, *at = words;; at++) {
        if (*at != ' ' && *at != '\0')
            continue;
        if ((size_t)(at - start) == size_of(word) &&
            same_bytes(start, word.as.bytes, size_of(word)))
            return true;
        if (*at == '\0')
            return false;
        start = at + 1;
    }
}

ct_value ct_without_keys(ct_run *run, ct_value mapping, const char *keys) {
    ct_entries entries = ct_is_mapping(mapping) ? ct_entries_of(run, mapping) : (ct_entries){0};
    Map *copy = map_new(run, entries.count);
    for (size_t i = 0; copy && i < entries.count; i++)
        if (!ct_is_one_of(entries.values[i].key, keys))
            ct_map_put(run, copy, entries.values[i].key, entries.values[i].value);
    return copy ? map_value(copy) : failure();
}

void ct_put_all(ct_run *run, ct_value target, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, target, entries.values[i].key, entries.values[i].value);
}

ct_value ct_try_json(ct_run *run, ct_value text) {
    if (run->failed || !is_string(text))
        return ct_undefined();
    ct_value value = ct_read_json(run, ct_text_of(text), &(size_t){0});
    if (run->failed && is_recoverable(run))
        ct_recover(run);
    return ct_failed(value) ? ct_undefined() : value;
}
