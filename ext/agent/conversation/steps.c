/* A node's steps, and the answers to their calls.
 *
 * A turn may have thousands of steps. So that each does not read all before it, `$turn` keeps two
 * kinds of count for each node. `answered.NAME` is how many of the first steps have no unanswered
 * call of NAME. `harmless` is how many have no result that could hold a command or a spell. */
#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/state/state.h"
#include "ext/chat/api/api.h"
#include "runtime/text.h"

/* Up to this many steps are read faster than a count is kept. */
enum {
    FEW_STEPS = 8
};

static int64_t read_count(ct_run *run, ct_items path) {
    ct_value count = ct_read_path(run, path);
    return is_integer(count) && count.as.integer > 0 ? count.as.integer : 0;
}

static int64_t length_of(ct_run *run, ct_value list) {
    return ct_is_list(list) ? ct_length(run, list) : 0;
}

static ct_items calls_of(ct_run *run, ct_value steps, int64_t number) {
    return ct_items_at(run, ct_item(run, steps, ct_integer(number)), "calls");
}

/* ---- Quotations ---- */

static bool holds_text(ct_run *run, ct_value value, ct_value text) {
    if (is_string(value))
        return ct_search(run, value.as.bytes, end_of(value), text) != NULL;
    if ((!ct_is_list(value) && !ct_is_mapping(value)) || !nest(run))
        return false;
    ct_items items = ct_items_of(run, value);
    bool holds = false;
    for (size_t i = 0; i < items.count && !holds && spend(run, 4); i++)
        holds =
            holds_text(run, items.values[i], text) ||
            (ct_is_mapping(value) && holds_text(run, ct_item(run, value, items.values[i]), text));
    unnest(run);
    return holds;
}

static bool results_hold(ct_run *run, ct_items calls, ct_value text) {
    for (size_t i = 0; i < calls.count; i++)
        if (holds_text(run, ct_get(run, calls.values[i], "result"), text) ||
            holds_text(run, ct_get(run, calls.values[i], "error"), text))
            return true;
    return false;
}

/* Every command and spell has an angle bracket. */
#define TELLTALE LITERAL("<")
#define HARMLESS_PATH(node) KEYS(TURN_KEY, node, LITERAL("harmless"))

bool ct_is_quotation(ct_run *run, ct_value text) {
    if (holds_text(run, ct_read_path(run, KEYS(LITERAL("input"), LITERAL("user_input"))), text))
        return true;
    ct_value nodes = ct_state_part(run, LITERAL("nodes"));
    ct_entries entries = ct_is_mapping(nodes) ? ct_entries_of(run, nodes) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++) {
        ct_value steps = ct_get(run, entries.values[i].value, "steps");
        int64_t length = length_of(run, steps);
        for (int64_t step =
                 length > FEW_STEPS ? read_count(run, HARMLESS_PATH(entries.values[i].key)) : 0;
             step < length && !run->failed; step++)
            if (results_hold(run, calls_of(run, steps, step), text))
                return true;
    }
    return false;
}

static void count_harmless_steps(ct_run *run, ct_value node, ct_value steps) {
    int64_t length = length_of(run, steps);
    if (length <= FEW_STEPS)
        return;
    int64_t before = read_count(run, HARMLESS_PATH(node)), count = before;
    while (count < length && !run->failed &&
           !results_hold(run, calls_of(run, steps, count), TELLTALE))
        count++;
    if (count > before)
        ct_change_path(run, CT_SET, ct_integer(count), HARMLESS_PATH(node));
}

/* ---- Recording a step ---- */

typedef struct Step {
    ct_value history, message;
} Step;

static ct_value record_of(ct_run *run, const Call *call) {
    bool lacks_result = is_served(call) && !is_given(call->result) && !is_given(call->error);
    return RECORD(run, "name", call->name, "args", call->args, "result", call->result, "error",
                  call->error, "id", call->id, "answered",
                  lacks_result ? ct_boolean(true) : ct_undefined());
}

