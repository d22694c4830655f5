/* Stable sorting by Python's `<`, which can fail. */
#ifndef CT_RUNTIME_SORT_H
#define CT_RUNTIME_SORT_H

#include "runtime/value.h"

/* Sorts by key. Equal keys keep their order, also when `descending`. */
bool ct_sort_entries(ct_run *run, ct_entry *entries, size_t count, bool descending);

#endif
