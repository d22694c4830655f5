/* Preparing a conversation and rendering it, as transformers' `apply_chat_template` does. */
#include "ext/chat/template.h"
#include "runtime/output.h"
#include "runtime/unicode.h"

/* transformers appends this to the last message, to find where it ends. Some templates know it. */
#define CONTINUE_TAG "CONTINUE_FINAL_MESSAGE_TAG"

/* ---- Continuing the last message ---- */

static ct_value with_tag(ct_run *run, ct_value text) {
    return ct_concatenate(run, (ct_value[]){text, LITERAL(CONTINUE_TAG " ")}, 2);
}

static ct_value tag_last_message(ct_run *run, ct_value messages, ct_value field) {
    ct_value last = ct_integer(ct_length(run, messages) - 1),
             message = ct_item(run, messages, last);
    ct_value content = ct_is_mapping(message) ? ct_item(run, message, field) : ct_undefined(),
             changed = is_string(content) ? with_tag(run, content) : ct_undefined();
    for (int64_t i = ct_is_list(content) ? ct_length(run, content) : 0;
         i-- > 0 && !is_given(changed);) {
        ct_value part = ct_item(run, content, ct_integer(i)), text = ct_get(run, part, "text");
        if (is_string(text))
            changed = ct_with_item(run, content, ct_integer(i),
                                   ct_with_item(run, part, LITERAL("text"), with_tag(run, text)));
    }
    if (!is_given(changed))
        return ct_fail_as(run, CT_ERROR_DATA,
                          "continue_final_message needs a last message that has text in '%.*s'",
                          STRING_ARGS(field));
    return ct_with_item(run, messages, last, ct_with_item(run, message, field, changed));
}

static ct_text cut_at_tag(ct_run *run, ct_text text) {
    const size_t size = sizeof CONTINUE_TAG - 1;
    for (size_t at = text.length >= size ? text.length - size + 1 : 0; at-- > 0;) {
        if (memcmp(text.bytes + at, CONTINUE_TAG, size) != 0)
            continue;
        ct_value kept = ct_borrow(text.bytes, at, false);
        /* A template that trimmed the tag's space would have trimmed the message's. */
        return ct_text_of(
            text.bytes[at + size] == ' '
                ? kept
                : substring(kept, text.bytes, skip_space_back(text.bytes, end_of(kept))));
    }
    ct_fail(run, "the template does not print the last message, so it cannot be continued");
    return (ct_text){0};
}

/* ---- The request ---- */

/* A setting that is null was not set, but templates take it for false, or print it. Only the caller
 * can say with null that there is no such token. */
static void put_settings(ct_run *run, ct_value variables, ct_value settings, bool is_callers) {
    ct_entries entries = ct_is_mapping(settings) ? ct_entries_of(run, settings) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++) {
        const ct_entry *entry = &entries.values[i];
        if (!is_none(entry->value) || (is_callers && ct_names_token(entry->key)))
            ct_put(run, variables, entry->key, entry->value);
    }
}

ct_value ct_gather_variables(ct_run *run, const ct_chat *chat, ct_value conversation,
                             ct_value arguments) {
    ct_value variables = ct_map_copy(run, chat->tokens);
    ct_put(run, variables, LITERAL("tools"), ct_none());
    ct_put(run, variables, LITERAL("documents"), ct_none());
    ct_put(run, variables, LITERAL("add_generation_prompt"), ct_boolean(false));
    ct_put(run, variables, LITERAL("messages"),
           ct_is_mapping(conversation) ? ct_undefined() : conversation);
    put_settings(run, variables, conversation, false);
    put_settings(run, variables, ct_get(run, conversation, "chat_template_kwargs"), false);
    put_settings(run, variables, arguments, true);
    /* Data sets keep the tools as JSON text. */
    ct_value tools = ct_get(run, variables, "tools");
    if (is_string(tools) && !run->failed) {
        tools = size_of(trimmed(tools))
                    ? ct_parse_json(run, "tools", tools.as.bytes, size_of(tools))
                    : ct_none();
        if (ct_failed(tools))
            return failure();
        if (is_given(tools) && !ct_is_list(tools))
            ct_fail_as(run, CT_ERROR_DATA, "'tools' must be a list, or one as JSON text");
        ct_put(run, variables, LITERAL("tools"), tools);
    }
    if (!ct_is_list(ct_get(run, variables, "messages")))
        ct_fail_as(
            run, CT_ERROR_DATA,
            "a conversation must be a list of messages, or a request that has one as 'messages'");
    return run->failed ? failure() : variables;
}

