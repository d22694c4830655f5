/* What Y-Agent adds to lists: `.KEY`, `.first`, `.last` and `.field`. */
#include "ext/agent/rows.h"

static bool expect_count(ct_run *run, ct_value count) {
    if (ct_expect_integer(run, count, "count") && count.as.integer < 0)
        ct_fail(run, "%s: count cannot be negative", run->callee->row->name);
    return !run->failed;
}

static ct_value method_first(ct_run *run, const ct_value *args) {
    return expect_count(run, args[1]) ? ct_slice(run, args[0], ct_none(), args[1], ct_none())
                                      : failure();
}

static ct_value method_last(ct_run *run, const ct_value *args) {
    if (!expect_count(run, args[1]))
        return failure();
    int64_t count = args[1].as.integer;
    return count ? ct_slice(run, args[0], ct_integer(-count), ct_none(), ct_none()) : ct_list(run);
}

static ct_value item_at(ct_run *run, const ct_value *args, bool from_end) {
    if (!ct_expect_integer(run, args[1], "the position"))
        return failure();
    int64_t position = args[1].as.integer;
    ct_value item = ct_undefined();
    if (position > 0)
        item = ct_item(run, args[0], ct_integer(from_end ? -position : position - 1));
    return is_undefined(item)
               ? UNDEFINED_BECAUSE("the list has no item at this position, counting from 1")
               : item;
}

static ct_value index_first(ct_run *run, const ct_value *args) {
    return item_at(run, args, false);
}

static ct_value index_last(ct_run *run, const ct_value *args) {
    return item_at(run, args, true);
}

static ct_value cut_to_keys(ct_run *run, ct_value item, ct_value keys) {
    if (!ct_is_mapping(item))
        return ct_fail_type(run, "field: each item", "a mapping", item);
    ct_entries entries = ct_entries_of(run, item);
    ct_value cut = ct_map(run);
    for (size_t i = 0; i < entries.count && spend(run, 4); i++)
        if (ct_contains(run, keys, entries.values[i].key))
            ct_put(run, cut, entries.values[i].key, entries.values[i].value);
    /* A record may also answer to a name that is not among its entries, as a talk does. */
    ct_items wanted = is_type(item, CT_OBJECT) ? ct_items_of(run, keys) : (ct_items){0};
    for (size_t i = 0; i < wanted.count && spend(run, 4); i++) {
        ct_value value = ct_item(run, item, wanted.values[i]);
        if (!is_undefined(value))
            ct_put(run, cut, wanted.values[i], value);
    }
    return cut;
}

static ct_value method_field(ct_run *run, const ct_value *args) {
    ct_value keys =
        is_string(args[1]) ? ct_list_of(run, &args[1], 1, FLAVOR_LIST) : ct_as_list(run, args[1]);
    ct_items items = ct_items_of(run, args[0]);
    ct_value result = ct_list(run);
    for (size_t i = 0; i < items.count && spend(run, 8); i++)
        ct_append(run, result, cut_to_keys(run, items.values[i], keys));
    return result;
}

/* A key that no item has is undefined, so that a mistyped one is reported. */
static ct_value each_key(ct_run *run, const ct_value *args) {
    if (!ct_expect_string(run, args[1], "the key"))
        return failure();
    ct_items items = ct_items_of(run, args[0]);
    List *values = list_new(run, items.count);
    bool is_known = items.count == 0;
    for (size_t i = 0; values && i < items.count && spend(run, 4); i++) {
        ct_value item = items.values[i];
        bool is_record = has_protocol(item, CT_RECORD) || is_type(item, CT_NAMESPACE);
        ct_value value = is_record ? ct_attribute(run, item, args[1]) : ct_item(run, item, args[1]);
        is_known |= !is_undefined(value);
        values->items[i] = is_undefined(value) ? ct_none() : value;
    }
    if (!values || run->failed)
        return failure();
    if (is_known)
        return list_value(values, FLAVOR_LIST);
    run->missed = items.values[0];
    return make_undefined(args[1], UNDEFINED_MEMBER);
}

/* They only choose among the items, which keep their own views. */
#define MEMBER(...) AGENT_ROW(CT_LIST_METHOD, __VA_ARGS__), .traits = CT_KEEPS_VIEWS

static const ct_intrinsic rows[] = {
    {MEMBER("first", "self, count", method_first,
            "A list of the first `count` items, or all if there are fewer.")},
    {MEMBER("last", "self, count", method_last,
            "A list of the last `count` items, or all if there are fewer.")},
    {MEMBER("first", "self, n", index_first, "The nth item, counted from 1."),
     .form = CT_FORM_INDEX},
    {MEMBER("last", "self, n", index_last, "The nth item from the end, counted from 1."),
     .form = CT_FORM_INDEX},
    {MEMBER("field", "self, keys", method_field, "Each item cut down to these keys.")},
    {MEMBER(ROW_ANY_MEMBER, "self, key", each_key,
            "For any other name: the list of each item's `KEY`, with none where it has none."),
     .form = CT_FORM_ANY_MEMBER},
};
DEFINE_TABLE(ct_list_member_table, rows);
