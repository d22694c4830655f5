/* Runs a program, the guest, in bubblewrap. It has no network, sees only the host's installed
 * programs, and has limits on memory and processes. Where bubblewrap cannot start, nothing runs. */
#ifndef CT_HOST_SERVICES_SANDBOX_H
#define CT_HOST_SERVICES_SANDBOX_H

#include "cantrip_host.h"

typedef enum Guest {
    GUEST_CODE,    /* run_code.py */
    GUEST_BROWSER, /* draw_page.py */
} Guest;

/* What the guest printed, given `input`. The bytes are NULL on failure. */
ct_text ct_run_sandboxed(ct_run *run, Guest guest, ct_text input);
/* A PNG of the drawing from rsvg-convert, 1920 pixels on its longer side. `title` is for errors. */
ct_text ct_draw_sandboxed(ct_run *run, const char *title, ct_text svg);

#endif
