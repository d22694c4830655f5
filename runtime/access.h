/* Reaching into values: attributes, items, slices, iteration and membership. These serve lists,
 * mappings, host objects and lazy sequences alike, so intrinsics need not tell them apart. */
#ifndef CT_RUNTIME_ACCESS_H
#define CT_RUNTIME_ACCESS_H

#include "runtime/language.h"
#include "runtime/mapping_view.h"

/* `value.name`: an attribute or method, or else an item. */
ct_value ct_member(ct_run *run, ct_value value, ct_value name);
/* `value[key]`: an item, or else an attribute or method. */
ct_value ct_subscript(ct_run *run, ct_value value, ct_value key);
/* An attribute or method alone. */
ct_value ct_attribute(ct_run *run, ct_value value, ct_value name);
/* `value[start:stop:step]`; a bound that was left out is none. */
ct_value ct_slice(ct_run *run, ct_value value, ct_value start, ct_value stop, ct_value step);
/* `item in container`. */
bool ct_contains(ct_run *run, ct_value container, ct_value item);

/* What a call into a host's object is counted as. */
enum {
    OBJECT_STEPS = 4
};

/* `ct_item`, for a string key and a host's mapping. */
ALWAYS_INLINE ct_value host_item(ct_run *run, ct_value mapping, ct_value key) {
    const Object *object = mapping.as.object;
    if (may_have_stand_in(run, object->self))
        return ct_item(run, mapping, key);
    run->fuel -= OBJECT_STEPS;
    ct_value item = object->type->item(run, object->self, key);
    if (LIKELY(!is_undefined(item)) || size_of(item) > 0)
        return item;
    run->missed = mapping;
    return make_undefined(key, UNDEFINED_MEMBER);
}

/* A mapping's entries as a Map, to read; NULL on failure. */
const Map *ct_as_map(ct_run *run, ct_value mapping);
ALWAYS_INLINE ct_entries entries_of(ct_run *run, ct_value mapping) {
    return is_current(run, mapping, CT_MAP)
               ? (ct_entries){mapping.as.map->entries, mapping.as.map->count}
               : ct_entries_of(run, mapping);
}
/* Anything iterable as a CT_LIST, to read. */
ct_value ct_as_list(ct_run *run, ct_value iterable);

/* For reading data of a loose shape: whether a value is neither undefined nor none. */
static inline bool is_given(ct_value value) {
    return ct_is_given(value);
}

/* What a loop over a value goes through: the value, unless its class says otherwise. */
static inline ct_value iterated(ct_run *run, ct_value value) {
    if (LIKELY(!LATER_FUNCTION(value, iterate)) || !ct_identical(value, current(run, value)))
        return value;
    ct_value items = value.as.object->type->iterate(run, value.as.object->self);
    return is_undefined(items) ? value : items;
}

/* Goes through an iterable lazily. It holds only the source and numbers, so advancing one that
 * is stored in an older value needs no `write_barrier`. */
typedef struct Cursor {
    ct_value source;
    uint64_t position;
    EntryWalk walk; /* where the source is a mapping, or a view of one */
} Cursor;

bool ct_iterate(ct_run *run, ct_value iterable, Cursor *cursor);
/* The same, and quicker, for a caller that reads every item at once. */
bool ct_iterate_all(ct_run *run, ct_value iterable, Cursor *cursor);
/* Moves the cursor past the next item that equals `wanted`, but not past the position `stop`. */
bool ct_seek(ct_run *run, Cursor *cursor, size_t stop, ct_value wanted);
bool ct_next_of_any(ct_run *run, Cursor *cursor, ct_value *item);
/* False at the end, and on failure. It spends the steps. */
static inline bool ct_next(ct_run *run, Cursor *cursor, ct_value *item) {
    if (!is_current(run, cursor->source, CT_LIST))
        return ct_next_of_any(run, cursor, item);
    if (!spend(run, 2) || cursor->position >= cursor->source.as.list->count)
        return false;
    copy_value(item, &cursor->source.as.list->items[cursor->position++]);
    return true;
}

/* Python's range: a sequence of `count` integers that are never stored. */
ct_value ct_range(ct_run *run, int64_t start, int64_t stop, int64_t step);
bool ct_is_range(ct_value value);
bool ct_range_contains(ct_value range, int64_t integer);

#endif
