/* Cantrip's agent language: the state, events, commands and a model's replies.
 *
 * What a run changes is pending until it ends. It then commits together, or not at all. */
#ifndef CANTRIP_AGENT_H
#define CANTRIP_AGENT_H

#include "cantrip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Setting a run up ---- */

typedef struct ct_store ct_store;

/* All zeros is a run with an empty state and no grants. What it points to must last while the run
 * uses it. */
typedef struct ct_setup {
    ct_store *store;          /* keeps the state */
    ct_value state;           /* without a store: the mapping to start from, which is not changed */
    const char *conversation; /* whose part of the store this is */
    const char *project;      /* by default each conversation is its own */
    const char *run_id;       /* a run with an id that was committed gives its first result again */
    const char *node;         /* the current node, if not the state's */
    const char *input;        /* the user's input, which starts a new turn */
    unsigned grants;          /* ct_grant bits */
    bool dry_run;             /* commit nothing, and start no program or request */
    const struct ct_host *host; /* for the standard host's spells */
} ct_setup;

/* The run's own setup. Change it between renders. */
CT_API ct_setup *ct_run_setup(ct_run *run);

/* ---- Results: the run owns them, until its next render or reset ---- */

/* The events of the last render or reply, as a list of mappings. Empty if it failed. */
CT_API ct_value ct_events(ct_run *run);
/* The whole state after it, for a run without a store. */
CT_API ct_value ct_state_after(ct_run *run);

/* ---- For intrinsics ---- */

/* The state as a mapping, with this run's changes. It reads from a store only what is used. */
CT_API ct_value ct_state(ct_run *run);
/* The current node's name. */
CT_API ct_value ct_current_node(ct_run *run);

typedef enum ct_operation {
    CT_SET,
    CT_APPEND,        /* one item to a list */
    CT_APPEND_UNIQUE, /* unless the list has it */
    CT_REMOVE,
} ct_operation;

/* Changes the state. `path` is keys with dots between; each `*` takes a string value from the
 * further arguments: `ct_change(run, CT_APPEND, text, "nodes.*.inputs", name)`. */
CT_API bool ct_change(ct_run *run, ct_operation operation, ct_value value, const char *path, ...);

/* Adds an event, with a copy of the further arguments as its fields: a `const char *` and a
 * ct_value for each, and then NULL. */
CT_API bool ct_event(ct_run *run, const char *type, ...) __attribute__((sentinel));
/* Adds a `notice` event, placed at what is running. */
CT_API bool ct_notice(ct_run *run, const char *format, ...) CT_PRINTF(2);
/* For something that is not there: a notice and "", or in strict mode a failure. */
CT_API ct_value ct_missing(ct_run *run, const char *format, ...) CT_PRINTF(2);
/* Counts a program or a request against the limit, before it starts. */
CT_API bool ct_count_program(ct_run *run);
/* Whether the text is a model's reply; if so, whether that hit its token limit. */
CT_API bool ct_in_reply(const ct_run *run);
CT_API bool ct_is_truncated(const ct_run *run);

/* Runs `work` as a render is run: with the state, under the limits, and committed at the end. The
 * string that it gives is the output. */
CT_API bool ct_transact(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data);

/* ---- Commands: each of these is a whole run, whose results are read as a render's are ---- */

/* Runs one command, with a mapping of arguments, as a reply would; it is an error if nothing serves
 * it. The output is its result as JSON, and the call becomes one of the node's steps. */
CT_API bool ct_call_command(ct_run *run, const char *name, ct_value args);
/* Answers the current node's earliest unanswered call of `name`: with `result`, or else, if `error`
 * is not NULL, with why it failed. */
CT_API bool ct_hand_back(ct_run *run, const char *name, ct_value result, const char *error);

/* ---- Replies ---- */

/* All zeros is the default, and NULL stands for that. */
typedef struct ct_reply_options {
    bool thinking; /* the prompt opened the thinking, so the reply starts inside it */
    bool raw;      /* record the reply, and run nothing */
    /* Gets the `display` view as it becomes known. A call with NULL means: drop what was shown, it
     * was thinking. A false fails the reply. */
    bool (*show)(void *data, const char *bytes, size_t length);
    void *data;
} ct_reply_options;

/* Starts a reply on the run, which can do nothing else until `ct_reply_end` or `ct_reply_abandon`.
 * Call one of those whatever these two give. Pieces may be split anywhere. */
CT_API bool ct_reply_begin(ct_run *run, const ct_reply_options *options);
CT_API bool ct_reply_feed(ct_run *run, const char *bytes, size_t length);
/* Runs what had to wait, and commits. The results are then read as a render's are. A spell or a
 * command that failed is an `error` event, and does not make this false. */
CT_API bool ct_reply_end(ct_run *run, bool truncated);
/* Ends it with no effect. */
CT_API void ct_reply_abandon(ct_run *run);

#ifdef __cplusplus
}
#endif

#endif
