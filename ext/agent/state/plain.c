/* Copying a value into the form that the state and events keep. */
#include "ext/agent/effects.h"
#include "runtime/access.h"
#include "runtime/output.h"
#include "runtime/text.h"

static ct_value plain(ct_run *run, ct_value value, bool keeps_views);

static inline ct_value plain_string(ct_run *run, ct_value string, bool keeps_views) {
    size_t size = size_of(string);
    if (!spend_bytes(run, size))
        return failure();
    if (UNLIKELY(is_marked(string)))
        return ct_select_view(run, ct_read_ranges(run, string), CT_TEXT, keeps_views);
    /* `ct_copy_string` would scan it for the ASCII flag, which costs more than the copy. */
    char *copy = allocate(run, size);
    if (!copy)
        return failure();
    copy_bytes(copy, string.as.bytes, size);
    return make_string(copy, size, string.head & STRING_ASCII);
}

static ct_value plain_key(ct_run *run, ct_value key) {
    if (is_string(key))
        return plain_string(run, key, false);
    if (is_number(key) || is_none(key))
        return ct_to_json(run, key);
    return ct_fail(run, "a %s cannot be a key in JSON", ct_type_name(key));
}

static ct_value plain_mapping(ct_run *run, ct_value mapping, bool keeps_views) {
    ct_entries entries = ct_entries_of(run, mapping);
    Map *copy = map_new(run, entries.count);
    for (size_t i = 0; copy && i < entries.count && spend(run, 8); i++) {
        ct_value key = plain_key(run, entries.values[i].key);
        ct_value value = plain(run, entries.values[i].value, keeps_views);
        if (!run->failed)
            map_put_name(run, copy, key, value);
    }
    return run->failed ? failure() : map_value(copy);
}

static ct_value plain_list(ct_run *run, ct_value iterable, bool keeps_views) {
    ct_items items = ct_items_of(run, iterable);
    List *copy = list_new(run, items.count);
    for (size_t i = 0; copy && i < items.count && spend(run, 4); i++)
        copy->items[i] = plain(run, items.values[i], keeps_views);
    return run->failed ? failure() : list_value(copy, FLAVOR_LIST);
}

static ct_value plain(ct_run *run, ct_value value, bool keeps_views) {
    if (is_immediate(value) || ct_failed(value))
        return keeps_views ? value : without_flags(value, FLAG_MASK);
    if (is_string(value))
        return plain_string(run, value, keeps_views);
    if (is_undefined(value))
        return permit_undefined(run, value) ? ct_none() : failure();
    if (is_type(value, CT_BIG_INTEGER))
        return ct_parse_integer(run, value.as.bytes, size_of(value));
    if (is_type(value, CT_NAMESPACE))
        value = map_value(value.as.map);
    if (!ct_is_iterable(value))
        return ct_fail(run, "a %s has no form in JSON", ct_type_name(value));
    if (!nest(run))
        return failure();
    value = ct_is_mapping(value) ? plain_mapping(run, value, keeps_views)
                                 : plain_list(run, value, keeps_views);
    unnest(run);
    return value;
}

ct_value ct_plain(ct_run *run, ct_value value) {
    ct_keep(run);
    return plain(run, value, false);
}

ct_value ct_plain_with_views(ct_run *run, ct_value value) {
    ct_keep(run);
    return plain(run, value, true);
}
