/* The grammar of a model's whole answer: reasoning, and then content, calls or both. */
#include "cantrip_grammar.h"
#include "ext/chat/constraint/calls.h"
#include "ext/chat/constraint/offer.h"
#include "ext/chat/format/expectation.h"
#include "ext/chat/format/parser.h"

typedef struct Plan {
    Grammar *grammar;
    const Expectation *expectation;
    ct_value layout;
    Term *prose;      /* NULL if the content is JSON */
    Term *json;       /* NULL if it is prose */
    bool has_content; /* it need not be calls */
    AllowedCalls calls;
    Term *after_first_call;
} Plan;

/* ---- What the request asks for ---- */

/* Undefined if it asks for text. */
static ct_value response_schema(ct_run *run, ct_value format) {
    ct_value type = ct_get(run, format, "type"), inner = ct_get(run, format, "json_schema");
    ct_value schema = ct_get(run, ct_is_mapping(inner) ? inner : format, "schema");
    if (!is_given(format) || string_is(type, "text"))
        return ct_undefined();
    if (string_is(type, "json_object"))
        return is_given(schema) ? schema : RECORD(run, "type", LITERAL("object"));
    if (!string_is(type, "json_schema"))
        return ct_fail_as(run, CT_ERROR_DATA,
                          "response_format must be a mapping whose type is \"text\", "
                          "\"json_object\" or \"json_schema\"");
    if (!ct_is_mapping(schema) && !is_type(schema, CT_BOOLEAN))
        return ct_fail_as(run, CT_ERROR_DATA, "response_format needs a json_schema with a schema");
    return schema;
}

/* A token that ends generation must not stand in a grammar, so it is left to be spelt. */
static ct_entries usable_tokens(ct_run *run, const ct_chat *chat, const Expectation *expectation) {
    ct_value description = expectation->description, usable = ct_map(run), ids = ct_map(run);
    ct_items stops = ct_items_at(run, description, "stop");
    put_all(run, ids, ct_token_ids(run, chat, description));
    put_all(run, ids, ct_get(run, description, "token_ids"));
    ct_entries all = ct_entries_of(run, ids);
    for (size_t i = 0; i < all.count; i++) {
        ct_entry token = all.values[i];
        bool is_usable = !is_blank(token.key) && is_type(token.value, CT_INTEGER);
        for (size_t j = 0; j < stops.count && is_usable; j++)
            is_usable = !ct_equal(run, stops.values[j], token.key);
        if (is_usable)
            ct_put(run, usable, token.key, token.value);
    }
    return ct_entries_of(run, usable);
}

/* ---- The parts of an answer ---- */

/* Undefined if the layout has no such gap. */
static ct_value gap_of(const Plan *plan, const char *key) {
    ct_value gap = ct_get(plan->grammar->run, plan->layout, key);
    return is_string(gap) ? ct_read_holes(plan->grammar->run, gap) : ct_undefined();
}

/* Free text can end in white space of its own. So a marker that follows it needs none before it,
 * and the model may leave that out. */
static ct_value gap_after_free_text(const Plan *plan, const char *key) {
    ct_value gap = gap_of(plan, key);
    if (!is_string(gap))
        return gap;
    ct_value rest = from(gap, skip_space(gap.as.bytes, end_of(gap)));
    return ct_is_marker(ct_first_unit(rest)) ? rest : gap;
}

static Term *gap_term(const Plan *plan, ct_value gap) {
    return is_string(gap) ? ct_filled_pattern(plan->grammar, gap, (Filling){0}) : NULL;
}

/* Each of these takes what comes before, since that may have to be in its first lexeme. */

static Term *calls_after(const Plan *plan, Term *before, ct_value gap) {
    if (!before || !is_string(gap))
        return NULL;
    Term *first = plan->json ? ct_call_beside_json(plan->grammar, &plan->calls, before, gap)
                             : ct_call_after(plan->grammar, &plan->calls, before, gap);
    return SEQUENCE(plan->grammar, first, plan->after_first_call);
}

/* Where only a name tells a call from prose, the two are mixed only if the template does so. */
static bool may_have_prose_before_calls(const Plan *plan) {
    ct_run *run = plan->grammar->run;
    ct_value shown = ct_get(run, plan->expectation->description, "layout");
    return !plan->calls.is_told_by_name || is_string(ct_get(run, shown, "content_to_calls"));
}

/* Prose can start with white space of its own, so it needs none after a marker. */
static ct_value gap_before_prose(ct_value gap) {
    if (!is_string(gap))
        return gap;
    ct_value solid = up_to(gap, skip_space_back(gap.as.bytes, end_of(gap)));
    return size_of(solid) == 0 || ct_is_marker(ct_last_piece(solid)) ? solid : gap;
}

