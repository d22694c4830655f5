/* A run's pending effects: its events, its changes to the state, and a host's staged work. */
#ifndef CT_AGENT_EFFECTS_H
#define CT_AGENT_EFFECTS_H

#include "agent/agent.h"

/* Finishes what a killed run left staged, and starts a new turn if there is an input. False if the
 * run has failed, or is a retry. */
bool ct_effects_open(ct_run *run);
/* Whether the run's id was committed before, so that its first result is given again. */
bool ct_is_retry(const ct_run *run);
/* Commits, unless the run has failed, is dry or is a retry. */
void ct_effects_close(ct_run *run);

/* A point to go back to, so that what fails has no effect. */
typedef struct Savepoint {
    size_t events, changes, edits, staged;
} Savepoint;

Savepoint ct_savepoint(ct_run *run);
/* It works on a run that has failed, too. */
void ct_roll_back(ct_run *run, Savepoint savepoint);

/* For a run whose changes depend on what it read: `work`, which is all that the run does, is done
 * again under the store's lock, and those changes are the ones committed. It must be short. */
bool ct_redo_at_commit(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data);

/* Sets a field of an event, if there is one at that position. */
void ct_add_to_event(ct_run *run, size_t position, const char *key, ct_value value);

/* A deep copy that JSON can hold: no lazy objects, no marks, and only the `text` view. It lasts
 * until the run's next render. */
ct_value ct_plain(ct_run *run, ct_value value);

/* Gives a change's value for the state as it is at the commit. `value` is the one that it had. */
typedef ct_value Rework(ct_run *run, ct_value state, ct_value value, ct_value data);
/* Has the value of the `ct_change` just before worked out again at the commit, where it depends on
 * what a parallel run may have changed. */
bool ct_rework_at_commit(ct_run *run, Rework *rework, ct_value data);

/* One part of the state, such as "task", or of its current node; undefined if there is none. */
ct_value ct_state_part(ct_run *run, ct_value key);
ct_value ct_node_part(ct_run *run, ct_value key);

/* Adds a node to `next`, which holds only those that this run chose. */
bool ct_choose_next(ct_run *run, ct_value node);
/* Adds the run's output to the current node's: its `text`, or `history` if that is blank. If the
 * run has chosen no node, it clears `next`. */
bool ct_record_output(ct_run *run);

#endif
