/* Mappings and namespaces: entries in the order that they were added. */
#ifndef CT_RUNTIME_MAP_H
#define CT_RUNTIME_MAP_H

#include "cantrip_values.h"
#include "runtime/run.h"

/* Up to this many entries, comparing heads in a row is faster than hashing the key. */
enum {
    SMALL_MAP = 32
};

typedef struct ct_map {
    ct_entry *entries;
    uint32_t count, capacity;
    /* A small mapping has none, and is scanned. But a scan passes over foreign keys, so a mapping
     * with such a key always has an index. */
    struct MapIndex *index;
    Birth birth;
} Map;

static inline ct_value map_value(Map *map) {
    return (ct_value){CT_MAP, {.map = map}};
}

/* A string key carries a tag made from a few of its bytes, so that comparing heads rules out
 * nearly every other key. */
static inline ct_value tagged(ct_value string) {
    const uint8_t *bytes = (const uint8_t *)string.as.bytes;
    size_t size = size_of(string);
    uint64_t ends = 0;
    if (size >= 4)
        ends = (uint64_t)load32(bytes + size - 4) << 24 ^ load32(bytes);
    else if (size > 0)
        ends = (uint64_t)(bytes[0] << 16 | bytes[size / 2] << 8 | bytes[size - 1]);
    uint64_t tag = (ends + size) * 0x9e3779b97f4a7c15 >> 48;
    string.head = (string.head & ~0xffff0000ULL) | tag << 16;
    return string;
}

/* Whether two keys have the same type, tag and size. */
ALWAYS_INLINE bool same_tag(ct_value left, ct_value right) {
    return !((left.head ^ right.head) & ~(uint64_t)FLAG_MASK);
}
ALWAYS_INLINE bool same_key(const ct_value *key, ct_value name) {
    return same_tag(*key, name) && same_bytes(key->as.bytes, name.as.bytes, size_of(name));
}

ct_entry *ct_map_search(ct_run *run, const Map *map, ct_value name);

/* Records of one shape keep a key at one position. This gives the entry of a tagged string if it is
 * where it was last found, or else NULL. */
ALWAYS_INLINE ct_entry *map_hinted_entry(const ct_run *run, const Map *map, ct_value name) {
    uint32_t hint = run->hints[(name.head >> 16) % HINT_COUNT];
    if (UNLIKELY(hint >= map->count))
        return NULL;
    ct_entry *entry = &map->entries[hint];
    bool is_there = LIKELY(same_tag(entry->key, name)) &&
                    LIKELY(same_bytes(entry->key.as.bytes, name.as.bytes, size_of(name)));
    return is_there ? entry : NULL;
}

/* Finds a tagged string. */
ALWAYS_INLINE ct_entry *map_find_name(ct_run *run, const Map *map, ct_value name) {
    ct_entry *entry = map_hinted_entry(run, map, name);
    return LIKELY(entry != NULL) ? entry : ct_map_search(run, map, name);
}

/* Finds any key; NULL if it is not there. Fails the run for a key that cannot be hashed. */
ct_entry *ct_map_find(ct_run *run, const Map *map, ct_value key);

/* The same for a string, with no call if it is where it was last time. */
ALWAYS_INLINE ct_entry *map_find_string(ct_run *run, const Map *map, ct_value key) {
    run->fuel -= (int64_t)size_of(key) / 4;
    return map_find_name(run, map, tagged(key));
}

/* NULL on failure. */
static inline Map *map_new(ct_run *run, size_t capacity) {
    Birth birth = birth_now(run);
    Map *map =
        allocate(run, capacity > MOST_ITEMS ? SIZE_MAX : sizeof *map + capacity * sizeof(ct_entry));
    if (map)
        *map =
            (Map){.entries = (ct_entry *)(map + 1), .capacity = (uint32_t)capacity, .birth = birth};
    return map;
}

/* Adds a field to a new mapping that has room for it and lacks it, and has at most SMALL_MAP. */
ALWAYS_INLINE void add_field(Map *record, ct_value name, ct_value value) {
    record->entries[record->count++] = (ct_entry){tagged(name), value};
}

