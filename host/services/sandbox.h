/* Python in bubblewrap: with no network, no file of the host's but its installed programs, and
 * limits on memory and processes. There is no way to run it without. */
#ifndef CT_HOST_SERVICES_SANDBOX_H
#define CT_HOST_SERVICES_SANDBOX_H

#include "cantrip_host.h"

typedef enum Guest {
    GUEST_CODE,    /* run_code.py */
    GUEST_BROWSER, /* draw_page.py */
} Guest;

/* What the guest printed, given `input`. The bytes are NULL on failure. */
ct_text ct_run_sandboxed(ct_run *run, Guest guest, ct_text input);

#endif
