#include "chat/messages.h"

#include "runtime/output.h"
#include "runtime/unicode.h"

ct_value ct_begin_message(ct_run *run, Messages *messages, ct_value role, size_t events) {
    if (!is_string(role) || size_of(role) == 0)
        return is_string(role) ? ct_fail(run, "a message's role cannot be empty")
                               : ct_fail_type(run, "a message's role", "a string", role);
    if (messages->count && !messages->items[messages->count - 1].has_ended)
        return ct_fail(run, "a message cannot be inside another");
    Message message = {.role = role, .first_event = events};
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
    return ct_mark_output(run, start, (Mark){.section = (uint32_t)number.as.integer});
}

static ct_value pair(ct_run *run, const char *first, ct_value one, const char *second,
                     ct_value other) {
    ct_value map = ct_map(run);
    ct_set(run, map, first, one);
    ct_set(run, map, second, other);
    return map;
}

/* Adds the `picture` events of a range as image parts. */
static void add_pictures(ct_run *run, ct_value parts, size_t first, size_t end, ct_value all,
                         ct_image_url *image_url) {
    ct_items events = ct_items_of(run, all);
    for (size_t i = first; i < end && i < events.count && !run->failed; i++) {
        if (!string_is(ct_get(run, events.values[i], "type"), "picture"))
            continue;
        ct_value path = ct_get(run, events.values[i], "path"), image = ct_map(run);
        ct_set(run, image, "url", image_url ? image_url(run, path) : path);
        ct_append(run, parts, pair(run, "type", LITERAL("image_url"), "image_url", image));
    }
}

static void add_message(ct_run *run, ct_value messages, const Message *message, ct_value text,
                        ct_value all, ct_image_url *image_url) {
    ct_value parts = ct_list(run);
    if (size_of(text))
        ct_append(run, parts, pair(run, "type", LITERAL("text"), "text", text));
    add_pictures(run, parts, message->first_event, message->end_event, all, image_url);
    bool has_pictures = !run->failed && ct_length(run, parts) > (size_of(text) > 0);
    if (has_pictures || size_of(text) || message->has_ended)
        ct_append(run, messages,
                  pair(run, "role", message->role, "content", has_pictures ? parts : text));
}

/* The section that the reader has come to; 0 at the end. */
static uint32_t next_section(RangeReader reader) {
    ct_value piece;
    Mark mark;
    return ct_next_range(&reader, &piece, &mark) ? mark.section : 0;
}

/* The `text` view of the output that comes next and is in one message, or in none. */
static ct_value take_text(ct_run *run, RangeReader *reader, uint32_t section) {
    RangeReader taken = *reader;
    ct_value piece;
    Mark mark;
    while (next_section(*reader) == section && ct_next_range(reader, &piece, &mark))
        continue;
    taken.end = reader->at;
    ct_value text = ct_select_view(run, taken, CT_TEXT, false);
    return ct_failed(text) ? LITERAL("") : text;
}

ct_value ct_gather_messages(ct_run *run, const Messages *blocks, ct_value all,
                            ct_image_url *image_url) {
    ct_value messages = ct_list(run);
    Message outside = {.role = LITERAL("user")};
    for (RangeReader reader = ct_read_result(run); !run->failed;) {
        ct_value text = take_text(run, &reader, 0);
        uint32_t number = next_section(reader);
        const Message *message =
            number && number <= blocks->count ? &blocks->items[number - 1] : NULL;
        outside.end_event = message ? message->first_event : SIZE_MAX;
        add_message(run, messages, &outside, size_of(trimmed(text)) ? text : LITERAL(""), all,
                    image_url);
        if (!message)
            break;
        add_message(run, messages, message, take_text(run, &reader, number), all, image_url);
        outside.first_event =
            message->end_event > outside.first_event ? message->end_event : outside.first_event;
    }
    return messages;
}
