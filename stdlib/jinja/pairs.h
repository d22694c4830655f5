/* Pairs: the entries of a mapping as tuples, and back. */
#ifndef CT_STDLIB_JINJA_PAIRS_H
#define CT_STDLIB_JINJA_PAIRS_H

#include "runtime/access.h"

enum {
    CACHED_ENTRIES = 1 << 16 /* past so many, a map no longer fits the processor's cache */
};

/* Puts one entry of many, and counts the work. */
static inline bool put_counted(ct_run *run, Map *map, ct_value key, ct_value value) {
    size_t steps = map->count < CACHED_ENTRIES ? 6 : 64;
    return spend(run, steps + size_of(key) / 4) && ct_map_put(run, map, key, value);
}

/* Python's `key, value = pair`. `what` names the pair in an error. */
bool ct_unpack_pair(ct_run *run, ct_value pair, const char *what, ct_entry *entry);
/* Puts the entries of a mapping, or of an iterable of pairs, into a map that may be changed. */
bool ct_put_entries(ct_run *run, Map *target, ct_value source);

#endif
