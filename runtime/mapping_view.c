#include "runtime/mapping_view.h"

#include "runtime/access.h"

ct_value ct_mapping_view(ct_run *run, ct_value mapping, EntryPart part) {
    MappingView *view = ct_failed(mapping) ? NULL : allocate(run, sizeof *view);
    if (!view)
        return failure();
    *view = (MappingView){{&ct_mapping_view_classes[part], view}, mapping, part};
    return make_object(&view->object);
}

ct_value ct_viewed_mapping(ct_value value) {
    return is_mapping_view(value) ? viewed_mapping(value) : ct_undefined();
}

ct_value ct_begin_walk(ct_run *run, ct_value mapping, EntryWalk *walk) {
    mapping = current(run, mapping);
    *walk = (EntryWalk){0};
    if (LATER_FUNCTION(mapping, next_entry)) {
        walk->size = (size_t)ct_length(run, mapping);
    } else {
        const Map *map = is_type(mapping, CT_MAP) ? mapping.as.map : ct_as_map(run, mapping);
        walk->size = map ? map->count : 0;
        mapping = map_value((Map *)map);
    }
    return run->failed ? failure() : mapping;
}

/* Gives the mapping's size. The half of `entry` that was asked for is CT_DONE if there is none. */
static int64_t read_host_entry(ct_run *run, const Object *mapping, size_t index, EntryPart part,
                               EntryWalk *walk, ct_entry *entry) {
    /* A host's mapping may have taken the place of the template's own during the walk. */
    for (size_t unread = walk->place ? 0 : index; unread > 0; unread--)
        mapping->type->next_entry(run, mapping->self, &walk->place, NULL, NULL);
    entry->key = entry->value = ct_bare(CT_DONE);
    return mapping->type->next_entry(run, mapping->self, &walk->place,
                                     part == PART_VALUE ? NULL : &entry->key,
                                     part == PART_KEY ? NULL : &entry->value);
}

bool ct_walk(ct_run *run, ct_value mapping, size_t index, EntryPart part, EntryWalk *walk,
             ct_entry *entry) {
    mapping = current(run, mapping);
    bool is_due = index < walk->size, is_there = is_due;
    int64_t size;
    if (is_type(mapping, CT_MAP)) {
        size = mapping.as.map->count;
        if (index < mapping.as.map->count)
            *entry = mapping.as.map->entries[index];
    } else {
        size = read_host_entry(run, mapping.as.object, index, part, walk, entry);
        is_there = !is_type(part == PART_VALUE ? entry->value : entry->key, CT_DONE);
    }
    if ((size_t)size != walk->size)
        ct_fail(run, "the mapping changed size during the loop; put '| list' after it");
    else if (is_there != is_due)
        ct_fail(run, "the mapping's keys changed during the loop; put '| list' after it");
    return is_due && !run->failed;
}

ct_value ct_list_view(ct_run *run, ct_value view) {
    EntryPart part = viewed_part(view);
    EntryWalk walk;
    ct_value mapping = ct_begin_walk(run, viewed_mapping(view), &walk);
    List *list = !run->failed && spend(run, walk.size) ? list_new(run, walk.size) : NULL;
    if (!list)
        return failure();
    ct_entry entry;
    if (is_type(mapping, CT_MAP))
        for (size_t i = 0; i < walk.size && !run->failed; i++)
            list->items[i] = entry_part(run, &mapping.as.map->entries[i], part);
    else
        for (size_t i = 0; ct_walk(run, mapping, i, part, &walk, &entry); i++)
            list->items[i] = entry_part(run, &entry, part);
    return run->failed ? failure() : list_value(list, FLAVOR_LIST);
}

ct_value ct_last_of_view(ct_run *run, ct_value view) {
    ct_value mapping = current(run, viewed_mapping(view));
    if (LATER_FUNCTION(mapping, last))
        mapping = mapping.as.object->type->last(run, mapping.as.object->self, 1);
    const Map *map = ct_as_map(run, mapping);
    if (!map || map->count == 0)
        return map ? ct_bare(CT_DONE) : failure();
    return entry_part(run, &map->entries[map->count - 1], viewed_part(view));
}

/* ---- The classes ---- */

static int64_t view_length(ct_run *run, void *self) {
    return ct_length(run, ((const MappingView *)self)->mapping);
}

static bool has_key(ct_run *run, void *self, ct_value key) {
    return ct_contains(run, ((const MappingView *)self)->mapping, key);
}

static bool has_pair(ct_run *run, void *self, ct_value item) {
    ct_value mapping = ((const MappingView *)self)->mapping;
    if (is_foreign(item))
        item = item.as.object->type->scalar(run, item.as.object->self);
    ct_items pair = ct_is_tuple(item) ? ct_items_of(run, item) : (ct_items){0};
    if (pair.count != 2 || !ct_contains(run, mapping, pair.values[0]))
        return false;
    ct_value value = ct_item(run, mapping, pair.values[0]);
    return ct_identical(value, pair.values[1]) || ct_equal(run, value, pair.values[1]);
}

#define ANY_VIEW .protocol = CT_RECORD, .length = view_length, .size = sizeof(ct_class)

const ct_class ct_mapping_view_classes[PART_PAIR + 1] = {
    [PART_KEY] = {"dict_keys", ANY_VIEW, .contains = has_key},
    [PART_VALUE] = {"dict_values", ANY_VIEW},
    [PART_PAIR] = {"dict_items", ANY_VIEW, .contains = has_pair},
};
