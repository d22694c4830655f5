/* Fitting a conversation for a model's chat template into a budget. */
#include "ext/chat/messages.h"
#include "ext/chat/tokens/budget.h"
#include "ext/chat/tokens/segments.h"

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
    if (tokenizer) {
        PromptIds job = {.prompt = *prompt, .segments = segments};
        return ct_encode_prompts(run, tokenizer, &job, 1) ? (int64_t)job.ids.count : 0;
    }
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

ct_value ct_trim_conversation(ct_run *run, const Request *request, ct_tokenizer *tokenizer,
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
