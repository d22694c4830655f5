/* Stable sorting by Python's `<`, which can fail. */
#ifndef CT_RUNTIME_SORT_H
#define CT_RUNTIME_SORT_H

#include "runtime/value.h"

/* Sorts by key. Equal keys keep their order, also when `descending`. */
bool ct_sort_entries(ct_run *run, ct_entry *entries, size_t count, bool descending);

/* Up to this many entries, insertion beats merging. */
enum {
    SHORT_RUN = 8
};

/* The same ascending order as pointers, which are in `few` if they fit. NULL on failure. */
const ct_entry **ct_order_entries(ct_run *run, ct_entries entries, const ct_entry *few[SHORT_RUN]);

#endif
