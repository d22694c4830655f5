/* Adding to the transcript. The results of commands in text are a user's message too; that one has
 * the number of its `step`, which tells it from what the user said. */
#include "ext/agent/conversation/conversation.h"
#include "ext/chat/api/content.h"
#include "runtime/output.h"

/* How far back a step's message of results is looked for. Further back, a new one is added. */
enum {
    NEAR_MESSAGES = 32
};

static bool has_role(ct_run *run, ct_value message, const char *role) {
    return string_is(ct_get(run, message, "role"), role);
}

bool ct_add_to_transcript(ct_run *run, ct_value message) {
    return ct_set(run, message, "node", ct_plain(run, ct_current_node(run))) &&
           ct_change_path(run, CT_APPEND, message, KEYS(LITERAL("transcript")));
}

/* ---- The results of native calls ---- */

ct_value ct_tool_message(ct_run *run, ct_value call) {
    ct_value result = ct_get(run, call, "result"), content = ct_parts_of_result(run, result);
    bool has_failed = is_given(ct_get(run, call, "error")) || ct_is_failed_result(run, result);
    if (is_undefined(content) || ct_has_only_text(run, ct_items_of(run, content))) {
        size_t start = output_size(run);
        ct_write_outcome(run, call);
        content = ct_capture(run, start, 0);
    }
    return RECORD(run, "role", LITERAL("tool"), "tool_call_id",
                  ct_plain(run, ct_get(run, call, "id")), "content", ct_plain(run, content),
                  "is_error", has_failed ? ct_boolean(true) : ct_undefined());
}

/* The position of an id among a message's calls; -1 if it has no such call. */
static int64_t position_of_call(ct_run *run, ct_value message, ct_value id) {
    ct_items calls = ct_items_at(run, message, "tool_calls");
    for (size_t i = 0; i < calls.count && spend(run, 8); i++)
        if (ct_equal(run, ct_get(run, calls.values[i], "id"), id))
            return (int64_t)i;
    return -1;
}

/* The position of the latest message that has a call with this id and lacks its result; -1 if there
 * is none. Unless `node` is undefined, the message must be that node's. */
static int64_t find_caller(ct_run *run, ct_value transcript, ct_value id, ct_value node) {
    bool has_result = false; /* among the messages that follow the one being looked at */
    for (int64_t place = ct_is_list(transcript) ? ct_length(run, transcript) : 0;
         place-- > 0 && spend(run, 8);) {
        ct_value message = ct_item(run, transcript, ct_integer(place));
        if (has_role(run, message, "tool")) {
            has_result |= ct_equal(run, ct_get(run, message, "tool_call_id"), id);
            continue;
        }
        if (!has_result && position_of_call(run, message, id) >= 0 &&
            (is_undefined(node) || ct_equal(run, ct_get(run, message, "node"), node)))
            return place;
        has_result = false;
    }
    return -1;
}

ct_value ct_open_call_in_transcript(ct_run *run, ct_value id, ct_value node) {
    ct_value transcript = ct_state_part(run, LITERAL("transcript"));
    int64_t place = find_caller(run, transcript, id, node);
    if (place < 0)
        return ct_undefined();
    ct_value message = ct_item(run, transcript, ct_integer(place));
    ct_value call = ct_item(run, ct_get(run, message, "tool_calls"),
                            ct_integer(position_of_call(run, message, id)));
    ct_value function = ct_get(run, call, "function");
    return ct_plain(
        run, RECORD(run, "name", ct_string_at(run, function, "name"), "args",
                    given_or(ct_try_json(run, ct_get(run, function, "arguments")), ct_none()), "id",
                    id, "node", given_or(ct_get(run, message, "node"), ct_current_node(run))));
}

/* Where the result for this id belongs: after those of the calls before its own. -1 if the
 * transcript has no such call that is open. */
static int64_t place_for_result(ct_run *run, ct_value transcript, ct_value id, ct_value node) {
    int64_t place = find_caller(run, transcript, id, node);
    if (place < 0)
        return -1;
    ct_value caller = ct_item(run, transcript, ct_integer(place));
    int64_t order = position_of_call(run, caller, id), length = ct_length(run, transcript);
    while (++place < length && !run->failed) {
        ct_value other = ct_item(run, transcript, ct_integer(place));
        if (!has_role(run, other, "tool") ||
            position_of_call(run, caller, ct_get(run, other, "tool_call_id")) > order)
            break;
    }
    return place;
}

bool ct_insert_tool_message(ct_run *run, ct_value message, ct_value node) {
    ct_value transcript = ct_state_part(run, LITERAL("transcript"));
    int64_t place = place_for_result(run, transcript, ct_get(run, message, "tool_call_id"), node);
    if (place < 0 || !ct_set(run, message, "node", node))
        return !run->failed;
    /* A list in the state grows only at its end, so each later message moves up by one. */
    for (int64_t length = ct_length(run, transcript); place < length && !run->failed; place++) {
        ct_change(run, CT_SET, message, "transcript.*", ct_integer(place));
        message = ct_item(run, transcript, ct_integer(place));
    }
    return ct_change(run, CT_APPEND, message, "transcript");
}

