#include "runtime/map.h"

#include <stdarg.h>

#include "runtime/access.h"
#include "runtime/hash.h"

/* Open addressing. A slot holds an entry's number, and 0 when free. */
typedef struct MapIndex {
    uint64_t seed;
    size_t mask;
    uint32_t first;   /* the number of the first entry; it rises as entries leave the front */
    bool by_language; /* its keys have the language's hashes, since it has met a foreign one */
    uint32_t slots[];
} MapIndex;

ct_value ct_map(ct_run *run) {
    Map *map = map_new(run, 4);
    return map ? map_value(map) : failure();
}

/* Whether it is a foreign object, or a tuple with one. Only the language knows what those equal. */
static bool is_foreign_key(ct_run *run, ct_value key) {
    bool is_found = is_foreign(key);
    if (is_found || !has_language(run) || !ct_is_tuple(key) || !nest(run))
        return is_found;
    ct_items items = ct_items_of(run, key);
    for (size_t i = 0; !is_found && i < items.count && spend(run, 2); i++)
        is_found = is_foreign_key(run, items.values[i]);
    unnest(run);
    return is_found;
}

// NOLINTBEGIN(clang-analyzer-core.N*): a map's `entries` is never NULL, even when it is empty
static bool holds_key(ct_run *run, const ct_entry *entry, ct_value key) {
    if (is_string(key))
        return same_key(&entry->key, key);
    if (is_type(key, CT_INTEGER) && is_type(entry->key, CT_INTEGER))
        return key.as.integer == entry->key.as.integer;
    return !is_string(entry->key) && ct_equal(run, entry->key, key);
}

/* As in Python, an object is never asked whether it equals itself, or a key with another hash. */
static bool holds_key_by_language(ct_run *run, const ct_entry *entry, ct_value key, uint64_t hash) {
    return ct_identical(entry->key, key) ||
           (hash_by_language(run, entry->key) == hash && ct_equal(run, entry->key, key));
}

static inline ct_entry *entry_numbered(const Map *map, uint32_t number) {
    return &map->entries[number - map->index->first];
}

static inline uint32_t number_of(const Map *map, size_t position) {
    return map->index->first + (uint32_t)position;
}

static size_t home_of(const MapIndex *index, uint64_t language_hash) {
    return hash_bytes(&language_hash, sizeof language_hash, index->seed) & index->mask;
}

NEVER_INLINE uint32_t *slot_by_language(ct_run *run, const Map *map, ct_value key) {
    MapIndex *index = map->index;
    uint64_t hash = hash_by_language(run, key);
    size_t at = home_of(index, hash);
    while (index->slots[at] &&
           !holds_key_by_language(run, entry_numbered(map, index->slots[at]), key, hash))
        at = (at + 1) & index->mask;
    return &index->slots[at];
}

/* The slot that holds `key`, or the free one where it belongs. */
static uint32_t *slot_for(ct_run *run, const Map *map, ct_value key) {
    MapIndex *index = map->index;
    if (UNLIKELY(index->by_language) && has_language(run))
        return slot_by_language(run, map, key);
    size_t at = ct_hash(run, key, index->seed) & index->mask;
    while (index->slots[at] && !holds_key(run, entry_numbered(map, index->slots[at]), key))
        at = (at + 1) & index->mask;
    return &index->slots[at];
}

