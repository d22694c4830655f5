/* The two ends of a run: opening the state, and committing to it.
 *
 * A run reads one unchanging state. To commit, it takes the store's lock and replays its changes on
 * the state as it is by then, so parallel runs lose nothing of each other's. */
#include <inttypes.h>

#include "agent/state/state.h"
#include "runtime/output.h"
#include "runtime/text.h"

/* A writing transaction, and the changes made in it so far. */
typedef struct Writing {
    ct_transaction transaction;
    Draft draft;
    VECTOR(ct_delta) changes;
} Writing;

static void end(ct_transaction *transaction) {
    if (transaction->store)
        transaction->store->end(transaction);
    transaction->store = NULL;
}

/* Call `end` whatever this gives. */
static bool begin(ct_run *run, ct_transaction *transaction, Draft *draft, bool writes) {
    *transaction = (ct_transaction){.store = setup_of(run)->store, .writes = writes};
    if (run->failed || !transaction->store->begin(run, transaction)) {
        transaction->store = NULL;
        ct_fail(run, "the store could not be opened");
    } else if (!ct_is_mapping(transaction->state)) {
        ct_fail_shape(run, (ct_items){0}, "a mapping", transaction->state);
    }
    return !run->failed && ct_draft_open(run, draft, transaction->state, transaction);
}

static bool begin_writing(ct_run *run, Writing *writing) {
    *writing = (Writing){0};
    return begin(run, &writing->transaction, &writing->draft, true);
}

static void write_change(ct_run *run, Writing *writing, ct_delta change) {
    if (!run->failed && ct_apply(run, &writing->draft, &change) && RESERVE(run, writing->changes))
        writing->changes.items[writing->changes.count++] = change;
}

static bool end_writing(ct_run *run, Writing *writing) {
    if (!run->failed && writing->changes.count) {
        ct_value after = ct_draft_show(run, &writing->draft, writing->draft.root);
        if (!run->failed &&
            !setup_of(run)->store->commit(run, &writing->transaction, writing->changes.items,
                                          writing->changes.count, after))
            ct_fail(run, "the store could not commit");
    }
    end(&writing->transaction);
    return !run->failed;
}

/* One of Cantrip's own records. */
static ct_value own_record(ct_run *run, const Draft *draft, ct_value key) {
    return ct_draft_show(run, draft, ct_draft_get(run, draft, draft->root, key));
}

/* ---- The state ---- */

NEVER_INLINE Draft *open_draft(ct_run *run) {
    Effects *effects = ct_effects(run);
    if (!effects)
        return NULL;
    ct_value state = is_undefined(setup_of(run)->state) ? ct_map(run) : setup_of(run)->state;
    end(&effects->transaction);
    if (setup_of(run)->store)
        begin(run, &effects->transaction, &effects->draft, false);
    else if (ct_check_state(run, state))
        ct_draft_open(run, &effects->draft, state, NULL);
    return run->failed ? NULL : &effects->draft;
}

Draft *ct_draft(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    bool is_open = effects && run->active && !run->failed && part_of(effects->draft.root);
    return LIKELY(is_open) ? &effects->draft : open_draft(run);
}

ct_value ct_state(ct_run *run) {
    const Draft *draft = ct_draft(run);
    return draft ? ct_draft_state(run, draft) : failure();
}

ct_value ct_state_after(ct_run *run) {
    if (setup_of(run)->store)
        return ct_fail(run, "this run's state is in its store");
    if (agent_of(run)->effects && part_of(agent_of(run)->effects->draft.root))
        return ct_plain(run, ct_draft_state(run, &agent_of(run)->effects->draft));
    return is_undefined(setup_of(run)->state) ? ct_map(run) : setup_of(run)->state;
}

int64_t ct_reserve_agent_id(ct_run *run) {
    int64_t id = ct_next_id(run, &agent_of(run)->effects->draft, LITERAL("agents"), 1);
    if (!setup_of(run)->store || setup_of(run)->dry_run)
        return id;
    Writing writing;
    if (begin_writing(run, &writing)) {
        ct_value key = AGENT_ID_KEY, last = own_record(run, &writing.draft, key);
        if (is_integer(last) && last.as.integer >= id && last.as.integer < INT64_MAX)
            id = last.as.integer + 1;
        id = ct_next_id(run, &writing.draft, LITERAL("agents"), id);
        write_change(run, &writing, (ct_delta){CT_SET, {&key, 1}, ct_integer(id)});
    }
    end_writing(run, &writing);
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
    Writing writing;
    ct_value staged =
        begin_writing(run, &writing) ? own_record(run, &writing.draft, STAGED_KEY) : failure();
    ct_entries commits = ct_is_mapping(staged) ? ct_entries_of(run, staged) : (ct_entries){0};
    for (size_t i = 0; i < commits.count && !run->failed; i++) {
        ct_value path[] = {STAGED_KEY, commits.values[i].key};
        if (finish_work(run, commits.values[i].value)) {
            write_change(run, &writing, (ct_delta){CT_REMOVE, {path, 2}, ct_undefined()});
        } else if (!same_string(path[1], own_name) && is_recoverable(run)) {
            ct_recover(run);
            ct_notice(run, "an earlier run's work is not finished: %s", run->failure.message);
        }
    }
    return end_writing(run, &writing);
}

