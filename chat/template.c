/* Rendering a conversation as transformers' `apply_chat_template` does. */
#include <stdlib.h>
#include <string.h>

#include "cantrip_chat.h"
#include "runtime/access.h"
#include "runtime/unicode.h"

/* transformers appends this to the last message, to find where it ends. Some templates know it. */
#define CONTINUE_TAG "CONTINUE_FINAL_MESSAGE_TAG"

struct ct_chat {
    ct_run *keeper; /* owns `config` */
    ct_value config, sources;
    char *name;
    size_t count;
    ct_template *templates[]; /* in the order of `sources`; NULL for one that does not compile */
};

static ct_template *compile(ct_run *run, const ct_chat *chat, ct_value source) {
    return ct_compile(run, chat->name, source.as.bytes, ct_text_of(source).length,
                      &(ct_options){.dialect = CT_DIALECT_CHAT});
}

ct_chat *ct_chat_new(ct_run *run, const char *name, ct_value config) {
    config = ct_chat_config(run, config);
    ct_text json = ct_text_of(ct_failed(config) ? config : ct_to_json(run, config));
    if (ct_failed(config) || ct_has_failed(run))
        return NULL;
    size_t count = (size_t)ct_length(run, ct_get(run, config, "chat_template"));
    ct_chat *chat = calloc(1, sizeof *chat + count * sizeof(ct_template *));
    if (!chat || !(chat->name = strdup(name)) || !(chat->keeper = ct_run_new(ct_engine_of(run))) ||
        ct_failed(chat->config = ct_parse_json(chat->keeper, name, json.bytes, json.length))) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        ct_chat_free(chat);
        return NULL;
    }
    chat->sources = ct_get(run, chat->config, "chat_template");
    for (ct_entries sources = ct_entries_of(run, chat->sources); chat->count < sources.count;
         chat->count++)
        chat->templates[chat->count] = compile(run, chat, sources.values[chat->count].value);
    /* Among several, a broken one matters only when it is asked for. */
    if (count != 1 || chat->templates[0])
        return chat;
    ct_chat_free(chat);
    return NULL;
}

void ct_chat_free(ct_chat *chat) {
    if (!chat)
        return;
    for (size_t i = 0; i < chat->count; i++)
        ct_template_release(chat->templates[i]);
    ct_run_free(chat->keeper);
    free(chat->name);
    free(chat);
}

ct_value ct_chat_config_of(const ct_chat *chat) {
    return chat->config;
}

static void put_all(ct_run *run, ct_value target, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, target, entries.values[i].key, entries.values[i].value);
}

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

/* Each of these gives undefined where nothing needs decoding, so that nothing is copied. */
typedef ct_value Decoder(ct_run *run, ct_value value);

static ct_value decode_each(ct_run *run, ct_value list, Decoder *decode) {
    ct_items items = ct_is_list(list) ? ct_items_of(run, list) : (ct_items){0};
    ct_value copy = ct_undefined();
    for (size_t i = 0; i < items.count; i++) {
        ct_value item = decode(run, items.values[i]);
        if (is_given(item) && !is_given(copy)) {
            copy = ct_list(run);
            for (size_t earlier = 0; earlier < i; earlier++)
                ct_append(run, copy, items.values[earlier]);
        }
        if (is_given(copy))
            ct_append(run, copy, is_given(item) ? item : items.values[i]);
    }
    return copy;
}

/* Arguments that are not a JSON object stay as the model wrote them. */
static ct_value decode_call(ct_run *run, ct_value call) {
    ct_value function = ct_get(run, call, "function"),
             owner = ct_is_mapping(function) ? function : call;
    ct_value arguments = ct_get(run, owner, "arguments");
    if (ct_type_of(arguments) != CT_STRING)
        return ct_undefined();
    ct_text text = ct_text_of(arguments);
    arguments =
        text.length ? ct_parse_json(run, "arguments", text.bytes, text.length) : ct_map(run);
    if (!ct_is_mapping(arguments))
        return ct_undefined();
    owner = with(run, owner, LITERAL("arguments"), arguments);
    return ct_is_mapping(function) ? with(run, call, LITERAL("function"), owner) : owner;
}

static ct_value decode_message(ct_run *run, ct_value message) {
    ct_value calls = decode_each(run, ct_get(run, message, "tool_calls"), decode_call);
    return is_given(calls) ? with(run, message, LITERAL("tool_calls"), calls) : calls;
}

static ct_value with_tag(ct_run *run, ct_value text) {
    ct_value parts = ct_list(run);
    ct_append(run, parts, text);
    ct_append(run, parts, LITERAL(CONTINUE_TAG " "));
    return ct_join(run, parts, "");
}