static void adapt_request(ct_run *run, Request *request) {
    static const char *const lists[] = {"tools", "documents"};
    const Abilities *can = &request->study->can;
    ct_value variables = request->variables;
    request->given = ct_get(run, variables, "messages");
    request->messages = ct_adapt_messages(
        run, can, request->given, is_given(ct_get(run, variables, "tools")), &request->needs);
    if (!can->undescribed_tools)
        ct_set(run, variables, "tools", ct_adapt_tools(run, ct_get(run, variables, "tools")));
    for (size_t i = 0; i < COUNT_OF(lists) && !can->null_tools; i++)
        if (is_none(ct_get(run, variables, lists[i])))
            ct_set(run, variables, lists[i], ct_undefined());
}

/* A message's reasoning may have moved to the key that the template reads. */
static ct_value field_to_continue(ct_run *run, const Request *request, ct_value field) {
    if (!is_string(field))
        return LITERAL("content");
    ct_value key = ct_reasoning_key(&request->study->can);
    ct_value last =
        ct_item(run, request->messages, ct_integer(ct_length(run, request->messages) - 1));
    bool has_moved = !string_is(field, "content") && is_string(key) && ct_is_mapping(last) &&
                     ct_identical(ct_item(run, last, key), ct_item(run, last, field));
    return has_moved ? key : field;
}

bool ct_open_request(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                     Request *request) {
    ct_value variables = ct_failed(conversation) || ct_failed(arguments)
                             ? failure()
                             : ct_gather_variables(run, chat, conversation, arguments);
    *request = (Request){.chat = chat, .arguments = arguments, .variables = variables};
    if (ct_failed(variables) || !(request->variant = ct_choose_variant(run, chat, variables)) ||
        !(request->study = ct_study(run, chat, request->variant)))
        return false;
    adapt_request(run, request);
    ct_value field = ct_get(run, variables, "continue_final_message");
    request->continues = ct_truth(run, field);
    if (request->continues && ct_truth(run, ct_get(run, variables, "add_generation_prompt")))
        ct_fail_as(run, CT_ERROR_DATA,
                   "continue_final_message and add_generation_prompt do not go together");
    else if (request->continues && !run->failed)
        request->messages =
            tag_last_message(run, request->messages, field_to_continue(run, request, field));
    return !run->failed;
}

/* A special token is trusted if the model's files or the caller gave it, but not a request. */
static ct_value marked_variable(ct_run *run, void *self, ct_value name) {
    const Request *request = self;
    ct_value value = ct_item(run, request->variables, name);
    if (!is_string(value) || !ct_names_token(name))
        return value;
    bool is_trusted = ct_equal(run, value, ct_item(run, request->chat->tokens, name)) ||
                      (ct_is_mapping(request->arguments) &&
                       ct_equal(run, value, ct_item(run, request->arguments, name)));
    size_t start = output_size(run);
    if (!is_trusted || !write_string(run, value) ||
        !ct_mark_output(run, start, (Mark){.flags = MARK_TEMPLATE}))
        return value;
    return ct_capture(run, start, 0);
}

ct_value ct_render_request(ct_run *run, const Request *request, ct_value messages,
                           bool with_marks) {
    static const ct_class marked_variables = {.name = "variables", .attribute = marked_variable};
    bool was_tracing = run->tracing;
    ct_put(run, request->variables, LITERAL("messages"), messages);
    ct_value data =
        with_marks ? ct_object(run, &marked_variables, (void *)request) : request->variables;
    run->tracing |= with_marks;
    bool has_rendered = ct_render(run, request->variant->compiled, data);
    run->tracing = was_tracing;
    ct_text text = !has_rendered        ? (ct_text){0}
                   : request->continues ? cut_at_tag(run, ct_output(run, CT_TEXT))
                                        : ct_output(run, CT_TEXT);
    return text.bytes ? make_string(text.bytes, text.length, 0) : failure();
}
