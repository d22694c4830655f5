/* The two ends of a run: opening the state, and committing to it.
 *
 * A run reads one unchanging state. To commit, it takes the store's lock and replays its changes on
 * the state as it is by then, so parallel runs lose nothing of each other's. */
#include <inttypes.h>

#include "runtime/state/state.h"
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
    *transaction = (ct_transaction){.store = run->setup.store, .writes = writes};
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
            !run->setup.store->commit(run, &writing->transaction, writing->changes.items,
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
    ct_value state = is_undefined(run->setup.state) ? ct_map(run) : run->setup.state;
    end(&effects->transaction);
    if (run->setup.store)
        begin(run, &effects->transaction, &effects->draft, false);
    else if (ct_check_state(run, state))
        ct_draft_open(run, &effects->draft, state, NULL);
    return run->failed ? NULL : &effects->draft;
}

Draft *ct_draft(ct_run *run) {
    Effects *effects = run->effects;
    bool is_open = effects && run->active && !run->failed && part_of(effects->draft.root);
    return LIKELY(is_open) ? &effects->draft : open_draft(run);
}

ct_value ct_state(ct_run *run) {
    const Draft *draft = ct_draft(run);
    return draft ? ct_draft_state(run, draft) : failure();
}

ct_value ct_state_after(ct_run *run) {
    if (run->setup.store)
        return ct_fail(run, "this run's state is in its store");
    if (run->effects && part_of(run->effects->draft.root))
        return ct_plain(run, ct_draft_state(run, &run->effects->draft));
    return is_undefined(run->setup.state) ? ct_map(run) : run->setup.state;
}

int64_t ct_reserve_agent_id(ct_run *run) {
    int64_t id = ct_next_id(run, &run->effects->draft, LITERAL("agents"), 1);
    if (!run->setup.store || run->setup.dry_run)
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
        } else if (!same_string(path[1], own_name) && run->failure.error.kind <= CT_ERROR_DATA) {
            ct_recover(run);
            ct_notice(run, "an earlier run's work is not finished: %s", run->failure.message);
        }
    }
    return end_writing(run, &writing);
}

/* ---- Opening and closing ---- */

static ct_value earlier_result(ct_run *run, const Draft *draft) {
    if (!run->setup.run_id)
        return ct_undefined();
    ct_value result = ct_get(run, own_record(run, draft, RUNS_KEY), run->setup.run_id);
    run->effects->is_retry = !is_undefined(result);
    return is_undefined(result) ? result : ct_plain(run, result);
}

ct_value ct_effects_open(ct_run *run) {
    Draft *draft = ct_draft(run);
    if (draft && run->setup.store && !run->setup.dry_run) {
        ct_value staged = own_record(run, draft, STAGED_KEY);
        if (ct_is_mapping(staged) && ct_length(run, staged) > 0)
            finish_stored_work(run, LITERAL(""));
    }
    ct_value earlier = draft && !run->failed ? earlier_result(run, draft) : failure();
    if (is_undefined(earlier) && run->setup.input)
        ct_start_turn(run);
    return run->failed ? ct_undefined() : earlier;
}

bool ct_detach_views(ct_run *run) {
    ct_text *views = run->last.views, text = views[CT_TEXT];
    if (run->failed || text.bytes != run->output.start)
        return !run->failed;
    char *copy = allocate(run, text.length + 1);
    if (!copy)
        return false;
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++)
        if (views[view].bytes == text.bytes)
            views[view].bytes = copy;
    return true;
}

static ct_value events_of(ct_run *run, const Effects *effects) {
    return ct_list_of(run, effects->events.items, effects->events.count, FLAVOR_LIST);
}

static ct_value result_of(ct_run *run, const ct_text views[CT_DISPLAY + 1]) {
    static const char names[][8] = {"text", "history", "display"};
    ct_value result = ct_map(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = views[view].bytes ? views[view] : (ct_text){"", 0};
        ct_set(run, result, names[view], ct_copy_string(run, text.bytes, text.length));
    }
    ct_set(run, result, "events", events_of(run, run->effects));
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
    Effects *effects = run->effects;
    effects->changes.count = 0;
    if (ct_draft_open(run, &effects->draft, transaction->state, transaction) &&
        (!run->setup.input || ct_start_turn(run)))
        effects->redo(run, effects->redo_data);
    effects->draft.transaction = NULL;
}

/* Gives the first result, if a parallel run has taken the id. `work` is kept under `name`. */
static ct_value commit(ct_run *run, const ct_text *views, ct_value work, ct_value name) {
    const Effects *effects = run->effects;
    const char *run_id = run->setup.run_id;
    if (!effects->changes.count && !run_id && !work.as.list->count)
        return ct_undefined();
    ct_value result = run_id ? result_of(run, views) : ct_undefined();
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
    run->effects->staged.count = 0;
    if (!run->setup.store)
        finish_work(run, work);
    else if (work.as.list->count && !finish_stored_work(run, name))
        ct_error_append(run, "; the run is committed, and the next one will try to finish it");
    run->limits = limits;
}

ct_value ct_effects_close(ct_run *run, const ct_text views[CT_DISPLAY + 1]) {
    Effects *effects = run->effects;
    bool commits = ct_detach_views(run) && !run->setup.dry_run && !effects->is_retry;
    bool has_work = commits && effects->staged.count;
    ct_value work = commits ? prepare_work(run, effects) : failure(), earlier = ct_undefined();
    end(&effects->transaction);
    run->last.events = events_of(run, effects);

    ct_value name = has_work ? ct_format(run, "%016" PRIx64, ct_random(run)) : LITERAL("");
    if (commits && run->setup.store && !run->failed)
        earlier = commit(run, views, work, name);
    if (commits && !effects->is_retry && !run->failed)
        finish(run, work, name);
    if (!commits || effects->is_retry || run->failed)
        ct_roll_back(run, (Savepoint){0});
    return earlier;
}