static Term *content_after(const Plan *plan, Term *before, ct_value gap) {
    Grammar *grammar = plan->grammar;
    if (!plan->has_content)
        return NULL;
    if (plan->prose)
        gap = gap_before_prose(gap);
    Term *start = SEQUENCE(grammar, before, gap_term(plan, gap));
    ct_value ending = gap_after_free_text(plan, "after_content");
    Term *end = gap_term(plan, ending);
    if (is_blank(ending))
        end = plan->json ? optional_term(grammar, end) : empty_term(grammar);
    if (!plan->prose)
        return SEQUENCE(grammar, JOINED(grammar, start), plan->json, end);
    Term *prose = JOINED(grammar, start, plan->prose), *calls = NULL;
    if (may_have_prose_before_calls(plan))
        calls = calls_after(plan, prose, gap_after_free_text(plan, "content_to_calls"));
    return CHOICE(grammar, JOINED(grammar, prose, end), calls);
}

/* The template may not have shown the white space at some place, or may write it only at times. */
static Term *some_space(Grammar *grammar) {
    return ct_fixed_pattern(grammar, "space", "[ \\n]{0,2}");
}

typedef Term *PartAfter(const Plan *plan, Term *before, ct_value gap);

static Term *after_reasoning(const Plan *plan, Term *reasoning, const char *key, PartAfter *part) {
    Grammar *grammar = plan->grammar;
    ct_run *run = grammar->run;
    ct_value description = plan->expectation->description, gap = gap_after_free_text(plan, key);
    ct_value closer = trimmed(pattern_in(run, ct_get(run, description, "reasoning"), "close"));
    bool was_shown = is_string(ct_get(run, ct_get(run, description, "layout"), key));
    if (was_shown || size_of(closer) == 0 || !find_text(gap, closer))
        return part(plan, reasoning, gap);
    ct_value rest = text_after(gap, closer);
    Term *closed = SEQUENCE(grammar, reasoning, gap_term(plan, up_to(gap, rest.as.bytes)));
    return part(plan, SEQUENCE(grammar, closed, some_space(grammar)), rest);
}

static Term *reasoned_answer(const Plan *plan, ct_value opening, ct_value signs) {
    Grammar *grammar = plan->grammar;
    if (!is_string(opening))
        return NULL;
    Term *reasoning = JOINED(grammar, gap_term(plan, opening), ct_prose(grammar, signs));
    return CHOICE(grammar, after_reasoning(plan, reasoning, "reasoning_to_content", content_after),
                  after_reasoning(plan, reasoning, "reasoning_to_calls", calls_after));
}

static Term *new_answer(const Plan *plan, ct_value reasoning_signs) {
    Grammar *grammar = plan->grammar;
    Term *space = some_space(grammar);
    /* A line break that parts calls from content is not needed where there is no content. */
    ct_value before_calls = gap_of(plan, "before_calls");
    if (is_string(before_calls) && size_of(before_calls) && *before_calls.as.bytes == '\n')
        before_calls = from(before_calls, before_calls.as.bytes + 1);
    return CHOICE(grammar, reasoned_answer(plan, gap_of(plan, "before_reasoning"), reasoning_signs),
                  content_after(plan, plan->prose ? empty_term(grammar) : space,
                                gap_of(plan, "before_content")),
                  calls_after(plan, space, before_calls));
}

/* ---- An answer that the prompt has started ---- */

static bool holds_any(ct_run *run, ct_value text, ct_value signs) {
    ct_items items = ct_items_of(run, signs);
    for (size_t i = 0; i < items.count; i++)
        if (find_text(text, items.values[i]))
            return true;
    return false;
}

static Term *continued_answer(const Plan *plan, ct_value reasoning_signs) {
    Grammar *grammar = plan->grammar;
    ct_run *run = grammar->run;
    const Expectation *expectation = plan->expectation;
    ct_value reasoning = ct_get(run, expectation->description, "reasoning");
    ct_value opener = trimmed(ct_string_at(run, reasoning, "open"));
    ct_value closer = trimmed(ct_string_at(run, reasoning, "close"));
    ct_value started = expectation->started, call_signs = ct_list(run);
    bool has_opened = expectation->reasoning == REASONING_IS_OPEN ||
                      (size_of(opener) && find_text(started, opener));
    if (has_opened && (size_of(closer) == 0 || !find_text(started, closer)))
        return reasoned_answer(plan, LITERAL(""), reasoning_signs);
    if (has_opened)
        started = text_after(started, closer);
    ct_add_call_signs(run, call_signs, ct_get(run, expectation->description, "calls"),
                      ct_undefined());
    if (!plan->prose || holds_any(run, started, call_signs)) {
        ct_fail_as(
            run, CT_ERROR_DATA,
            "a grammar can continue a message in its reasoning or in its prose, but not in a "
            "call or in the JSON of a response_format");
        return NULL;
    }
    Term *nothing = empty_term(grammar);
    if (!plan->has_content)
        return calls_after(plan, nothing, gap_of(plan, "content_to_calls"));
    return content_after(plan, nothing, LITERAL(""));
}

