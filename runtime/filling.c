/* Lists and mappings for a host that knows their sizes, and fills them in place. */
#include "runtime/list.h"
#include "runtime/map.h"

ct_value ct_list_to_fill(ct_run *run, size_t count, ct_value **items) {
    List *list = list_new(run, count);
    if (!list)
        return failure();
    *items = list->items;
    return list_value(list, FLAVOR_LIST);
}

ct_value ct_map_of_names(ct_run *run, ct_entry *entries, size_t count) {
    Map *map = map_new(run, count > SMALL_MAP ? count : 0);
    if (!map)
        return failure();
    if (count > SMALL_MAP) {
        for (size_t i = 0; i < count; i++)
            ct_map_put(run, map, entries[i].key, entries[i].value);
        return run->failed ? failure() : map_value(map);
    }
    for (size_t i = 0; i < count; i++)
        entries[i].key = tagged(entries[i].key);
    map->entries = entries;
    map->count = map->capacity = (uint32_t)count;
    return map_value(map);
}