/* ---- Opening and closing ---- */

static ct_value earlier_result(ct_run *run, const Draft *draft) {
    if (!setup_of(run)->run_id)
        return ct_undefined();
    ct_value result = ct_get(run, own_record(run, draft, RUNS_KEY), setup_of(run)->run_id);
    return agent_of(run)->effects->earlier = is_undefined(result) ? result : ct_plain(run, result);
}

bool ct_is_retry(const ct_run *run) {
    return agent_of(run)->effects && !is_undefined(agent_of(run)->effects->earlier);
}

bool ct_effects_open(ct_run *run) {
    Draft *draft = ct_draft(run);
    if (draft && setup_of(run)->store && !setup_of(run)->dry_run) {
        ct_value staged = own_record(run, draft, STAGED_KEY);
        if (ct_is_mapping(staged) && ct_length(run, staged) > 0)
            finish_stored_work(run, LITERAL(""));
    }
    ct_value earlier = draft && !run->failed ? earlier_result(run, draft) : failure();
    if (is_undefined(earlier) && setup_of(run)->input)
        ct_start_turn(run);
    return !run->failed && is_undefined(earlier);
}

static ct_value result_of(ct_run *run) {
    static const char names[][8] = {"text", "history", "display"};
    ct_value result = ct_map(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_set(run, result, names[view], ct_copy_string(run, text.bytes, text.length));
    }
    ct_set(run, result, "events", ct_events(run));
    return result;
}

bool ct_redo_at_commit(ct_run *run, ct_value (*work)(ct_run *run, void *data), void *data) {
    Effects *effects = ct_effects(run);
    if (effects) {
        effects->redo = work;
        effects->redo_data = data;
    }
    return effects != NULL;
}

static void redo(ct_run *run, ct_transaction *transaction) {
    Effects *effects = agent_of(run)->effects;
    effects->changes.count = 0;
    if (ct_draft_open(run, &effects->draft, transaction->state, transaction) &&
        (!setup_of(run)->input || ct_start_turn(run)))
        effects->redo(run, effects->redo_data);
    effects->draft.transaction = NULL;
}

/* Gives the first result, if a parallel run has taken the id. `work` is kept under `name`. */
static ct_value commit(ct_run *run, ct_value work, ct_value name) {
    const Effects *effects = agent_of(run)->effects;
    const char *run_id = setup_of(run)->run_id;
    if (!effects->changes.count && !run_id && !work.as.list->count)
        return ct_undefined();
    ct_value result = run_id ? result_of(run) : ct_undefined();
    Writing writing;
    ct_value earlier =
        begin_writing(run, &writing) ? earlier_result(run, &writing.draft) : failure();
    if (is_undefined(earlier)) {
        if (effects->redo)
            redo(run, &writing.transaction);
        for (size_t i = 0; i < effects->changes.count; i++)
            write_change(run, &writing, effects->changes.items[i]);
        ct_value result_path[] = {RUNS_KEY, ct_cstring(run, run_id ? run_id : "")};
        ct_value work_path[] = {STAGED_KEY, name};
        if (run_id)
            write_change(run, &writing, (ct_delta){CT_SET, {result_path, 2}, result});
        if (work.as.list->count)
            write_change(run, &writing, (ct_delta){CT_SET, {work_path, 2}, work});
    }
    return end_writing(run, &writing) ? earlier : ct_undefined();
}

/* What is committed must be finished, however little of its budget the run has left. */
static void finish(ct_run *run, ct_value work, ct_value name) {
    ct_limits limits = run->limits;
    run->limits.steps = run->limits.memory = INT64_MAX;
    agent_of(run)->effects->staged.count = 0;
    if (!setup_of(run)->store)
        finish_work(run, work);
    else if (work.as.list->count && !finish_stored_work(run, name))
        ct_error_append(run, "; the run is committed, and the next one will try to finish it");
    run->limits = limits;
}

static void give_earlier_result(ct_run *run, Effects *effects) {
    static const char names[][8] = {"text", "history", "display"};
    output_truncate(run, 0);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++)
        ct_write_hidden(run, ct_get(run, effects->earlier, names[view]),
                        HIDDEN_FROM_ALL & ~(1U << view));
    ct_run_take_views(run);
    ct_items events = ct_items_of(run, ct_get(run, effects->earlier, "events"));
    for (size_t i = 0; i < events.count; i++)
        (void)PUSH(run, effects->events, events.values[i]);
}

void ct_effects_close(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (!effects)
        return;
    bool commits = !run->failed && !setup_of(run)->dry_run && !ct_is_retry(run);
    bool has_work = commits && effects->staged.count;
    ct_value work = commits ? prepare_work(run, effects) : failure();
    end(&effects->transaction);
    size_t events = effects->events.count;
    ct_value name = has_work ? ct_format(run, "%016" PRIx64, ct_random(run)) : LITERAL("");
    if (commits && setup_of(run)->store && !run->failed)
        commit(run, work, name);
    if (commits && !ct_is_retry(run) && !run->failed)
        finish(run, work, name);
    if (!commits || ct_is_retry(run) || run->failed)
        ct_roll_back(run, (Savepoint){.events = ct_is_retry(run) || run->failed ? 0 : events});
    if (ct_is_retry(run) && !run->failed)
        give_earlier_result(run, effects);
}