/* ---- The results of commands in text ---- */

/* Adds the pictures and the files of a call's result to a list. */
static void add_attachments(ct_run *run, ct_value attachments, ct_value call) {
    ct_value result = ct_parts_of_result(run, ct_get(run, call, "result"));
    ct_items parts = is_given(result) ? ct_items_of(run, result) : (ct_items){0};
    for (size_t i = 0; i < parts.count; i++)
        if (!ct_has_only_text(run, (ct_items){&parts.values[i], 1}))
            ct_append(run, attachments, parts.values[i]);
}

/* The content of the message with a step's results; undefined if the step has none yet. */
static ct_value results_content(ct_run *run, ct_value step) {
    ct_items outcomes = ct_outcomes_of_step(run, step);
    ct_value attachments = ct_list(run);
    size_t start = output_size(run);
    for (size_t i = 0; i < outcomes.count && spend(run, 16); i++) {
        ct_value call = outcomes.values[i], name = ct_get(run, call, "name");
        if (is_string(ct_get(run, call, "id")))
            continue;
        write_text(run, output_size(run) > start ? "\n\n"
                                                 : ct_in_language(run, "【工具执行结果】\n",
                                                                  "Results of the commands:\n"));
        if (is_string(name) && write_string(run, name))
            write_text(run, ct_in_language(run, "：", ": "));
        ct_write_outcome(run, call);
        add_attachments(run, attachments, call);
    }
    ct_value text = ct_capture(run, start, 0);
    if (run->failed || size_of(text) == 0)
        return ct_undefined();
    if (!ct_truth(run, attachments))
        return text;
    return ct_list_join(run, list_with(run, RECORD(run, "type", LITERAL("text"), "text", text)),
                        attachments);
}

/* The position of the message with a step's results; -1 if there is none near the end. */
static int64_t find_results(ct_run *run, int64_t number) {
    ct_value transcript = ct_state_part(run, LITERAL("transcript")), node = ct_current_node(run);
    int64_t length = ct_is_list(transcript) ? ct_length(run, transcript) : 0;
    for (int64_t place = length - 1; place >= 0 && place >= length - NEAR_MESSAGES; place--) {
        ct_value message = ct_item(run, transcript, ct_integer(place)),
                 step = ct_get(run, message, "step");
        bool is_own = is_integer(step) && ct_equal(run, ct_get(run, message, "node"), node);
        if (is_own && step.as.integer == number)
            return place;
        if (is_own ? step.as.integer < number : has_role(run, message, "user") && !is_integer(step))
            break;
    }
    return -1;
}

bool ct_record_results(ct_run *run, ct_value step, int64_t number, bool is_new) {
    ct_value content = results_content(run, step);
    if (run->failed || is_undefined(content))
        return !run->failed;
    int64_t place = is_new ? -1 : find_results(run, number);
    if (place >= 0)
        return ct_change(run, CT_SET, content, "transcript.*.content", ct_integer(place));
    return ct_add_to_transcript(run, RECORD(run, "role", LITERAL("user"), "content",
                                            ct_plain(run, content), "step", ct_integer(number)));
}

/* ---- Reading this turn ---- */

ct_items ct_rounds_of_turn(ct_run *run) {
    ct_value transcript = ct_state_part(run, LITERAL("transcript")), node = ct_current_node(run);
    int64_t length = ct_is_list(transcript) ? ct_length(run, transcript) : 0, start = length;
    for (; start > 0 && spend(run, 8); start--) {
        ct_value message = ct_item(run, transcript, ct_integer(start - 1));
        if (has_role(run, message, "user") && !is_integer(ct_get(run, message, "step")))
            break;
    }
    ct_value rounds = ct_list(run), answer = ct_undefined();
    for (int64_t place = start; place < length && !run->failed; place++) {
        ct_value message = ct_item(run, transcript, ct_integer(place));
        if (!ct_equal(run, ct_get(run, message, "node"), node))
            continue;
        /* An answer without native calls is a round only if the results of its commands follow. */
        bool is_paused = field_is(run, ct_get(run, message, "provider"), "finish", "paused");
        if (has_role(run, message, "assistant") && !is_paused &&
            ct_items_at(run, message, "tool_calls").count == 0) {
            answer = message;
            continue;
        }
        if (has_role(run, message, "user") && is_given(answer))
            ct_append(run, rounds, answer);
        answer = ct_undefined();
        ct_append(run, rounds, message);
    }
    return ct_items_of(run, rounds);
}
