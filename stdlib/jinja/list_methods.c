/* The methods of Python's list and tuple. `sort` is in sorting.c. */
#include "runtime/access.h"
#include "stdlib/library.h"

/* A negative index counts from the end, and one out of range stops at the nearer end. */
static int64_t clamp_index(int64_t index, int64_t length) {
    if (index < 0)
        return index + length < 0 ? 0 : index + length;
    return index < length ? index : length;
}

static ct_value method_count(ct_run *run, const ct_value *args) {
    Cursor cursor;
    int64_t count = 0;
    ct_iterate_all(run, args[0], &cursor);
    while (ct_seek(run, &cursor, SIZE_MAX, args[1]))
        count++;
    return ct_integer(count);
}

static ct_value method_index(ct_run *run, const ct_value *args) {
    int64_t length = ct_length(run, args[0]);
    ct_value start = args[2], stop = is_absent(args[3]) ? ct_integer(length) : args[3];
    if (length < 0 || !ct_expect_integer(run, start, "start") ||
        !ct_expect_integer(run, stop, "stop"))
        return failure();
    Cursor cursor = {.source = args[0], .position = (size_t)clamp_index(start.as.integer, length)};
    if (!ct_seek(run, &cursor, (size_t)clamp_index(stop.as.integer, length), args[1]))
        return ct_fail(run, "index: the value is not in the %s", ct_type_name(args[0]));
    return ct_integer((int64_t)cursor.position - 1);
}

static ct_value method_copy(ct_run *run, const ct_value *args) {
    if (ct_is_tuple(args[0]) || ct_is_range(args[0]))
        return ct_fail(run, "a %s has no method 'copy'", ct_type_name(args[0]));
    ct_items items = ct_items_of(run, args[0]);
    return ct_list_of(run, items.values, items.count, FLAVOR_LIST);
}

static ct_value method_append(ct_run *run, const ct_value *args) {
    return ct_append(run, args[0], args[1]) ? ct_none() : failure();
}

static ct_value method_extend(ct_run *run, const ct_value *args) {
    ct_items items = ct_items_of(run, args[1]);
    List *list = run->failed ? NULL : ct_list_mutable(run, args[0]);
    for (size_t i = 0; list && i < items.count && spend(run, 1); i++)
        if (!ct_list_push(run, list, items.values[i]))
            break;
    return run->failed ? failure() : ct_none();
}

static ct_value method_insert(ct_run *run, const ct_value *args) {
    List *list = ct_expect_integer(run, args[1], "index") ? ct_list_mutable(run, args[0]) : NULL;
    if (!list)
        return failure();
    size_t at = (size_t)clamp_index(args[1].as.integer, list->count);
    return ct_list_insert(run, list, at, args[2]) ? ct_none() : failure();
}

/* Closes the gap from the nearer end, so that a list serves as a queue too. */
static ct_value take_out(ct_run *run, List *list, size_t at) {
    ct_value item = list->items[at];
    size_t after = --list->count - at;
    if (at < after) {
        memmove(list->items + 1, list->items, at * sizeof item);
        list->items++;
    } else {
        memmove(list->items + at, list->items + at + 1, after * sizeof item);
    }
    return spend(run, (at < after ? at : after) / 4) ? item : failure();
}

static ct_value method_pop(ct_run *run, const ct_value *args) {
    List *list = ct_expect_integer(run, args[1], "index") ? ct_list_mutable(run, args[0]) : NULL;
    if (!list)
        return failure();
    int64_t at = args[1].as.integer + (args[1].as.integer < 0 ? list->count : 0);
    if (at < 0 || at >= list->count)
        return ct_fail(run, "pop: the %s", list->count ? "index is out of range" : "list is empty");
    return take_out(run, list, (size_t)at);
}

static ct_value method_remove(ct_run *run, const ct_value *args) {
    List *list = ct_list_mutable(run, args[0]);
    Cursor cursor = {.source = args[0]};
    if (!list || !ct_seek(run, &cursor, SIZE_MAX, args[1]))
        return ct_fail(run, "remove: the value is not in the list");
    return ct_failed(take_out(run, list, cursor.position - 1)) ? failure() : ct_none();
}

static ct_value method_clear(ct_run *run, const ct_value *args) {
    List *list = ct_list_mutable(run, args[0]);
    if (!list)
        return failure();
    list->count = 0;
    return ct_none();
}

static ct_value method_reverse(ct_run *run, const ct_value *args) {
    List *list = ct_list_mutable(run, args[0]);
    if (!list || !spend(run, list->count / 2))
        return failure();
    for (size_t i = 0; i < list->count / 2; i++) {
        ct_value item = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = item;
    }
    return ct_none();
}

static const ct_intrinsic rows[] = {
    {ROW(CT_LIST_METHOD, "count", "self, value, /", method_count,
         "How many items equal the value.")},
    {ROW(CT_LIST_METHOD, "index", "self, value, start=0, stop?, /", method_index,
         "The position of the first item that equals the value; an error if there is none.")},
    {ROW(CT_LIST_METHOD, "copy", "self, /", method_copy, "A new list of the same items."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_LIST_METHOD, "append", "self, object, /", method_append, "Adds an item at the end."),
     .mutates = true},
    {ROW(CT_LIST_METHOD, "extend", "self, iterable, /", method_extend, "Adds items at the end."),
     .mutates = true},
    {ROW(CT_LIST_METHOD, "insert", "self, index, object, /", method_insert,
         "Adds an item before the one at `index`."),
     .mutates = true},
    {ROW(CT_LIST_METHOD, "pop", "self, index=-1, /", method_pop,
         "Removes the item at `index`, and gives it."),
     .mutates = true},
    {ROW(CT_LIST_METHOD, "remove", "self, value, /", method_remove,
         "Removes the first item that equals the value; an error if there is none."),
     .mutates = true},
    {ROW(CT_LIST_METHOD, "clear", "self, /", method_clear, "Removes all items."), .mutates = true},
    {ROW(CT_LIST_METHOD, "reverse", "self, /", method_reverse, "Reverses the list in place."),
     .mutates = true},
};
DEFINE_TABLE(ct_list_method_table, rows);
