/* The methods of Python's dict. */
#include "stdlib/jinja/pairs.h"
#include "stdlib/library.h"

static ct_value method_get(ct_run *run, const ct_value *args) {
    ct_value mapping = current(run, args[0]), key = args[1];
    if (LIKELY(is_type(mapping, CT_MAP))) {
        const ct_entry *entry = is_string(key) && spend(run, size_of(key) / 4)
                                    ? map_find_name(run, mapping.as.map, tagged(key))
                                    : ct_map_find(run, mapping.as.map, key);
        return entry ? entry->value : args[2];
    }
    if (!is_string(key))
        ct_hash(run, key, 0); /* only to refuse what cannot be a key */
    ct_value item = run->failed ? failure() : ct_item(run, mapping, key);
    return is_undefined(item) ? args[2] : item;
}

static ct_value method_keys(ct_run *run, const ct_value *args) {
    return ct_mapping_view(run, args[0], PART_KEY);
}

static ct_value method_values(ct_run *run, const ct_value *args) {
    return ct_mapping_view(run, args[0], PART_VALUE);
}

static ct_value method_items(ct_run *run, const ct_value *args) {
    return ct_mapping_view(run, args[0], PART_PAIR);
}

static ct_value method_copy(ct_run *run, const ct_value *args) {
    return ct_map_copy(run, args[0]);
}

static ct_value method_fromkeys(ct_run *run, const ct_value *args) {
    ct_items keys = ct_items_of(run, args[1]);
    Map *map = run->failed ? NULL : map_new(run, keys.count);
    for (size_t i = 0; i < keys.count && !run->failed; i++)
        put_counted(run, map, keys.values[i], args[2]);
    return run->failed ? failure() : map_value(map);
}

static ct_value method_pop(ct_run *run, const ct_value *args) {
    Map *map = ct_map_mutable(run, args[0]);
    /* As in Python, an empty mapping does not look at the key. */
    const ct_entry *entry = map && map->count ? ct_map_find(run, map, args[1]) : NULL;
    if (entry) {
        ct_value value = entry->value;
        return ct_map_remove(run, map, entry) ? value : failure();
    }
    if (!is_absent(args[2]))
        return args[2];
    ct_value key = ct_to_string(run, args[1]);
    return run->failed ? failure() : ct_fail(run, "pop: there is no key '%.*s'", STRING_ARGS(key));
}

static ct_value method_popitem(ct_run *run, const ct_value *args) {
    Map *map = ct_map_mutable(run, args[0]);
    if (!map || map->count == 0)
        return ct_fail(run, "popitem: the mapping is empty");
    const ct_entry *last = &map->entries[map->count - 1];
    ct_value pair = make_pair(run, *last, FLAVOR_TUPLE);
    return ct_map_remove(run, map, last) ? pair : failure();
}

static ct_value method_setdefault(ct_run *run, const ct_value *args) {
    Map *map = ct_map_mutable(run, args[0]);
    const ct_entry *entry = map ? ct_map_find(run, map, args[1]) : NULL;
    if (entry)
        return entry->value;
    return map && ct_map_put(run, map, args[1], args[2]) ? args[2] : failure();
}

static ct_value method_update(ct_run *run, const ct_value *args) {
    Map *map = ct_map_mutable(run, args[0]);
    bool updated = map && (is_absent(args[1]) || ct_put_entries(run, map, args[1])) &&
                   ct_put_entries(run, map, args[2]);
    return updated ? ct_none() : failure();
}

static ct_value method_clear(ct_run *run, const ct_value *args) {
    Map *map = ct_map_mutable(run, args[0]);
    if (!map)
        return failure();
    ct_map_clear(map);
    return ct_none();
}

static const ct_intrinsic rows[] = {
    {ROW(CT_MAP_METHOD, "get", "self, key, default=none, /", method_get,
         "The value for the key, or else `default`."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_MAP_METHOD, "keys", "self, /", method_keys, "The keys."), .traits = CT_KEEPS_VIEWS},
    {ROW(CT_MAP_METHOD, "values", "self, /", method_values, "The values."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_MAP_METHOD, "items", "self, /", method_items, "The key and value pairs."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_MAP_METHOD, "copy", "self, /", method_copy, "A new mapping of the same entries."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_MAP_METHOD, "fromkeys", "self, iterable, value=none, /", method_fromkeys,
         "A new mapping that has this value for each of these keys.")},
    {ROW(CT_MAP_METHOD, "pop", "self, key, default?, /", method_pop,
         "Removes the key and gives its value, or else `default`."),
     .mutates = true},
    {ROW(CT_MAP_METHOD, "popitem", "self, /", method_popitem,
         "Removes the newest entry, and gives it as a pair."),
     .mutates = true},
    {ROW(CT_MAP_METHOD, "setdefault", "self, key, default=none, /", method_setdefault,
         "The value for the key, which is first set to `default` if there is none."),
     .mutates = true},
    {ROW(CT_MAP_METHOD, "update", "self, other?, /, **kwargs", method_update,
         "Sets the entries of a mapping or a list of pairs, and then the named arguments."),
     .mutates = true},
    {ROW(CT_MAP_METHOD, "clear", "self, /", method_clear, "Removes all entries."), .mutates = true},
};
DEFINE_TABLE(ct_map_method_table, rows);
