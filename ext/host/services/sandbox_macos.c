/* The sandbox is made of Linux's namespaces and seccomp, and nothing runs without it. */
#include "ext/host/services/sandbox.h"

static ct_text refuse(ct_run *run, const char *what) {
    ct_fail(run, "%s needs the sandbox, which only Linux has, so nothing was run", what);
    return (ct_text){0};
}

ct_text ct_run_sandboxed(ct_run *run, Guest guest, ct_text input) {
    return refuse(run, guest == GUEST_CODE ? "the code" : "the browser");
}

ct_text ct_draw_sandboxed(ct_run *run, const char *title, ct_text svg) {
    return refuse(run, title);
}
