/* Commands from outside a reply: running one, and handing back the result of one. */
#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "runtime/intrinsic.h"

/* It is an action, since the result may be another at the commit. */
static void print_result(ct_run *run, void *data) {
    const Call *call = data;
    output_truncate(run, 0);
    if (ct_write_value(run, ct_to_json(run, is_undefined(call->result) ? ct_none() : call->result)))
        ct_run_take_views(run);
}

static void call_command(ct_run *run, ct_value name, ct_value args) {
    if (!ct_require(run, CT_COMMAND, name))
        return;
    if (!ct_is_mapping(args)) {
        ct_fail_type(run, "the arguments", "a mapping", args);
        return;
    }
    const Call *call = ct_run_command(run, name, args, ct_undefined());
    if (call && ct_record_step(run, LITERAL(""), ct_undefined()))
        ct_perform(run, print_result, (void *)call);
}

bool ct_call_command(ct_run *run, const char *name, ct_value args) {
    run->failed |= ct_failed(args);
    if (!ct_begin_work(run, "call"))
        return false;
    if (!run->failed && !ct_is_retry(run))
        call_command(run, ct_cstring(run, name), args);
    return ct_commit(run);
}

static ct_value string_if_given(ct_run *run, const char *text) {
    return text ? ct_mended_string(run, text, strlen(text)) : ct_undefined();
}

bool ct_hand_back_to(ct_run *run, const char *id, const char *name, ct_value result,
                     const char *error) {
    run->failed |= ct_failed(result);
    if (!ct_begin_work(run, "result"))
        return false;
    if (!id && !name)
        ct_fail(run, "a result needs the name or the id of its call");
    result = error ? string_if_given(run, error) : is_undefined(result) ? ct_none() : result;
    if (!run->failed && !ct_is_retry(run) &&
        ct_answer_call(run, (HandedBack){string_if_given(run, id), string_if_given(run, name),
                                         result, error != NULL}))
        ct_run_take_views(run);
    return ct_commit(run);
}

bool ct_hand_back(ct_run *run, const char *name, ct_value result, const char *error) {
    return ct_hand_back_to(run, NULL, name, result, error);
}
