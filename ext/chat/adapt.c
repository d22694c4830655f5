#include "ext/chat/adapt.h"

#include "ext/chat/template.h"
#include "runtime/output.h"
#include "runtime/unicode.h"

/* In the order of their bits. */
static const char *const role_names[] = {"system", "user", "assistant", "tool", "developer"};
static const char *const reasoning_names[] = {"reasoning_content", "reasoning", "thinking",
                                              "content"};
static const char *const kept_names[] = {
    "first_system",         "later_system",        "user", "assistant", "tool", "calls",
    "content_beside_calls", "calls_beside_content"};

enum {
    REASONING_KEY_COUNT = 3
};

/* 0 if it is none of them. */
static unsigned bit_of(ct_value name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (string_is(name, names[i]))
            return 1U << i;
    return 0;
}

static unsigned bits_of(ct_items list, const char *const *names, size_t count) {
    unsigned bits = 0;
    for (size_t i = 0; i < list.count; i++)
        bits |= bit_of(list.values[i], names, count);
    return bits;
}

Abilities ct_read_abilities(ct_run *run, ct_value can) {
    return (Abilities){
        .strings = bits_of(ct_items_at(run, can, "strings"), role_names, COUNT_OF(role_names)),
        .parts = bits_of(ct_items_at(run, can, "parts"), role_names, COUNT_OF(role_names)),
        .single_part =
            bits_of(ct_items_at(run, can, "single_part"), role_names, COUNT_OF(role_names)),
        .reasoning_keys = bits_of(ct_items_at(run, can, "reasoning_keys"), reasoning_names,
                                  COUNT_OF(reasoning_names)),
        .keeps = bits_of(ct_items_at(run, can, "keeps"), kept_names, COUNT_OF(kept_names)),
        .pictures = ct_get(run, can, "pictures"),
        .developer = ct_truth(run, ct_get(run, can, "developer")),
        .developer_with_tools = ct_truth(run, ct_get(run, can, "developer_with_tools")),
        .mapping_arguments = string_is(ct_get(run, can, "arguments"), "mapping"),
        .text_arguments = ct_truth(run, ct_get(run, can, "text_arguments")),
        .null_content = ct_truth(run, ct_get(run, can, "null_content")),
        .empty_content = ct_truth(run, ct_get(run, can, "empty_content")),
        .full_answers = ct_truth(run, ct_get(run, can, "full_answers")),
        .undescribed_tools = ct_truth(run, ct_get(run, can, "undescribed_tools")),
        .null_tools = ct_truth(run, ct_get(run, can, "null_tools"))};
}

Role ct_role_of(ct_value role) {
    if (string_is(role, "user"))
        return ROLE_USER;
    if (string_is(role, "assistant"))
        return ROLE_ASSISTANT;
    unsigned bit = bit_of(role, role_names, COUNT_OF(role_names));
    return bit ? (Role)bit : ROLE_OTHER;
}

ct_value ct_with_item(ct_run *run, ct_value container, ct_value key, ct_value value) {
    if (!ct_is_list(container)) {
        ct_value copy = ct_map(run);
        put_all(run, copy, container);
        ct_put(run, copy, key, value);
        return copy;
    }
    ct_value copy = ct_list(run);
    ct_items items = ct_items_of(run, container);
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, copy, (int64_t)i == key.as.integer ? value : items.values[i]);
    return copy;
}

/* A list whose items are replaced one after another. It is copied only once one of them differs. */
typedef struct Rewrite {
    ct_value list;
    ct_items items;
    bool is_copy;
} Rewrite;

static Rewrite start_rewrite(ct_run *run, ct_value list) {
    return (Rewrite){list, ct_is_list(list) ? ct_items_of(run, list) : (ct_items){0}, false};
}

static void rewrite_item(ct_run *run, Rewrite *rewrite, size_t position, ct_value item) {
    if (!rewrite->is_copy && ct_identical(item, rewrite->items.values[position]))
        return;
    if (!rewrite->is_copy)
        rewrite->list = ct_list_of(run, rewrite->items.values, position, FLAVOR_LIST);
    rewrite->is_copy = true;
    ct_append(run, rewrite->list, item);
}

/* ---- Calls and tools ---- */

/* What has the name of a call or a tool: its `function`, or else itself. */
static ct_value function_of(ct_run *run, ct_value owner) {
    ct_value function = ct_get(run, owner, "function");
    return ct_is_mapping(function) ? function : owner;
}

static ct_value with_function_field(ct_run *run, ct_value owner, ct_value key, ct_value value) {
    ct_value function = ct_get(run, owner, "function");
    if (!ct_is_mapping(function))
        return ct_with_item(run, owner, key, value);
    return ct_with_item(run, owner, LITERAL("function"), ct_with_item(run, function, key, value));
}

