/* Running a command. */
#ifndef CT_AGENT_COMMAND_H
#define CT_AGENT_COMMAND_H

#include "ext/agent/agent.h"

/* One call of a command in this run. Its values are plain, and undefined where it has none. */
typedef struct Call {
    ct_value name; /* undefined for text that could not be run, which has only its `error` */
    ct_value args;
    ct_value id; /* of a native call */
    ct_value result, error;
    /* It is served by a row, or by a function of the host's. With neither, the caller runs it. */
    const Binding *row;
    ct_value function;
    ct_value pending; /* the function that its server gave in place of a result */
    size_t event;     /* the position of its event */
    Place place;
    /* For one that cannot be undone: see interrupts.c. */
    size_t native_number; /* among the reply's native calls, from 1; 0 for a command in text */
    bool has_ended;       /* it has given its result or its error */
} Call;

static inline bool is_served(const Call *call) {
    return call->row || !is_undefined(call->function);
}

/* Whether the current node may use a command or an output spell. If not, it fails the run. */
bool ct_is_allowed(ct_run *run, ct_value name);

/* Checks a command, adds its event, calls its row if it has one, and stores the result. `id` may be
 * undefined. NULL on failure, after which the caller rolls back. */
const Call *ct_run_command(ct_run *run, ct_value name, ct_value args, ct_value id);
/* Adds a call that is not to be run: one that was refused, or only reported. */
Call *ct_add_call(ct_run *run, Call call);
/* Adds the `command` event for a call. */
bool ct_announce_call(ct_run *run, Call *call);
/* Waits for the results that rows have put off. One that fails becomes an `error` event. */
void ct_await_results(ct_run *run);
/* Makes a result `role.<current node>.<name>`. */
bool ct_store_result(ct_run *run, ct_value name, ct_value result);

/* ---- interrupts.c: calls that cannot be undone ---- */

/* Comes before such a call starts; false if it must not. */
bool ct_start_tool(ct_run *run, Call *call);
/* Comes once its result has been taken, or the run has failed. */
void ct_end_tool(ct_run *run, Call *call);
/* Replaces the effects of an interrupted run by the record of such calls. */
bool ct_record_tools(ct_run *run);
/* What `ct_run_command` does while that record is made. */
const Call *ct_recall_tool(ct_run *run, ct_value name, ct_value id);

/* ---- Arguments ---- */

/* An expression's value as an argument. What is undefined gives "" and a notice. */
ct_value ct_command_argument(ct_run *run, ct_value value);
/* The same for one that is alone in brackets: a list gives its items. */
ct_value ct_command_items(ct_run *run, ct_value value);
/* Keys and values in turn, as a mapping. A single member stands for the whole mapping. */
ct_value ct_command_mapping(ct_run *run, ct_value name, ct_items members);

#endif
