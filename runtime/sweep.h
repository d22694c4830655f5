/* A host's iterator may give far more items than fit in memory. Code that reads one sweeps after
 * each item: it gives back what was made for that item, but for the few values that it still needs.
 * The keeper saves those meanwhile. */
#ifndef CT_RUNTIME_SWEEP_H
#define CT_RUNTIME_SWEEP_H

#include "runtime/run.h"

enum {
    MOST_CARRIED = 2
};

/* Has the keeper save all of these values, or none. */
bool ct_park_all(ct_run *run, const ct_value *values, size_t count, void **parked);
/* Gives back what was made since the checkpoint, if it can, and opens the checkpoint again. The
 * carried values stay valid. */
void ct_sweep(ct_run *run, Checkpoint *checkpoint, ct_value *carried, size_t count);

#endif
