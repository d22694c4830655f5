#include "stdlib/jinja/pairs.h"

bool ct_unpack_pair(ct_run *run, ct_value pair, const char *what, ct_entry *entry) {
    Cursor cursor;
    ct_value extra;
    if (!ct_is_iterable(pair))
        ct_fail_type(run, what, "a pair", pair);
    else if (ct_iterate(run, pair, &cursor) && ct_next(run, &cursor, &entry->key) &&
             ct_next(run, &cursor, &entry->value) && !ct_next(run, &cursor, &extra))
        return !run->failed;
    ct_fail(run, "%s must have exactly two items", what);
    return false;
}

bool ct_put_entries(ct_run *run, Map *target, ct_value source) {
    Cursor cursor;
    ct_entry entry;
    if (ct_is_mapping(source) || is_foreign(source)) {
        ct_entries entries = ct_entries_of(run, source);
        for (size_t i = 0; i < entries.count; i++)
            if (!put_counted(run, target, entries.values[i].key, entries.values[i].value))
                return false;
    } else if (is_undefined(source) || !ct_is_iterable(source)) {
        ct_fail_type(run, "the source of a mapping", "a mapping or a list of pairs", source);
    } else if (ct_iterate(run, source, &cursor)) {
        for (ct_value pair; ct_next(run, &cursor, &pair);)
            if (!ct_unpack_pair(run, pair, "each entry for a mapping", &entry) ||
                !put_counted(run, target, entry.key, entry.value))
                return false;
    }
    return !run->failed;
}
