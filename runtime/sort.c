#include "runtime/sort.h"

#include <math.h>

#include "runtime/run.h"

typedef const ct_entry *Pointer;

/* Where two ranks differ they give the order, and the keys need not be read. */
typedef struct Ranked {
    uint64_t rank;
    Pointer entry;
} Ranked;

typedef struct Sorter {
    ct_run *run;
    Ranked *scratch;
    bool descending;
} Sorter;

/* The first bytes of a string, as a number that orders as they do. */
static inline uint64_t prefix_of(ct_value string) {
    const uint8_t *bytes = (const uint8_t *)string.as.bytes;
    size_t size = size_of(string);
    if (size >= 8)
        return __builtin_bswap64(load64(bytes));
    if (size >= 4)
        return (uint64_t)__builtin_bswap32(load32(bytes)) << 32 |
               (uint64_t)__builtin_bswap32(load32(bytes + size - 4)) << (64 - 8 * size);
    uint64_t prefix = 0;
    for (size_t i = 0; i < size; i++)
        prefix |= (uint64_t)bytes[i] << (56 - 8 * i);
    return prefix;
}

/* False if the key is of another type, or of one that has no ranks. */
static bool find_rank(ct_value key, ct_type type, uint64_t *rank) {
    const uint64_t sign = 1ULL << 63, bits = (uint64_t)key.as.integer;
    if (!is_type(key, type))
        return false;
    if (type == CT_STRING)
        *rank = prefix_of(key);
    else if (type == CT_INTEGER)
        *rank = bits ^ sign;
    else if (type == CT_FLOAT && !isnan(key.as.real))
        *rank = key.as.real < 0 ? ~bits : bits | sign;
    else
        return false;
    return true;
}

static void rank_entries(ct_entries entries, bool descending, Ranked *order) {
    bool have_ranks = true;
    for (size_t i = 0; i < entries.count; i++) {
        uint64_t rank = 0;
        have_ranks &= find_rank(entries.values[i].key, ct_type_of(entries.values[0].key), &rank);
        order[i] = (Ranked){descending ? ~rank : rank, &entries.values[i]};
    }
    for (size_t i = 0; !have_ranks && i < entries.count; i++)
        order[i].rank = 0;
}

/* Whether `later` must move ahead of `earlier`. */
ALWAYS_INLINE bool overtakes(const Sorter *sorter, const Ranked *later, const Ranked *earlier) {
    if (LIKELY(later->rank != earlier->rank))
        return later->rank < earlier->rank;
    ct_value left = (sorter->descending ? earlier : later)->entry->key;
    ct_value right = (sorter->descending ? later : earlier)->entry->key;
    if (is_type(left, CT_INTEGER) && is_type(right, CT_INTEGER))
        return left.as.integer < right.as.integer;
    if (is_string(left) && is_string(right) && size_of(left) <= sizeof later->rank &&
        same_string(left, right))
        return false;
    return spend(sorter->run, 2) && ct_compare(sorter->run, COMPARE_LESS, left, right);
}

static void insertion_sort(const Sorter *sorter, Ranked *order, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Ranked moved = order[i];
        size_t at = i;
        for (; at > 0 && overtakes(sorter, &moved, &order[at - 1]); at--)
            order[at] = order[at - 1];
        order[at] = moved;
    }
}

static void merge_sort(const Sorter *sorter, Ranked *order, size_t count) {
    if (!spend(sorter->run, count * 2))
        return;
    if (count <= SHORT_RUN) {
        insertion_sort(sorter, order, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(sorter, order, half);
    merge_sort(sorter, order + half, count - half);
    if (sorter->run->failed)
        return;
    const Ranked *left = memcpy(sorter->scratch, order, half * sizeof *order);
    const Ranked *left_end = left + half, *right = order + half, *right_end = order + count;
    /* No branch depends on which side is next, since a processor cannot predict that. */
    while (left < left_end && right < right_end) {
        bool takes_right = overtakes(sorter, right, left);
        *order++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(order, left, (size_t)(left_end - left) * sizeof *order);
}

NEVER_INLINE Pointer *order_of(ct_run *run, ct_entries entries, bool descending) {
    Pointer *pointers = allocate_array(run, entries.count, sizeof(Pointer));
    Ranked *order = allocate_array(run, entries.count + entries.count / 2, sizeof *order);
    if (run->failed)
        return NULL;
    rank_entries(entries, descending, order);
    merge_sort(&(Sorter){run, order + entries.count, descending}, order, entries.count);
    for (size_t i = 0; i < entries.count; i++)
        pointers[i] = order[i].entry;
    return run->failed ? NULL : pointers;
}

/* False unless the keys are strings whose prefixes tell them all apart, as most names' do. */
static bool order_by_prefix(ct_entries entries, Pointer *order) {
    uint64_t prefixes[SHORT_RUN];
    for (size_t i = 0, at; i < entries.count; i++) {
        if (!is_string(entries.values[i].key))
            return false;
        uint64_t prefix = prefix_of(entries.values[i].key);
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
