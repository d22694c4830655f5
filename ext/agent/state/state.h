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
#define CLAIMS_KEY LITERAL("$claims")           /* see claims.c */
#define UNDO_KEY LITERAL("$undo")               /* see journal.h */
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
    /* If the change sets a variable that the run has read: how many keys of its path name that
     * variable, and the fingerprint of the value that it had. See conflicts.h. */
    size_t variable_keys;
    int64_t expected;
} LogEntry;

/* The run's claim on its id: see claims.c. */
typedef struct Claim {
    bool is_made;
    void *held; /* from the store's `hold_claim`, until it is dropped */
} Claim;

/* One of the functions that follow a store's `size`; NULL if it has none. */
#define STORE_FUNCTION(store, name) \
    ((store)->size > offsetof(ct_store, name) ? (store)->name : NULL)

typedef struct Effects {
    VECTOR(ct_value) events;
    VECTOR(struct Call *) calls; /* of commands: see ext/agent/command.h */
    VECTOR(LogEntry) log;
    VECTOR(Staged) staged;
    Draft *draft;               /* the state with the log applied; NULL while it is not open */
    ct_transaction transaction; /* that the draft reads; its store is NULL unless it is open */
    uint64_t revisions;         /* where the next draft's start */
    Slot *slots;
    uint64_t programs;
    ct_value earlier; /* the first result, if the run's id was committed before */
    ct_value details; /* those that `ct_details` cannot work out afterwards */
    /* The messages and the tools, as far as finishing a prompt has made them, until `ct_prompt`
     * takes them. */
    ct_value gathered;
    ct_value prepared; /* the fields that `ct_render_prompt` made for the result; else undefined */
    Messages messages;
    void *version;     /* of a store in memory: the one that the run last read or committed */
    bool starts_turn;  /* it was given an input */
    bool is_in_action; /* so changes are not logged, since the action will make them again */

    /* Parallel runs: see claims.c and conflicts.h. */
    Claim claim;
    ct_value read_paths;  /* the hashes of the variables that it has read, as keys; or undefined */
    bool is_overtaken;    /* it is failing only because another run with its id has committed */
    bool is_in_conflict;  /* that is why it has failed */
    bool is_unrepeatable; /* it has done something that running it again would not take back */

    /* What cannot be undone. No rolling back shortens these two lists. */
    VECTOR(ct_value) irreversible; /* the names of such commands and spells */
    VECTOR(struct Call *) started; /* the calls of such commands */
    bool has_sent_commit;          /* so the store may have the run, even if it gave a failure */
    /* After an interrupt: see ext/agent/interrupts.c. Only a reply has `run_again`. */
    bool records_tools_only;
    Action *run_again;
    void *run_again_data;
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

static inline bool is_own_transaction(const ct_run *run, const ct_transaction *transaction) {
    return transaction == &agent_of(run)->effects->transaction;
}

/* Call `ct_end_transaction` whatever this gives. */
bool ct_begin_transaction(ct_run *run, ct_transaction *transaction, Draft *draft, bool writes);
/* Makes a draft's changes last, unless the run has failed. */
bool ct_commit_draft(ct_run *run, const Draft *draft);
void ct_end_transaction(ct_transaction *transaction);

/* ---- change.c ---- */

/* Makes a change to a draft, and records the views of its value. */
bool ct_apply(ct_run *run, Draft *draft, ct_delta change, ct_value views);
/* Removes `count` items from the list at a path, from position `first` on. */
void ct_remove_items(ct_run *run, Draft *draft, ct_items path, int64_t first, int64_t count);
/* For how many keys at the start of a path the state has a mirror of views. */
size_t ct_mirror_depth(ct_run *run, ct_value state, ct_items path);
/* Removes what is empty of that mirror, along the rest of the path. */
void ct_drop_empty_mirrors(ct_run *run, Draft *draft, ct_items path, size_t kept_depth);
/* The value at a path, without views, and without being noted as read. */
ct_value ct_plain_value_at(ct_run *run, const Draft *draft, ct_items path);
/* A copy of the record of views that a state has for a path; undefined if it has none. */
ct_value ct_views_at(ct_run *run, ct_value state, ct_items path);

/* ---- fingerprint.c ---- */

/* A number that differs for values that JSON writes differently, all but certainly. */
int64_t ct_state_fingerprint(ct_run *run, ct_value value);

/* ---- claims.c ---- */

/* A name that no other run makes, in any process. */
ct_value ct_unique_name(ct_run *run);
/* Waits for about this long. False if the run must stop. */
bool ct_pause(ct_run *run, unsigned milliseconds);
bool ct_is_claimed_by_other(ct_run *run, const Draft *draft);
/* Waits until that claim is gone, and fails if its run has died. Hold no lock meanwhile. */
bool ct_await_claim(ct_run *run);
/* Removes the run's own claim from the state, as part of its commit. */
void ct_remove_claim(ct_run *run, Draft *draft);
/* Shows that the run has ended, with a commit or without. */
void ct_drop_claim(ct_run *run);
void ct_recover_if_overtaken(ct_run *run);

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
/* How many of the run's documents are its store's; 0 if it has replaced any of those. */
int64_t ct_count_stored_documents(ct_run *run);
/* Whether a list that is a Part has an item equal to this one. */
bool ct_list_has(ct_run *run, Draft *draft, ct_value list, ct_value item);

#endif
