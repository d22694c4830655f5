/* Runs with a state. Each has a session of its own, and starts with `set_up`. */
#include "bindings/js/module/module.h"

/* The arguments are the settings, a store in memory or else undefined, and a tokenizer. */
OPERATION(set_up) {
    ct_store *memory = js_pointer(args[1]);
    *ct_run_setup(run) = (ct_setup){.store = memory ? memory : js_platform_store(session),
                                    .tokenizer = js_tokenizer(run, args[2])};
    ct_set_wait(run, &session->wait);
    return js_outcome(ct_configure(run, args[0]));
}

/* Above 0 if the run failed only because another with its id is in progress. */
EXPORT(wait_milliseconds) unsigned js_wait_milliseconds(const Session *session) {
    return session->wait.milliseconds;
}

static ct_value result_if(ct_run *run, bool succeeded) {
    return succeeded ? ct_result(run) : ct_bare(CT_FAILED);
}

static const char *optional_string(ct_run *run, ct_value value) {
    return ct_is_string(value) ? ct_to_cstring(run, value) : NULL;
}

/* ---- Prompts ---- */

OPERATION(render_prompt) {
    return result_if(run, ct_render_prompt(run, js_pointer(args[0]), args[1]));
}

/* The arguments are a result's `prompt`, and the API. */
OPERATION(request_of) {
    return ct_request_of(run, args[0], args[1]);
}

/* The arguments are a result's `prompt`, and the settings. */
OPERATION(command_grammar) {
    return ct_command_grammar(run, args[0], args[1]);
}

OPERATION(picture_url) {
    ct_text bytes = ct_text_of(args[0]);
    return ct_picture_url(run, bytes.bytes, bytes.length);
}

/* ---- Commands and the state ---- */

OPERATION(call_command) {
    const char *name = ct_to_cstring(run, args[0]);
    return result_if(run, name && ct_call_command(run, name, args[1]));
}

/* The arguments are the call's id, its name, the result and the error. */
OPERATION(hand_back) {
    return result_if(run, ct_hand_back_to(run, optional_string(run, args[0]),
                                          optional_string(run, args[1]), args[2],
                                          optional_string(run, args[3])));
}

OPERATION(import_state) {
    return js_outcome(ct_import_state(run, args[0]));
}

OPERATION(export_state) {
    return ct_export_state(run) ? ct_borrow_text(ct_output(run, CT_TEXT)) : ct_bare(CT_FAILED);
}

OPERATION(undo) {
    return result_if(run, ct_undo(run, ct_truth(run, args[0])));
}

OPERATION(compact) {
    if (ct_type_of(args[1]) != CT_INTEGER)
        return ct_fail_setting(run, CT_ERROR_SETTING, "before",
                               "{setting} takes a number of messages");
    return result_if(run, ct_compact(run, args[0], args[1].as.integer));
}

/* ---- Replies ---- */

static bool tell_listener(void *index, ct_value event) {
    ct_run *run = js_current()->run;
    ct_value arguments = ct_list(run);
    return ct_append(run, arguments, event) &&
           !ct_failed(js_ask(ASK_CALL, (int32_t)(intptr_t)index, arguments));
}

/* The arguments are the options, a chat template, and a function that takes a stream's events. */
OPERATION(begin_reply) {
    int32_t listener = js_index_of(args[2]);
    ct_reply_options options = {.model = js_pointer(args[1]),
                                .listen = listener >= 0 ? tell_listener : NULL,
                                .data = (void *)(intptr_t)listener};
    if (!ct_read_reply_options(run, args[0], &options))
        return ct_bare(CT_FAILED);
    session->is_replying = true;
    return js_outcome(ct_reply_begin(run, &options));
}

OPERATION(feed_reply) {
    ct_text piece = ct_text_of(args[0]);
    return js_outcome(ct_reply_feed(run, piece.bytes, piece.length));
}

/* The arguments are JSON text, and whether it is one event of a stream. */
OPERATION(feed_object) {
    ct_text json = ct_text_of(args[0]);
    return js_outcome(ct_reply_feed_object(run, json.bytes, json.length, ct_truth(run, args[1])));
}

OPERATION(start_commands) {
    return js_outcome(ct_reply_start_commands(run, ct_truth(run, args[0])));
}

OPERATION(end_reply) {
    session->is_replying = false;
    return result_if(run, ct_reply_end(run, ct_truth(run, args[0])));
}