static ct_value arguments_as_text(ct_run *run, ct_value arguments) {
    JsonStyle style = {.item_separator = LITERAL(", "), .key_separator = LITERAL(": ")};
    size_t start = output_size(run);
    return ct_write_json(run, arguments, &style) ? ct_capture(run, start, 0) : arguments;
}

static ct_value adapt_arguments(ct_run *run, const Adaptation *message, ct_value arguments) {
    const Abilities *can = message->can;
    if (!is_given(arguments) || (is_string(arguments) && size_of(trimmed(arguments)) == 0))
        return can->mapping_arguments ? ct_map(run) : LITERAL("{}");
    if (ct_is_mapping(arguments) && !can->mapping_arguments)
        return arguments_as_text(run, arguments);
    if (!is_string(arguments) || can->text_arguments)
        return arguments;
    ct_value mapping = ct_parse_json(run, "arguments", arguments.as.bytes, size_of(arguments));
    if (ct_is_mapping(mapping))
        return mapping;
    if (can->keeps & KEEPS_CALLS)
        ct_fail_as(run, CT_ERROR_DATA,
                   "message %zu has a call whose arguments are not a JSON object, and this "
                   "template can print only those",
                   message->number);
    return arguments;
}

static ct_value adapt_calls(ct_run *run, const Adaptation *message, ct_value list) {
    Rewrite calls = start_rewrite(run, list);
    for (size_t i = 0; i < calls.items.count && !run->failed; i++) {
        ct_value call = calls.items.values[i];
        ct_value given = ct_get(run, function_of(run, call), "arguments");
        ct_value arguments = ct_is_mapping(call) ? adapt_arguments(run, message, given) : given;
        if (!ct_identical(arguments, given))
            call = with_function_field(run, call, LITERAL("arguments"), arguments);
        rewrite_item(run, &calls, i, call);
    }
    return calls.list;
}

ct_value ct_adapt_tools(ct_run *run, ct_value tools) {
    Rewrite rewrite = start_rewrite(run, tools);
    for (size_t i = 0; i < rewrite.items.count && !run->failed; i++) {
        ct_value tool = rewrite.items.values[i];
        ct_value description = ct_get(run, function_of(run, tool), "description");
        if (!is_given(description) && ct_is_mapping(tool))
            tool = with_function_field(run, tool, LITERAL("description"), LITERAL(""));
        rewrite_item(run, &rewrite, i, tool);
    }
    return rewrite.list;
}

/* ---- Messages ---- */

/* A message as it came. */
typedef struct Fields {
    ct_value role, content, calls, refusal, reasoning;
    unsigned reasoning_keys;
    bool has_empty_fields;
} Fields;

/* SDKs write a null for each field that a message lacks. Templates ask whether a field is there,
 * and then print "None", or fail. */
static bool is_empty_field(ct_run *run, const ct_entry *entry) {
    if (is_none(entry->value))
        return !string_is(entry->key, "content");
    return string_is(entry->key, "tool_calls") && ct_is_list(entry->value) &&
           ct_length(run, entry->value) == 0;
}

static Fields read_fields(ct_run *run, ct_entries entries) {
    Fields fields = {0};
    for (size_t i = 0; i < entries.count; i++) {
        const ct_entry *entry = &entries.values[i];
        unsigned reasoning_key;
        if (string_is(entry->key, "role")) {
            fields.role = entry->value;
        } else if (string_is(entry->key, "content")) {
            fields.content = entry->value;
        } else if (is_empty_field(run, entry)) {
            fields.has_empty_fields = true;
        } else if (string_is(entry->key, "tool_calls")) {
            fields.calls = entry->value;
        } else if (string_is(entry->key, "refusal")) {
            fields.refusal = entry->value;
        } else if (is_string(entry->value) && size_of(entry->value) &&
                   (reasoning_key = bit_of(entry->key, reasoning_names, REASONING_KEY_COUNT))) {
            fields.reasoning = entry->value;
            fields.reasoning_keys |= reasoning_key;
        }
    }
    return fields;
}

static bool is_empty_content(ct_run *run, ct_value content) {
    if (is_string(content))
        return size_of(content) == 0;
    return !is_given(content) || (ct_is_list(content) && ct_length(run, content) == 0);
}

/* Beside calls, some templates want null where there is no content, and others "". */
static ct_value stand_in_for_content(ct_run *run, const Abilities *can, const Fields *fields) {
    if (is_string(fields->refusal))
        return fields->refusal;
    bool has_calls = is_given(fields->calls);
    if (has_calls && !can->empty_content)
        return ct_none();
    if (has_calls && can->null_content && !is_undefined(fields->content))
        return fields->content;
    return is_given(fields->content) ? fields->content : LITERAL("");
}

