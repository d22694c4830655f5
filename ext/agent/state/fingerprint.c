/* Telling whether a value of the state is still what it was, without keeping a copy of it. */
#include "ext/agent/state/state.h"
#include "runtime/hash.h"

static uint64_t mix(uint64_t print, uint64_t word) {
    return hash_bytes(&word, sizeof word, print);
}

static uint64_t add_value(ct_run *run, uint64_t print, ct_value value) {
    if (is_string(value) || is_type(value, CT_BIG_INTEGER))
        return hash_bytes(value.as.bytes, size_of(value), mix(print, ct_type_of(value)));
    if (is_type(value, CT_BOOLEAN) || is_type(value, CT_INTEGER) || is_type(value, CT_FLOAT))
        return mix(mix(print, ct_type_of(value)), (uint64_t)value.as.integer);
    if (ct_is_list(value)) {
        ct_items items = ct_items_of(run, value);
        print = mix(mix(print, CT_LIST), items.count);
        for (size_t i = 0; i < items.count; i++)
            print = add_value(run, print, items.values[i]);
        return print;
    }
    if (!ct_is_mapping(value))
        return mix(print, ct_type_of(value));
    ct_entries entries = ct_entries_of(run, value);
    print = mix(mix(print, CT_MAP), entries.count);
    for (size_t i = 0; i < entries.count; i++)
        print =
            add_value(run, add_value(run, print, entries.values[i].key), entries.values[i].value);
    return print;
}

/* Stores keep these numbers, so the way in which they are made must not change. */
int64_t ct_state_fingerprint(ct_run *run, ct_value value) {
    return (int64_t)(add_value(run, 0, value) >> 1);
}
