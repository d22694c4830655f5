#include "ext/chat/format/expectation.h"

#include "ext/chat/format/pattern.h"
#include "ext/chat/messages.h"
#include "ext/chat/tools.h"

/* ---- Tools ---- */

/* A choice names a tool as either of OpenAI's APIs does, or as Anthropic's. */
static ct_value name_in(ct_run *run, ct_value choice) {
    ct_value function = ct_get(run, choice, "function");
    return ct_get(run, ct_is_mapping(function) ? function : choice, "name");
}

static void choose_tool(ct_run *run, Offer *offer, ct_value name) {
    if (!is_string(name))
        ct_fail_as(run, CT_ERROR_DATA,
                   "tool_choice must be \"auto\", \"none\" or \"required\", or name a tool");
    else if (!is_given(offer->tools) || is_undefined(ct_item(run, offer->tools, name)))
        ct_fail_as(run, CT_ERROR_DATA, "tool_choice names '%.*s', which is not among the tools",
                   STRING_ARGS(name));
    if (is_undefined(offer->chosen))
        offer->chosen = ct_list(run);
    ct_append(run, offer->chosen, name);
}

static void read_allowed_tools(ct_run *run, Offer *offer, ct_value choice) {
    ct_value inner = ct_get(run, choice, "allowed_tools");
    ct_value allowed = ct_is_mapping(inner) ? inner : choice;
    ct_items tools = ct_items_at(run, allowed, "tools");
    for (size_t i = 0; i < tools.count; i++)
        choose_tool(run, offer, name_in(run, tools.values[i]));
    if (tools.count == 0)
        offer->choice = CHOICE_NONE;
    else if (string_is(ct_get(run, allowed, "mode"), "required"))
        offer->choice = CHOICE_REQUIRED;
}

static void read_choice(ct_run *run, Offer *offer, ct_value choice) {
    ct_value kind = ct_is_mapping(choice) ? ct_get(run, choice, "type") : choice;
    if (!is_given(choice) || string_is(kind, "auto"))
        return;
    if (string_is(kind, "allowed_tools")) {
        read_allowed_tools(run, offer, choice);
        return;
    }
    offer->choice = string_is(kind, "none") ? CHOICE_NONE : CHOICE_REQUIRED;
    if (offer->choice == CHOICE_REQUIRED && !string_is(kind, "required") && !string_is(kind, "any"))
        choose_tool(run, offer, ct_is_mapping(choice) ? name_in(run, choice) : choice);
}

Offer ct_read_offer(ct_run *run, ct_value request) {
    ct_value parallel = ct_get(run, request, "parallel_tool_calls");
    Offer offer = {.allows_several = !is_given(parallel) || ct_truth(run, parallel)};
    ct_items schemas = ct_items_at(run, request, "tools");
    if (ct_is_list(ct_get(run, request, "tools")))
        offer.tools = ct_map(run);
    for (size_t i = 0; i < schemas.count; i++) {
        ct_value tool = ct_tool_of(run, schemas.values[i]);
        ct_value name = ct_get(run, tool, "name");
        /* A tool that the provider has built in is known by its type. */
        if (!is_string(name))
            name = ct_string_at(run, schemas.values[i], "type");
        ct_put(run, offer.tools, name, ct_get(run, tool, "parameters"));
    }
    read_choice(run, &offer, ct_get(run, request, "tool_choice"));
    if (is_given(offer.tools) && schemas.count == 0)
        offer.choice = CHOICE_NONE;
    return offer;
}

/* ---- Where the prompt stops ---- */

/* NULL if it is not there. */
static const char *end_of_last(ct_value text, ct_value wanted) {
    size_t size = size_of(wanted);
    for (const char *end = end_of(text); size && (size_t)(end - text.as.bytes) >= size; end--)
        if (end[-1] == end_of(wanted)[-1] && same_bytes(end - size, wanted.as.bytes, size))
            return end;
    return NULL;
}

/* What the prompt has of the assistant's last turn; undefined if its start cannot be found. */
static ct_value last_turn_of(ct_run *run, ct_value description, ct_value prompt) {
    ct_value turns = ct_get(run, description, "turns");
    const char *start = end_of_last(prompt, trimmed(ct_string_at(run, turns, "open")));
    ct_value turn = start ? from(prompt, start) : prompt;
    const char *resumed = end_of_last(turn, ct_string_at(run, turns, "resume"));
    if (resumed)
        return from(prompt, resumed);
    return start ? turn : ct_undefined();
}

static bool ends_with(ct_value text, ct_value ending) {
    return size_of(ct_without_suffix(text, ending)) < size_of(text);
}

