#include "runtime/sort.h"

#include "runtime/run.h"

typedef const ct_entry *Pointer;

typedef struct Sorter {
    ct_run *run;
    Pointer *scratch;
    bool descending;
} Sorter;

/* Whether `later` must move ahead of `earlier`. */
ALWAYS_INLINE bool overtakes(const Sorter *sorter, Pointer later, Pointer earlier) {
    ct_value left = (sorter->descending ? earlier : later)->key;
    ct_value right = (sorter->descending ? later : earlier)->key;
    if (is_type(left, CT_INTEGER) && is_type(right, CT_INTEGER))
        return left.as.integer < right.as.integer;
    if (is_string(left) && is_string(right) && size_of(left) && size_of(right) &&
        left.as.bytes[0] != right.as.bytes[0])
        return (uint8_t)left.as.bytes[0] < (uint8_t)right.as.bytes[0];
    return spend(sorter->run, 2) && ct_compare(sorter->run, COMPARE_LESS, left, right);
}

ALWAYS_INLINE void insertion_sort(const Sorter *sorter, const ct_entry *entries, size_t count,
                                  Pointer *order) {
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && overtakes(sorter, &entries[i], order[at - 1]); at--)
            order[at] = order[at - 1];
        order[at] = &entries[i];
    }
}

static void merge_sort(const Sorter *sorter, const ct_entry *entries, size_t count,
                       Pointer *order) {
    if (!spend(sorter->run, count * 2))
        return;
    if (count <= SHORT_RUN) {
        insertion_sort(sorter, entries, count, order);
        return;
    }
    size_t half = count / 2;
    merge_sort(sorter, entries, half, order);
    merge_sort(sorter, entries + half, count - half, order + half);
    if (sorter->run->failed)
        return;
    const Pointer *left = memcpy(sorter->scratch, order, half * sizeof(Pointer));
    const Pointer *left_end = left + half, *right = order + half, *right_end = order + count;
    while (left < left_end)
        *order++ = right < right_end && overtakes(sorter, *right, *left) ? *right++ : *left++;
}

NEVER_INLINE Pointer *order_of(ct_run *run, ct_entries entries, bool descending) {
    Pointer *order = allocate_array(run, entries.count + entries.count / 2, sizeof(Pointer));
    if (order)
        merge_sort(&(Sorter){run, order + entries.count, descending}, entries.values, entries.count,
                   order);
    return run->failed ? NULL : order;
}

/* The first bytes of a string, as a number that orders as they do. */
static uint32_t prefix_of(ct_value string) {
    if (size_of(string) >= 4)
        return __builtin_bswap32(load32(string.as.bytes));
    uint32_t prefix = 0;
    for (size_t i = 0; i < size_of(string); i++)
        prefix |= (uint32_t)(uint8_t)string.as.bytes[i] << (24 - 8 * i);
    return prefix;
}

/* False unless the keys are strings whose prefixes tell them all apart, as most names' do. */
static bool order_by_prefix(ct_entries entries, Pointer *order) {
    uint32_t prefixes[SHORT_RUN];
    for (size_t i = 0, at; i < entries.count; i++) {
        if (!is_string(entries.values[i].key))
            return false;
        uint32_t prefix = prefix_of(entries.values[i].key);
        for (at = i; at > 0 && prefix <= prefixes[at - 1]; at--) {
            if (prefix == prefixes[at - 1])
                return false;
            prefixes[at] = prefixes[at - 1];
            order[at] = order[at - 1];
        }
        prefixes[at] = prefix;
        order[at] = &entries.values[i];
    }
    return true;
}

const ct_entry **ct_order_entries(ct_run *run, ct_entries entries, const ct_entry *few[SHORT_RUN]) {
    return entries.count <= SHORT_RUN && order_by_prefix(entries, few)
               ? few
               : order_of(run, entries, false);
}

bool ct_sort_entries(ct_run *run, ct_entry *entries, size_t count, bool descending) {
    ct_entry *copy = count ? allocate_array(run, count, sizeof *copy) : NULL;
    Pointer *order =
        copy ? order_of(run, (ct_entries){memcpy(copy, entries, count * sizeof *copy), count},
                        descending)
             : NULL;
    for (size_t i = 0; order && i < count; i++)
        entries[i] = *order[i];
    return !run->failed;
}
