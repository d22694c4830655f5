/* `{% message %}` blocks. A byte's mark says which message it is in, so a message keeps its bounds
 * through macros and captures, and no data can start or end one. */
#ifndef CT_RUNTIME_MESSAGES_H
#define CT_RUNTIME_MESSAGES_H

#include "runtime/run.h"

/* Gives the message's number, as a value. */
ct_value ct_begin_message(ct_run *run, ct_value role);
/* Gives it all that was written from `start`. */
bool ct_end_message(ct_run *run, ct_value number, size_t start);

#endif
