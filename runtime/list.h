/* Lists and tuples. */
#ifndef CT_RUNTIME_LIST_H
#define CT_RUNTIME_LIST_H

#include "runtime/run.h"

/* Room for items, of which those from `first` to `end` are in use by some list. */
typedef struct Store {
    ct_value *first, *end, *limit;
    ct_value items[];
} Store;

typedef struct ct_list {
    ct_value *items;
    uint32_t count;
    bool shared;  /* another list sees these items, so a change must copy them first */
    Store *store; /* NULL where there is no room to grow */
    Birth birth;
} List;

static inline ct_value list_value(List *list, Flavor flavor) {
    return (ct_value){CT_LIST | (uint64_t)flavor, {.list = list}};
}

/* A list of `count` items, which the caller must fill in; NULL on failure. */
static inline List *list_new(ct_run *run, size_t count) {
    Birth birth = birth_now(run);
    List *list =
        allocate(run, count > MOST_ITEMS ? SIZE_MAX : sizeof *list + count * sizeof(ct_value));
    if (list)
        *list = (List){.items = (ct_value *)(list + 1), .count = (uint32_t)count, .birth = birth};
    return list;
}

/* A list of copies of these values. */
ct_value ct_list_of(ct_run *run, const ct_value *items, size_t count, Flavor flavor);
/* Part of a CT_LIST, in constant time. */
ct_value ct_list_slice(ct_run *run, ct_value list, size_t start, size_t count);
/* `left + right`. Growing one list at either end, again and again, takes linear time. */
ct_value ct_list_join(ct_run *run, ct_value left, ct_value right);

/* The list to change in place of `list`, which may be frozen or a host's; NULL on failure. Its
 * items are its own, so they may be set, moved and dropped. */
List *ct_list_mutable(ct_run *run, ct_value list);
/* Appends to a list that is new, or from `ct_list_mutable`. */
bool ct_list_push(ct_run *run, List *list, ct_value item);
/* The same at any position. It moves the items on the shorter side. */
bool ct_list_insert(ct_run *run, List *list, size_t at, ct_value item);

#endif