ct_value ct_reasoning_key(const Abilities *can) {
    for (size_t i = 0; i < REASONING_KEY_COUNT; i++)
        if (can->reasoning_keys & 1U << i)
            return make_string(reasoning_names[i], strlen(reasoning_names[i]), STRING_ASCII);
    return ct_undefined();
}

static unsigned needs_of(ct_run *run, const Adaptation *message, bool has_calls) {
    bool has_content = !is_empty_content(run, message->content);
    if (has_calls)
        return KEEPS_CALLS |
               (has_content ? KEEPS_CONTENT_BESIDE_CALLS | KEEPS_CALLS_BESIDE_CONTENT : 0);
    switch (message->role) {
    case ROLE_SYSTEM:
        return message->number == 1 ? KEEPS_FIRST_SYSTEM : KEEPS_LATER_SYSTEM;
    case ROLE_DEVELOPER:
        return message->number == 1 ? KEEPS_FIRST_SYSTEM : KEEPS_UNKNOWN_ROLES;
    case ROLE_USER:
        return KEEPS_USER;
    case ROLE_ASSISTANT:
        return KEEPS_ASSISTANT;
    case ROLE_TOOL:
        return KEEPS_TOOL;
    default:
        return KEEPS_UNKNOWN_ROLES;
    }
}

static ct_value without_empty_fields(ct_run *run, ct_entries entries) {
    ct_value copy = ct_map(run);
    for (size_t i = 0; i < entries.count; i++)
        if (!is_empty_field(run, &entries.values[i]))
            ct_put(run, copy, entries.values[i].key, entries.values[i].value);
    return copy;
}

static ct_value adapt_message(ct_run *run, Adaptation *message, ct_value given, unsigned *needs) {
    const Abilities *can = message->can;
    /* A host's mapping is read only once. */
    const Map *map = ct_as_map(run, given);
    if (!map)
        return failure();
    ct_entries entries = {map->entries, map->count};
    Fields fields = read_fields(run, entries);
    message->role = ct_role_of(fields.role);
    message->content = fields.content;
    bool changes_role = message->role == ROLE_DEVELOPER && !message->takes_developer;
    if (changes_role)
        message->role = ROLE_SYSTEM;
    if (!(fields.reasoning_keys & can->reasoning_keys))
        message->reasoning = fields.reasoning;
    if (is_empty_content(run, fields.content))
        message->content = stand_in_for_content(run, can, &fields);
    ct_adapt_content(run, message);
    ct_value calls =
        is_given(fields.calls) ? adapt_calls(run, message, fields.calls) : fields.calls;
    /* A template that refuses all three takes the content beside a call for reasoning. */
    ct_value reasoning = is_string(message->reasoning) ? message->reasoning : fields.reasoning;
    if (!can->full_answers && is_given(calls) && is_string(reasoning) &&
        is_string(message->content) && size_of(message->content)) {
        message->reasoning = ct_join_apart(run, reasoning, message->content);
        message->content = LITERAL("");
    }
    *needs |= needs_of(run, message, is_given(calls));
    bool moves_reasoning = is_string(message->reasoning) && is_string(ct_reasoning_key(can));
    if (!changes_role && !moves_reasoning && !fields.has_empty_fields &&
        ct_identical(message->content, fields.content) &&
        (!is_given(calls) || ct_identical(calls, fields.calls)))
        return map_value((Map *)map);
    ct_value copy = without_empty_fields(run, entries);
    ct_put(run, copy, LITERAL("content"), message->content);
    if (changes_role)
        ct_put(run, copy, LITERAL("role"), LITERAL("system"));
    if (is_given(calls))
        ct_put(run, copy, LITERAL("tool_calls"), calls);
    if (moves_reasoning)
        ct_put(run, copy, ct_reasoning_key(can), message->reasoning);
    return copy;
}

ct_value ct_adapt_messages(ct_run *run, const Abilities *can, ct_value messages, bool has_tools,
                           unsigned *needs) {
    bool takes_developer = has_tools ? can->developer_with_tools : can->developer;
    Rewrite rewrite = start_rewrite(run, messages);
    *needs = 0;
    for (size_t i = 0; i < rewrite.items.count && !run->failed; i++) {
        ct_value message = rewrite.items.values[i];
        Adaptation adaptation = {.can = can, .takes_developer = takes_developer, .number = i + 1};
        if (ct_is_mapping(message))
            message = adapt_message(run, &adaptation, message, needs);
        rewrite_item(run, &rewrite, i, message);
    }
    return rewrite.list;
}
