/* The filters that sort. Each pairs its items with their keys, and sorts those entries. */
#include "runtime/sort.h"
#include "stdlib/jinja/pairs.h"
#include "stdlib/jinja/path.h"
#include "stdlib/library.h"

typedef struct Keyed {
    ct_entry *entries;
    size_t count;
} Keyed;

/* The items, each as its own key. Empty on failure. */
static Keyed take_items(ct_run *run, ct_value iterable) {
    ct_items items = ct_items_of(run, iterable);
    ct_entry *entries = allocate_array(run, items.count, sizeof *entries);
    Keyed keyed = {entries, entries ? items.count : 0};
    for (size_t i = 0; i < keyed.count; i++)
        entries[i] = (ct_entry){items.values[i], items.values[i]};
    return keyed;
}

static void narrow_keys(ct_run *run, Keyed keyed, const Path *path) {
    for (size_t i = 0; i < keyed.count && !run->failed; i++)
        keyed.entries[i].key = ct_follow_path(run, path, keyed.entries[i].key);
}

static ct_value values_of(ct_run *run, const ct_entry *entries, size_t count) {
    List *list = list_new(run, count);
    if (!list)
        return failure();
    for (size_t i = 0; i < count; i++)
        list->items[i] = entries[i].value;
    return list_value(list, FLAVOR_LIST);
}

static ct_value sorted_values(ct_run *run, Keyed keyed, ct_value reverse) {
    if (run->failed || !ct_sort_entries(run, keyed.entries, keyed.count, reverse.as.integer))
        return failure();
    return values_of(run, keyed.entries, keyed.count);
}

/* Jinja's sort puts even a single key in a list. Lists first ask whether their items are equal, so
 * equal keys then need no order. Keys that always have one can do without the lists. */
static void enclose_keys(ct_run *run, Keyed keyed) {
    bool strings = true, numbers = true;
    for (size_t i = 0; i < keyed.count; i++) {
        strings &= is_string(keyed.entries[i].key);
        numbers &= is_number(keyed.entries[i].key);
    }
    for (size_t i = 0; !strings && !numbers && i < keyed.count && !run->failed; i++)
        keyed.entries[i].key = ct_list_of(run, &keyed.entries[i].key, 1, FLAVOR_LIST);
}

/* Makes each key a list, with one item for each of the paths between commas. */
static void compound_keys(ct_run *run, Keyed keyed, ct_value attributes, ct_value case_sensitive) {
    for (size_t i = 0; i < keyed.count && !run->failed; i++)
        keyed.entries[i].key = ct_list(run);
    for (const char *start = attributes.as.bytes, *end = end_of(attributes); !run->failed;) {
        const char *comma = memchr(start, ',', (size_t)(end - start));
        Path path = ct_parse_key_path(run, substring(attributes, start, comma ? comma : end),
                                      case_sensitive);
        for (size_t i = 0; i < keyed.count && !run->failed; i++)
            ct_list_push(run, keyed.entries[i].key.as.list,
                         ct_follow_path(run, &path, keyed.entries[i].value));
        if (!comma)
            break;
        start = comma + 1;
    }
}

static ct_value filter_sort(ct_run *run, const ct_value *args) {
    ct_value reverse = args[1], case_sensitive = args[2], attribute = args[3];
    if (!ct_expect_integer(run, reverse, "reverse"))
        return failure();
    Keyed keyed = take_items(run, args[0]);
    if (is_string(attribute) && memchr(attribute.as.bytes, ',', size_of(attribute))) {
        compound_keys(run, keyed, attribute, case_sensitive);
    } else {
        Path path = ct_parse_key_path(run, attribute, case_sensitive);
        narrow_keys(run, keyed, &path);
        enclose_keys(run, keyed);
    }
    return sorted_values(run, keyed, reverse);
}

