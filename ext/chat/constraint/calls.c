/* The terms for whole calls. */
#include "ext/chat/constraint/calls.h"

#include "runtime/json.h"
#include "runtime/text.h"

/* ---- Patterns ---- */

static Term *hole_term(Grammar *grammar, Hole hole, Filling filling) {
    switch (hole) {
    case HOLE_NAME:
        return filling.name;
    case HOLE_KEY:
        return filling.key;
    case HOLE_WORD:
        return filling.word ? filling.word : ct_fixed_pattern(grammar, "word", "[a-z]{1,16}");
    case HOLE_ID:
        return ct_fixed_pattern(grammar, "id", "[A-Za-z0-9_-]{1,64}");
    case HOLE_NUMBER:
        return ct_fixed_pattern(grammar, "counter", "\\d{1,4}");
    default:
        return filling.any ? filling.any : empty_term(grammar);
    }
}

Term *ct_filled_pattern(Grammar *grammar, ct_value pattern, Filling filling) {
    Terms parts = {0};
    for (;;) {
        ct_value lead = lead_of(pattern);
        PUSH(grammar->run, parts, ct_marked_text(grammar, lead));
        if (size_of(lead) == size_of(pattern))
            return ct_sequence(grammar, parts.items, parts.count);
        PUSH(grammar->run, parts, hole_term(grammar, (Hole)*end_of(lead), filling));
        pattern = from(pattern, end_of(lead) + 1);
    }
}

/* The pattern of a `{call}`. A description that was written by hand may give only its keys. */
static ct_value object_pattern(ct_run *run, ct_value calls) {
    ct_value shown = pattern_in(run, calls, "object"), keys = ct_get(run, calls, "keys");
    ct_value name = ct_string_at(run, keys, "name"),
             arguments = ct_string_at(run, keys, "arguments");
    if (size_of(shown))
        return shown;
    if (size_of(name) == 0)
        return ct_read_holes(run, LITERAL("{\"{name}\": {arguments}}"));
    if (size_of(arguments) == 0)
        arguments = LITERAL("arguments");
    ct_value spelled = ct_format(run, "{\"%.*s\": \"{name}\", \"%.*s\": {arguments}}",
                                 STRING_ARGS(name), STRING_ARGS(arguments));
    return run->failed ? shown : ct_read_holes(run, spelled);
}

ct_value ct_call_patterns(ct_run *run, ct_value calls) {
    ct_value given = ct_get(run, calls, "call"), patterns = ct_list(run);
    ct_value id = pattern_in(run, calls, "id");
    ct_items items = ct_is_list(given) ? ct_items_of(run, given) : (ct_items){&given, 1};
    for (size_t i = 0; i < items.count && is_string(items.values[i]) && !run->failed; i++) {
        ct_value pattern = ct_replace_text(run, ct_read_holes(run, items.values[i]),
                                           ct_hole(HOLE_CALL), object_pattern(run, calls));
        if (size_of(id))
            pattern = ct_replace_text(run, pattern, ct_hole(HOLE_ID), id);
        ct_append(run, patterns, pattern);
    }
    return patterns;
}

/* ---- The calls of all tools ---- */

/* For each tool, the term for its arguments. */
static Terms arguments_of(Grammar *grammar, ct_value calls, ct_entries tools,
                          ct_value prose_signs) {
    ct_run *run = grammar->run;
    ct_items separators = ct_items_at(run, calls, "json_separators");
    bool has_lines = separators.count && find_text(separators.values[0], LITERAL("\n"));
    bool is_one_object = size_of(ct_string_at(run, calls, "argument")) == 0;
    const Spelling *json = ct_json_spelling(grammar, has_lines, ct_list(run));
    const MemberStyle *style =
        is_one_object ? NULL : ct_argument_style(grammar, calls, prose_signs);
    Terms terms = {0};
    for (size_t i = 0; i < tools.count && !run->failed; i++) {
        ct_entry tool = tools.values[i];
        PUSH(run, terms,
             style ? ct_arguments_term(grammar, style, tool.key, tool.value)
                   : ct_arguments_object(grammar, json, tool.key, tool.value));
    }
    return terms;
}

static CallTerms form_of(Grammar *grammar, ct_value pattern, Filling filling, ct_entries tools,
                         Terms arguments) {
    ct_run *run = grammar->run;
    ct_value hole = ct_hole(HOLE_ARGUMENTS), head = text_before(pattern, hole);
    CallTerms form = {.lead = lead_of(head), .is_reordered = filling.word != NULL};
    head = from(head, end_of(form.lead));
    Terms wholes = {0};
    for (size_t i = 0; i < arguments.count && !run->failed; i++) {
        filling.name = ct_text_term(grammar, tools.values[i].key);
        Term *own_head = JOINED(grammar, ct_filled_pattern(grammar, head, filling));
        Term *foot =
            JOINED(grammar, ct_filled_pattern(grammar, text_after(pattern, hole), filling));
        Term *tail = ct_rule(grammar, "tail", SEQUENCE(grammar, arguments.items[i], foot));
        /* A pattern with no place for arguments is for the calls that have none. */
        if (!find_text(pattern, hole))
            tail = tail && arguments.items[i]->may_be_empty ? foot : NULL;
        PUSH(run, form.heads, own_head);
        PUSH(run, form.tails, tail);
        PUSH(run, wholes, SEQUENCE(grammar, own_head, tail));
    }
    form.rest = ct_rule(grammar, "call", ct_choice(grammar, wholes.items, wholes.count));
    return form;
}