static ReasoningState reasoning_after(ct_run *run, ct_value description, ct_value prompt) {
    ct_value reasoning = ct_get(run, description, "reasoning");
    ct_value opener = trimmed(ct_string_at(run, reasoning, "open"));
    ct_value closer = trimmed(ct_string_at(run, reasoning, "close"));
    if (size_of(prompt) == 0 && ct_truth(run, ct_get(run, reasoning, "opened")))
        return REASONING_IS_OPEN;
    if (ends_with(prompt, opener))
        return REASONING_IS_OPEN;
    if (ends_with(prompt, closer))
        return REASONING_IS_CLOSED;
    /* The prompt may go on for a few words after the opener. */
    ct_value turn = last_turn_of(run, description, prompt);
    if (!is_string(turn) || size_of(turn) >= LONGEST_HOLE || size_of(closer) == 0)
        return REASONING_MAY_OPEN;
    ct_value header = ct_string_at(run, ct_get(run, description, "turns"), "open");
    bool has_opened = find_text(turn, opener) || find_text(header, opener);
    if (!has_opened || size_of(opener) == 0)
        return REASONING_MAY_OPEN;
    return find_text(turn, closer) ? REASONING_IS_CLOSED : REASONING_IS_OPEN;
}

/* A message that is continued is read from the start of its turn. Where that cannot be found, the
 * message's own text stands in. */
static void find_started(ct_run *run, Expectation *expectation, ct_value field) {
    ct_value messages = ct_get(run, expectation->variables, "messages");
    ct_value last = ct_item(run, messages, ct_integer(ct_length(run, messages) - 1));
    ct_value text = ct_text_of_content(run, ct_item(run, last, field));
    ct_value turn = last_turn_of(run, expectation->description, expectation->prompt);
    bool is_answer = string_is(ct_get(run, last, "role"), "assistant");
    if (is_answer && is_string(turn) && size_of(turn) >= size_of(trimmed(text))) {
        expectation->started = turn;
        expectation->reasoning = reasoning_after(run, expectation->description,
                                                 up_to(expectation->prompt, turn.as.bytes));
    } else {
        expectation->started = text;
    }
    if (!string_is(field, "content"))
        expectation->reasoning = REASONING_IS_OPEN;
}

static bool render_prompt(ct_run *run, const ct_chat *chat, ct_value conversation,
                          ct_value arguments, Expectation *expectation) {
    Request request;
    if (!ct_open_request(run, chat, conversation, arguments, &request))
        return false;
    ct_put(run, request.variables, LITERAL("add_generation_prompt"),
           ct_boolean(!request.continues));
    expectation->study = request.study;
    expectation->variables = request.variables;
    expectation->description = ct_description_for(run, &request);
    if (!run->failed)
        expectation->prompt = ct_render_request(run, &request, request.messages, false);
    ct_put(run, request.variables, LITERAL("messages"), request.given);
    return !ct_failed(expectation->prompt);
}

bool ct_expect_answer(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                      Expectation *expectation) {
    *expectation = (Expectation){.prompt = LITERAL(""), .started = LITERAL("")};
    if (chat->count == 0 && is_given(ct_get(run, arguments, "reply_format"))) {
        expectation->variables = ct_gather_variables(run, chat, conversation, arguments);
        expectation->description = ct_description_for(run, &(Request){.arguments = arguments});
    } else if (!render_prompt(run, chat, conversation, arguments, expectation)) {
        return false;
    }
    if (run->failed || ct_failed(expectation->variables))
        return false;
    ct_value field = ct_get(run, expectation->variables, "continue_final_message");
    if (ct_truth(run, field))
        find_started(run, expectation, is_string(field) ? field : LITERAL("content"));
    else
        expectation->reasoning =
            reasoning_after(run, expectation->description, expectation->prompt);
    expectation->offer = ct_read_offer(run, expectation->variables);
    return !run->failed;
}

/* ---- The layout ---- */

static void set_default(ct_run *run, ct_value layout, const char *key, ct_value first,
                        ct_value second) {
    if (!is_string(ct_get(run, layout, key)))
        ct_set(run, layout, key, ct_concatenate(run, (ct_value[]){first, second}, 2));
}

/* A description's value may be one text, or a list whose first is the one that is written. */
static ct_value first_text(ct_run *run, ct_value mapping, const char *key) {
    ct_items items = ct_items_at(run, mapping, key);
    return items.count && is_string(items.values[0]) ? items.values[0]
                                                     : ct_string_at(run, mapping, key);
}

