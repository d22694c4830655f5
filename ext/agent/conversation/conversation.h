/* The record of a conversation: its turns, each node's outputs and steps, and the transcript.
 *
 * A turn starts with the user's input. A step is one reply of a node within it, with its calls. The
 * transcript has all turns as OpenAI's messages, each with its `node`. */
#ifndef CT_AGENT_CONVERSATION_CONVERSATION_H
#define CT_AGENT_CONVERSATION_CONVERSATION_H

#include "ext/agent/effects.h"
#include "runtime/access.h"

/* ---- turns.c ---- */

bool ct_start_turn(ct_run *run);
/* Adds a node to `next`, which holds only those that this run chose. */
bool ct_choose_next(ct_run *run, ct_value node);
/* Clears `next` if this run has chosen no node, and makes it one of the run's details. */
bool ct_settle_next(ct_run *run);
/* One view of the run's output, as the state takes it. */
ct_value ct_stored_view(ct_run *run, ct_view view);
/* Adds the run's `text` to the current node's outputs, or `history` if that is blank. */
bool ct_record_output(ct_run *run, ct_value history);

/* ---- steps.c ---- */

/* Adds a step to the current node, with the run's calls. `message` is a reply's message for the
 * transcript, or else undefined. */
bool ct_record_step(ct_run *run, ct_value history, ct_value message);

/* A result for the open call with this id, which may be of an earlier turn. Without an id, it is
 * for the current node's earliest unanswered call of this name in this turn. */
typedef struct HandedBack {
    ct_value id, name, result;
    bool is_error;
} HandedBack;

bool ct_answer_call(ct_run *run, HandedBack answer);
/* Whether text stands word for word in this turn's input, or in a result of one of its tools. */
bool ct_is_quotation(ct_run *run, ct_value text);

/* ---- outcomes.c ---- */

/* A call is answered once it has a `result` or an `error`. One whose result is null, or whose row
 * gives none, has `answered` to show it. */
bool ct_is_answered(ct_run *run, ct_value call);
/* The calls of a step that have a result or an error to tell of. A command that could not be run is
 * among them, with only its `error`. */
ct_items ct_outcomes_of_step(ct_run *run, ct_value step);
/* Writes an answered call's result or error as a model reads it. */
void ct_write_outcome(ct_run *run, ct_value call);

static inline bool ct_speaks_english(ct_run *run) {
    return ct_in_language(run, NULL, "") != NULL;
}

/* ---- transcript.c ---- */

/* The message must be such as `ct_change_path` takes. It gets the current node. */
bool ct_add_to_transcript(ct_run *run, ct_value message);
/* The message that gives an answered native call its result. */
ct_value ct_tool_message(ct_run *run, ct_value call);
/* Puts such a message in its place after the node's call. */
bool ct_insert_tool_message(ct_run *run, ct_value message, ct_value node);
/* The `name`, `args`, `id` and `node` of the latest native call with this id that has no result;
 * undefined if there is none. `node` may be undefined, for a call of any node. */
ct_value ct_open_call_in_transcript(ct_run *run, ct_value id, ct_value node);
/* The current node's messages of this turn that have calls, and their results. */
ct_items ct_rounds_of_turn(ct_run *run);
/* Adds or renews the one message with the results of the commands that a step wrote in text. */
bool ct_record_results(ct_run *run, ct_value step, int64_t number, bool is_new);

/* ---- ../names/transcript.c ---- */

struct MessageSource;
/* False unless the value is one that `sys.transcript()` gave. */
bool ct_source_of_transcript(ct_value value, struct MessageSource *source);

/* ---- prompt.c ---- */

/* `{% message %}`, for ExtensionType. */
ct_value ct_open_message(ct_run *run, ct_value header);
bool ct_close_message(ct_run *run, ct_value number, size_t start);
/* Follows each pass of a prompt's template. The graph dialect cannot print the transcript, so there
 * it adds the node's calls and results of this turn as messages. */
void ct_add_own_rounds(ct_run *run);
/* After a prompt: checks its messages, and has its node remember the tools. */
bool ct_finish_prompt(ct_run *run);
/* The name, hash and label of the prompt that a reply answers; undefined if that is not known. */
ct_value ct_answered_template(ct_run *run);
bool ct_set_detail(ct_run *run, const char *key, ct_value value);

/* ---- optional.c ---- */

/* The first comes before a prompt's template runs. The second comes after, and runs it again until
 * the prompt fits. Neither does anything without a budget. */
bool ct_start_fitting(ct_run *run);
bool ct_fit_prompt(ct_run *run, ct_value data);
/* The messages of a `{% messages %}` that stay in this pass; all of them without a budget. */
ct_items ct_fit_messages(ct_run *run, ct_value messages);
/* Calls a spell that starts a program or a request only once, however often the template runs. */
ct_value ct_cast_once(ct_run *run, const Binding *spell, const ct_arguments *arguments);

#endif