/* A template may put the recipient before a header, as in `to={name}<|channel|>tools json`, while
 * its model puts it inside: `<|channel|>{word} to={name}{any}`. A grammar without that order would
 * never let the model call. This finds the header's words for it; false for any other pattern. */
static bool fill_reordered(Grammar *grammar, ct_value first, ct_value pattern, Filling *filling) {
    ct_value opener = lead_of(pattern), header = text_after(first, opener);
    if (!ct_is_marker(opener) || size_of(opener) == size_of(pattern) ||
        *end_of(opener) != HOLE_WORD || size_of(header) == 0)
        return false;
    ct_value words = ct_take_piece(&header), word = ct_first_unit(words);
    filling->word = ct_text_term(grammar, word);
    filling->any = optional_term(grammar, ct_text_term(grammar, from(words, end_of(word))));
    return true;
}

AllowedCalls ct_allowed_calls(Grammar *grammar, ct_value calls, ct_value tools,
                              ct_value prose_signs) {
    ct_run *run = grammar->run;
    AllowedCalls allowed = {.is_told_by_name = ct_is_told_by_name(run, calls)};
    ct_entries entries = ct_entries_of(run, tools);
    ct_items patterns = ct_items_of(run, ct_call_patterns(run, calls));
    Terms arguments = arguments_of(grammar, calls, entries, prose_signs);
    for (size_t i = 0; i < patterns.count && !run->failed; i++) {
        Filling filling = {0};
        ct_value pattern = patterns.values[i];
        if (i == 0 || !find_text(pattern, ct_hole(HOLE_ARGUMENTS)) ||
            fill_reordered(grammar, patterns.values[0], pattern, &filling))
            PUSH(run, allowed.forms, form_of(grammar, pattern, filling, entries, arguments));
    }
    return allowed;
}

/* ---- A call in its place ---- */

Term *ct_call_after(Grammar *grammar, const AllowedCalls *allowed, Term *before, ct_value gap) {
    ct_run *run = grammar->run;
    Terms choices = {0};
    for (size_t i = 0; i < allowed->forms.count; i++) {
        const CallTerms *form = &allowed->forms.items[i];
        /* A reordered header starts with a marker, which needs no space before it. */
        ct_value own_gap =
            form->is_reordered ? up_to(gap, skip_space_back(gap.as.bytes, end_of(gap))) : gap;
        Term *lead = JOINED(grammar, before, ct_filled_pattern(grammar, own_gap, (Filling){0}),
                            ct_marked_text(grammar, form->lead));
        if (!allowed->is_told_by_name) {
            PUSH(run, choices, SEQUENCE(grammar, lead, form->rest));
            continue;
        }
        /* Up to the name, this could still be prose. So the name must be in the same lexeme. */
        for (size_t j = 0; j < form->tails.count; j++)
            PUSH(run, choices,
                 SEQUENCE(grammar, JOINED(grammar, lead, form->heads.items[j]),
                          form->tails.items[j]));
    }
    return ct_choice(grammar, choices.items, choices.count);
}

/* JSON text, cut into the lexemes that any other JSON has. */
static Term *in_json_lexemes(Grammar *grammar, ct_value text) {
    Terms lexemes = {0};
    JsonNesting nesting = {0};
    const char *start = text.as.bytes;
    for (const char *at = start; at < end_of(text); at++) {
        closes_json(&nesting, *at);
        bool has_space_next = at + 1 < end_of(text) && is_layout(at[1]);
        if (at + 1 < end_of(text) && (nesting.in_string || has_space_next))
            continue;
        PUSH(grammar->run, lexemes, ct_text_term(grammar, substring(text, start, at + 1)));
        start = at + 1;
    }
    return ct_sequence(grammar, lexemes.items, lexemes.count);
}

Term *ct_call_beside_json(Grammar *grammar, const AllowedCalls *allowed, Term *before,
                          ct_value gap) {
    ct_run *run = grammar->run;
    const CallTerms *form = allowed->forms.items;
    if (!form || !allowed->is_told_by_name || !is_blank(gap) || size_of(form->lead) == 0 ||
        *form->lead.as.bytes != '{')
        return ct_call_after(grammar, allowed, before, gap);
    Terms choices = {0};
    for (size_t i = 0; i < form->tails.count && !run->failed; i++) {
        Term *head = JOINED(grammar, ct_text_term(grammar, form->lead), form->heads.items[i]);
        if (head && head->kind == TERM_TEXT)
            head = in_json_lexemes(grammar, head->as.text);
        PUSH(run, choices, SEQUENCE(grammar, head, form->tails.items[i]));
    }
    return SEQUENCE(grammar, JOINED(grammar, before, ct_text_term(grammar, gap)),
                    ct_choice(grammar, choices.items, choices.count));
}
