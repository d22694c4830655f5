/* The outcome of a call, which is its result or its error, as a model reads it. */
#include "ext/agent/conversation/conversation.h"
#include "ext/chat/api/content.h"
#include "runtime/output.h"

bool ct_is_answered(ct_run *run, ct_value call) {
    return is_given(ct_get(run, call, "result")) || is_given(ct_get(run, call, "error")) ||
           ct_equal(run, ct_get(run, call, "answered"), ct_boolean(true));
}

ct_items ct_outcomes_of_step(ct_run *run, ct_value step) {
    ct_items calls = ct_items_at(run, step, "calls"), errors = ct_items_at(run, step, "errors");
    ct_value outcomes = ct_list(run);
    for (size_t i = 0; i < calls.count && spend(run, 8); i++) {
        ct_value call = calls.values[i];
        bool has_outcome =
            !is_undefined(ct_get(run, call, "result")) || is_given(ct_get(run, call, "error"));
        if (has_outcome && ct_is_answered(run, call))
            ct_append(run, outcomes, call);
    }
    for (size_t i = 0; i < errors.count && spend(run, 8); i++)
        ct_append(run, outcomes, RECORD(run, "error", errors.values[i]));
    return ct_items_of(run, outcomes);
}

void ct_write_outcome(ct_run *run, ct_value call) {
    ct_value error = ct_get(run, call, "error"), result = ct_get(run, call, "result");
    ct_value outcome = given_or(error, result), parts = ct_parts_of_result(run, outcome);
    if (is_given(error) || ct_is_failed_result(run, result))
        write_text(run, ct_in_language(run, "执行失败：", "Error: "));
    if (is_given(parts))
        outcome = ct_words_of_parts(run, ct_items_of(run, parts), true);
    if (is_undefined(outcome))
        write_text(run, ct_in_language(run, "已完成", "Done."));
    else if (is_string(outcome))
        ct_write_value(run, outcome);
    else
        ct_write_compact_json(run, outcome);
}
