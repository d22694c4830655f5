/* The references that a run holds for a binding, and what else its language needs of values. */
#include "runtime/language.h"

#include "runtime/access.h"

_Static_assert(offsetof(ct_run, keeper) == 0, "ct_keeper_of reads the first field");
_Static_assert((int)CT_BOOKMARKS == (int)BOOKMARK_COUNT, "a keeper has a place for each bookmark");

void ct_set_keeper(ct_run *run, ct_keeper *keeper) {
    run->keeper = keeper;
}

void ct_set_language(ct_run *run, const ct_language *language) {
    run->language = language;
}

/* ---- Holds. Each is recorded in the arena, so it goes when the values of its age do. ---- */

ALWAYS_INLINE void record_hold(ct_run *run, ct_hold *hold, void *resource) {
    *hold = (ct_hold){run->holds, resource};
    run->holds = hold;
}

bool ct_hold_resource(ct_run *run, void *resource) {
    ct_hold *hold = allocate(run, sizeof *hold);
    if (hold)
        record_hold(run, hold, resource);
    return hold != NULL;
}

ct_value ct_held_object(ct_run *run, const ct_class *type, void *resource) {
    struct {
        Object object;
        ct_hold hold;
    } *held = allocate(run, sizeof *held);
    if (!held)
        return failure();
    held->object = (Object){type, resource};
    record_hold(run, &held->hold, resource);
    return make_object(&held->object);
}

ct_value ct_held_string(ct_run *run, void *resource, const char *bytes, size_t length, bool ascii) {
    ct_hold *hold = allocate(run, sizeof *hold);
    if (!hold)
        return failure();
    record_hold(run, hold, resource);
    return make_string(bytes, length, ascii ? STRING_ASCII : 0);
}

const ct_hold *ct_newest_hold(const ct_run *run) {
    return run->holds;
}

static bool lies_between(const void *address, const char *start, const char *end) {
    return (uintptr_t)address - (uintptr_t)start < (uintptr_t)(end - start);
}

void ct_release_holds(ct_run *run, size_t position) {
    const ct_hold *newest = run->holds, *kept = newest;
    for (const Chunk *chunk = run->arena.chunk; chunk; chunk = chunk->older) {
        size_t offset = position > chunk->base ? position - chunk->base : 0;
        while (lies_between(kept, chunk->bytes + offset, chunk->bytes + chunk->capacity))
            kept = kept->older;
        if (chunk->base <= position)
            break;
    }
    run->holds = kept;
    if (kept != newest)
        run->keeper->release(run, newest, kept);
}

unsigned ct_bookmarks_in(const ct_run *run, ct_text text) {
    unsigned bits = 0;
    for (unsigned i = 0; i < run->bookmarks_made && i < BOOKMARK_COUNT; i++)
        if (lies_between(run->bookmarks[i].string.as.bytes, text.bytes, text.bytes + text.length))
            bits |= 1U << i;
    return bits;
}

/* ---- Values ---- */

void *ct_foreign_self(ct_value value) {
    return is_foreign(value) ? value.as.object->self : NULL;
}

ct_value ct_map_with(ct_run *run, ct_entry *entries, size_t count) {
    size_t strings = 0;
    for (; strings < count && is_string(entries[strings].key); strings++)
        entries[strings].key = tagged(entries[strings].key);
    if (strings == count)
        return map_of(run, entries, count);
    Map *map = map_new(run, count);
    for (size_t i = 0; i < count && !run->failed; i++)
        ct_map_put(run, map, entries[i].key, entries[i].value);
    return run->failed ? failure() : map_value(map);
}

bool ct_is_iterator(ct_value value) {
    return has_protocol(value, CT_ITERATOR);
}

ct_value ct_next_item(ct_run *run, ct_value iterator) {
    ct_value item;
    if (ct_next(run, &(Cursor){.source = iterator}, &item))
        return item;
    return run->failed ? failure() : ct_bare(CT_DONE);
}

ct_value ct_compare_foreign(ct_run *run, Comparison comparison, ct_value left, ct_value right) {
    spend(run, OBJECT_STEPS);
    return ct_host_operation(run, ct_comparison_name(comparison), (ct_value[]){left, right}, 2);
}

ct_value ct_foreign_form(ct_run *run, ct_value value) {
    ct_value tuple = ct_list_of(run, &value, 1, FLAVOR_TUPLE);
    return run->failed ? failure()
                       : run->language->access(run, tuple, ct_integer(0), CT_ACCESS_ITEM);
}

bool ct_replace_container(ct_run *run, ct_value container, ct_value object) {
    return !ct_failed(object) && ct_stand_in(run, container, object);
}

ct_value ct_current_container(ct_run *run, ct_value value) {
    return current(run, value);
}

ct_undefined_kind ct_undefined_kind_of(ct_value undefined) {
    if (undefined.head & UNDEFINED_LENIENT)
        return CT_UNDEFINED_LENIENT;
    if (undefined.head & UNDEFINED_PARAMETER)
        return CT_UNDEFINED_PARAMETER;
    return undefined.head & UNDEFINED_REASON ? CT_UNDEFINED_REASON : CT_UNDEFINED_NAME;
}

ct_value ct_undefined_name(ct_value name) {
    return make_undefined(name, 0);
}

void ct_seed_random(ct_run *run, uint64_t seed) {
    run->random = seed;
}