static void add_reply_messages(ct_run *run, const Step *step, ct_value record, int64_t number) {
    ct_value message = ct_map_copy(run, step->message);
    ct_value template = ct_answered_template(run);
    if (is_given(template))
        ct_set(run, message, "template", template);
    ct_add_to_transcript(run, message);
    ct_items calls = ct_items_at(run, record, "calls");
    for (size_t i = 0; i < calls.count; i++)
        if (is_string(ct_get(run, calls.values[i], "id")) && ct_is_answered(run, calls.values[i]))
            ct_add_to_transcript(run, ct_tool_message(run, calls.values[i]));
    ct_record_results(run, record, number, true);
}

static void add_step(ct_run *run, void *data) {
    const Step *step = data;
    const Effects *effects = agent_of(run)->effects;
    ct_value node = ct_current_node(run), calls = ct_list(run), errors = ct_list(run);
    for (size_t i = 0; i < effects->calls.count; i++) {
        const Call *call = effects->calls.items[i];
        ct_append(run, is_string(call->name) ? calls : errors,
                  is_string(call->name) ? record_of(run, call) : call->error);
    }
    ct_value record = RECORD(run, "think", step->history, "calls", calls, "errors",
                             ct_truth(run, errors) ? errors : ct_undefined());
    if (run->failed ||
        !ct_change_path(run, CT_APPEND, record, KEYS(LITERAL("nodes"), node, LITERAL("steps"))))
        return;
    ct_value steps = ct_node_part(run, LITERAL("steps"));
    count_harmless_steps(run, node, steps);
    if (!is_undefined(step->message))
        add_reply_messages(run, step, record, length_of(run, steps) - 1);
}

bool ct_record_step(ct_run *run, ct_value history, ct_value message) {
    Step *step = run->failed ? NULL : allocate(run, sizeof *step);
    if (step)
        *step = (Step){history, message};
    return step && ct_perform(run, add_step, step);
}

/* ---- Answering a call ---- */

typedef struct CallPosition {
    ct_value node;
    int64_t step, call; /* the step is -1 for a call that was not found */
} CallPosition;

static ct_value steps_of(ct_run *run, ct_value node) {
    return ct_read_path(run, KEYS(LITERAL("nodes"), node, LITERAL("steps")));
}

/* The position of a step's first unanswered call with this value in this field; -1 if none has. */
static int64_t find_in_step(ct_run *run, ct_items calls, const char *field, ct_value wanted,
                            Suggestion *suggestion) {
    for (size_t i = 0; i < calls.count && spend(run, 16); i++) {
        if (ct_is_answered(run, calls.values[i]))
            continue;
        if (same_string(ct_string_at(run, calls.values[i], field), wanted))
            return (int64_t)i;
        ct_suggest(suggestion, ct_get(run, calls.values[i], field));
    }
    return -1;
}

static CallPosition find_by_name(ct_run *run, ct_value name, Suggestion *suggestion) {
    ct_value node = ct_current_node(run), steps = steps_of(run, node);
    ct_items count_path = KEYS(TURN_KEY, node, LITERAL("answered"), name);
    int64_t length = length_of(run, steps);
    for (int64_t step = length > FEW_STEPS ? read_count(run, count_path) : 0;
         step < length && !run->failed; step++) {
        int64_t call = find_in_step(run, calls_of(run, steps, step), "name", name, suggestion);
        if (call >= 0 && length > FEW_STEPS)
            ct_change_path(run, CT_SET, ct_integer(step), count_path);
        if (call >= 0)
            return (CallPosition){node, step, call};
    }
    return (CallPosition){node, -1, -1};
}

static CallPosition find_in_turn(ct_run *run, ct_value node, ct_value id, Suggestion *suggestion) {
    ct_value steps = steps_of(run, node);
    for (int64_t step = length_of(run, steps); step-- > 0 && !run->failed;) {
        int64_t call = find_in_step(run, calls_of(run, steps, step), "id", id, suggestion);
        if (call >= 0)
            return (CallPosition){node, step, call};
    }
    return (CallPosition){node, -1, -1};
}

