/* Applying a chat template: as text, segments or ids, to one conversation or to many. */
#include "ext/chat/format/markers.h"
#include "ext/chat/tokens/segments.h"

enum {
    /* A batch ends once its prompts have this many bytes. That is enough to keep all of a
     * tokenizer's threads busy, and far from the limit on memory. */
    BATCH_SIZE = 1 << 19
};

/* ---- Notices ---- */

static void add_notice(ct_run *run, ct_value result, ct_value message) {
    ct_append(run, ct_get(run, result, "events"),
              RECORD(run, "type", LITERAL("notice"), "message", message));
}

/* Some of transformers' tokenizer classes have special tokens that no file names. */
static void check_special_tokens(ct_run *run, const Request *request, ct_value result) {
    ct_items names = ct_items_at(run, request->study->description, "missing_tokens");
    for (const ct_value *name = names.values; name && name < names.values + names.count; name++) {
        if (!is_undefined(ct_item(run, request->variables, *name)) ||
            is_none(ct_item(run, request->chat->config, *name)))
            continue;
        ct_value class = ct_string_at(run, request->chat->config, "tokenizer_class");
        ct_value message = ct_format(
            run,
            "the template prints %.*s, which the model's files do not give; pass it as a variable",
            STRING_ARGS(*name));
        if (size_of(class) && !find_text(class, LITERAL("PreTrainedTokenizer")) &&
            !string_is(class, "TokenizersBackend"))
            ct_fail_as(run, CT_ERROR_DATA, "%.*s", STRING_ARGS(message));
        add_notice(run, result, message);
    }
}

