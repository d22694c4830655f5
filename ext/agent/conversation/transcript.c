/* Adding to the transcript. The results of commands in text are a user's message too; that one has
 * the number of its `step`, which tells it from what the user said. */
#include "ext/agent/conversation/conversation.h"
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
    size_t start = output_size(run);
    ct_write_outcome(run, call);
    ct_value content = ct_plain(run, ct_capture(run, start, 0));
    return RECORD(run, "role", LITERAL("tool"), "tool_call_id",
                  ct_plain(run, ct_get(run, call, "id")), "content", content, "is_error",
                  is_given(ct_get(run, call, "error")) ? ct_boolean(true) : ct_undefined());
}

/* The position of an id among a message's calls; -1 if it has no such call. */
static int64_t position_of_call(ct_run *run, ct_value message, ct_value id) {
    ct_items calls = ct_items_at(run, message, "tool_calls");
    for (size_t i = 0; i < calls.count && spend(run, 8); i++)
        if (ct_equal(run, ct_get(run, calls.values[i], "id"), id))
            return (int64_t)i;
    return -1;
}

/* Where the result for this id belongs: after those of the calls before its own. -1 if the
 * transcript lacks the call. */
static int64_t place_for_result(ct_run *run, ct_value transcript, ct_value id) {
    ct_value node = ct_current_node(run), caller = ct_undefined();
    int64_t length = ct_is_list(transcript) ? ct_length(run, transcript) : 0, place = length,
            order = -1;
    while (order < 0 && place > 0 && !run->failed) {
        caller = ct_item(run, transcript, ct_integer(--place));
        order = ct_equal(run, ct_get(run, caller, "node"), node) ? position_of_call(run, caller, id)
                                                                 : -1;
    }
    while (order >= 0 && ++place < length && !run->failed) {
        ct_value other = ct_item(run, transcript, ct_integer(place));
        if (!has_role(run, other, "tool") ||
            position_of_call(run, caller, ct_get(run, other, "tool_call_id")) > order)
            break;
    }
    return order < 0 ? -1 : place;
}

bool ct_insert_tool_message(ct_run *run, ct_value message) {
    ct_value transcript = ct_state_part(run, LITERAL("transcript"));
    int64_t place = place_for_result(run, transcript, ct_get(run, message, "tool_call_id"));
    if (place < 0 || !ct_set(run, message, "node", ct_current_node(run)))
        return !run->failed;
    /* A list in the state grows only at its end, so each later message moves up by one. */
    for (int64_t length = ct_length(run, transcript); place < length && !run->failed; place++) {
        ct_change(run, CT_SET, message, "transcript.*", ct_integer(place));
        message = ct_item(run, transcript, ct_integer(place));
    }
    return ct_change(run, CT_APPEND, message, "transcript");
}

/* ---- The results of commands in text ---- */

/* "" if the step has none yet. */
static ct_value results_text(ct_run *run, ct_value step) {
    ct_items calls = ct_items_at(run, step, "calls"), errors = ct_items_at(run, step, "errors");
    size_t start = output_size(run);
    for (size_t i = 0; i < calls.count + errors.count && spend(run, 16); i++) {
        ct_value call = i < calls.count ? calls.values[i]
                                        : RECORD(run, "error", errors.values[i - calls.count]);
        bool has_outcome =
            !is_undefined(ct_get(run, call, "result")) || is_given(ct_get(run, call, "error"));
        if (is_string(ct_get(run, call, "id")) || !has_outcome || !ct_is_answered(run, call))
            continue;
        write_text(run, output_size(run) > start ? "\n\n"
                                                 : ct_in_language(run, "【工具执行结果】\n",
                                                                  "Results of the commands:\n"));
        if (i < calls.count && write_string(run, ct_string_at(run, call, "name")))
            write_text(run, ct_in_language(run, "：", ": "));
        ct_write_outcome(run, call);
    }
    return ct_capture(run, start, 0);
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
    ct_value text = results_text(run, step);
    if (run->failed || size_of(text) == 0)
        return !run->failed;
    int64_t place = is_new ? -1 : find_results(run, number);
    if (place >= 0)
        return ct_change(run, CT_SET, text, "transcript.*.content", ct_integer(place));
    return ct_add_to_transcript(run, RECORD(run, "role", LITERAL("user"), "content",
                                            ct_plain(run, text), "step", ct_integer(number)));
}