/* ---- The whole ---- */

static void plan_calls(Plan *plan, ct_value signs) {
    Grammar *grammar = plan->grammar;
    ct_run *run = grammar->run;
    ct_value calls = ct_get(run, plan->expectation->description, "calls");
    CallableTools callable = ct_callable_tools(run, plan->expectation->variables);
    if (run->failed || ct_length(run, callable.tools) == 0)
        return;
    if (!is_given(calls)) {
        ct_fail_setting(run, CT_ERROR_DATA, "reply_format",
                        "the request has tools, but no format for tool calls is known, since this "
                        "template never writes one; give it with {setting}");
        return;
    }
    plan->calls = ct_allowed_calls(grammar, calls, callable.tools, signs);
    ct_value between = gap_of(plan, "call_to_call");
    Term *next = callable.allows_several && is_string(between)
                     ? ct_call_after(grammar, &plan->calls, empty_term(grammar), between)
                     : NULL;
    Term *end = CHOICE(grammar, JOINED(grammar, gap_term(plan, gap_of(plan, "after_calls"))),
                       JOINED(grammar, gap_term(plan, gap_of(plan, "after_several_calls"))));
    if (plan->has_content) {
        Term *late_prose = JOINED(grammar, gap_term(plan, gap_of(plan, "calls_to_content")),
                                  plan->prose, gap_term(plan, gap_of(plan, "after_content")));
        end = CHOICE(grammar, end, late_prose);
    }
    plan->after_first_call =
        ct_rule(grammar, "more", SEQUENCE(grammar, ct_repeat(grammar, next, 0, UNLIMITED), end));
}

static void plan_content(Plan *plan, ct_value signs) {
    Grammar *grammar = plan->grammar;
    ct_run *run = grammar->run;
    const Expectation *expectation = plan->expectation;
    ct_value schema = response_schema(run, ct_get(run, expectation->variables, "response_format"));
    plan->has_content = expectation->offer.choice != CHOICE_REQUIRED;
    if (is_undefined(schema)) {
        plan->prose = ct_prose(grammar, signs);
        return;
    }
    /* The signs with names have quotes in them, so no string of JSON can hold those. */
    ct_value markers = ct_list(run);
    ct_add_turn_signs(run, markers, expectation->description);
    ct_add_call_signs(run, markers, ct_get(run, expectation->description, "calls"), ct_undefined());
    grammar->subject = LITERAL("the schema of response_format");
    plan->json = ct_value_term(grammar, ct_json_spelling(grammar, true, markers), schema_of(schema),
                               JSON_ANY);
}

static Term *answer_term(Grammar *grammar, const Expectation *expectation) {
    ct_run *run = grammar->run;
    ct_value description = expectation->description;
    ct_value turn_signs = ct_list(run), all_signs = ct_list(run);
    ct_add_turn_signs(run, turn_signs, description);
    ct_add_turn_signs(run, all_signs, description);
    ct_add_call_signs(run, all_signs, ct_get(run, description, "calls"), expectation->offer.tools);
    /* A call inside reasoning is only a draft, if a closer shows where the reasoning ends. */
    bool has_closer = !is_blank(ct_get(run, ct_get(run, description, "reasoning"), "close"));
    ct_value reasoning_signs = has_closer ? turn_signs : all_signs;

    Plan plan = {grammar, expectation, .layout = ct_layout_after_prompt(run, expectation)};
    plan_content(&plan, all_signs);
    plan_calls(&plan, all_signs);
    if (run->failed)
        return NULL;
    return is_blank(expectation->started) ? new_answer(&plan, reasoning_signs)
                                          : continued_answer(&plan, reasoning_signs);
}

ct_value ct_chat_grammar(ct_run *run, const ct_chat *chat, ct_value conversation,
                         ct_value arguments, ct_value syntax) {
    Expectation expectation;
    Format format;
    ct_value result = failure();
    /* The reader's own check of the description, so that both refuse the same ones. */
    if (ct_expect_answer(run, chat, conversation, arguments, &expectation) &&
        ct_load_format(run, expectation.description, LITERAL(""), &format)) {
        Grammar grammar = ct_start_grammar(run);
        grammar.tokens = usable_tokens(run, chat, &expectation);
        result = ct_print_grammar(&grammar, answer_term(&grammar, &expectation), syntax);
    }
    return report_outcome(run) ? result : failure();
}
