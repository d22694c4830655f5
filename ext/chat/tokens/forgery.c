/* Refusing plain text in which data would start or end a turn.
 *
 * A template may join, trim or cut its data, so only the marks of the output can tell for sure.
 * They cost time, and are used only if the data has the first byte of some turn's token. */
#include "ext/chat/format/markers.h"
#include "ext/chat/tokens/segments.h"

/* Whether any string in a value, or any key, holds one of these texts. */
static bool holds_any(ct_run *run, ct_value value, ct_items texts) {
    for (size_t i = 0; is_string(value) && i < texts.count; i++)
        if (size_of(texts.values[i]) == 1
                ? memchr(value.as.bytes, *texts.values[i].as.bytes, size_of(value)) != NULL
                : find_text(value, texts.values[i]) != NULL)
            return true;
    /* What is inside an object of the host's own cannot be known. */
    if (!ct_is_list(value) && !ct_is_mapping(value))
        return is_type(value, CT_OBJECT);
    if (run->nesting >= run->limits.nesting)
        return true;
    ct_items items = ct_is_list(value) ? ct_items_of(run, value) : (ct_items){0};
    ct_entries entries = ct_is_list(value) ? (ct_entries){0} : ct_entries_of(run, value);
    bool holds = false;
    run->nesting++;
    for (size_t i = 0; i < items.count && !holds; i++)
        holds = holds_any(run, items.values[i], texts);
    for (size_t i = 0; i < entries.count && !holds; i++)
        holds = holds_any(run, entries.values[i].key, texts) ||
                holds_any(run, entries.values[i].value, texts);
    run->nesting--;
    return holds;
}

static bool has_odd_role(ct_run *run, ct_value message) {
    ct_value role = ct_get(run, message, "role");
    return !string_is(role, "user") && !string_is(role, "assistant") &&
           !string_is(role, "system") && !string_is(role, "tool");
}

static bool is_suspect(ct_run *run, const Request *request, ct_value messages, ct_items tokens) {
    ct_value firsts = ct_list(run);
    for (size_t i = 0; i < tokens.count; i++) {
        const char *next = tokens.values[i].as.bytes;
        utf8_next(&next);
        ct_add_once(run, firsts, up_to(tokens.values[i], next));
    }
    ct_items texts = ct_items_of(run, firsts), items = ct_items_of(run, messages);
    ct_entries variables = ct_entries_of(run, request->variables);
    for (size_t i = 0; i < items.count; i++)
        if (has_odd_role(run, items.values[i]) || holds_any(run, items.values[i], texts))
            return true;
    for (const ct_entry *entry = variables.values; entry < variables.values + variables.count;
         entry++)
        if (!string_is(entry->key, "messages") &&
            !ct_identical(entry->value, ct_item(run, request->chat->tokens, entry->key)) &&
            holds_any(run, entry->value, texts))
            return true;
    return false;
}

static ct_value refuse(ct_run *run, const Request *request, ct_value token) {
    ct_items messages = ct_items_of(run, request->messages);
    size_t position = 0;
    while (position < messages.count &&
           !holds_any(run, messages.values[position], (ct_items){&token, 1}))
        position++;
    ct_value holder = position < messages.count ? ct_format(run, "message %zu", position + 1)
                                                : LITERAL("the conversation's data");
    return ct_fail_setting(
        run, CT_ERROR_DATA, "trust_data",
        "%.*s holds %.*s, which starts or ends a turn or a tool's result in this template, and "
        "plain text cannot keep it as data; use %s or token ids, or {setting} if it is meant",
        STRING_ARGS(holder), STRING_ARGS(token), ct_name_setting(run, "segments").text);
}

/* The caller may give the end token that the model's files lack. */
static ct_items turn_tokens(ct_run *run, const Request *request) {
    ct_value tokens = request->study->turn_tokens,
             eos = ct_string_at(run, request->arguments, "eos_token");
    return ct_items_of(run, is_blank(eos)
                                ? tokens
                                : ct_list_join(run, tokens, ct_list_of(run, &eos, 1, FLAVOR_LIST)));
}

ct_value ct_render_guarded(ct_run *run, const Request *request, ct_value messages) {
    ct_items tokens = ct_truth(run, ct_get(run, request->arguments, "trust_data"))
                          ? (ct_items){0}
                          : turn_tokens(run, request);
    MarkedPrompt prompt;
    if (tokens.count == 0 || !is_suspect(run, request, messages, tokens))
        return ct_render_request(run, request, messages, run->tracing);
    if (!ct_render_marked(run, request, messages, &prompt))
        return failure();
    ByteSet firsts = {0};
    ct_add_first_bytes(&firsts, tokens);
    for (size_t at = 0, size = size_of(prompt.text);
         (at = ct_find_first_byte(&prompt, at, &firsts)) < size; at++)
        for (const ct_value *token = tokens.values; token < tokens.values + tokens.count; token++)
            if (size_of(*token) <= size - at &&
                same_bytes(prompt.text.as.bytes + at, token->as.bytes, size_of(*token)) &&
                !ct_is_own_text(&prompt, at, at + size_of(*token)))
                return refuse(run, request, *token);
    return prompt.text;
}
