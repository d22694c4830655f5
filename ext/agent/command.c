#include "ext/agent/command.h"

#include "ext/agent/conversation/offer.h"
#include "ext/agent/state/state.h"
#include "ext/chat/schema/schema.h"
#include "runtime/intrinsic.h"

/* How deep in the state a call's values lie: nodes.NAME.steps[].calls[].args. */
enum {
    CALL_DEPTH = 7
};

bool ct_is_allowed(ct_run *run, ct_value name) {
    ct_value allowed = ct_node_part(run, LITERAL("allowed"));
    if (!ct_is_list(allowed) || ct_contains(run, allowed, name))
        return !run->failed;
    ct_value choices = ct_to_json(run, allowed);
    if (!run->failed)
        ct_fail_as(run, CT_ERROR_PERMISSION,
                   "'%.*s' is not allowed here; this node may use only %.*s", STRING_ARGS(name),
                   STRING_ARGS(choices));
    return false;
}

static bool is_container(ct_value plain) {
    return is_type(plain, CT_MAP) || is_type(plain, CT_LIST);
}

/* Whether a plain list or mapping has at most so many levels. */
static bool fits(ct_value container, int64_t levels) {
    bool is_map = is_type(container, CT_MAP);
    size_t count = is_map ? container.as.map->count : container.as.list->count;
    for (size_t i = 0; i < count && levels > 0; i++) {
        ct_value member = is_map ? container.as.map->entries[i].value : container.as.list->items[i];
        if (is_container(member) && !fits(member, levels - 1))
            return false;
    }
    return levels > 0;
}

/* What the step would have no room for fails its own command now, and not the whole run later. */
static ct_value call_value(ct_run *run, ct_value plain) {
    if (!is_container(plain) || fits(plain, (int64_t)run->limits.nesting - CALL_DEPTH))
        return plain;
    return ct_fail_limit(run, "in the state, the nesting of this call passes", run->limits.nesting,
                         "nesting");
}

/* ---- Checking a call ---- */

/* Finds what serves the call, and gives the arguments as that takes them. */
static ct_value check_call(ct_run *run, Call *call, ct_value args) {
    const Binding *named =
        ct_registry_find(run->registry, CT_COMMAND, call->name, CT_DIALECT_AGENT);
    call->row = named;
    ct_value tool = ct_choose_server(run, call);
    if (run->failed)
        return failure();
    /* A built-in command checks its own arguments, and forgives more than its schema says. */
    if (!is_given(tool) && call->row && call->row->row->schema &&
        !has_trait(call->row, CT_BUILT_IN))
        tool = ct_tool_of_command(run, call->name);
    if (is_given(tool))
        args = ct_fit_arguments(run, ct_get(run, tool, "parameters"), args);
    /* A function that replaces a command needs that command's grants. */
    unsigned lacking = named && is_served(call) ? named->row->grants & ~setup_of(run)->grants : 0;
    if (!run->failed && ct_is_allowed(run, call->name) && lacking)
        ct_fail_setting(run, CT_ERROR_PERMISSION, "allow",
                        "%s needs the grant '%s', which this run does not have ({setting})",
                        named->row->name, ct_grant_name(lacking & -lacking));
    return args;
}

/* ---- Serving it ---- */

bool ct_store_result(ct_run *run, ct_value name, ct_value result) {
    return ct_change(run, CT_SET, result, "nodes.*.tools.*", ct_current_node(run), name);
}

static ct_value *event_of(ct_run *run, const Call *call) {
    return &agent_of(run)->effects->events.items[call->event];
}

static void take_result(ct_run *run, Call *call, ct_value result) {
    if (is_undefined(result) || run->failed)
        return;
    /* The tool has run, so an interrupt must not lose its result. */
    run->interrupts_deferred++;
    call->result = call_value(run, ct_plain(run, result));
    run->interrupts_deferred--;
    if (ct_set(run, *event_of(run, call), "result", call->result))
        ct_store_result(run, call->name, call->result);
}

static ct_value call_server(ct_run *run, const Call *call, const Map *args) {
    ct_value *names = allocate_array(run, args->count, 2 * sizeof *names);
    if (!names)
        return failure();
    ct_value *values = names + args->count;
    for (size_t i = 0; i < args->count; i++) {
        names[i] = args->entries[i].key;
        values[i] = args->entries[i].value;
    }
    ct_arguments arguments = {values, 0, names, args->count};
    if (call->row)
        return ct_invoke(run, call->row, &arguments);
    return setup_of(run)->dry_run ? ct_undefined() : ct_call(run, call->function, &arguments);
}

