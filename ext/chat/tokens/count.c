/* Counting all that a message puts into a request. */
#include "ext/chat/adapt.h"
#include "ext/chat/api/content.h"
#include "ext/chat/messages.h"
#include "ext/chat/tokens/budget.h"
#include "runtime/text.h"

enum {
    CALL_TOKENS = 10 /* of the markers that a model's template puts around a call */
};

static int64_t count_json(ct_run *run, const Budget *budget, ct_value value) {
    if (!is_given(value))
        return 0;
    return ct_count_tokens(run, budget->tokenizer,
                           is_string(value) ? value : ct_to_json(run, value));
}

static bool is_picture(ct_run *run, ct_value part) {
    return ct_read_content_part(run, part).kind == CONTENT_PICTURE;
}

/* A part may have parts of its own, as Anthropic's `tool_result` does. */
static int64_t count_part(ct_run *run, const Budget *budget, ct_value part) {
    if (is_picture(run, part))
        return PICTURE_TOKENS;
    ct_value inner = ct_get(run, part, "content");
    if (!ct_is_list(inner) || !nest(run))
        return count_json(run, budget, part);
    ct_items parts = ct_items_of(run, inner);
    int64_t count = count_json(run, budget, ct_with_item(run, part, LITERAL("content"), ct_none()));
    for (size_t i = 0; i < parts.count; i++)
        count += count_part(run, budget, parts.values[i]);
    unnest(run);
    return count;
}

/* A call has OpenAI's shape, or that of an event. */
static int64_t count_call(ct_run *run, const Budget *budget, ct_value call) {
    ct_value function = ct_get(run, call, "function");
    if (!ct_is_mapping(function))
        function = call;
    return CALL_TOKENS + count_json(run, budget, ct_get(run, call, "id")) +
           count_json(run, budget, ct_get(run, function, "name")) +
           count_json(run, budget, ct_get(run, function, "arguments"));
}

int64_t ct_count_pictures(ct_run *run, ct_value message) {
    ct_items parts = ct_items_at(run, message, "content");
    int64_t count = 0;
    for (size_t i = 0; i < parts.count; i++)
        count += is_picture(run, parts.values[i]) ? PICTURE_TOKENS : 0;
    return count;
}

static int64_t count_parts(ct_run *run, const Budget *budget, ct_value content) {
    ct_items parts = ct_is_list(content) ? ct_items_of(run, content) : (ct_items){0};
    int64_t count = 0;
    for (size_t i = 0; i < parts.count; i++)
        if (!is_string(parts.values[i]) && !is_string(ct_get(run, parts.values[i], "text")))
            count += count_part(run, budget, parts.values[i]);
    return count;
}

/* These are in the message's line, or are Cantrip's own and in no request. */
static bool is_uncounted(ct_value key) {
    static const char *const keys[] = {"role", "node", "step", "is_error", "cache", "place"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (string_is(key, keys[i]))
            return true;
    return false;
}

/* Most chat templates leave out old reasoning, and they know none of a provider's fields. So in a
 * prompt that is not additive, the better prediction is the one without those. */
int64_t ct_count_beside_text(ct_run *run, const Budget *budget, ct_value message) {
    ct_entries fields = ct_is_mapping(message) ? ct_entries_of(run, message) : (ct_entries){0};
    int64_t count = 0;
    for (size_t i = 0; i < fields.count; i++) {
        ct_entry field = fields.values[i];
        if (string_is(field.key, "content")) {
            count += count_parts(run, budget, field.value);
        } else if (string_is(field.key, "tool_calls") && ct_is_list(field.value)) {
            ct_items calls = ct_items_of(run, field.value);
            for (size_t j = 0; j < calls.count; j++)
                count += count_call(run, budget, calls.values[j]);
        } else if (budget->is_additive && !is_uncounted(field.key)) {
            count += count_json(run, budget, field.value);
        }
    }
    return count;
}

int64_t ct_count_message(ct_run *run, const Budget *budget, ct_value message) {
    ct_value content = ct_get(run, message, "content");
    ct_value text = is_given(content) && !is_string(content) && !ct_is_list(content)
                        ? ct_to_json(run, content)
                        : ct_text_of_content(run, content);
    ct_value line[] = {ct_string_at(run, message, "role"), LITERAL(": "), text, LITERAL("\n")};
    if (run->failed)
        return 0;
    return ct_count_tokens(run, budget->tokenizer, ct_concatenate(run, line, COUNT_OF(line))) +
           ct_count_beside_text(run, budget, message);
}
