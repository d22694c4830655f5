/* Running a command, and keeping the node's record of its calls. */
#ifndef CT_RUNTIME_COMMAND_H
#define CT_RUNTIME_COMMAND_H

#include "runtime/run.h"
#include "runtime/unicode.h"

/* Whether a command's name may have this character. */
static inline bool is_command_character(int32_t code, bool first) {
    if (code >= 0x80)
        return ct_is_name_character(code, first);
    return code == '_' || (code == '-' || is_ascii_digit(code) ? !first : digit_value(code) < 36);
}

/* Whether the current node may use a command or an output spell. If not, it fails the run. */
bool ct_is_allowed(ct_run *run, ct_value name);

/* Checks a command, adds its event, calls its row if it has one, and stores the result. `args` is
 * a plain mapping (see `ct_plain`), which the event keeps. After a failure the caller rolls back.
 */
bool ct_run_command(ct_run *run, ct_value name, ct_value args);
/* Runs a command that must have a row, as a step of its own, and gives its result or none. */
ct_value ct_serve_command(ct_run *run, ct_value name, ct_value args);

bool ct_has_commands(const ct_run *run);
/* Adds a step to the current node: `think`, which is plain, and a call for each of the run's
 * `command` events. */
bool ct_record_step(ct_run *run, ct_value think);
/* A call is answered once it has a `result` or an `error`. One whose result is null, or whose row
 * gives none, has `answered` to show it. */
bool ct_is_answered(ct_run *run, ct_value call);
/* Answers the current node's earliest unanswered call of `name`, or fails the run. */
bool ct_answer_call(ct_run *run, ct_value name, ct_value result, bool is_error);

#endif
