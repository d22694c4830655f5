/* What the files of this folder share. The rest of the library sees only agent/effects.h. */
#ifndef CT_AGENT_STATE_STATE_H
#define CT_AGENT_STATE_STATE_H

#include "agent/effects.h"
#include "agent/state/draft.h"
#include "chat/messages.h"

/* Cantrip's own keys in a store. */
#define RUNS_KEY LITERAL("$runs")         /* for each run id, its result */
#define STAGED_KEY LITERAL("$staged")     /* for each commit, the work that is not finished */
#define AGENT_ID_KEY LITERAL("$agent_id") /* the last id that was handed out */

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

typedef struct Effects {
    VECTOR(ct_value) events;
    VECTOR(ct_delta) changes; /* as they were asked for, to be replayed at the commit */
    VECTOR(Staged) staged;
    Draft draft;                /* its root is undefined until the state is first used */
    ct_transaction transaction; /* the reading one; its store is NULL unless it is open */
    ct_value (*redo)(ct_run *run, void *data);
    void *redo_data;
    Slot *slots;
    uint64_t programs;
    ct_value earlier; /* the first result, if the run's id was committed before */
    Messages messages;
} Effects;

/* The run's effects, made on first use; NULL on failure. */
Effects *ct_effects(ct_run *run);
/* The run's draft, opened on first use; NULL on failure. */
Draft *ct_draft(ct_run *run);

/* Makes a change to the draft, and rewrites it as what it came to: with its id, its indexes from 0,
 * and as CT_SET, CT_APPEND or CT_REMOVE. False on failure, and if it changed nothing. */
bool ct_apply(ct_run *run, Draft *draft, ct_delta *change);
/* Appends to one of the current node's lists, with no copy: the value must be plain, last as a
 * plain one does, and keep the state in its shape and within the limit on nesting. */
bool ct_append_to_node(ct_run *run, ct_value list, ct_value value);
bool ct_start_turn(ct_run *run);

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