static ct_value filter_dictsort(ct_run *run, const ct_value *args) {
    bool by_value = string_is(args[2], "value");
    if (!by_value && !string_is(args[2], "key"))
        return ct_fail(run, "dictsort: by must be 'key' or 'value'");
    if (!ct_is_mapping(args[0]))
        return ct_fail_type(run, "dictsort: the value", "a mapping", args[0]);
    if (!ct_expect_integer(run, args[3], "reverse"))
        return failure();
    ct_entries entries = ct_entries_of(run, args[0]);
    Keyed keyed = {allocate_array(run, entries.count, sizeof(ct_entry)), entries.count};
    for (size_t i = 0; i < keyed.count && !run->failed; i++) {
        ct_entry entry = entries.values[i];
        keyed.entries[i] =
            (ct_entry){by_value ? entry.value : entry.key, make_pair(run, entry, FLAVOR_TUPLE)};
    }
    Path path = ct_parse_key_path(run, ct_none(), args[1]);
    narrow_keys(run, keyed, &path);
    return sorted_values(run, keyed, args[3]);
}

static ct_value filter_groupby(ct_run *run, const ct_value *args) {
    Keyed keyed = take_items(run, args[0]);
    Path path = ct_parse_key_path(run, args[1], args[3]);
    path.fallback = args[2];
    narrow_keys(run, keyed, &path);
    ct_value groups = ct_list(run);
    if (run->failed || !ct_sort_entries(run, keyed.entries, keyed.count, false))
        return failure();
    /* A group is named as its first item spells the key. */
    path.ignores_case = false;
    for (size_t start = 0, end = 1; start < keyed.count && !run->failed; start = end++) {
        const ct_entry *first = &keyed.entries[start];
        while (end < keyed.count && ct_equal(run, first->key, keyed.entries[end].key))
            end++;
        ct_entry group = {ct_follow_path(run, &path, first->value),
                          values_of(run, first, end - start)};
        ct_list_push(run, groups.as.list, make_pair(run, group, FLAVOR_GROUP));
    }
    return run->failed ? failure() : groups;
}

static ct_value method_sort(ct_run *run, const ct_value *args) {
    ct_value key = ct_none(), reverse = ct_boolean(false);
    ct_entries keywords = ct_entries_of(run, args[1]);
    for (size_t i = 0; i < keywords.count; i++) {
        ct_value name = keywords.values[i].key;
        if (!string_is(name, "key") && !string_is(name, "reverse"))
            return ct_fail(run, "sort(key, reverse) takes no argument named '%.*s'",
                           STRING_ARGS(name));
        *(string_is(name, "key") ? &key : &reverse) = keywords.values[i].value;
    }
    reverse = scalar_of(run, reverse);
    if (!ct_expect_integer(run, reverse, "reverse"))
        return failure();
    Keyed keyed = take_items(run, args[0]);
    for (size_t i = 0; !is_none(key) && i < keyed.count && !run->failed; i++)
        keyed.entries[i].key = ct_call(run, key, &(ct_arguments){&keyed.entries[i].value, 1, 0, 0});
    if (run->failed || !ct_sort_entries(run, keyed.entries, keyed.count, reverse.as.integer))
        return failure();
    List *list = ct_list_mutable(run, args[0]);
    if (!list || list->count != keyed.count)
        return ct_fail(run, "sort: the list changed while it was being sorted");
    for (size_t i = 0; i < keyed.count; i++)
        list->items[i] = keyed.entries[i].value;
    return ct_none();
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "sort", "value, reverse=false, case_sensitive=false, attribute=none",
         filter_sort, "The items in order. `attribute` may name several, with commas between.")},
    {ROW(CT_FILTER, "dictsort", "value, case_sensitive=false, by='key', reverse=false",
         filter_dictsort, "The key and value pairs of a mapping, in order of 'key' or 'value'.")},
    {ROW(CT_FILTER, "groupby", "value, attribute, default=none, case_sensitive=false",
         filter_groupby, "Sorted `(grouper, list)` pairs, one for each value of the attribute.")},
    {ROW(CT_LIST_METHOD, "sort", "self, /, **kwargs", method_sort,
         "Sorts the list in place. It takes `key` and `reverse`, by name only."),
     .mutates = true},
};
DEFINE_TABLE(ct_sorting_table, rows);
