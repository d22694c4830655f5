/* Running a command, and keeping the node's record of its calls. */
#ifndef CT_AGENT_COMMAND_H
#define CT_AGENT_COMMAND_H

#include "agent/agent.h"

/* Whether the current node may use a command or an output spell. If not, it fails the run. */
bool ct_is_allowed(ct_run *run, ct_value name);

/* Checks a command, adds its event, calls its row if it has one, and stores the result. After a
 * failure the caller rolls back.
 */
bool ct_run_command(ct_run *run, ct_value name, ct_value args);
/* Runs a command that must have a row, as a step of its own, and gives its result or none. */
ct_value ct_serve_command(ct_run *run, ct_value name, ct_value args);

/* An expression's value as an argument. What is undefined gives "" and a notice. */
ct_value ct_command_argument(ct_run *run, ct_value value);
/* The same for one that is alone in brackets: a list gives its items. */
ct_value ct_command_items(ct_run *run, ct_value value);
/* Keys and values in turn, as a mapping. A single member stands for the whole mapping. */
ct_value ct_command_mapping(ct_run *run, ct_value name, ct_items members);

bool ct_has_commands(const ct_run *run);
/* Adds a step to the current node: the run's `history`, and a call for each of the run's
 * `command` events. */
bool ct_record_step(ct_run *run);
/* A call is answered once it has a `result` or an `error`. One whose result is null, or whose row
 * gives none, has `answered` to show it. */
bool ct_is_answered(ct_run *run, ct_value call);
/* Answers the current node's earliest unanswered call of `name`, or fails the run. */
bool ct_answer_call(ct_run *run, ct_value name, ct_value result, bool is_error);

#endif
