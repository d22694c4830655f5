/* Recording the tools of a run that was interrupted.
 *
 * Such a run commits none of its effects. But a tool that has run cannot be taken back, and a model
 * that is not told of it would call it again. So the run's effects are rolled back, and made anew
 * with nothing but the calls. A reply does that by running once more: each call that had started
 * gets its outcome from the first time, every other call is refused, and no spell has an effect. */
#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/state/state.h"
#include "runtime/output.h"

/* Native calls can share a place, and are told apart by how many came before. */
static size_t count_native_calls(const Effects *effects) {
    size_t count = 0;
    for (size_t i = 0; i < effects->calls.count; i++)
        count += is_string(effects->calls.items[i]->id);
    return count;
}

bool ct_start_tool(ct_run *run, Call *call) {
    Effects *effects = agent_of(run)->effects;
    if (!ct_begin_irreversible(run, call->name))
        return false;
    if (!setup_of(run)->store || setup_of(run)->dry_run)
        return true;
    call->native_number = is_string(call->id) ? count_native_calls(effects) : 0;
    return PUSH(run, effects->started, call);
}

/* Gives each call that has started its result or its error. */
static void settle_call(ct_run *run, Call *call) {
    if (!is_undefined(call->pending) && !call->has_ended) {
        ct_value only_if_ready = ct_boolean(true);
        ct_value result = ct_call(run, call->pending, &(ct_arguments){&only_if_ready, 1, NULL, 0});
        if (!is_undefined(result))
            call->result = ct_plain(run, result);
        ct_end_tool(run, call);
        ct_recover(run);
    }
    if (ct_failed(call->result) || is_string(call->error))
        call->result = ct_undefined();
    if (!call->has_ended && is_undefined(call->result))
        call->error = ct_format(run, "%.*s failed: it was interrupted, and may have had its effect",
                                STRING_ARGS(call->name));
    call->pending = ct_undefined();
}

void ct_end_tool(ct_run *run, Call *call) {
    if (run->failed && !is_recoverable(run))
        return;
    call->has_ended = true;
    if (!run->failed)
        return;
    /* Values can be made only on a run that has not failed. */
    ct_recover(run);
    call->error = ct_cstring(run, run->failure.message);
    ct_keep(run);
    run->failed = true;
}

static Call *add_again(ct_run *run, const Call *first) {
    Call *call = ct_add_call(run, *first);
    if (!call || !ct_announce_call(run, call))
        return NULL;
    if (!is_undefined(call->result) &&
        ct_set(run, agent_of(run)->effects->events.items[call->event], "result", call->result))
        ct_store_result(run, call->name, call->result);
    return call;
}

const Call *ct_recall_tool(ct_run *run, ct_value name, ct_value id) {
    const Effects *effects = agent_of(run)->effects;
    size_t native_number = is_string(id) ? count_native_calls(effects) + 1 : 0;
    Place place = run->place ? *run->place : (Place){0};
    for (size_t i = 0; i < effects->started.count; i++) {
        Call first = *effects->started.items[i];
        if (first.native_number != native_number || first.place.line != place.line ||
            first.place.column != place.column)
            continue;
        first.id = id;
        const Call *call = add_again(run, &first);
        if (is_string(first.error))
            ct_fail(run, "%.*s", STRING_ARGS(first.error));
        return run->failed ? NULL : call;
    }
    if (is_string(id))
        ct_fail(run, "the reply was interrupted");
    else
        ct_fail(run, "%.*s was not run, since the reply was interrupted", STRING_ARGS(name));
    return NULL;
}

bool ct_record_tools(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    ct_drop_draft(effects);
    for (size_t i = 0; i < effects->started.count; i++)
        settle_call(run, effects->started.items[i]);
    output_truncate(run, 0);
    effects->records_tools_only = true;
    if (effects->run_again) {
        effects->run_again(run, effects->run_again_data);
        return !run->failed;
    }
    ct_roll_back(run, (Savepoint){0});
    for (size_t i = 0; i < effects->started.count; i++)
        add_again(run, effects->started.items[i]);
    ct_run_take_views(run);
    return ct_record_step(run, LITERAL(""), ct_undefined());
}

bool ct_records_tools_only(const ct_run *run) {
    return agent_of(run)->effects && agent_of(run)->effects->records_tools_only;
}

void ct_on_interrupt(ct_run *run, Action *run_again, void *data) {
    Effects *effects = agent_of(run)->effects;
    if (effects) {
        effects->run_again = run_again;
        effects->run_again_data = data;
    }
}