/* A new turn clears the steps, so a call of an earlier turn is only in the transcript. It becomes a
 * step of this turn, in which its result arrives. */
static CallPosition find_by_id(ct_run *run, ct_value id, Suggestion *suggestion) {
    CallPosition position = find_in_turn(run, ct_current_node(run), id, suggestion);
    if (position.step >= 0 || run->failed)
        return position;
    ct_value call =
        ct_open_call_in_transcript(run, id, setup_of(run)->node ? position.node : ct_undefined());
    ct_value node = ct_get(run, call, "node");
    if (!is_string(node))
        return position;
    position = find_in_turn(run, node, id, suggestion);
    if (position.step >= 0)
        return position;
    ct_value calls = list_with(run, ct_without_keys(run, call, "node"));
    ct_change(run, CT_APPEND, RECORD(run, "think", LITERAL(""), "calls", calls), "nodes.*.steps",
              node);
    return (CallPosition){node, length_of(run, steps_of(run, node)) - 1, 0};
}

static CallPosition find_call(ct_run *run, const HandedBack *answer) {
    bool by_id = is_string(answer->id);
    Suggestion suggestion = {.wanted = by_id ? answer->id : answer->name};
    CallPosition position = by_id ? find_by_id(run, answer->id, &suggestion)
                                  : find_by_name(run, answer->name, &suggestion);
    if (position.step < 0 && !run->failed) {
        ct_fail(run, "the node '%.*s' has no unanswered call %s '%.*s'", STRING_ARGS(position.node),
                by_id ? "with the id" : "of", STRING_ARGS(suggestion.wanted));
        ct_error_suggest(run, &suggestion);
    }
    return position;
}

static void set_field(ct_run *run, CallPosition position, const char *field, ct_value value) {
    ct_change(run, CT_SET, value, "nodes.*.steps.*.calls.*.*", position.node,
              ct_integer(position.step), ct_integer(position.call), ct_cstring(run, field));
}

static ct_value step_at(ct_run *run, CallPosition position) {
    return ct_item(run, steps_of(run, position.node), ct_integer(position.step));
}

static ct_value call_at(ct_run *run, CallPosition position) {
    return ct_item(run, ct_get(run, step_at(run, position), "calls"), ct_integer(position.call));
}

static void answer_call(ct_run *run, void *data) {
    const HandedBack *answer = data;
    CallPosition position = find_call(run, answer);
    if (run->failed)
        return;
    ct_value node = position.node, name = ct_string_at(run, call_at(run, position), "name");
    if (is_string(answer->name) && !same_string(answer->name, name))
        ct_fail(run, "the call '%.*s' is of '%.*s', not of '%.*s'", STRING_ARGS(answer->id),
                STRING_ARGS(name), STRING_ARGS(answer->name));
    set_field(run, position, answer->is_error ? "error" : "result", answer->result);
    if (is_none(answer->result))
        set_field(run, position, "answered", ct_boolean(true));
    ct_change(run, CT_SET, answer->is_error ? ct_none() : answer->result, "nodes.*.tools.*", node,
              name);
    if (holds_text(run, answer->result, TELLTALE) &&
        position.step < read_count(run, HARMLESS_PATH(node)))
        ct_change_path(run, CT_SET, ct_integer(position.step), HARMLESS_PATH(node));

    ct_value call = call_at(run, position);
    if (is_string(ct_get(run, call, "id")))
        ct_insert_tool_message(run, ct_tool_message(run, call), node);
    else if (!run->failed)
        ct_record_results(run, step_at(run, position), position.step, false);
}

bool ct_answer_call(ct_run *run, HandedBack answer) {
    HandedBack *kept = allocate(run, sizeof *kept);
    answer.result = ct_plain(run, answer.result);
    if (kept)
        *kept = answer;
    /* A parallel run may answer the same call first, so this is an action. */
    return !run->failed && ct_perform(run, answer_call, kept);
}