static ct_value complete_layout(ct_run *run, ct_value description) {
    ct_value layout = ct_map(run), none = LITERAL("");
    ct_value reasoning = ct_get(run, description, "reasoning");
    ct_value calls = ct_get(run, description, "calls");
    ct_value content_opener = first_text(run, description, "content_openers");
    ct_value calls_opener = ct_string_at(run, calls, "open");
    ct_value closer = ct_string_at(run, reasoning, "close");
    put_all(run, layout, ct_get(run, description, "layout"));
    set_default(run, layout, "before_content", content_opener, none);
    set_default(run, layout, "after_content", none, none);
    if (is_given(reasoning)) {
        set_default(run, layout, "before_reasoning", ct_string_at(run, reasoning, "open"), none);
        /* Where every answer starts by opening the reasoning, that does not come again. */
        bool is_reopening =
            same_string(trimmed(content_opener), trimmed(ct_string_at(run, reasoning, "open")));
        set_default(run, layout, "reasoning_to_content", closer,
                    is_reopening ? none : content_opener);
    }
    if (!is_given(calls))
        return layout;
    /* A template that showed its calls has also shown that it writes only one. */
    if (!is_string(ct_get(run, layout, "before_calls")))
        set_default(run, layout, "call_to_call", ct_string_at(run, calls, "between"), none);
    set_default(run, layout, "before_calls", calls_opener, none);
    set_default(run, layout, "content_to_calls", calls_opener, none);
    set_default(run, layout, "after_calls", ct_string_at(run, calls, "close"), none);
    if (is_given(reasoning))
        set_default(run, layout, "reasoning_to_calls", closer, calls_opener);
    return layout;
}

/* A gap without its longest start that the prompt ends with. */
static ct_value rest_of_gap(ct_value gap, ct_value prompt) {
    for (size_t size = size_of(gap); size > 0; size--)
        if (size <= size_of(prompt) && same_bytes(end_of(prompt) - size, gap.as.bytes, size))
            return from(gap, gap.as.bytes + size);
    return gap;
}

/* What is left to write of a gap. If the prompt has some of its markers, the white space around
 * those is as the prompt has it. */
static ct_value gap_after(ct_value gap, ct_value prompt) {
    if (!is_string(gap))
        return ct_undefined();
    const char *written = gap.as.bytes;
    for (ct_value rest = gap; size_of(ct_take_piece(&rest));)
        if (ends_with(prompt, up_to(gap, rest.as.bytes)))
            written = rest.as.bytes;
    return rest_of_gap(from(gap, written), prompt);
}

ct_value ct_layout_after_prompt(ct_run *run, const Expectation *expectation) {
    static const char *const starts[] = {"before_reasoning", "before_content", "before_calls"};
    static const char *const sources[][COUNT_OF(starts)] = {
        [REASONING_MAY_OPEN] = {"before_reasoning", "before_content", "before_calls"},
        [REASONING_IS_OPEN] = {"", "", ""},
        [REASONING_IS_CLOSED] = {"", "reasoning_to_content", "reasoning_to_calls"}};
    ct_value whole = complete_layout(run, expectation->description), layout = ct_map(run);
    ct_entries gaps = ct_entries_of(run, whole);
    for (size_t i = 0; i < gaps.count; i++)
        if (!find_text(gaps.values[i].key, LITERAL("before_")))
            ct_put(run, layout, gaps.values[i].key, gaps.values[i].value);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        ct_value gap =
            gap_after(ct_get(run, whole, sources[expectation->reasoning][i]), expectation->prompt);
        if (is_string(gap))
            ct_set(run, layout, starts[i], gap);
    }
    if (expectation->reasoning == REASONING_IS_OPEN)
        ct_set(run, layout, "before_reasoning", LITERAL(""));
    return layout;
}

/* ---- Tokens ---- */

/* Adds all strings of a value to a list. */
static void gather_texts(ct_run *run, ct_value value, ct_value texts) {
    if (is_string(value))
        ct_append(run, texts, value);
    if ((!ct_is_list(value) && !ct_is_mapping(value)) || !nest(run))
        return;
    ct_items items = ct_is_list(value) ? ct_items_of(run, value) : (ct_items){0};
    ct_entries entries = ct_is_list(value) ? (ct_entries){0} : ct_entries_of(run, value);
    for (size_t i = 0; i < items.count; i++)
        gather_texts(run, items.values[i], texts);
    for (size_t i = 0; i < entries.count; i++)
        gather_texts(run, entries.values[i].value, texts);
    unnest(run);
}

ct_value ct_marker_texts(ct_run *run, ct_value description) {
    static const char *const keys[] = {"reasoning", "content_openers", "calls", "separators",
                                       "ends",      "layout",          "stop"};
    ct_value texts = ct_list(run);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        gather_texts(run, ct_get(run, description, keys[i]), texts);
    return ct_join(run, texts, "\n");
}

ct_value ct_token_ids(ct_run *run, const ct_chat *chat, ct_value description) {
    ct_value named = ct_marker_texts(run, description), ids = ct_map(run);
    ct_items added = ct_items_at(run, chat->config, "added_tokens");
    for (size_t i = 0; i < added.count; i++) {
        ct_value text = ct_string_at(run, added.values[i], "content");
        if (!is_blank(text) && find_text(named, text))
            ct_put(run, ids, text, ct_get(run, added.values[i], "id"));
    }
    return ids;
}
