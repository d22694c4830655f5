#include "runtime/sort.h"

#include "runtime/run.h"

/* Below this many entries, insertion beats merging. */
enum {
    SHORT_RUN = 8
};

typedef struct Sorter {
    ct_run *run;
    ct_entry *scratch;
    bool descending;
} Sorter;

/* Whether `later` must move ahead of `earlier`. */
static inline bool overtakes(const Sorter *sorter, const ct_entry *later, const ct_entry *earlier) {
    ct_value left = (sorter->descending ? earlier : later)->key;
    ct_value right = (sorter->descending ? later : earlier)->key;
    if (is_type(left, CT_INTEGER) && is_type(right, CT_INTEGER))
        return left.as.integer < right.as.integer;
    if (is_string(left) && is_string(right) && size_of(left) && size_of(right) &&
        left.as.bytes[0] != right.as.bytes[0])
        return (uint8_t)left.as.bytes[0] < (uint8_t)right.as.bytes[0];
    return spend(sorter->run, 2) && ct_compare(sorter->run, COMPARE_LESS, left, right);
}

static void insertion_sort(const Sorter *sorter, ct_entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ct_entry moving = entries[i];
        size_t at = i;
        for (; at > 0 && overtakes(sorter, &moving, &entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

static void merge_sort(const Sorter *sorter, ct_entry *entries, size_t count) {
    if (!spend(sorter->run, count * 2))
        return;
    if (count <= SHORT_RUN) {
        insertion_sort(sorter, entries, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(sorter, entries, half);
    merge_sort(sorter, entries + half, count - half);
    const ct_entry *left = memcpy(sorter->scratch, entries, half * sizeof *entries);
    const ct_entry *left_end = left + half, *right = entries + half, *right_end = entries + count;
    while (left < left_end)
        *entries++ = right < right_end && overtakes(sorter, right, left) ? *right++ : *left++;
}

bool ct_sort_entries(ct_run *run, ct_entry *entries, size_t count, bool descending) {
    Sorter sorter = {run, allocate_array(run, count > SHORT_RUN ? count / 2 : 0, sizeof *entries),
                     descending};
    if (sorter.scratch)
        merge_sort(&sorter, entries, count);
    return !run->failed;
}
