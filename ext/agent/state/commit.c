/* The two ends of a run: what is seen to before it, and its commit. */
#include "ext/agent/command.h"
#include "ext/agent/state/journal.h"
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

/* Opens the state, with the store's lock or without, once no other run has a claim on this one's
 * id. NULL on failure, and if that id has been committed. */
static Draft *open_unclaimed(ct_run *run, bool locks) {
    for (;;) {
        Draft *draft = locks ? ct_lock_draft(run) : ct_draft(run);
        if (!draft || ct_find_earlier_result(run, draft))
            return NULL;
        if (!ct_is_claimed_by_other(run, draft))
            return run->failed ? NULL : draft;
        ct_drop_draft(agent_of(run)->effects);
        if (!ct_await_claim(run))
            return NULL;
    }
}

bool ct_effects_open(ct_run *run) {
    const Draft *draft = ct_draft(run);
    if (!draft || !setup_of(run)->store)
        return draft != NULL;
    if (!setup_of(run)->dry_run && ct_truth(run, ct_draft_read(run, draft, KEYS(STAGED_KEY))))
        finish_stored_work(run, LITERAL(""));
    return !run->failed && open_unclaimed(run, false);
}

/* Takes the lock and replays the log, unless that has been done. NULL as from `open_unclaimed`. */
static Draft *replay_under_lock(ct_run *run, Effects *effects) {
    if (effects->draft && effects->transaction.store && effects->transaction.writes)
        return effects->draft;
    Draft *draft = open_unclaimed(run, true);
    return draft && ct_replay_log(run) ? draft : NULL;
}

static bool sets_what_it_read(const Effects *effects) {
    for (size_t i = 0; !is_undefined(effects->read_paths) && i < effects->log.count; i++)
        if (effects->log.items[i].variable_keys)
            return true;
    return false;
}

bool ct_effects_settle(ct_run *run, unsigned attempts) {
    /* In each round of attempts, one of the runs that are in conflict commits. */
    const unsigned most_attempts = 500, longest_pause = 16;
    Effects *effects = agent_of(run)->effects;
    ct_recover_if_overtaken(run);
    if (!effects || run->failed || ct_is_retry(run) || !sets_what_it_read(effects))
        return true;
    uint64_t step_limit = run->limits.steps, steps = run->steps;
    run->limits.steps = INT64_MAX;
    replay_under_lock(run, effects);
    run->limits.steps = step_limit;
    run->steps = steps;
    if (!effects->is_in_conflict || effects->is_unrepeatable || attempts == most_attempts)
        return true;
    ct_recover(run);
    ct_roll_back(run, (Savepoint){0});
    /* Runs that keep meeting are parted by pauses of random length. */
    unsigned pause = attempts / 4 < longest_pause ? attempts / 4 : longest_pause;
    return pause > 0 && !ct_pause(run, (unsigned)(ct_random(run) % (pause + 1)));
}

/* False on failure, and if a parallel run has taken the id. `work` is kept under `name`. */
static bool commit_to_store(ct_run *run, Effects *effects, ct_value work, ct_value name) {
    bool has_work = work.as.list->count > 0;
    if (!effects->log.count && !setup_of(run)->run_id && !has_work)
        return true;
    Draft *draft = replay_under_lock(run, effects);
    if (!draft)
        return false;
    ct_add_to_journal(run, draft);
    if (setup_of(run)->run_id)
        ct_keep_result(run, draft);
    ct_remove_claim(run, draft);
    if (has_work)
        ct_apply(run, draft, (ct_delta){CT_SET, KEYS(STAGED_KEY, name), work}, ct_undefined());
    /* This is the last moment at which an interrupt stops the run. */
    if (!ct_may_continue(run))
        return false;
    effects->has_sent_commit = true;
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
    ct_value name = has_work ? ct_unique_name(run) : LITERAL("");
    /* The work was counted when it was first done, and must not run out of steps halfway. */
    ct_limits limits = run->limits;
    run->limits.steps = INT64_MAX;
    bool is_committed = !has_store || commit_to_store(run, effects, work, name);
    ct_end_transaction(&effects->transaction);
    if (is_committed)
        effects->staged.count = 0;
    run->limits.memory = INT64_MAX;
    run->interrupts_deferred++;
    if (is_committed && has_work && has_store)
        finish_committed(run, name);
    else if (is_committed && has_work)
        finish_work(run, work);
    run->interrupts_deferred--;
    run->limits = limits;
    return is_committed && !run->failed;
}

/* Commits the record of the tools that an interrupted run had started. It waits for the lock as any
 * commit does, unless a second interrupt comes. The run then fails as it did before. */
static void commit_tools(ct_run *run, Effects *effects) {
    Failure interrupt = run->failure;
    atomic_store(&run->cancelled, false);
    ct_recover(run);
    if (ct_record_tools(run))
        commit(run, effects);
    run->failure = interrupt;
    run->failed = true;
}

void ct_effects_close(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (!effects)
        return;
    ct_recover_if_overtaken(run);
    bool is_committed =
        !run->failed && !setup_of(run)->dry_run && !ct_is_retry(run) && commit(run, effects);
    if (run->failed && run->failure.error.kind == CT_ERROR_CANCELLED && effects->started.count &&
        !effects->has_sent_commit)
        commit_tools(run, effects);
    ct_drop_claim(run);
    if (is_committed)
        return;
    bool keeps_events = !run->failed && !ct_is_retry(run);
    ct_roll_back(run, (Savepoint){.events = keeps_events ? effects->events.count : 0});
    ct_end_transaction(&effects->transaction);
    if (ct_is_retry(run) && !run->failed)
        ct_give_earlier_result(run);
}
