/* Fitting a conversation for a model's chat template into a budget. */
#include "ext/chat/tokens/history.h"
#include "ext/chat/tokens/segments.h"

typedef struct Trimming {
    Budget budget; /* first, so that its functions can find the rest */
    const Request *request;
    ct_items all;
    PartRange parts;
    /* Of the last render: */
    PlacedMessages kept;
    ct_value messages, events;
} Trimming;

static int64_t count_prompt(ct_run *run, const MarkedPrompt *prompt, ct_tokenizer *tokenizer) {
    Segments segments = ct_find_segments(run, prompt);
    if (tokenizer) {
        PromptIds encoded = {.prompt = *prompt, .segments = segments};
        return ct_encode_prompts(run, tokenizer, &encoded, 1) ? (int64_t)encoded.ids.count : 0;
    }
    int64_t count = 0;
    for (size_t i = 0; i < segments.count; i++) {
        Segment segment = segments.items[i];
        if (is_given(ct_get(run, segment.token, "id")))
            count++;
        else
            count += ct_estimate_tokens(text_between(prompt, segment.start, segment.end));
    }
    return count;
}

/* A template prints one token for a picture, which the server replaces by many. */
static int64_t measure(ct_run *run, Budget *budget) {
    Trimming *trimming = (Trimming *)budget;
    trimming->events = ct_list(run);
    trimming->messages = ct_list(run);
    trimming->kept = ct_fit_history(run, budget, ct_source_of_items(&trimming->all), 0,
                                    &trimming->parts, trimming->events);
    int64_t pictures = 0;
    for (size_t i = 0; i < trimming->kept.count; i++) {
        ct_append(run, trimming->messages, trimming->kept.items[i].value);
        pictures += ct_count_pictures(run, trimming->kept.items[i].value);
    }
    MarkedPrompt prompt;
    if (run->failed || !ct_render_marked(run, trimming->request, trimming->messages, &prompt)) {
        run->failed = true;
        return 0;
    }
    return count_prompt(run, &prompt, budget->tokenizer) + pictures;
}

static ct_value name_largest(ct_run *run, Budget *budget) {
    const Trimming *trimming = (Trimming *)budget;
    ct_value counts = ct_map(run), tools = ct_get(run, trimming->request->variables, "tools");
    int64_t rest = budget->tokens;
    for (size_t i = 0; i < trimming->kept.count; i++) {
        PlacedMessage message = trimming->kept.items[i];
        int64_t count = ct_count_message(run, budget, message.value);
        ct_put(run, counts, ct_format(run, "message %zu", message.position + 1), ct_integer(count));
        rest -= count;
    }
    ct_set(run, counts,
           is_given(tools) ? "the tools and the template's own text" : "the template's own text",
           ct_integer(rest));
    return ct_name_largest(run, counts);
}

/* 0 if the setting is not given. */
static int64_t count_at(ct_run *run, ct_value arguments, const char *key) {
    ct_value count = ct_get(run, arguments, key);
    if (!is_given(count))
        return 0;
    if (is_type(count, CT_INTEGER) && count.as.integer >= 1 && count.as.integer <= INT32_MAX)
        return count.as.integer;
    ct_fail_as(run, CT_ERROR_DATA, "%s must be a whole number from 1 to %d", key, INT32_MAX);
    return 0;
}

ct_value ct_trim_conversation(ct_run *run, const Request *request, ct_tokenizer *tokenizer,
                              ct_value result) {
    Trimming trimming = {.budget = {.limit = count_at(run, request->arguments, "budget"),
                                    .step = count_at(run, request->arguments, "budget_step"),
                                    .tokenizer = tokenizer,
                                    .measure = measure,
                                    .name_largest = name_largest},
                         .request = request};
    Budget *budget = &trimming.budget;
    if (run->failed || !budget->limit)
        return request->messages;
    trimming.all = ct_items_of(run, request->messages);
    ct_start_budget(budget);
    budget->tokens = measure(run, budget);
    if (!ct_fit_budget(run, budget))
        return failure();
    ct_items events = ct_items_of(run, trimming.events);
    for (size_t i = 0; i < events.count; i++)
        ct_append(run, ct_get(run, result, "events"), events.values[i]);
    ct_set(run, result, "tokens", ct_integer(budget->tokens));
    ct_set(run, result, "estimated", ct_boolean(!tokenizer));
    return trimming.messages;
}
