#include "runtime/list.h"

#include "runtime/map.h"

static void copy_items(ct_value *target, const ct_value *source, size_t count) {
    for (size_t i = 0; i < count; i++)
        target[i] = source[i];
}

ct_value ct_list_of(ct_run *run, const ct_value *items, size_t count, Flavor flavor) {
    List *list = list_new(run, count);
    if (!list)
        return failure();
    copy_items(list->items, items, count);
    return list_value(list, flavor);
}

ct_value ct_list(ct_run *run) {
    return ct_list_of(run, NULL, 0, FLAVOR_LIST);
}

ct_value ct_tuple(ct_value list) {
    return is_type(list, CT_LIST) ? list_value(list.as.list, FLAVOR_TUPLE) : list;
}

bool ct_is_tuple(ct_value value) {
    return has_flag(value, CT_LIST, FLAVOR_TUPLE);
}

/* A store whose `count` used items have the spare room before or after them. */
static Store *new_store(ct_run *run, size_t count, size_t before, size_t after) {
    Store *store = allocate(run, sizeof *store + (before + count + after) * sizeof(ct_value));
    if (store) {
        store->first = store->items + before;
        store->end = store->first + count;
        store->limit = store->end + after;
    }
    return store;
}

static bool move_to_own_store(ct_run *run, List *list, size_t before, size_t after) {
    Store *store = new_store(run, list->count, before, after);
    if (!store)
        return false;
    copy_items(store->first, list->items, list->count);
    list->items = store->first;
    list->store = store;
    list->shared = false;
    return true;
}

/* A new list that sees items of `source`. A frozen one never changes, so it need not be told. */
static ct_value share(ct_run *run, ct_value source, ct_value *items, size_t count) {
    List *original = source.as.list, *list = list_new(run, 0);
    if (!list)
        return failure();
    list->items = items;
    list->count = (uint32_t)count;
    list->shared = true;
    if (!is_frozen(run, original->birth)) {
        original->shared = true;
        list->store = original->store;
    }
    return list_value(list, flavor_of(source) & FLAVOR_TUPLE);
}

ct_value ct_list_slice(ct_run *run, ct_value list, size_t start, size_t count) {
    /* Sharing makes the next change copy the whole list, which a short slice is not worth. */
    if (count <= 16 && !is_frozen(run, list.as.list->birth))
        return ct_list_of(run, list.as.list->items + start, count, flavor_of(list) & FLAVOR_TUPLE);
    return share(run, list, list.as.list->items + start, count);
}

ct_value ct_list_join(ct_run *run, ct_value left, ct_value right) {
    List *head = left.as.list, *tail = right.as.list;
    size_t count = (size_t)head->count + tail->count;
    bool rightward = head->count >= tail->count;
    List *anchor = rightward ? head : tail;
    Store *store = is_frozen(run, anchor->birth) ? NULL : anchor->store;
    bool is_latest = store && (rightward ? head->items + head->count == store->end
                                         : tail->items == store->first);
    if (is_latest && rightward && tail->count <= (size_t)(store->limit - store->end)) {
        copy_items(store->end, tail->items, tail->count);
        store->end += tail->count;
        return share(run, left, head->items, count);
    }
    if (is_latest && !rightward && head->count <= (size_t)(store->first - store->items)) {
        store->first -= head->count;
        copy_items(store->first, head->items, head->count);
        return share(run, right, store->first, count);
    }
    size_t spare = is_latest ? count : 0;
    List *list = list_new(run, 0);
    store = new_store(run, count, rightward ? 0 : spare, rightward ? spare : 0);
    if (!list || !store)
        return failure();
    copy_items(store->first, head->items, head->count);
    copy_items(store->first + head->count, tail->items, tail->count);
    list->items = store->first;
    list->count = (uint32_t)count;
    list->store = store;
    return list_value(list, flavor_of(left) & FLAVOR_TUPLE);
}

List *ct_list_mutable(ct_run *run, ct_value list) {
    list = current(run, list);
    if (!is_type(list, CT_LIST) || is_frozen(run, list.as.list->birth)) {
        ct_items items = ct_items_of(run, list);
        ct_value copy = ct_list_of(run, items.values, items.count, FLAVOR_LIST);
        return !run->failed && ct_stand_in(run, list, copy) ? copy.as.list : NULL;
    }
    write_barrier(run, list.as.list->birth);
    return !list.as.list->shared || move_to_own_store(run, list.as.list, 0, 0) ? list.as.list
                                                                               : NULL;
}

bool ct_list_push(ct_run *run, List *list, ct_value item) {
    bool has_room = list->store && list->items + list->count < list->store->limit;
    if (ct_failed(item) || (!has_room && !move_to_own_store(run, list, 0, list->count + 4)))
        return false;
    list->items[list->count++] = item;
    list->store->end = list->items + list->count;
    return true;
}

bool ct_list_insert(ct_run *run, List *list, size_t at, ct_value item) {
    size_t after = list->count - at;
    if (!spend(run, (at < after ? at : after) / 4))
        return false;
    if (at >= after) {
        if (!ct_list_push(run, list, item))
            return false;
        memmove(list->items + at + 1, list->items + at, after * sizeof item);
    } else {
        bool has_room = list->store && list->items > list->store->items;
        if (!has_room && !move_to_own_store(run, list, list->count + 4, list->count))
            return false;
        memmove(list->items - 1, list->items, at * sizeof item);
        list->store->first = --list->items;
        list->count++;
    }
    list->items[at] = item;
    return true;
}

bool ct_append(ct_run *run, ct_value list, ct_value item) {
    if (!ct_is_list(list))
        return !ct_failed(ct_fail_type(run, "the target of append", "a list", list));
    List *target = ct_list_mutable(run, list);
    return target && ct_list_push(run, target, item);
}
