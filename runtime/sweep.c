#include "runtime/sweep.h"

bool ct_park_all(ct_run *run, const ct_value *values, size_t count, void **parked) {
    if (run->tracing || run->has_hidden_values)
        return false; /* their marks would be lost */
    size_t saved = 0;
    while (saved < count && (parked[saved] = run->keeper->park(run, values[saved])))
        saved++;
    for (size_t i = 0; saved < count && i < saved; i++)
        run->keeper->unpark(run, parked[i]);
    return saved == count;
}

void ct_sweep(ct_run *run, Checkpoint *checkpoint, ct_value *carried, size_t count) {
    void *parked[MOST_CARRIED];
    while (count > 0 && is_immediate(carried[count - 1]))
        count--;
    bool frees = !run->failed && run->oldest_change >= checkpoint->position &&
                 ct_park_all(run, carried, count, parked);
    if (frees)
        checkpoint_release(run, *checkpoint);
    else
        checkpoint_close(run, *checkpoint);
    *checkpoint = checkpoint_open(run);
    for (size_t i = 0; frees && i < count; i++)
        carried[i] = run->keeper->unpark(run, parked[i]);
}