/* Whether a message spells this text anywhere. */
static bool holds_text(ct_run *run, ct_value message, ct_value text) {
    static const char *const fields[] = {"content", "reasoning_content", "reasoning", "thinking",
                                         "tool_calls"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (find_text(ct_to_string(run, ct_get(run, message, fields[i])), text))
            return true;
    return false;
}

/* A data set that has calls written as text would train the model to spell its tokens out. */
static void check_control_strings(ct_run *run, const PromptIds *encoded, ct_value result) {
    ct_items strings =
        ct_items_of(run, ct_control_strings_in_data(run, &encoded->prompt, encoded->segments));
    ct_items messages =
        strings.count ? ct_items_of(run, encoded->prompt.request->messages) : (ct_items){0};
    for (size_t i = 0; i < messages.count && !run->failed; i++) {
        if (!string_is(ct_get(run, messages.values[i], "role"), "assistant"))
            continue;
        for (const ct_value *text = strings.values; text < strings.values + strings.count; text++) {
            if (!holds_text(run, messages.values[i], *text))
                continue;
            add_notice(run, result,
                       ct_format(run,
                                 "message %zu is the assistant's and holds %.*s, which stays "
                                 "ordinary text; use %s if it is meant as the token",
                                 i + 1, STRING_ARGS(*text),
                                 ct_name_setting(run, "trust_data").text));
            return;
        }
    }
}

/* ---- Results ---- */

static ct_value list_of_ids(ct_run *run, Ids ids) {
    List *list = list_new(run, ids.count);
    for (size_t i = 0; list && i < ids.count; i++)
        list->items[i] = ct_integer(ids.items[i]);
    return list ? list_value(list, FLAVOR_LIST) : failure();
}

static bool check_tokenizer(ct_run *run, const ct_chat *chat, const ct_tokenizer *tokenizer) {
    if (!tokenizer || !chat->knows_ids)
        ct_fail_as(run, CT_ERROR_DATA,
                   "token ids need a tokenizer, and the model's added tokens with their ids");
    return !run->failed;
}

static bool wants_ids(ct_chat_result wanted) {
    return wanted == CT_CHAT_IDS || wanted == CT_CHAT_MASKS;
}

/* Does all but the encoding, which is quicker for many conversations together. */
static bool render(ct_run *run, const Request *request, ct_chat_result wanted,
                   ct_tokenizer *tokenizer, ct_value result, PromptIds *encoded) {
    check_special_tokens(run, request, result);
    ct_value messages = ct_trim_conversation(run, request, tokenizer, result);
    if (!run->failed && !ct_failed(messages))
        ct_check_losses(run, request, messages, ct_get(run, result, "events"));
    if (run->failed || ct_failed(messages))
        return false;
    if (wanted == CT_CHAT_TEXT) {
        ct_value text = ct_render_guarded(run, request, messages);
        return !ct_failed(text) && ct_set(run, result, "text", text);
    }
    MarkedPrompt *prompt = &encoded->prompt;
    bool is_rendered = wanted == CT_CHAT_IDS ? ct_render_marked(run, request, messages, prompt)
                                             : ct_render_masked(run, request, messages, prompt);
    if (!is_rendered ||
        ct_failed(prompt->text = ct_copy_string(run, prompt->text.as.bytes, size_of(prompt->text))))
        return false;
    encoded->segments = ct_find_segments(run, prompt);
    encoded->wants_mask = wanted == CT_CHAT_MASKS;
    check_control_strings(run, encoded, result);
    if (wanted == CT_CHAT_SEGMENTS)
        ct_set(run, result, "segments", ct_list_segments(run, prompt, encoded->segments));
    return !run->failed;
}

/* Opens and renders a conversation, and gives its result so far. */
static ct_value begin(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                      ct_chat_result wanted, ct_tokenizer *tokenizer, PromptIds *encoded) {
    Request *request = allocate(run, sizeof *request);
    if (!request || !ct_open_request(run, chat, conversation, arguments, request))
        return failure();
    if (wants_ids(wanted) && !check_tokenizer(run, chat, tokenizer))
        return failure();
    ct_value result = RECORD(run, "events", ct_list(run));
    return render(run, request, wanted, tokenizer, result, encoded) ? result : failure();
}

static bool add_ids(ct_run *run, ct_tokenizer *tokenizer, PromptIds *encoded, ct_items results) {
    ct_encode_prompts(run, tokenizer, encoded, results.count);
    for (size_t i = 0; i < results.count && !run->failed; i++) {
        ct_set(run, results.values[i], "ids", list_of_ids(run, encoded[i].ids));
        if (encoded[i].wants_mask)
            ct_set(run, results.values[i], "mask", list_of_ids(run, encoded[i].mask));
    }
    return !run->failed;
}

ct_value ct_chat_apply(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                       ct_chat_result wanted, ct_tokenizer *tokenizer) {
    PromptIds encoded = {0};
    ct_value result = begin(run, chat, conversation, arguments, wanted, tokenizer, &encoded);
    if (!ct_failed(result) && wants_ids(wanted))
        add_ids(run, tokenizer, &encoded, (ct_items){&result, 1});
    return report_outcome(run) ? result : failure();
}

ct_value ct_chat_apply_batch(ct_run *run, const ct_chat *chat, ct_items conversations,
                             ct_value arguments, ct_chat_result wanted, ct_tokenizer *tokenizer) {
    VECTOR(PromptIds) batch = {0};
    ct_value results = ct_list(run);
    for (size_t i = 0, size = 0; i < conversations.count && size < BATCH_SIZE; i++) {
        PromptIds encoded = {0};
        ct_value result =
            begin(run, chat, conversations.values[i], arguments, wanted, tokenizer, &encoded);
        /* The next call starts with this one and fails, so the caller knows which it was. */
        if (ct_failed(result)) {
            if (i > 0)
                ct_recover(run);
            run->failed |= i == 0;
            break;
        }
        ct_value text = wanted == CT_CHAT_TEXT ? ct_get(run, result, "text") : encoded.prompt.text;
        if (wanted == CT_CHAT_TEXT)
            ct_set(run, result, "text", ct_copy_string(run, text.as.bytes, size_of(text)));
        size += size_of(text);
        ct_append(run, results, result);
        PUSH(run, batch, encoded);
    }
    if (!run->failed && batch.items && wants_ids(wanted))
        add_ids(run, tokenizer, batch.items, ct_items_of(run, results));
    return report_outcome(run) ? results : failure();
}

ct_text ct_chat_render(ct_run *run, const ct_chat *chat, ct_value conversation,
                       ct_value arguments) {
    ct_value result = ct_chat_apply(run, chat, conversation, arguments, CT_CHAT_TEXT, NULL);
    return ct_failed(result) ? (ct_text){0} : ct_text_of(ct_get(run, result, "text"));
}
