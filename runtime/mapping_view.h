/* What `keys()`, `values()` and `items()` give, and going through a mapping's entries. As in
 * Python, such a view holds only its mapping, and so follows that mapping's changes. */
#ifndef CT_RUNTIME_MAPPING_VIEW_H
#define CT_RUNTIME_MAPPING_VIEW_H

#include "runtime/list.h"
#include "runtime/map.h"

/* What is taken from each entry. */
typedef enum EntryPart {
    PART_KEY,
    PART_VALUE,
    PART_PAIR
} EntryPart;

typedef struct MappingView {
    Object object;
    ct_value mapping;
    EntryPart part;
} MappingView;

extern const ct_class ct_mapping_view_classes[PART_PAIR + 1];

ct_value ct_mapping_view(ct_run *run, ct_value mapping, EntryPart part);

static inline bool is_mapping_view(ct_value value) {
    return is_type(value, CT_OBJECT) &&
           (uintptr_t)value.as.object->type - (uintptr_t)ct_mapping_view_classes <
               sizeof ct_mapping_view_classes;
}

static inline bool is_mapping_or_view(ct_value value) {
    return is_type(value, CT_MAP) || has_protocol(value, CT_MAPPING) || is_mapping_view(value);
}

/* For a view, or for a mapping, which stands for its keys. */
static inline ct_value viewed_mapping(ct_value value) {
    return is_mapping_view(value) ? ((const MappingView *)value.as.object)->mapping : value;
}
static inline EntryPart viewed_part(ct_value value) {
    return is_mapping_view(value) ? ((const MappingView *)value.as.object)->part : PART_KEY;
}

static inline ct_value make_pair(ct_run *run, ct_entry entry, Flavor flavor) {
    List *pair = list_new(run, 2);
    if (!pair)
        return failure();
    pair->items[0] = entry.key;
    pair->items[1] = entry.value;
    return list_value(pair, flavor);
}

static inline ct_value entry_part(ct_run *run, const ct_entry *entry, EntryPart part) {
    if (part == PART_PAIR)
        return make_pair(run, *entry, FLAVOR_TUPLE);
    return part == PART_KEY ? entry->key : entry->value;
}

/* How far a walk through a mapping has come, beside the number of entries that it has given. */
typedef struct EntryWalk {
    size_t size;  /* of the mapping at the start */
    size_t place; /* for the `next_entry` of a host's class */
} EntryWalk;

/* Gives the mapping to walk through, which is a copy if the host can only give it whole. */
ct_value ct_begin_walk(ct_run *run, ct_value mapping, EntryWalk *walk);
/* The entry after the first `index`. False at the end, and on failure. A host's mapping leaves out
 * the half that `part` does not need. */
bool ct_walk(ct_run *run, ct_value mapping, size_t index, EntryPart part, EntryWalk *walk,
             ct_entry *entry);

/* These take a view or a mapping. The first gives a CT_LIST; the second CT_DONE if it is empty. */
ct_value ct_list_view(ct_run *run, ct_value view);
ct_value ct_last_of_view(ct_run *run, ct_value view);

#endif