static bool has_succeeded(ct_run *run, ct_value result) {
    return !ct_equal(run, ct_get(run, result, "success"), ct_boolean(false));
}

/* A call that worked at first and no longer does is in conflict with a parallel run. */
static void serve_again(ct_run *run, void *data) {
    Call *call = data;
    bool had_succeeded = is_given(call->result) && has_succeeded(run, call->result);
    take_result(run, call, call_server(run, call, call->args.as.map));
    if (had_succeeded && !has_succeeded(run, call->result))
        ct_report_error(run, call->place,
                        ct_format(run,
                                  "%.*s had no effect, since it is in conflict with a change that "
                                  "another run made meanwhile: %.*s",
                                  STRING_ARGS(call->name),
                                  STRING_ARGS(ct_string_at(run, call->result, "message"))));
}

static void serve(ct_run *run, Call *call, ct_value args) {
    if (run->failed)
        return;
    if (call->row && has_trait(call->row, CT_REPLAYED)) {
        ct_perform(run, serve_again, call);
        return;
    }
    bool is_irreversible = !call->row || has_trait(call->row, CT_IRREVERSIBLE);
    if (agent_of(run)->reply && is_irreversible)
        ct_release_store(run);
    if (is_irreversible && !ct_start_tool(run, call))
        return;
    ct_value result = call_server(run, call, args.as.map);
    ct_keep(run);
    if (ct_is_callable(result) && agent_of(run)->reply) {
        call->pending = result;
        return;
    }
    if (ct_is_callable(result))
        result = ct_call(run, result, &(ct_arguments){0});
    take_result(run, call, result);
    ct_end_tool(run, call);
}

void ct_await_results(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    for (size_t i = 0; effects && i < effects->calls.count && !run->failed; i++) {
        Call *call = effects->calls.items[i];
        if (is_undefined(call->pending))
            continue;
        ct_release_store(run);
        take_result(run, call, ct_call(run, call->pending, &(ct_arguments){0}));
        ct_end_tool(run, call);
        if (!run->failed || !is_recoverable(run))
            continue;
        ct_recover(run);
        call->result = ct_undefined();
        *event_of(run, call) = ct_error_event(run, call->place, call->error);
        if (is_string(call->id))
            ct_set(run, *event_of(run, call), "id", call->id);
    }
}

Call *ct_add_call(ct_run *run, Call call) {
    Effects *effects = ct_effects(run);
    Call *kept = effects ? allocate(run, sizeof *kept) : NULL;
    if (!kept || !PUSH(run, effects->calls, kept))
        return NULL;
    ct_keep(run);
    *kept = call;
    return kept;
}

bool ct_announce_call(ct_run *run, Call *call) {
    Effects *effects = agent_of(run)->effects;
    ct_value event = RECORD(run, "type", LITERAL("command"), "name", call->name, "args", call->args,
                            "id", call->id);
    call->event = effects->events.count;
    return spend(run, 32) && PUSH(run, effects->events, event);
}

const Call *ct_run_command(ct_run *run, ct_value name, ct_value args, ct_value id) {
    if (ct_records_tools_only(run))
        return ct_recall_tool(run, name, id);
    if (!ct_is_mapping(args))
        ct_fail(run,
                "the command '%.*s' is malformed: an argument without a name must be a mapping",
                STRING_ARGS(name));
    Call *call = run->failed
                     ? NULL
                     : ct_add_call(run, (Call){.name = ct_plain(run, name),
                                               .id = id,
                                               .place = run->place ? *run->place : (Place){0}});
    if (!call)
        return NULL;
    /* A template's arguments have their views. A model's strings have only their tags. */
    bool has_views = agent_of(run)->compiled;
    args = check_call(run, call, (has_views ? ct_plain_with_views : ct_plain)(run, args));
    if (run->failed)
        return NULL;
    call->args = call_value(run, has_views ? ct_plain(run, args) : args);
    /* Its event comes before any that its row adds. */
    if (!run->failed && ct_announce_call(run, call) && is_served(call))
        serve(run, call, has_views ? args : ct_conceal(run, args));
    return run->failed ? NULL : call;
}
