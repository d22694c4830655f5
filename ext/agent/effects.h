/* A run's pending effects: its events, its changes to the state, and a host's staged work. */
#ifndef CT_AGENT_EFFECTS_H
#define CT_AGENT_EFFECTS_H

#include "ext/agent/agent.h"

/* ---- The two ends of a run ---- */

/* Finishes what a killed run left staged. False if the run has failed, or is a retry. */
bool ct_effects_open(ct_run *run);
/* Whether the run's id was committed before, so that its first result is given again. */
bool ct_is_retry(const ct_run *run);
/* For a template that has run, or failed: false if it is in conflict with a parallel run, and must
 * be run again. One that has set a variable which it read holds the lock from here to its commit.
 */
bool ct_effects_settle(ct_run *run, unsigned attempts);
/* Commits, unless the run has failed, is dry or is a retry. */
void ct_effects_close(ct_run *run);
/* Lets go of the store before a wait, since a store cannot tidy up while it is being read. Values
 * that were read from the state must not be used afterwards. The next read opens it again. */
void ct_release_store(ct_run *run);

/* Call it before something starts that cannot be undone; false if that must not start. It claims
 * the run's id. `name` is that of the command or spell, or else undefined. */
bool ct_begin_irreversible(ct_run *run, ct_value name);
/* Whether an interrupted reply is being run again, only to record its tools. */
bool ct_records_tools_only(const ct_run *run);

/* ---- Undoing and replaying ---- */

/* A point to go back to, so that what fails has no effect. */
typedef struct Savepoint {
    size_t events, calls, log, staged;
    const struct Draft *draft;
    size_t edits, changes; /* of that draft */
} Savepoint;

Savepoint ct_savepoint(ct_run *run);
/* It works on a run that has failed, too. */
void ct_roll_back(ct_run *run, Savepoint savepoint);

/* Makes changes that depend on what it reads from the state. It fails by failing the run. */
typedef void Action(ct_run *run, void *data);
/* Does an action now, and again whenever the run's changes are replayed on a newer state, as they
 * are at the commit. That is under the store's lock, so it must be short. `data` must be in the
 * arena. */
bool ct_perform(ct_run *run, Action *action, void *data);

/* Gives a reply's way to run again, should it be interrupted after a tool has started. */
void ct_on_interrupt(ct_run *run, Action *run_again, void *data);

/* ---- Events ---- */

ct_value ct_error_event(ct_run *run, Place place, ct_value message);
/* Adds such an event. The message must be plain. */
bool ct_report_error(ct_run *run, Place place, ct_value message);

/* ---- Values for the state ---- */

/* A deep copy that JSON can hold: no lazy objects, no marks, and only the `text` view. It lasts
 * until the run's next render. */
ct_value ct_plain(ct_run *run, ct_value value);
/* The same, but its text stays out of `history` and `display` wherever it was. */
ct_value ct_plain_with_views(ct_run *run, ct_value value);

/* A path into the state. */
#define KEYS(...)                                \
    ((ct_items){(const ct_value[]){__VA_ARGS__}, \
                sizeof((const ct_value[]){__VA_ARGS__}) / sizeof(ct_value)})

/* As `ct_change`, but with no check and no copy, and Cantrip's own keys may be changed. The value
 * must be such as `ct_plain_with_views` gives, and the state takes it over. */
bool ct_change_path(ct_run *run, ct_operation operation, ct_value value, ct_items path);
/* Whether this run has changed a top-level key. */
bool ct_has_changed(ct_run *run, ct_value key);

/* The value at a path of strings; undefined if there is none. */
ct_value ct_read_path(ct_run *run, ct_items path);
/* One part of the state, such as "task", or of its current node. */
static inline ct_value ct_state_part(ct_run *run, ct_value key) {
    return ct_read_path(run, (ct_items){&key, 1});
}
ct_value ct_node_part(ct_run *run, ct_value key);

/* For each node, how far its steps of this turn need not be read again: see conversation/steps.c.
 */
#define TURN_KEY LITERAL("$turn")

#endif