static void fill_index(ct_run *run, const Map *map) {
    memset(map->index->slots, 0, (map->index->mask + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < map->count; i++)
        *slot_for(run, map, map->entries[i].key) = number_of(map, i);
}

NEVER_INLINE ct_entry *find_indexed(ct_run *run, const Map *map, ct_value key) {
    uint32_t slot = *slot_for(run, map, key);
    return slot ? entry_numbered(map, slot) : NULL;
}

ALWAYS_INLINE ct_entry *find_name(ct_run *run, const Map *map, ct_value name) {
    if (map->index)
        return find_indexed(run, map, name);
    for (ct_entry *entry = map->entries, *end = entry + map->count; entry < end; entry++)
        if (same_key(&entry->key, name))
            return entry;
    return NULL;
}

ct_entry *ct_map_search(ct_run *run, const Map *map, ct_value name) {
    ct_entry *entry = find_name(run, map, name);
    if (entry)
        run->hints[(name.head >> 16) % HINT_COUNT] = (uint8_t)(entry - map->entries);
    return entry;
}

static ct_entry *find_foreign(ct_run *run, const Map *map, ct_value key) {
    if (map->index && map->index->by_language)
        return find_indexed(run, map, key);
    ct_value plain = is_foreign(key) ? run->language->plain_key(run, key) : ct_undefined();
    if (!is_undefined(plain))
        return ct_failed(plain) ? NULL : ct_map_find(run, map, plain);
    if (map->index && map->birth.owner == run) {
        map->index->by_language = true;
        fill_index(run, map);
        return find_indexed(run, map, key);
    }
    uint64_t hash = hash_by_language(run, key);
    for (uint32_t i = 0; i < map->count && !run->failed; i++)
        if (holds_key_by_language(run, &map->entries[i], key, hash))
            return &map->entries[i];
    return NULL;
}

NEVER_INLINE ct_entry *find_other(ct_run *run, const Map *map, ct_value key) {
    if (!is_immediate(key) && is_foreign_key(run, key))
        return find_foreign(run, map, key);
    ct_value plain = key;
    ct_entry *entry = is_type(key, CT_OBJECT) && ct_make_scalar(run, &plain) && is_string(plain)
                          ? ct_map_find(run, map, plain)
                          : NULL;
    if (entry || map->index)
        return entry ? entry : find_indexed(run, map, key);
    if (!is_immediate(key))
        ct_hash(run, key, 0); /* only to refuse what cannot be a key */
    for (uint32_t i = 0; i < map->count && !run->failed; i++)
        if (holds_key(run, &map->entries[i], key))
            return &map->entries[i];
    return NULL;
}

NEVER_INLINE ct_entry *find_long_name(ct_run *run, const Map *map, ct_value key) {
    spend_bytes(run, size_of(key) * 4);
    return find_name(run, map, tagged(key));
}

ct_entry *ct_map_find(ct_run *run, const Map *map, ct_value key) {
    if (!is_string(key))
        return find_other(run, map, key);
    if (size_of(key) > 16 || map->index)
        return find_long_name(run, map, key);
    run->fuel -= (int64_t)size_of(key) / 4; /* as there, with no call */
    return find_name(run, map, tagged(key));
}

static bool build_index(ct_run *run, Map *map, bool by_language) {
    size_t slots = 64;
    while (slots < (size_t)map->capacity * 2)
        slots *= 2;
    MapIndex *index = allocate(run, sizeof *index + slots * sizeof(uint32_t));
    if (!index)
        return false;
    *index = (MapIndex){run->seed, slots - 1, 1, by_language};
    map->index = index;
    fill_index(run, map);
    return true;
}

static bool grow(ct_run *run, Map *map) {
    size_t capacity = (size_t)map->capacity * 2 + 4;
    ct_entry *entries = allocate_array(run, capacity, sizeof *entries);
    if (!entries)
        return false;
    memcpy(entries, map->entries, map->count * sizeof *entries);
    map->entries = entries;
    map->capacity = (uint32_t)capacity;
    map->index = NULL;
    return true;
}

/* Makes room for a key that is not there, and keeps the index right. */
NEVER_INLINE ct_entry *add_slowly(ct_run *run, Map *map, ct_value key) {
    bool by_language = (map->index && map->index->by_language) || is_foreign_key(run, key);
    bool needs_index = map->index || map->count >= SMALL_MAP || by_language;
    if (map->count == map->capacity && !grow(run, map))
        return NULL;
    ct_entry *entry = &map->entries[map->count++];
    *entry = (ct_entry){key, ct_undefined()};
    if (!map->index || map->index->by_language != by_language)
        return !needs_index || build_index(run, map, by_language) ? entry : NULL;
    *slot_for(run, map, key) = number_of(map, map->count - 1);
    return entry;
}

ALWAYS_INLINE ct_entry *entry_for(ct_run *run, Map *map, ct_value key) {
    if (is_string(key))
        key = tagged(key);
    ct_entry *entry = is_string(key) ? find_name(run, map, key) : find_other(run, map, key);
    if (entry || run->failed)
        return entry;
    if (map->count == map->capacity || map->count >= SMALL_MAP || map->index ||
        (has_language(run) && !is_string(key)))
        return add_slowly(run, map, key);
    map->entries[map->count] = (ct_entry){key, ct_undefined()};
    return &map->entries[map->count++];
}

ct_entry *ct_map_entry(ct_run *run, Map *map, ct_value key) {
    return entry_for(run, map, key);
}

bool ct_map_put(ct_run *run, Map *map, ct_value key, ct_value value) {
    ct_entry *entry = ct_failed(key) || ct_failed(value) ? NULL : entry_for(run, map, key);
    if (entry)
        entry->value = value;
    return entry != NULL;
}
// NOLINTEND(clang-analyzer-core.N*)

/* Frees an entry's slot, and moves up the keys that had probed past it. */
static void free_slot(ct_run *run, Map *map, uint32_t position) {
    MapIndex *index = map->index;
    ct_value key = map->entries[position].key;
    size_t at = index->by_language && has_language(run)
                    ? home_of(index, hash_by_language(run, key))
                    : ct_hash(run, key, index->seed) & index->mask;
    /* It goes by the number, since a key such as NaN does not equal itself. */
    while (index->slots[at] != number_of(map, position))
        at = (at + 1) & index->mask;
    index->slots[at] = 0;
    while (index->slots[at = (at + 1) & index->mask]) {
        uint32_t moved = index->slots[at];
        index->slots[at] = 0;
        *slot_for(run, map, entry_numbered(map, moved)->key) = moved;
    }
}

bool ct_map_remove(ct_run *run, Map *map, const ct_entry *entry) {
    uint32_t position = (uint32_t)(entry - map->entries), after = map->count - position - 1;
    if (map->index)
        free_slot(run, map, position);
    map->count--;
    /* The oldest entry leaves in constant time, so that a large mapping serves as a queue. */
    if (map->index && position == 0) {
        map->entries++;
        map->capacity--;
        map->index->first++;
        return true;
    }
    memmove(map->entries + position, entry + 1, after * sizeof *entry);
    if (!map->index || after == 0)
        return true;
    uint32_t removed = number_of(map, position), *slots = map->index->slots;
    for (size_t at = 0, count = map->index->mask + 1; at < count; at++)
        slots[at] -= slots[at] > removed;
    return spend(run, map->index->mask / 4);
}

void ct_map_clear(Map *map) {
    map->count = map->capacity = 0;
    map->index = NULL;
}

static bool copy_index(ct_run *run, Map *map, const MapIndex *index) {
    size_t size = sizeof *index + (index->mask + 1) * sizeof(uint32_t);
    MapIndex *copy = allocate(run, size);
    map->index = copy ? memcpy(copy, index, size) : NULL;
    return copy != NULL;
}

ct_value ct_map_copy(ct_run *run, ct_value mapping) {
    const Map *source = ct_as_map(run, mapping);
    Map *map = run->failed ? NULL : map_new(run, source->count);
    if (!map)
        return failure();
    for (size_t i = 0; i < source->count; i++)
        map->entries[i] = source->entries[i];
    map->count = source->count;
    if (map->count <= SMALL_MAP && !source->index)
        return map_value(map);
    bool is_indexed =
        source->index ? copy_index(run, map, source->index) : build_index(run, map, false);
    return is_indexed ? map_value(map) : failure();
}

bool ct_settle_keys(ct_run *run, Map *map) {
    ct_entry *entries = map->entries;
    uint32_t count = map->count;
    map->count = 0;
    if (count > SMALL_MAP && !build_index(run, map, false))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ct_entry entry = entries[i];
        uint32_t *slot = map->index ? slot_for(run, map, entry.key) : NULL;
        ct_entry *earlier = NULL;
        if (!slot)
            earlier = find_name(run, map, entry.key);
        else if (*slot)
            earlier = entry_numbered(map, *slot);
        if (earlier)
            earlier->value = entry.value;
        else
            entries[map->count++] = entry;
        if (slot && !earlier)
            *slot = number_of(map, map->count - 1);
    }
    return true;
}