static ct_value tag_last_message(ct_run *run, ct_value messages) {
    ct_value last = ct_integer(ct_length(run, messages) - 1),
             message = ct_item(run, messages, last);
    ct_value content = ct_get(run, message, "content"),
             changed = ct_type_of(content) == CT_STRING ? with_tag(run, content) : ct_undefined();
    for (int64_t i = ct_is_list(content) ? ct_length(run, content) : 0;
         i-- > 0 && !is_given(changed);) {
        ct_value part = ct_item(run, content, ct_integer(i)), text = ct_get(run, part, "text");
        if (ct_type_of(text) == CT_STRING)
            changed = with(run, content, ct_integer(i),
                           with(run, part, LITERAL("text"), with_tag(run, text)));
    }
    if (!is_given(changed))
        return ct_fail_as(run, CT_ERROR_DATA,
                          "continue_final_message needs a last message that has text");
    return with(run, messages, last, with(run, message, LITERAL("content"), changed));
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

static ct_value gather_variables(ct_run *run, const ct_chat *chat, ct_value conversation,
                                 ct_value arguments) {
    ct_value variables = ct_map(run);
    put_all(run, variables, chat->config);
    ct_put(run, variables, LITERAL("chat_template"), ct_undefined());
    ct_put(run, variables, LITERAL("tools"), ct_none());
    ct_put(run, variables, LITERAL("documents"), ct_none());
    ct_put(run, variables, LITERAL("add_generation_prompt"), ct_boolean(false));
    ct_put(run, variables, LITERAL("messages"),
           ct_is_mapping(conversation) ? ct_undefined() : conversation);
    put_all(run, variables, conversation);
    put_all(run, variables, ct_get(run, conversation, "chat_template_kwargs"));
    put_all(run, variables, arguments);
    ct_value messages = ct_get(run, variables, "messages"),
             decoded = decode_each(run, messages, decode_message);
    if (!ct_is_list(messages))
        return ct_fail_as(
            run, CT_ERROR_DATA,
            "a conversation must be a list of messages, or a request that has one as 'messages'");
    if (is_given(decoded))
        ct_put(run, variables, LITERAL("messages"), decoded);
    return variables;
}

/* NULL on failure. A request can name a template, but never bring its own. */
static const ct_template *choose(ct_run *run, const ct_chat *chat, ct_value variables) {
    ct_value name = ct_get(run, variables, "chat_template");
    if (!is_given(name))
        name = is_given(ct_get(run, variables, "tools")) &&
                       is_given(ct_get(run, chat->sources, "tool_use"))
                   ? LITERAL("tool_use")
                   : LITERAL("default");
    ct_entries sources = ct_entries_of(run, chat->sources);
    for (size_t i = 0; i < sources.count; i++) {
        if (!ct_equal(run, sources.values[i].key, name))
            continue;
        if (!chat->templates[i])
            ct_template_release(compile(run, chat, sources.values[i].value)); /* for its error */
        return chat->templates[i];
    }
    ct_value known =
        ct_to_json(run, ct_call_intrinsic(run, CT_FILTER, "list",
                                          &(ct_arguments){.values = &chat->sources, .count = 1}));
    name = ct_to_string(run, name);
    if (!ct_has_failed(run))
        ct_fail_as(run, CT_ERROR_NOT_FOUND,
                   "the model has no chat template named '%.80s'; it has %.*s",
                   ct_to_cstring(run, name) ? ct_to_cstring(run, name) : "", STRING_ARGS(known));
    return NULL;
}

ct_text ct_chat_render(ct_run *run, const ct_chat *chat, ct_value conversation,
                       ct_value arguments) {
    ct_value variables = ct_failed(conversation) || ct_failed(arguments)
                             ? ct_bare(CT_FAILED)
                             : gather_variables(run, chat, conversation, arguments);
    if (ct_failed(variables))
        return (ct_text){0};
    bool continues = ct_truth(run, ct_get(run, variables, "continue_final_message"));
    if (continues && ct_truth(run, ct_get(run, variables, "add_generation_prompt")))
        ct_fail_as(run, CT_ERROR_DATA,
                   "continue_final_message and add_generation_prompt do not go together");
    else if (continues)
        ct_put(run, variables, LITERAL("messages"),
               tag_last_message(run, ct_get(run, variables, "messages")));
    const ct_template *compiled = ct_has_failed(run) ? NULL : choose(run, chat, variables);
    if (!compiled || !ct_render(run, compiled, variables))
        return (ct_text){0};
    return continues ? cut_at_tag(run, ct_output(run, CT_TEXT)) : ct_output(run, CT_TEXT);
}
