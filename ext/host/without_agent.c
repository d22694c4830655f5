/* For a build with -Dagent=false: what the program and the rest of the host call of the agent
 * language. A run has no state and no events there, and all that needs them fails in one way. */
#include "cantrip_host.h"

static bool refuse(ct_run *run) {
    ct_fail(run, "this build has no agent language; build it again with -Dagent=true");
    return false;
}

static ct_value refused(ct_run *run) {
    refuse(run);
    return ct_bare(CT_FAILED);
}

/* Nothing reads it, so one for each thread will do. */
ct_setup *ct_run_setup(ct_run *run) {
    static _Thread_local ct_setup setup;
    return &setup;
}

// clang-format off
bool ct_host_define(ct_engine *engine) { return true; }
bool ct_notice(ct_run *run, const char *format, ...) { return true; }
ct_value ct_events(ct_run *run) { return ct_list(run); }
ct_value ct_changes(ct_run *run) { return ct_list(run); }
ct_value ct_details(ct_run *run) { return ct_map(run); }
bool ct_has_messages(ct_run *run) { return false; }
void ct_store_close(ct_store *store) {}
void ct_handler_free(ct_handler *handler) {}

bool ct_check_state(ct_run *run, ct_value state) { return refuse(run); }
ct_value ct_prompt(ct_run *run) { return refused(run); }
ct_value ct_messages(ct_run *run, ct_image_url *image_url) { return refused(run); }
ct_value ct_host_image_url(ct_run *run, ct_value path) { return refused(run); }
// clang-format on

ct_store *ct_store_attach(ct_run *run, const char *path) {
    return ct_store_open(run, path);
}

ct_store *ct_store_open(ct_run *run, const char *path) {
    refuse(run);
    return NULL;
}

ct_handler *ct_handler_define(ct_run *run, ct_engine *engine, const char *name,
                              const char *const *words) {
    refuse(run);
    return NULL;
}
