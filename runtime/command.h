/* Running a command, and keeping the node's record of its calls. */
#ifndef CT_RUNTIME_COMMAND_H
#define CT_RUNTIME_COMMAND_H

#include "runtime/run.h"

/* Whether the current node may use a command or an output spell. If not, it fails the run. */
bool ct_is_allowed(ct_run *run, ct_value name);

typedef enum Outcome {
    OUTCOME_FAILED, /* the run holds the error, and the caller rolls back */
    OUTCOME_DONE,
    OUTCOME_WAITING, /* nothing was done: its row cannot be undone, and it was told to wait */
} Outcome;

/* Checks a command, adds its event, calls its row if it has one, and stores the result. `args` is
 * a mapping that JSON can hold. `must_wait` says that the reply has not ended. */
Outcome ct_run_command(ct_run *run, ct_value name, ct_value args, bool must_wait);

/* Adds a step to the current node: `think`, and a call for each of the run's `command` events. A
 * call has no `result` until it is answered. */
bool ct_record_step(ct_run *run, ct_value think);

#endif
