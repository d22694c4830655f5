/* Importing and exporting a whole state. */
#include "ext/agent/front/front.h"

static ct_value merge_state(ct_run *run, void *state) {
    return ct_merge_state(run, *(const ct_value *)state) ? ct_written() : failure();
}

bool ct_import_state(ct_run *run, ct_value state) {
    run->failed |= ct_failed(state);
    return ct_transact_freely(run, merge_state, &state);
}

static ct_value write_state(ct_run *run, void *unused) {
    bool written = ct_write_value(run, ct_to_json(run, ct_state(run))) && ct_write(run, "\n", 1);
    return written ? ct_written() : failure();
}

bool ct_export_state(ct_run *run) {
    /* As a dry run, it neither makes nor upgrades the store, and can read one that is read-only. */
    ct_setup *setup = ct_run_setup(run);
    bool was_dry = setup->dry_run;
    setup->dry_run = true;
    bool succeeded = ct_transact_freely(run, write_state, NULL);
    setup->dry_run = was_dry;
    return succeeded;
}