Map *ct_map_mutable(ct_run *run, ct_value mapping) {
    mapping = current(run, mapping);
    if (is_type(mapping, CT_OBJECT) || is_frozen(run, mapping.as.map->birth)) {
        ct_value copy = ct_map_copy(run, mapping);
        return !run->failed && ct_stand_in(run, mapping, copy) ? copy.as.map : NULL;
    }
    write_barrier(run, mapping.as.map->birth);
    return mapping.as.map;
}

bool ct_put(ct_run *run, ct_value map, ct_value key, ct_value value) {
    if (!ct_is_mapping(map))
        return !ct_failed(ct_fail_type(run, "the target of a key", "a mapping", map));
    Map *target = ct_map_mutable(run, map);
    return target && ct_map_put(run, target, key, value);
}

bool ct_set(ct_run *run, ct_value map, const char *key, ct_value value) {
    return ct_put(run, map, ct_cstring(run, key), value);
}

bool ct_remember(ct_run *run, ct_value *cache, ct_value key, ct_value value) {
    Map *map = is_undefined(*cache) ? map_new(run, 4) : cache->as.map;
    if (!map)
        return false;
    ct_keep(run);
    *cache = map_value(map);
    return ct_map_put(run, map, key, value);
}

bool ct_cache_value(ct_run *run, const void *address, ct_value value) {
    if (!run->active)
        return !ct_failed(value);
    return ct_remember(run, &run->cached, ct_integer((int64_t)(intptr_t)address), value);
}