#define RECORD CT_RECORD_OF

/* The mapping to change in place of `mapping`, which may be frozen or a host's; NULL on failure. */
Map *ct_map_mutable(ct_run *run, ct_value mapping);
/* These change a mapping that is new, or from `ct_map_mutable`. */
bool ct_map_put(ct_run *run, Map *map, ct_value key, ct_value value);
/* The key's entry, which is added with an undefined value if there is none; NULL on failure. */
ct_entry *ct_map_entry(ct_run *run, Map *map, ct_value key);
bool ct_map_remove(ct_run *run, Map *map, const ct_entry *entry);
void ct_map_clear(Map *map);
/* A new mapping with the same entries. */
ct_value ct_map_copy(ct_run *run, ct_value mapping);

/* `ct_map_put` for a string key. It is quick for a new one, as nearly all are in a mapping that is
 * being read or copied. */
ALWAYS_INLINE bool map_put_name(ct_run *run, Map *map, ct_value name, ct_value value) {
    name = tagged(name);
    bool is_plain = map->count < map->capacity && map->count < SMALL_MAP && !map->index;
    for (uint32_t i = 0; is_plain && i < map->count; i++)
        is_plain = !same_tag(map->entries[i].key, name);
    if (!is_plain)
        return ct_map_put(run, map, name, value);
    map->entries[map->count++] = (ct_entry){name, value};
    return true;
}

/* For `map_of`: drops the keys that repeat, and makes the index. */
bool ct_settle_keys(ct_run *run, Map *map);

/* A mapping of entries whose keys are tagged strings. Of a key that repeats, the last value counts.
 */
ALWAYS_INLINE ct_value map_of(ct_run *run, const ct_entry *entries, size_t count) {
    Map *map = map_new(run, count);
    if (!map)
        return failure();
    /* Only keys whose tags pick the same bit can be the same. */
    ct_entry *target = map->entries;
    uint64_t seen = 0;
    bool may_repeat = count > SMALL_MAP;
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = 1ULL << (entries[i].key.head >> 16) % 64;
        for (size_t earlier = 0; UNLIKELY(seen & bit) && earlier < i && !may_repeat; earlier++)
            may_repeat = same_tag(entries[earlier].key, entries[i].key);
        seen |= bit;
        copy_value(&target[i].key, &entries[i].key);
        copy_value(&target[i].value, &entries[i].value);
    }
    map->count = (uint32_t)count;
    return LIKELY(!may_repeat) || ct_settle_keys(run, map) ? map_value(map) : failure();
}

/* Adds to a cache that lasts for the render. `*cache` is undefined until it has an entry. */
bool ct_remember(ct_run *run, ct_value *cache, ct_value key, ct_value value);

/* A run never changes a container from outside. It changes a copy, which from then on stands in
 * for the original wherever that is read. */
bool ct_stand_in(ct_run *run, ct_value original, ct_value copy);
ct_value ct_find_stand_in(ct_run *run, ct_value value);

static inline size_t hash_address(const void *address) {
    return (uintptr_t)address / 8 % COPIED_COUNT;
}
/* False for most lists and mappings, even once the run has changed some. */
ALWAYS_INLINE bool may_have_stand_in(const ct_run *run, const void *container) {
    return UNLIKELY(run->copies != NULL) && run->copied[hash_address(container)];
}
/* Whether this is a CT_LIST or a CT_MAP, as `type` says, whose own insides may be read. */
ALWAYS_INLINE bool is_current(const ct_run *run, ct_value value, ct_type type) {
    return LIKELY(is_type(value, type)) && !may_have_stand_in(run, value.as.list);
}
/* Pass a container through this before reading its insides. The `ct_` accessors do. */
ALWAYS_INLINE ct_value current(ct_run *run, ct_value value) {
    bool may_be_copied = UNLIKELY(run->copies != NULL) && ct_type_of(value) >= CT_LIST &&
                         (is_type(value, CT_OBJECT) || may_have_stand_in(run, value.as.list));
    return may_be_copied ? ct_find_stand_in(run, value) : value;
}

#endif
