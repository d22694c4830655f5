/* Applying a chat template: as text, segments or ids, and within a budget. */
#include "ext/chat/format/markers.h"
#include "ext/chat/messages.h"
#include "ext/chat/tokens/budget.h"
#include "ext/chat/tokens/segments.h"

/* ---- Budgets ---- */

typedef struct Trimming {
    Budget budget; /* first, so that its functions can find the rest */
    const Request *request;
    ct_items all;
    size_t *part_of; /* for each message, the position of its turn among the parts plus one; or 0 */
    ct_value kept;
} Trimming;

static ct_value text_of_message(ct_run *run, ct_value message) {
    ct_value calls = ct_get(run, message, "tool_calls");
    ct_value texts[] = {ct_text_of_content(run, ct_get(run, message, "content")),
                        is_given(calls) ? ct_to_string(run, calls) : LITERAL("")};
    return run->failed ? LITERAL("") : ct_concatenate(run, texts, COUNT_OF(texts));
}

static int64_t count_prompt(ct_run *run, const MarkedPrompt *prompt, ct_tokenizer *tokenizer) {
    Segments segments = ct_find_segments(run, prompt);
    Ids ids = {0};
    if (tokenizer)
        return ct_encode_segments(run, prompt, segments, tokenizer, &ids, NULL) ? (int64_t)ids.count
                                                                                : 0;
    int64_t count = 0;
    for (size_t i = 0; i < segments.count; i++) {
        Segment segment = segments.items[i];
        count += is_given(ct_get(run, segment.token, "id"))
                     ? 1
                     : ct_count_tokens(run, NULL,
                                       make_string(prompt->text.as.bytes + segment.start,
                                                   segment.end - segment.start, 0));
    }
    return count;
}

static bool is_dropped(const Trimming *trimming, size_t message) {
    return trimming->budget.parts.count && trimming->part_of[message] &&
           trimming->budget.parts.items[trimming->part_of[message] - 1].is_dropped;
}

static int64_t measure(ct_run *run, Budget *budget) {
    Trimming *trimming = (Trimming *)budget;
    MarkedPrompt prompt;
    trimming->kept = ct_list(run);
    for (size_t i = 0; i < trimming->all.count; i++)
        if (!is_dropped(trimming, i))
            ct_append(run, trimming->kept, trimming->all.values[i]);
    run->failed |= !ct_render_marked(run, trimming->request, trimming->kept, &prompt);
    return run->failed ? 0 : count_prompt(run, &prompt, budget->tokenizer);
}

static ct_value name_largest(ct_run *run, Budget *budget) {
    const Trimming *trimming = (Trimming *)budget;
    ct_value counts = ct_map(run), tools = ct_get(run, trimming->request->variables, "tools");
    int64_t rest = budget->tokens;
    for (size_t i = 0; i < trimming->all.count; i++) {
        int64_t count = is_dropped(trimming, i)
                            ? 0
                            : ct_count_tokens(run, budget->tokenizer,
                                              text_of_message(run, trimming->all.values[i]));
        ct_put(run, counts, ct_format(run, "message %zu", i + 1), ct_integer(count));
        rest -= count;
    }
    ct_set(run, counts,
           is_given(tools) ? "the tools and the template's own text" : "the template's own text",
           ct_integer(rest));
    return ct_name_largest(run, counts);
}

static void find_turns(ct_run *run, Trimming *trimming) {
    ct_items all = trimming->all;
    for (size_t start = 0, end; start < all.count && !run->failed; start = end) {
        end = ct_end_of_turn(run, all, start);
        bool is_optional = end < all.count && !ct_is_instruction(run, all.values[start]);
        ct_value texts = ct_list(run);
        for (size_t i = start; i < end; i++) {
            trimming->part_of[i] = is_optional && !ct_is_instruction(run, all.values[i])
                                       ? trimming->budget.parts.count + 1
                                       : 0;
            if (trimming->part_of[i])
                ct_append(run, texts, text_of_message(run, all.values[i]));
        }
        if (is_optional)
            PUSH(run, trimming->budget.parts,
                 (OptionalPart){.text = ct_join(run, texts, "\n"), .is_turn = true});
    }
}

static uint64_t count_at(ct_run *run, ct_value arguments, const char *key) {
    ct_value count = ct_get(run, arguments, key);
    if (is_given(count) && (!is_type(count, CT_INTEGER) || count.as.integer < 1))
        ct_fail_as(run, CT_ERROR_DATA, "%s must be a whole number from 1", key);
    return is_given(count) ? (uint64_t)count.as.integer : 0;
}