ct_value ct_cached_value(ct_run *run, const void *address) {
    if (!run->active || is_undefined(run->cached))
        return ct_undefined();
    const ct_entry *entry =
        ct_map_find(run, run->cached.as.map, ct_integer((int64_t)(intptr_t)address));
    return entry ? entry->value : ct_undefined();
}

static const void *address_of(ct_value container) {
    return is_type(container, CT_OBJECT) ? container.as.object->self
                                         : (const void *)container.as.list;
}

static ct_value identity_of(ct_value container) {
    return ct_integer((int64_t)(intptr_t)address_of(container));
}

bool ct_stand_in(ct_run *run, ct_value original, ct_value copy) {
    if (!run->active)
        return !ct_failed(ct_fail(run, "only the run that made a value can add to it"));
    ct_keep(run);
    if (!run->copies) {
        run->copies = map_new(run, 4);
        memset(run->copied, 0, sizeof run->copied);
    }
    run->copied[hash_address(address_of(original))] = true;
    return run->copies && ct_map_put(run, run->copies, identity_of(original), copy);
}

bool ct_has_changed_data(const ct_run *run) {
    return run->copies != NULL;
}

ct_value ct_find_stand_in(ct_run *run, ct_value value) {
    if ((!ct_is_list(value) && !ct_is_mapping(value)) || !may_have_stand_in(run, address_of(value)))
        return value;
    const ct_entry *entry = ct_map_find(run, run->copies, identity_of(value));
    return entry && ct_is_list(entry->value) == ct_is_list(value) ? entry->value : value;
}

ct_value ct_record(ct_run *run, ...) {
    ct_entry fields[SMALL_MAP];
    size_t count = 0;
    va_list arguments;
    va_start(arguments, run);
    for (const char *key; count < SMALL_MAP && (key = va_arg(arguments, const char *));) {
        fields[count] =
            (ct_entry){make_string(key, strlen(key), STRING_ASCII), va_arg(arguments, ct_value)};
        count += !is_undefined(fields[count].value);
    }
    va_end(arguments);
    Map *record = run->failed ? NULL : map_new(run, count);
    for (size_t i = 0; record && i < count; i++)
        add_field(record, fields[i].key, fields[i].value);
    return record ? map_value(record) : failure();
}
