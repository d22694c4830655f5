#include "ext/chat/messages.h"

#include "ext/chat/api/cache.h"
#include "runtime/access.h"
#include "runtime/output.h"
#include "runtime/roles.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

/* ---- Marking them ---- */

/* A call in OpenAI's shape, from that or from `{id, name, arguments}`, as an event has it. */
static ct_value normal_call(ct_run *run, ct_value call) {
    ct_value given = ct_get(run, call, "function"), function = ct_is_mapping(given) ? given : call;
    ct_value id = ct_string_at(run, call, "id"), name = ct_string_at(run, function, "name"),
             arguments = ct_get(run, function, "arguments");
    if (!size_of(id) || !size_of(name))
        return ct_fail(run, "each of tool_calls needs an id and a function's name");
    arguments = is_given(arguments) ? arguments : ct_get(run, function, "args");
    if (!is_string(arguments))
        arguments = is_given(arguments) ? ct_to_json(run, arguments) : LITERAL("{}");
    ct_value normal = ct_is_mapping(given) ? ct_map_copy(run, call) : RECORD(run, "id", id);
    ct_set(run, normal, "type", LITERAL("function"));
    ct_set(run, normal, "function", RECORD(run, "name", name, "arguments", arguments));
    return normal;
}

static void check_fields(ct_run *run, ct_value fields) {
    ct_value role = ct_get(run, fields, "role"), calls = ct_get(run, fields, "tool_calls"),
             content = ct_get(run, fields, "content");
    check_message_role(run, role);
    ct_check_cache(run, ct_get(run, fields, "cache"));
    if (is_given(calls) && !ct_is_list(calls))
        ct_fail_type(run, "tool_calls", "a list", calls);
    if (is_given(calls) && ct_truth(run, calls) && !string_is(role, "assistant"))
        ct_fail(run, "only an assistant's message can have tool_calls");
    if (string_is(role, "tool") && !size_of(ct_string_at(run, fields, "tool_call_id")))
        ct_fail(run, "a tool message needs the tool_call_id of its call");
    if (is_given(content) && !is_string(content) && !ct_is_list(content))
        ct_set(run, fields, "content", ct_to_json(run, content));
    for (size_t i = 0; !run->failed && is_type(calls, CT_LIST) && i < calls.as.list->count; i++)
        calls.as.list->items[i] = normal_call(run, calls.as.list->items[i]);
}

ct_value ct_begin_message(ct_run *run, Messages *messages, Message message) {
    if (messages->count && !messages->items[messages->count - 1].has_ended)
        return ct_fail(run, "a message cannot be inside another");
    if (!run->failed)
        check_fields(run, message.fields);
    ct_keep(run);
    return !run->failed && PUSH(run, *messages, message) ? ct_integer((int64_t)messages->count)
                                                         : failure();
}

bool ct_end_message(ct_run *run, Messages *messages, ct_value number, size_t start, size_t events) {
    if (!is_type(number, CT_INTEGER) || number.as.integer != (int64_t)messages->count ||
        !messages->count)
        return !ct_failed(ct_fail(run, "this message has not begun"));
    Message *message = &messages->items[messages->count - 1];
    message->end_event = events;
    message->has_ended = true;
    /* An empty message needs a byte to stand for it, which no view has. */
    if (start == output_size(run) && write_byte(run, ' '))
        hide_output(run, start, HIDDEN_FROM_ALL);
    return ct_mark_output(run, start, (Mark){.message = (uint32_t)number.as.integer});
}

/* ---- Gathering them ---- */

ct_value ct_fail_at_message(ct_run *run, ct_value message, ct_value problem) {
    ct_items place = ct_items_at(run, message, "place");
    const char *name = place.count == 3 ? ct_to_cstring(run, place.values[0]) : NULL;
    ct_fail(run, "%.*s", STRING_ARGS(problem));
    if (name)
        ct_error_place(
            run, name, (ct_text){0},
            (Place){(uint32_t)place.values[1].as.integer, (uint32_t)place.values[2].as.integer});
    return failure();
}

