/* What the files of this folder share. The rest of the library sees only ext/agent/effects.h. */
#ifndef CT_AGENT_STATE_STATE_H
#define CT_AGENT_STATE_STATE_H

#include "ext/agent/effects.h"
#include "ext/agent/state/draft.h"
#include "ext/agent/state/views.h"
#include "ext/chat/messages.h"

/* Cantrip's own keys in a store. */
#define RUNS_KEY LITERAL("$runs")               /* for each run id, its results */
#define LATEST_RUNS_KEY LITERAL("$latest_runs") /* the ids whose results are kept */
#define STAGED_KEY LITERAL("$staged")           /* for each commit, the work that is not finished */
#define AGENT_ID_KEY LITERAL("$agent_id")       /* the last id that was handed out */

enum {
    LONGEST_PATH = 16
};

typedef struct Staged {
    const ct_staging *staging;
    void *data;
} Staged;

/* Its bytes follow it. */
typedef struct Slot {
    const void *key;
    struct Slot *next;
} Slot;

/* One thing that a run did to the state: a change, or else an action. */
typedef struct LogEntry {
    ct_delta change;
    ct_value views; /* the record for its value: see views.h */
    Action *action;
    void *data;
} LogEntry;

typedef struct Effects {
    VECTOR(ct_value) events;
    VECTOR(struct Call *) calls; /* of commands: see ext/agent/command.h */
    VECTOR(LogEntry) log;
    VECTOR(Staged) staged;
    Draft *draft;               /* the state with the log applied; NULL while it is not open */
    ct_transaction transaction; /* that the draft reads; its store is NULL unless it is open */
    uint64_t revisions;         /* where the next draft's start */
    bool is_in_action; /* so changes are not logged, since the action will make them again */
    Slot *slots;
    uint64_t programs;
    ct_value earlier;  /* the first result, if the run's id was committed before */
    ct_value details;  /* those that `ct_details` cannot work out afterwards */
    ct_value prepared; /* the fields that `ct_render_prompt` made for the result; else undefined */
    Messages messages;
} Effects;

/* The run's effects, made on first use; NULL on failure. */
Effects *ct_effects(ct_run *run);

/* ---- transaction.c ---- */

/* The run's draft, opened on first use; NULL on failure. */
Draft *ct_draft(ct_run *run);
/* Forgets the draft, so that the next use makes it anew from the log. */
void ct_drop_draft(Effects *effects);
/* Takes the store's lock, and makes the run's draft from the state as it is now. */
Draft *ct_lock_draft(ct_run *run);
bool ct_replay_log(ct_run *run);

/* Call `ct_end_transaction` whatever this gives. */
bool ct_begin_transaction(ct_run *run, ct_transaction *transaction, Draft *draft, bool writes);
/* Makes a draft's changes last, unless the run has failed. */
bool ct_commit_draft(ct_run *run, const Draft *draft);
void ct_end_transaction(ct_transaction *transaction);

/* ---- change.c ---- */

/* Makes a change to a draft, and records the views of its value. */
bool ct_apply(ct_run *run, Draft *draft, ct_delta change, ct_value views);

/* ---- retries.c ---- */

/* Sets `earlier`, if the run's id was committed before, and gives whether it was. */
bool ct_find_earlier_result(ct_run *run, const Draft *draft);
void ct_keep_result(ct_run *run, Draft *draft);
void ct_give_earlier_result(ct_run *run);

/* ---- The state's shape ---- */

typedef struct Shape {
    const char *key; /* "*" matches any key or position */
    ct_type type;    /* CT_STRING allows none as well */
    const struct Shape *members;
} Shape;

/* The shape at a path; NULL where any value will do. */
const Shape *ct_shape_at(ct_items path);
/* Whether the state keeps its shape with `value` at `path`, and the containers on the way there. */
bool ct_check_change(ct_run *run, ct_items path, ct_value value);
/* Fails with "the state's `path` must be `expected`, not TYPE". */
ct_value ct_fail_shape(ct_run *run, ct_items path, const char *expected, ct_value found);
/* Whether a top-level key holds records with ids. */
bool ct_holds_records(ct_value key);

/* ---- Lookups in lists ---- */

/* The position of the record with this id in a top-level list; -1 if there is none. */
int64_t ct_position_of(ct_run *run, Draft *draft, ct_value list, ct_value id);
/* The first id from `least` on that follows the list's last one and is free. */
int64_t ct_next_id(ct_run *run, Draft *draft, ct_value list, int64_t least);
/* An id for an agent that no parallel run can take. */
int64_t ct_reserve_agent_id(ct_run *run);
/* Whether a list that is a Part has an item equal to this one. */
bool ct_list_has(ct_run *run, Draft *draft, ct_value list, ct_value item);

#endif