/* Gives the messages that fit, and adds what is known of that to the result. */
static ct_value trim(ct_run *run, const Request *request, ct_tokenizer *tokenizer,
                     ct_value result) {
    Trimming trimming = {.budget = {.limit = count_at(run, request->arguments, "budget"),
                                    .step = count_at(run, request->arguments, "budget_step"),
                                    .tokenizer = tokenizer,
                                    .measure = measure,
                                    .name_largest = name_largest},
                         .request = request};
    if (!trimming.budget.limit)
        return request->messages;
    trimming.all = ct_items_of(run, request->messages);
    trimming.part_of = allocate_array(run, trimming.all.count + 1, sizeof(size_t));
    find_turns(run, &trimming);
    if (run->failed || (trimming.budget.tokens = measure(run, &trimming.budget),
                        !ct_fit_budget(run, &trimming.budget)))
        return failure();
    for (size_t i = 0, last = 0; i < trimming.all.count; i++)
        if (is_dropped(&trimming, i) && trimming.part_of[i] > last)
            ct_append(
                run, ct_get(run, result, "events"),
                RECORD(run, "type", LITERAL("dropped"), "message", ct_integer((int64_t)i + 1),
                       "tokens",
                       ct_integer(
                           trimming.budget.parts.items[(last = trimming.part_of[i]) - 1].tokens)));
    ct_set(run, result, "tokens", ct_integer(trimming.budget.tokens));
    ct_set(run, result, "estimated", ct_boolean(!tokenizer));
    return trimming.kept;
}

/* ---- Results ---- */

/* Some of transformers' tokenizer classes have special tokens that no file names. */
static void check_special_tokens(ct_run *run, const Request *request, ct_value events) {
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
        ct_append(run, events, RECORD(run, "type", LITERAL("notice"), "message", message));
    }
}

static ct_value list_of_ids(ct_run *run, Ids ids) {
    List *list = list_new(run, ids.count);
    for (size_t i = 0; list && i < ids.count; i++)
        list->items[i] = ct_integer(ids.items[i]);
    return list ? list_value(list, FLAVOR_LIST) : failure();
}

static bool add_tokens(ct_run *run, const MarkedPrompt *prompt, ct_chat_result wanted,
                       ct_tokenizer *tokenizer, ct_value result) {
    if (wanted != CT_CHAT_IDS)
        ct_mark_assistant(run, prompt);
    Segments segments = ct_find_segments(run, prompt);
    Ids ids = {0}, mask = {0};
    if (wanted == CT_CHAT_SEGMENTS)
        return ct_set(run, result, "segments", ct_list_segments(run, prompt, segments));
    if (!tokenizer || ct_items_at(run, prompt->request->chat->config, "added_tokens").count == 0)
        return !ct_failed(
            ct_fail_as(run, CT_ERROR_DATA,
                       "token ids need a tokenizer, and the model's added tokens with their ids"));
    return ct_encode_segments(run, prompt, segments, tokenizer, &ids,
                              wanted == CT_CHAT_MASKS ? &mask : NULL) &&
           ct_set(run, result, "ids", list_of_ids(run, ids)) &&
           (wanted != CT_CHAT_MASKS || ct_set(run, result, "mask", list_of_ids(run, mask)));
}

ct_value ct_chat_apply(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                       ct_chat_result wanted, ct_tokenizer *tokenizer) {
    Request request;
    MarkedPrompt prompt;
    ct_value events = ct_list(run), result = RECORD(run, "events", events), messages = failure();
    if (ct_open_request(run, chat, conversation, arguments, &request)) {
        check_special_tokens(run, &request, events);
        messages = trim(run, &request, tokenizer, result);
    }
    bool is_done = !run->failed && !ct_failed(messages);
    if (is_done && wanted == CT_CHAT_TEXT) {
        ct_value text = ct_render_guarded(run, &request, messages);
        is_done = !ct_failed(text) && ct_set(run, result, "text", text);
    } else if (is_done) {
        is_done = ct_render_marked(run, &request, messages, &prompt) &&
                  add_tokens(run, &prompt, wanted, tokenizer, result);
    }
    return report_outcome(run) && is_done ? result : failure();
}

ct_text ct_chat_render(ct_run *run, const ct_chat *chat, ct_value conversation,
                       ct_value arguments) {
    ct_value result = ct_chat_apply(run, chat, conversation, arguments, CT_CHAT_TEXT, NULL);
    return ct_failed(result) ? (ct_text){0} : ct_text_of(ct_get(run, result, "text"));
}
