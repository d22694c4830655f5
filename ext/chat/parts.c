/* Adapting a message's content: a string, or a list of parts. */
#include "ext/chat/adapt.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

typedef enum PartKind {
    PART_TEXT,
    PART_REASONING,
    PART_PICTURE,
    PART_OTHER,
} PartKind;

typedef struct Part {
    PartKind kind;
    ct_value type; /* "" if it has none */
    ct_value text;
} Part;

static Part read_part(ct_run *run, ct_value value) {
    if (is_string(value))
        return (Part){PART_TEXT, LITERAL(""), value};
    ct_value type = ct_string_at(run, value, "type"), text = ct_get(run, value, "text");
    if (string_is(type, "thinking") || string_is(type, "reasoning"))
        return (Part){PART_REASONING, type,
                      is_string(text) ? text : ct_string_at(run, value, "thinking")};
    if (string_is(type, "refusal"))
        return (Part){PART_TEXT, type, ct_string_at(run, value, "refusal")};
    if (string_is(type, "image_url") || string_is(type, "input_image") || string_is(type, "image"))
        return (Part){PART_PICTURE, type, LITERAL("")};
    return (Part){is_string(text) ? PART_TEXT : PART_OTHER, type, text};
}

ct_value ct_join_apart(ct_run *run, ct_value first, ct_value second) {
    if (!is_string(first) || size_of(first) == 0)
        return second;
    bool has_space = size_of(second) == 0 ||
                     skip_space_back(first.as.bytes, end_of(first)) < end_of(first) ||
                     skip_space(second.as.bytes, end_of(second)) > second.as.bytes;
    const ct_value texts[] = {first, has_space ? LITERAL("") : LITERAL("\n"), second};
    ct_value joined = ct_concatenate(run, texts, COUNT_OF(texts));
    return ct_failed(joined) ? LITERAL("") : joined;
}

static ct_value text_part(ct_run *run, ct_value text) {
    return RECORD(run, "type", LITERAL("text"), "text", text);
}

static void refuse_part(ct_run *run, const Adaptation *message, Part part) {
    if (part.kind == PART_PICTURE)
        ct_fail_as(run, CT_ERROR_DATA,
                   "message %zu has a picture, which this template cannot print", message->number);
    else
        ct_fail_as(run, CT_ERROR_DATA,
                   "message %zu has a part of the type '%.*s', which this template cannot print",
                   message->number, STRING_ARGS(part.type));
}

/* The picture as the kind of part that the template prints. */
static ct_value adapt_picture(ct_run *run, const Adaptation *message, ct_value value, Part part) {
    ct_value wanted = message->can->pictures;
    if (!is_string(wanted))
        refuse_part(run, message, part);
    if (run->failed || string_is(part.type, "image") || same_string(part.type, wanted))
        return value;
    ct_value url = ct_get(run, value, "image_url");
    if (ct_is_mapping(url))
        url = ct_get(run, url, "url");
    if (string_is(wanted, "image"))
        return RECORD(run, "type", wanted, "image", url, "url", url);
    return RECORD(run, "type", wanted, "image_url", RECORD(run, "url", url));
}

/* Gives the same list if no part needs a change. */
static ct_value adapt_parts(ct_run *run, Adaptation *message, ct_items values) {
    ct_value adapted = ct_list(run);
    bool has_changed = false;
    for (size_t i = 0; i < values.count && !run->failed; i++) {
        ct_value value = values.values[i];
        Part part = read_part(run, value);
        if (part.kind == PART_TEXT && !string_is(part.type, "text"))
            value = text_part(run, part.text);
        else if (part.kind == PART_PICTURE)
            value = adapt_picture(run, message, value, part);
        else if (part.kind == PART_REASONING && !(message->can->reasoning_keys & IN_A_PART))
            value = ct_undefined();
        has_changed |= !ct_identical(value, values.values[i]);
        if (is_undefined(value))
            message->reasoning = ct_join_apart(run, message->reasoning, part.text);
        else
            ct_append(run, adapted, value);
    }
    return has_changed ? adapted : message->content;
}

static ct_value join_parts(ct_run *run, Adaptation *message, ct_items values) {
    ct_value text = LITERAL("");
    for (size_t i = 0; i < values.count && !run->failed; i++) {
        Part part = read_part(run, values.values[i]);
        if (part.kind == PART_TEXT)
            text = ct_join_apart(run, text, part.text);
        else if (part.kind == PART_REASONING)
            message->reasoning = ct_join_apart(run, message->reasoning, part.text);
        else
            refuse_part(run, message, part);
    }
    return text;
}

/* A tool may give a list as its result, which is data unless all of it looks like parts. */
static bool is_list_of_parts(ct_run *run, const Adaptation *message, ct_items values) {
    for (size_t i = 0; message->role == ROLE_TOOL && i < values.count; i++) {
        Part part = read_part(run, values.values[i]);
        if (part.kind == PART_OTHER || size_of(part.type) == 0)
            return false;
    }
    return message->role != ROLE_TOOL || values.count > 0;
}

static void move_reasoning_to_a_part(ct_run *run, Adaptation *message) {
    ct_value parts = ct_list(run);
    ct_append(run, parts, RECORD(run, "type", LITERAL("thinking"), "thinking", message->reasoning));
    if (is_string(message->content) && size_of(message->content))
        ct_append(run, parts, text_part(run, message->content));
    message->content =
        ct_is_list(message->content) ? ct_list_join(run, parts, message->content) : parts;
    message->reasoning = ct_undefined();
}

void ct_adapt_content(ct_run *run, Adaptation *message) {
    const Abilities *can = message->can;
    /* A role that the probes did not see printed is taken to be like the user's. */
    unsigned listed = can->parts | can->single_part;
    Role role = (can->strings | listed) & message->role ? message->role : ROLE_USER;
    if (ct_is_list(message->content)) {
        ct_items values = ct_items_of(run, message->content);
        if (!is_list_of_parts(run, message, values))
            return;
        message->content = can->parts & role ? adapt_parts(run, message, values)
                                             : join_parts(run, message, values);
    }
    if (is_string(message->content) && listed & role && !(can->strings & role))
        message->content =
            ct_list_of(run, (ct_value[]){text_part(run, message->content)}, 1, FLAVOR_LIST);
    if (is_string(message->reasoning) && can->reasoning_keys == IN_A_PART)
        move_reasoning_to_a_part(run, message);
}
