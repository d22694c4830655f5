/* Preparing a conversation and rendering it, as transformers' `apply_chat_template` does. */
#include "ext/chat/template.h"
#include "runtime/output.h"
#include "runtime/unicode.h"

/* transformers appends this to the last message, to find where it ends. Some templates know it. */
#define CONTINUE_TAG "CONTINUE_FINAL_MESSAGE_TAG"

/* A copy of a list or a mapping, with one part replaced. */
static ct_value with(ct_run *run, ct_value container, ct_value key, ct_value value) {
    ct_value copy = ct_is_list(container) ? ct_list(run) : ct_map(run);
    ct_items items = ct_is_list(container) ? ct_items_of(run, container) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, copy, (int64_t)i == key.as.integer ? value : items.values[i]);
    if (!ct_is_list(container)) {
        put_all(run, copy, container);
        ct_put(run, copy, key, value);
    }
    return copy;
}

/* ---- Tool calls, in the form that the template needs ---- */

/* Each of these gives undefined where nothing needs a change, so that nothing is copied. `can` is
 * that part of the template's description. */
typedef ct_value Adapter(ct_run *run, ct_value can, ct_value value);

static ct_value adapt_each(ct_run *run, ct_value can, ct_value list, Adapter *adapt) {
    ct_items items = ct_is_list(list) ? ct_items_of(run, list) : (ct_items){0};
    ct_value copy = ct_undefined();
    for (size_t i = 0; i < items.count; i++) {
        ct_value item = adapt(run, can, items.values[i]);
        if (is_given(item) && !is_given(copy))
            copy = ct_list_of(run, items.values, i, FLAVOR_LIST);
        if (is_given(copy))
            ct_append(run, copy, is_given(item) ? item : items.values[i]);
    }
    return copy;
}

/* Text that is not a JSON object stays as the model wrote it. */
static ct_value adapt_arguments(ct_run *run, ct_value can, ct_value arguments) {
    if (string_is(ct_get(run, can, "arguments"), "text")) {
        JsonStyle style = {.item_separator = LITERAL(", "), .key_separator = LITERAL(": ")};
        size_t start = output_size(run);
        return ct_is_mapping(arguments) && ct_write_json(run, arguments, &style)
                   ? ct_capture(run, start, 0)
                   : ct_undefined();
    }
    if (!is_string(arguments))
        return ct_undefined();
    arguments = size_of(arguments)
                    ? ct_parse_json(run, "arguments", arguments.as.bytes, size_of(arguments))
                    : ct_map(run);
    return ct_is_mapping(arguments) ? arguments : ct_undefined();
}

static ct_value adapt_call(ct_run *run, ct_value can, ct_value call) {
    ct_value function = ct_get(run, call, "function"),
             owner = ct_is_mapping(function) ? function : call;
    ct_value arguments = adapt_arguments(run, can, ct_get(run, owner, "arguments"));
    if (!is_given(arguments))
        return ct_undefined();
    owner = with(run, owner, LITERAL("arguments"), arguments);
    return ct_is_mapping(function) ? with(run, call, LITERAL("function"), owner) : owner;
}

static ct_value adapt_message(ct_run *run, ct_value can, ct_value message) {
    ct_value given = ct_get(run, message, "tool_calls");
    if (!ct_is_list(given))
        return ct_undefined();
    ct_value calls = adapt_each(run, can, given, adapt_call),
             adapted = is_given(calls) ? with(run, message, LITERAL("tool_calls"), calls) : calls;
    if (is_given(ct_get(run, message, "content")) ||
        ct_truth(run, ct_get(run, can, "null_content")))
        return adapted;
    return with(run, is_given(adapted) ? adapted : message, LITERAL("content"), LITERAL(""));
}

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
            changed = with(run, content, ct_integer(i),
                           with(run, part, LITERAL("text"), with_tag(run, text)));
    }
    if (!is_given(changed))
        return ct_fail_as(run, CT_ERROR_DATA,
                          "continue_final_message needs a last message that has text in '%.*s'",
                          STRING_ARGS(field));
    return with(run, messages, last, with(run, message, field, changed));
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

static ct_value gather_variables(ct_run *run, const ct_chat *chat, ct_value conversation,
                                 ct_value arguments) {
    ct_value variables = ct_map_copy(run, chat->tokens);
    ct_put(run, variables, LITERAL("tools"), ct_none());
    ct_put(run, variables, LITERAL("documents"), ct_none());
    ct_put(run, variables, LITERAL("add_generation_prompt"), ct_boolean(false));
    ct_put(run, variables, LITERAL("messages"),
           ct_is_mapping(conversation) ? ct_undefined() : conversation);
    put_all(run, variables, conversation);
    put_all(run, variables, ct_get(run, conversation, "chat_template_kwargs"));
    put_all(run, variables, arguments);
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

bool ct_open_request(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                     Request *request) {
    ct_value variables = ct_failed(conversation) || ct_failed(arguments)
                             ? failure()
                             : gather_variables(run, chat, conversation, arguments);
    *request = (Request){.chat = chat, .arguments = arguments, .variables = variables};
    if (ct_failed(variables) || !(request->variant = ct_choose_variant(run, chat, variables)) ||
        !(request->study = ct_study(run, chat, request->variant)))
        return false;
    ct_value messages = ct_get(run, variables, "messages"),
             field = ct_get(run, variables, "continue_final_message");
    ct_value adapted =
        adapt_each(run, ct_get(run, request->study->description, "can"), messages, adapt_message);
    request->messages = is_given(adapted) ? adapted : messages;
    request->continues = ct_truth(run, field);
    if (request->continues && ct_truth(run, ct_get(run, variables, "add_generation_prompt")))
        ct_fail_as(run, CT_ERROR_DATA,
                   "continue_final_message and add_generation_prompt do not go together");
    else if (request->continues)
        request->messages =
            tag_last_message(run, request->messages, is_string(field) ? field : LITERAL("content"));
    return !run->failed;
}

/* A special token is trusted if the model's files or the caller gave it, but not a request. */
static ct_value marked_variable(ct_run *run, void *self, ct_value name) {
    const Request *request = self;
    ct_value value = ct_item(run, request->variables, name), ending = LITERAL("_token");
    if (!is_string(value) || size_of(name) < size_of(ending) ||
        !same_bytes(end_of(name) - size_of(ending), ending.as.bytes, size_of(ending)))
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
