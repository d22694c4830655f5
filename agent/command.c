/* Running a command, and the node's record of its calls. */
#include "agent/command.h"

#include "agent/state/state.h"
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

static const Binding *row_for(const ct_run *run, ct_value name) {
    return ct_registry_find(run->registry, CT_COMMAND, name, CT_DIALECT_AGENT);
}

static ct_value call_row(ct_run *run, const Binding *row, const Map *args) {
    ct_value *names = allocate_array(run, args->count, 2 * sizeof *names);
    if (!names)
        return failure();
    ct_value *values = names + args->count;
    for (size_t i = 0; i < args->count; i++) {
        names[i] = args->entries[i].key;
        values[i] = args->entries[i].value;
    }
    return ct_invoke(run, row, &(ct_arguments){values, 0, names, args->count});
}

static bool store_result(ct_run *run, ct_value name, ct_value result) {
    return ct_change(run, CT_SET, result, "nodes.*.tools.*", ct_current_node(run), name);
}

/* Gives the event; NULL on failure. */
static Map *run_command(ct_run *run, ct_value name, ct_value args) {
    const Binding *row = row_for(run, name);
    unsigned lacking = row ? row->row->grants & ~setup_of(run)->grants : 0;
    if (!ct_is_allowed(run, name) || !spend(run, 32))
        return NULL;
    if (lacking)
        ct_fail_as(run, CT_ERROR_PERMISSION,
                   "%s needs the grant '%s', which this run does not have (--allow)",
                   row->row->name, ct_grant_name(lacking & -lacking));
    if (run->failed)
        return NULL;

    /* Its event comes before any that its row adds. */
    Map *event = ct_effects(run) ? map_new(run, 4) : NULL;
    name = ct_plain(run, name);
    args = call_value(run, args);
    if (!event || run->failed || !PUSH(run, agent_of(run)->effects->events, map_value(event)))
        return NULL;
    add_field(event, LITERAL("type"), LITERAL("command"));
    add_field(event, LITERAL("name"), name);
    add_field(event, LITERAL("args"), args);
    ct_value result = row ? call_row(run, row, args.as.map) : ct_undefined();
    if (!is_undefined(result) &&
        ct_map_put(run, event, LITERAL("result"), call_value(run, ct_plain(run, result))))
        store_result(run, name, result);
    return run->failed ? NULL : event;
}

bool ct_run_command(ct_run *run, ct_value name, ct_value args) {
    if (!ct_is_mapping(args))
        ct_fail(run,
                "the command '%.*s' is malformed: an argument without a name must be a mapping",
                STRING_ARGS(name));
    return !run->failed && run_command(run, name, ct_plain(run, args));
}

/* ---- Steps ---- */

/* The entries of a command's event. */
enum {
    EVENT_TYPE,
    EVENT_NAME,
    EVENT_ARGS,
    EVENT_RESULT,
};

static bool is_command(ct_value event) {
    return event.as.map->count > EVENT_ARGS &&
           string_is(event.as.map->entries[EVENT_TYPE].value, "command");
}

static ct_value call_of(ct_run *run, const Map *event) {
    Map *call = map_new(run, event->count);
    if (!call)
        return failure();
    for (size_t i = EVENT_NAME; i < event->count; i++)
        call->entries[call->count++] = event->entries[i];
    bool has_result = event->count > EVENT_RESULT && !is_none(event->entries[EVENT_RESULT].value);
    if (!has_result && row_for(run, event->entries[EVENT_NAME].value))
        add_field(call, LITERAL("answered"), ct_boolean(true));
    return map_value(call);
}

bool ct_has_commands(const ct_run *run) {
    for (size_t i = 0; agent_of(run)->effects && i < agent_of(run)->effects->events.count; i++)
        if (is_command(agent_of(run)->effects->events.items[i]))
            return true;
    return false;
}

bool ct_record_step(ct_run *run) {
    ct_value think = ct_select_view(run, ct_read_output_ranges(run, 0), CT_HISTORY, false);
    const Effects *effects = ct_effects(run);
    List *calls = effects ? list_new(run, effects->events.count) : NULL;
    Map *step = calls ? map_new(run, 2) : NULL;
    if (!step)
        return false;
    calls->count = 0;
    for (size_t i = 0; i < effects->events.count; i++)
        if (is_command(effects->events.items[i]))
            calls->items[calls->count++] = call_of(run, effects->events.items[i].as.map);
    add_field(step, LITERAL("think"), think);
    add_field(step, LITERAL("calls"), list_value(calls, FLAVOR_LIST));
    return ct_append_to_node(run, LITERAL("steps"), map_value(step));
}

bool ct_is_answered(ct_run *run, ct_value call) {
    return ct_type_of(ct_get(run, call, "result")) > CT_NONE ||
           ct_type_of(ct_get(run, call, "error")) > CT_NONE ||
           ct_equal(run, ct_get(run, call, "answered"), ct_boolean(true));
}

static ct_items items_at(ct_run *run, ct_value list) {
    return ct_is_list(list) ? ct_items_of(run, list) : (ct_items){0};
}

/* Sets a field of the call at these two positions. */
static bool set_field(ct_run *run, size_t step, size_t call, ct_value field, ct_value value) {
    return ct_change(run, CT_SET, value, "nodes.*.steps.*.calls.*.*", ct_current_node(run),
                     ct_integer((int64_t)step), ct_integer((int64_t)call), field);
}

bool ct_answer_call(ct_run *run, ct_value name, ct_value result, bool is_error) {
    ct_items steps = items_at(run, ct_node_part(run, LITERAL("steps")));
    Suggestion suggestion = {.wanted = name};
    for (size_t step = 0; step < steps.count; step++) {
        ct_items calls = items_at(run, ct_get(run, steps.values[step], "calls"));
        for (size_t call = 0; call < calls.count && spend(run, 16); call++) {
            ct_value called = ct_get(run, calls.values[call], "name");
            if (!is_string(called) || ct_is_answered(run, calls.values[call]))
                continue;
            if (same_string(called, name))
                return set_field(run, step, call, is_error ? LITERAL("error") : LITERAL("result"),
                                 result) &&
                       (!is_none(result) ||
                        set_field(run, step, call, LITERAL("answered"), ct_boolean(true))) &&
                       store_result(run, name, is_error ? ct_none() : result);
            ct_suggest(&suggestion, called);
        }
    }
    ct_value node = ct_current_node(run);
    if (run->failed)
        return false;
    ct_fail(run, "the node '%.*s' has no unanswered call of '%.*s'", STRING_ARGS(node),
            STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    return false;
}

ct_value ct_serve_command(ct_run *run, ct_value name, ct_value args) {
    if (!ct_require(run, CT_COMMAND, name))
        return failure();
    if (!ct_is_mapping(args))
        return ct_fail_type(run, "the arguments", "a mapping", args);
    const Map *event = run_command(run, name, ct_plain(run, args));
    if (!event || !ct_record_step(run))
        return failure();
    return event->count > EVENT_RESULT ? event->entries[EVENT_RESULT].value : ct_none();
}
