/* The two ends of a run: what is seen to before it, and its commit. */
#include <inttypes.h>

#include "ext/agent/state/state.h"

int64_t ct_reserve_agent_id(ct_run *run) {
    int64_t id = ct_next_id(run, agent_of(run)->effects->draft, LITERAL("agents"), 1);
    if (!setup_of(run)->store || setup_of(run)->dry_run)
        return id;
    ct_transaction transaction;
    Draft draft = {0};
    if (ct_begin_transaction(run, &transaction, &draft, true)) {
        ct_value last = ct_draft_read(run, &draft, KEYS(AGENT_ID_KEY));
        if (is_integer(last) && last.as.integer >= id && last.as.integer < INT64_MAX)
            id = last.as.integer + 1;
        id = ct_next_id(run, &draft, LITERAL("agents"), id);
        ct_apply(run, &draft, (ct_delta){CT_SET, KEYS(AGENT_ID_KEY), ct_integer(id)},
                 ct_undefined());
        ct_commit_draft(run, &draft);
    }
    ct_end_transaction(&transaction);
    return id;
}

/* ---- Staged work ---- */

/* A list of pairs [finisher, record]. */
static ct_value prepare_work(ct_run *run, const Effects *effects) {
    ct_value work = ct_list(run);
    for (size_t i = 0; i < effects->staged.count && !run->failed; i++) {
        Staged staged = effects->staged.items[i];
        ct_value record = staged.staging->prepare(run, staged.data);
        if (is_undefined(record) || run->failed)
            continue;
        ct_value pair[] = {ct_cstring(run, staged.staging->finisher), ct_plain(run, record)};
        ct_append(run, work, ct_list_of(run, pair, 2, FLAVOR_LIST));
    }
    return work;
}

static bool finish_work(ct_run *run, ct_value work) {
    ct_items pairs = ct_items_of(run, ct_plain(run, work));
    for (size_t i = 0; i < pairs.count && !run->failed; i++) {
        const char *finisher = ct_to_cstring(run, ct_item(run, pairs.values[i], ct_integer(0)));
        ct_value record = ct_item(run, pairs.values[i], ct_integer(1));
        if (finisher)
            ct_call_intrinsic(run, CT_FINISHER, finisher, &(ct_arguments){&record, 1, NULL, 0});
    }
    return !run->failed;
}

/* Finishes the work of every commit, oldest first. What fails stays for a later try. */
static bool finish_stored_work(ct_run *run, ct_value own_name) {
    ct_transaction transaction;
    Draft draft = {0};
    ct_value staged = ct_begin_transaction(run, &transaction, &draft, true)
                          ? ct_draft_read(run, &draft, KEYS(STAGED_KEY))
                          : failure();
    ct_entries commits = ct_is_mapping(staged) ? ct_entries_of(run, staged) : (ct_entries){0};
    for (size_t i = 0; i < commits.count && !run->failed; i++) {
        ct_value name = commits.values[i].key;
        if (finish_work(run, commits.values[i].value)) {
            ct_apply(run, &draft, (ct_delta){CT_REMOVE, KEYS(STAGED_KEY, name), ct_undefined()},
                     ct_undefined());
        } else if (!same_string(name, own_name) && is_recoverable(run)) {
            ct_recover(run);
            ct_notice(run, "an earlier run's work is not finished: %s", run->failure.message);
        }
    }
    ct_commit_draft(run, &draft);
    ct_end_transaction(&transaction);
    return !run->failed;
}

/* ---- Opening and closing ---- */

bool ct_effects_open(ct_run *run) {
    const Draft *draft = ct_draft(run);
    if (!draft || !setup_of(run)->store)
        return draft != NULL;
    if (!setup_of(run)->dry_run && ct_truth(run, ct_draft_read(run, draft, KEYS(STAGED_KEY))))
        finish_stored_work(run, LITERAL(""));
    return !run->failed && !ct_find_earlier_result(run, draft) && !run->failed;
}

/* False on failure, and if a parallel run has taken the id. `work` is kept under `name`. */
static bool commit_to_store(ct_run *run, Effects *effects, ct_value work, ct_value name) {
    bool has_work = work.as.list->count > 0;
    if (!effects->log.count && !setup_of(run)->run_id && !has_work)
        return true;
    Draft *draft = ct_lock_draft(run);
    if (!draft || ct_find_earlier_result(run, draft) || !ct_replay_log(run))
        return false;
    if (setup_of(run)->run_id)
        ct_keep_result(run, draft);
    if (has_work)
        ct_apply(run, draft, (ct_delta){CT_SET, KEYS(STAGED_KEY, name), work}, ct_undefined());
    return ct_commit_draft(run, draft);
}

/* Once the store has committed, the run can no longer fail. */
static void finish_committed(ct_run *run, ct_value name) {
    if (finish_stored_work(run, name))
        return;
    ct_recover(run);
    ct_report_error(run, (Place){0},
                    ct_format(run,
                              "%s; the run is committed, and the next one will try to finish it",
                              run->failure.message));
    ct_recover(run);
}

static bool commit(ct_run *run, Effects *effects) {
    ct_value work = prepare_work(run, effects);
    if (run->failed)
        return false;
    bool has_work = work.as.list->count > 0, has_store = setup_of(run)->store;
    ct_value name = has_work ? ct_format(run, "%016" PRIx64, ct_random(run)) : LITERAL("");
    /* The work was counted when it was first done, and must not run out of steps halfway. */
    ct_limits limits = run->limits;
    run->limits.steps = INT64_MAX;
    bool is_committed = !has_store || commit_to_store(run, effects, work, name);
    ct_end_transaction(&effects->transaction);
    if (is_committed)
        effects->staged.count = 0;
    run->limits.memory = INT64_MAX;
    if (is_committed && has_work)
        has_store ? finish_committed(run, name) : (void)finish_work(run, work);
    run->limits = limits;
    return is_committed && !run->failed;
}

void ct_effects_close(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (!effects ||
        (!run->failed && !setup_of(run)->dry_run && !ct_is_retry(run) && commit(run, effects)))
        return;
    bool keeps_events = !run->failed && !ct_is_retry(run);
    ct_roll_back(run, (Savepoint){.events = keeps_events ? effects->events.count : 0});
    ct_end_transaction(&effects->transaction);
    if (ct_is_retry(run) && !run->failed)
        ct_give_earlier_result(run);
}
