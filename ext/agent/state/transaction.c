/* Opening the state.
 *
 * A run changes a draft, and logs what it does. With a store, the draft lies over a transaction.
 * When that has ended, a new draft is made from the state as it is by then, and the log is replayed
 * on it. So parallel runs lose nothing of each other's. */
#include "ext/agent/state/state.h"

bool ct_begin_transaction(ct_run *run, ct_transaction *transaction, Draft *draft, bool writes) {
    *transaction = (ct_transaction){.store = setup_of(run)->store, .writes = writes};
    if (run->failed || !transaction->store->begin(run, transaction)) {
        transaction->store = NULL;
        ct_fail_as(run, CT_ERROR_STORE, "the store could not be opened");
    } else if (!ct_is_mapping(transaction->state)) {
        ct_fail_shape(run, (ct_items){0}, "a mapping", transaction->state);
    }
    return !run->failed && ct_draft_open(run, draft, transaction->state, transaction);
}

bool ct_commit_draft(ct_run *run, const Draft *draft) {
    if (run->failed || draft->changes.count == 0)
        return !run->failed;
    ct_value after = ct_draft_show(run, draft, draft->root);
    if (run->failed)
        return false;
    /* A store that has begun to write is soon done, and then its outcome is known. */
    run->interrupts_deferred++;
    if (!draft->transaction->store->commit(run, draft->transaction, draft->changes.items,
                                           draft->changes.count, after))
        ct_fail_as(run, CT_ERROR_STORE, "the store could not commit");
    run->interrupts_deferred--;
    return !run->failed;
}

void ct_end_transaction(ct_transaction *transaction) {
    if (transaction->store)
        transaction->store->end(transaction);
    transaction->store = NULL;
}

void ct_drop_draft(Effects *effects) {
    ct_end_transaction(&effects->transaction);
    effects->revisions = effects->draft ? effects->draft->revisions : effects->revisions;
    effects->draft = NULL;
}

void ct_release_store(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (effects && setup_of(run)->store && !effects->is_in_action)
        ct_drop_draft(effects);
}

/* Only templates and replies work a variable out from its old value. */
static bool may_conflict(const ct_run *run) {
    const Agent *agent = agent_of(run);
    return agent->setup.store && !agent->setup.dry_run &&
           (agent->compiled || strcmp(agent->kind, "reply") == 0);
}

static Draft *open_draft(ct_run *run, bool writes) {
    Effects *effects = ct_effects(run);
    Draft *draft = effects ? allocate(run, sizeof *draft) : NULL;
    if (!draft)
        return NULL;
    ct_drop_draft(effects);
    draft->revisions = effects->revisions;
    ct_value state = is_undefined(setup_of(run)->state) ? ct_map(run) : setup_of(run)->state;
    if (setup_of(run)->store)
        ct_begin_transaction(run, &effects->transaction, draft, writes);
    else if (ct_check_state(run, state))
        ct_draft_open(run, draft, state, NULL);
    draft->notes_reads = !writes && may_conflict(run);
    return effects->draft = run->failed ? NULL : draft;
}

Draft *ct_lock_draft(ct_run *run) {
    return open_draft(run, true);
}

/* Whether a change sets a variable that is no longer what the run read. A template then fails. A
 * reply goes on without that change, since the rest of it must not be lost. */
static bool is_in_conflict(ct_run *run, Effects *effects, const LogEntry *entry) {
    ct_items variable = {entry->change.path.values, entry->variable_keys};
    if (!variable.count || !effects->transaction.writes ||
        ct_state_fingerprint(run, ct_plain_value_at(run, effects->draft, variable)) ==
            entry->expected)
        return false;
    ct_value name =
        ct_join(run, ct_list_of(run, variable.values, variable.count, FLAVOR_LIST), ".");
    ct_value message = ct_format(run,
                                 "%.*s was not set, since it is in conflict with a change that "
                                 "another run made after this one had read it",
                                 STRING_ARGS(name));
    if (!agent_of(run)->compiled) {
        ct_report_error(run, (Place){0}, message);
    } else if (!run->failed) {
        ct_fail_as(run, CT_ERROR_STORE, "%.*s; nothing was committed", STRING_ARGS(message));
        effects->is_in_conflict = true;
    }
    return true;
}

bool ct_replay_log(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    effects->is_in_action = true;
    for (size_t i = 0; i < effects->log.count && !run->failed; i++) {
        const LogEntry *entry = &effects->log.items[i];
        if (entry->action)
            entry->action(run, entry->data);
        else if (!is_in_conflict(run, effects, entry))
            ct_apply(run, effects->draft, entry->change, entry->views);
    }
    effects->is_in_action = false;
    if (run->failed)
        ct_drop_draft(effects);
    return !run->failed;
}

Draft *ct_draft(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (LIKELY(effects && effects->draft && run->active && !run->failed))
        return effects->draft;
    Draft *draft = open_draft(run, false);
    return draft && ct_replay_log(run) ? draft : NULL;
}

bool ct_perform(ct_run *run, Action *action, void *data) {
    Effects *effects = ct_draft(run) ? agent_of(run)->effects : NULL;
    if (!effects)
        return false;
    bool is_nested = effects->is_in_action;
    if (!is_nested && !PUSH(run, effects->log, (LogEntry){.action = action, .data = data}))
        return false;
    ct_keep(run);
    effects->is_in_action = true;
    action(run, data);
    effects->is_in_action = is_nested;
    return !run->failed;
}