ct_value ct_text_of_content(ct_run *run, ct_value content) {
    if (!ct_is_list(content))
        return is_string(content) ? content : LITERAL("");
    ct_items parts = ct_items_of(run, content);
    size_t start = output_size(run);
    for (size_t i = 0; i < parts.count; i++)
        write_string(run, is_string(parts.values[i]) ? parts.values[i]
                                                     : ct_string_at(run, parts.values[i], "text"));
    return ct_capture(run, start, 0);
}

/* The text, or with the pictures among some events a list of parts. */
static ct_value content_of(ct_run *run, ct_value text, ct_items events, size_t first, size_t end) {
    ct_value content = text;
    for (size_t i = first; i < end && i < events.count && !run->failed; i++) {
        if (!string_is(ct_get(run, events.values[i], "type"), "picture"))
            continue;
        if (is_string(content) && !ct_failed(content = ct_list(run)) && size_of(text))
            ct_append(run, content, RECORD(run, "type", LITERAL("text"), "text", text));
        ct_append(
            run, content,
            RECORD(run, "type", LITERAL("picture"), "path", ct_get(run, events.values[i], "path")));
    }
    return content;
}

static ct_value finished(ct_run *run, const Message *block, ct_value text, ct_items events) {
    ct_value message = ct_map_copy(run, block->fields);
    if (is_undefined(ct_get(run, message, "content")))
        ct_set(run, message, "content",
               content_of(run, text, events, block->first_event, block->end_event));
    ct_set(run, message, "place", block->place);
    return message;
}

/* Every API wants a call's result right after the call, and only once. */
static void check_results(ct_run *run, ct_items messages) {
    ct_value unanswered = ct_map(run);
    for (size_t i = 0; i < messages.count && !run->failed; i++) {
        ct_value message = messages.values[i], id = ct_string_at(run, message, "tool_call_id");
        if (!string_is(ct_get(run, message, "role"), "tool")) {
            ct_items calls = ct_items_at(run, message, "tool_calls");
            ct_map_clear(unanswered.as.map);
            for (size_t j = 0; j < calls.count; j++)
                ct_put(run, unanswered, ct_get(run, calls.values[j], "id"), ct_boolean(true));
        } else if (is_given(ct_item(run, unanswered, id))) {
            ct_put(run, unanswered, id, ct_none());
        } else {
            ct_fail_at_message(run, message,
                               ct_format(run,
                                         "this tool message has no call: it must follow the "
                                         "assistant's message that has '%.*s' in its tool_calls",
                                         STRING_ARGS(id)));
        }
    }
}

/* The message that the reader has come to; 0 at the end. */
static uint32_t next_message(RangeReader reader) {
    ct_value piece;
    Mark mark;
    return ct_next_range(&reader, &piece, &mark) ? mark.message : 0;
}

/* The `text` view of the output that comes next and is in one message, or in none. */
static ct_value take_text(ct_run *run, RangeReader *reader, uint32_t message) {
    RangeReader taken = *reader;
    ct_value piece;
    Mark mark;
    while (next_message(*reader) == message && ct_next_range(reader, &piece, &mark))
        continue;
    taken.end = reader->at;
    ct_value text = ct_select_view(run, taken, CT_TEXT, false);
    return ct_failed(text) ? LITERAL("") : text;
}

ct_value ct_gather_messages(ct_run *run, const Messages *blocks, ct_value all_events) {
    ct_value messages = ct_list(run);
    ct_items events = ct_items_of(run, all_events);
    size_t first_event = 0;
    for (RangeReader reader = ct_read_result(run); !run->failed;) {
        ct_value text = take_text(run, &reader, 0);
        uint32_t number = next_message(reader);
        const Message *block =
            number && number <= blocks->count ? &blocks->items[number - 1] : NULL;
        ct_value outside = content_of(run, size_of(trimmed(text)) ? text : LITERAL(""), events,
                                      first_event, block ? block->first_event : SIZE_MAX);
        if (ct_truth(run, outside))
            ct_append(run, messages, RECORD(run, "role", LITERAL("user"), "content", outside));
        if (!block)
            break;
        ct_append(run, messages, finished(run, block, take_text(run, &reader, number), events));
        first_event = block->end_event > first_event ? block->end_event : first_event;
    }
    if (!run->failed)
        check_results(run, ct_items_of(run, messages));
    return run->failed ? failure() : messages;
}
