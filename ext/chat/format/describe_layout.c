/* Describing the exact text that a template writes between the parts of an answer, and the tokens
 * at which its model stops. A reader forgives white space, but a grammar must have it right. */
#include "ext/chat/format/describe.h"
#include "runtime/text.h"

/* Undefined unless the text has both, in this order. */
static ct_value text_between(ct_value text, ct_value first, ct_value second) {
    ct_value rest = text_after(text, first);
    return find_text(rest, second) ? text_before(rest, second) : ct_undefined();
}

/* What stands before the first part of an answer. White space after an empty thought, which the
 * probe has left out, belongs to that thought. */
static ct_value text_before_part(Prober *prober, unsigned bits, ct_value answer, ct_value part) {
    if (!find_text(answer, part))
        return ct_undefined();
    ct_value lead = text_before(answer, part);
    ct_value whole = ct_without_prefix(ct_probe(prober, bits), prober->header);
    if (size_of(whole) > size_of(ct_probe_answer(prober, bits)))
        return from(lead, skip_space(lead.as.bytes, end_of(lead)));
    return lead;
}

/* What stands between the last part of an answer and the token that ends the turn. */
static ct_value text_before_stop(ct_value tail, ct_items turn_ends) {
    for (ct_value rest = tail, piece; size_of(piece = ct_take_piece(&rest));)
        for (size_t i = 0; i < turn_ends.count; i++)
            if (same_string(piece, turn_ends.values[i]))
                return up_to(tail, piece.as.bytes);
    return up_to(tail, skip_space_back(tail.as.bytes, end_of(tail)));
}

static void set_gap(ct_run *run, ct_value layout, const char *key, ct_value gap) {
    if (is_string(gap))
        ct_set(run, layout, key, ct_spell_holes(run, gap));
}

static void describe_call_gaps(Prober *prober, ct_value layout, ct_items turn_ends) {
    ct_run *run = prober->run;
    ct_value call = prober->call, one = ct_outline_of(prober, 0);
    set_gap(run, layout, "before_calls", text_before_part(prober, WITH_CALL, one, call));
    set_gap(run, layout, "reasoning_to_calls",
            text_between(ct_outline_of(prober, WITH_REASONING), PROBE_REASONING, call));
    set_gap(run, layout, "content_to_calls",
            text_between(ct_outline_of(prober, WITH_CONTENT), PROBE_CONTENT, call));
    set_gap(run, layout, "calls_to_content",
            text_between(ct_outline_of(prober, WITH_CONTENT), call, PROBE_CONTENT));
    ct_value two = ct_outline_of(prober, WITH_SECOND_CALL), between = text_between(two, call, call);
    set_gap(run, layout, "call_to_call", between);
    ct_value after_one = text_before_stop(text_after(one, call), turn_ends);
    ct_value after_two = text_before_stop(text_after(text_after(two, call), call), turn_ends);
    set_gap(run, layout, "after_calls", after_one);
    if (is_string(between) && !same_string(after_one, after_two))
        set_gap(run, layout, "after_several_calls", after_two);
}

ct_value ct_describe_layout(Prober *prober, unsigned reasoning_bits, ct_items turn_ends) {
    ct_run *run = prober->run;
    ct_value layout = ct_map(run), answer = ct_probe_answer(prober, WITH_CONTENT);
    if (reasoning_bits && !is_blank(prober->reasoning_open)) {
        ct_value reasoned = ct_without_prefix(ct_probe(prober, reasoning_bits), prober->header);
        set_gap(run, layout, "before_reasoning", text_before(reasoned, PROBE_REASONING));
        set_gap(run, layout, "reasoning_to_content",
                text_between(reasoned, PROBE_REASONING, PROBE_CONTENT));
    }
    set_gap(run, layout, "before_content",
            text_before_part(prober, WITH_CONTENT, answer, PROBE_CONTENT));
    set_gap(run, layout, "after_content",
            text_before_stop(text_after(answer, PROBE_CONTENT), turn_ends));
    if (is_string(prober->call))
        describe_call_gaps(prober, layout, turn_ends);
    return layout;
}

ct_value ct_describe_stops(Prober *prober, ct_items turn_ends) {
    ct_run *run = prober->run;
    ct_value stops = ct_list(run);
    for (size_t i = 0; i < turn_ends.count; i++) {
        bool is_inside_answers = same_string(turn_ends.values[i], prober->reasoning_close) ||
                                 find_text(prober->call, turn_ends.values[i]);
        if (!is_inside_answers && !string_is(turn_ends.values[i], UNKNOWN_EOS))
            ct_add_once(run, stops, turn_ends.values[i]);
    }
    ct_value eos = ct_string_at(run, prober->tokens, "eos_token");
    if (!string_is(eos, UNKNOWN_EOS))
        ct_add_once(run, stops, eos);
    ct_add_source_tokens(prober, stops, LITERAL("<|eo"));
    return stops;
}
