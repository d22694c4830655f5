/* Describing how a template writes content and reasoning, and what it can do. */
#include "ext/chat/format/describe.h"

enum {
    MOST_PROBE_STEPS = 4 << 20,
    MOST_MEMORY = 256 << 20,
};

/* A list of parts that the template printed whole, as JSON or in Python's notation, does not count.
 */
static bool shows(ct_value text, ct_value word) {
    return find_text(text, word) && !find_text(text, LITERAL("{'type': 't")) &&
           !find_text(text, LITERAL("{\"type\": \"t"));
}

/* Gives the turn of an answer that has only content; undefined if the template writes none. */
static ct_value find_manner(Prober *prober) {
    static const unsigned manners[] = {
        0, WITH_SYSTEM, WITH_PARTS, WITHOUT_TOOLS, WITHOUT_TOOLS | WITH_PARTS, WITHOUT_NULLS};
    for (size_t i = 0; i < COUNT_OF(manners); i++) {
        prober->manner = manners[i];
        ct_value turn = ct_probe(prober, WITH_CONTENT);
        if (shows(turn, PROBE_CONTENT))
            return turn;
    }
    prober->manner = 0;
    return ct_undefined();
}

/* Gives the bits of a probe whose reasoning the template writes; 0 if there is none. Some write it
 * only before a call. */
static unsigned find_reasoning(Prober *prober, bool has_calls) {
    static const unsigned manners[] = {0, WITH_THINKING_ON, WITH_PARTS,
                                       WITH_PARTS | WITH_THINKING_ON};
    for (size_t i = 0; i < COUNT_OF(manners); i++)
        for (int with_call = 0; with_call <= has_calls; with_call++) {
            unsigned bits = manners[i] | WITH_REASONING | (with_call ? WITH_CALL : WITH_CONTENT);
            if (shows(ct_probe(prober, bits), PROBE_REASONING)) {
                prober->manner |= manners[i] & WITH_THINKING_ON;
                return bits;
            }
        }
    return 0;
}

/* A common prefix, but for white space. */
static ct_value shared_start(ct_value text, ct_value other) {
    for (ct_value rest = text;;) {
        rest = from(rest, skip_space(rest.as.bytes, end_of(rest)));
        other = from(other, skip_space(other.as.bytes, end_of(other)));
        ct_value shared = ct_common_prefix(rest, other);
        if (size_of(shared) == 0)
            return up_to(text, rest.as.bytes);
        rest = from(rest, end_of(shared));
        other = from(other, other.as.bytes + size_of(shared));
    }
}

/* The header is what the prompt and every kind of answer start with. */
static ct_value find_header(Prober *prober, unsigned reasoning_bits, bool has_calls) {
    const unsigned probes[] = {WITH_PROMPT, has_calls ? WITH_CALL : 0, reasoning_bits};
    ct_value header = ct_probe(prober, WITH_CONTENT);
    header = is_string(header) ? text_before(header, PROBE_CONTENT) : LITERAL("");
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        ct_value other = probes[i] ? ct_probe(prober, probes[i]) : ct_undefined();
        ct_value shared = is_string(other) ? shared_start(header, other) : header;
        /* A few templates end the last question in a way of its own, which tells nothing. */
        header = probes[i] == WITH_PROMPT && is_blank(shared) && !is_blank(other) ? header : shared;
    }
    return header;
}

/* ---- Reasoning ---- */

/* The opener where all answers have it, so that it is the end of the header. It may be a marker and
 * a word, as in `<|channel>thought`. */
static ct_value last_opener(ct_value header) {
    ct_value last = ct_last_piece(header), earlier = ct_last_piece(up_to(header, last.as.bytes));
    bool is_joined =
        !ct_is_marker(last) && ct_is_marker(earlier) && end_of(earlier) == last.as.bytes;
    return from(header, is_joined ? earlier.as.bytes : last.as.bytes);
}

static void read_written_reasoning(Prober *prober, unsigned bits) {
    ct_value answer = ct_probe_answer(prober, bits), gap = text_after(answer, PROBE_REASONING);
    /* Reasoning that follows the content cannot be told from it in a stream. */
    if (!find_text(gap, bits & WITH_CALL ? ct_probe_key(0) : PROBE_CONTENT))
        return;
    ct_value opener = text_before(answer, PROBE_REASONING);
    ct_value lead = text_before(ct_probe_answer(prober, WITH_CONTENT), PROBE_CONTENT);
    gap = text_before(text_before(text_before(gap, PROBE_CONTENT), PROBE_NAME), PROBE_ID);
    if (is_blank(opener)) {
        opener = last_opener(prober->header);
        prober->header = up_to(prober->header, opener.as.bytes);
    } else if (!is_blank(lead) && !find_text(lead, trimmed(opener)) && !looks_like_closer(lead) &&
               is_blank(ct_without_prefix(gap, lead))) {
        /* It has no closer: it lasts until the content's opener, or a call. */
        prober->reasoning_open = opener;
        return;
    }
    prober->reasoning_open = opener;
    prober->reasoning_close = ct_take_piece(&gap);
    if (bits & WITH_CALL)
        return;
    lead = text_before(ct_probe_answer(prober, WITH_CONTENT), PROBE_CONTENT);
    ct_add_once(prober->run, is_blank(lead) ? prober->openers : prober->separators,
                ct_without_suffix(gap, lead));
}

/* Takes a marker for one of a pair such as `<think>` and `</think>`. */
static bool take_pair(Prober *prober, ct_value marker) {
    if (!ct_is_marker(marker) || !strchr("<[", marker.as.bytes[0]))
        return false;
    ct_value name = from(marker, marker.as.bytes + 1 + (marker.as.bytes[1] == '/'));
    if (!is_word_byte(*name.as.bytes))
        return false;
    prober->reasoning_open = ct_format(prober->run, "%c%.*s", *marker.as.bytes, STRING_ARGS(name));
    prober->reasoning_close =
        ct_format(prober->run, "%c/%.*s", *marker.as.bytes, STRING_ARGS(name));
    return true;
}

/* A template that never writes reasoning may still open it in the prompt, prefill it empty, or cut
 * it out of the history. */
static void read_unwritten_reasoning(Prober *prober, ct_value turn) {
    static const unsigned modes[] = {0, WITH_THINKING_ON, WITH_THINKING_OFF};
    ct_value asked = ct_probe(prober, 0);
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        ct_value prompt = ct_probe(prober, WITH_PROMPT | modes[i]);
        ct_value last = is_string(prompt) ? ct_last_piece(prompt) : LITERAL("");
        if (!find_text(turn, last) && !find_text(asked, last) && take_pair(prober, last))
            return;
    }
    for (ct_value rest = prober->source; size_of(rest = text_after(rest, LITERAL(".split(")));) {
        ct_value marker = ct_first_unit(from(rest, end_of(ct_first_unit(rest))));
        if (size_of(marker) > 2 && marker.as.bytes[1] == '/' && take_pair(prober, marker))
            return;
    }
    ct_value lead = text_before(turn, PROBE_CONTENT), closer = ct_last_piece(lead);
    if (take_pair(prober, closer) &&
        !(same_string(closer, prober->reasoning_close) &&
          same_string(ct_last_piece(up_to(lead, closer.as.bytes)), prober->reasoning_open)))
        prober->reasoning_open = prober->reasoning_close = LITERAL("");
}

/* ---- The whole ---- */

/* Whether a prompt and its answer start the next turn's prompt. */
static bool keeps_prefix(Prober *prober, unsigned reasoning_bits) {
    unsigned answer = reasoning_bits ? reasoning_bits : WITH_CONTENT;
    ct_value prompt = ct_render_probe(prober, WITH_PROMPT), turn = ct_render_probe(prober, answer),
             next = ct_render_probe(prober, answer | WITH_FOLLOWER | WITH_PROMPT);
    if (!is_string(prompt) || !is_string(turn) || !is_string(next))
        return false;
    return find_text(turn, prompt) == turn.as.bytes &&
           find_text(next, up_to(turn, end_of(trimmed(turn)))) == next.as.bytes;
}

static ct_value describe_abilities(Prober *prober, bool has_calls, bool is_parallel,
                                   unsigned reasoning_bits) {
    ct_run *run = prober->run;
    ct_value prompt = ct_render_probe(prober, WITH_SYSTEM | WITH_PROMPT);
    ct_value can =
        RECORD(run, "system", ct_boolean(find_text(prompt, PROBE_SYSTEM)), "tools",
               ct_boolean(has_calls || find_text(prompt, PROBE_NAME)), "parallel_calls",
               ct_boolean(is_parallel), "reasoning", ct_boolean(!is_blank(prober->reasoning_open)),
               "stable_prefix", ct_boolean(keeps_prefix(prober, reasoning_bits)));
    ct_describe_requests(prober, can, has_calls, reasoning_bits);
    return can;
}

static ct_value missing_tokens(Prober *prober) {
    ct_value whole = ct_render_probe(prober, WITH_CONTENT), names = ct_list(prober->run);
    if (find_text(whole, LITERAL(UNKNOWN_BOS)))
        ct_append(prober->run, names, LITERAL("bos_token"));
    if (find_text(whole, LITERAL(UNKNOWN_EOS)))
        ct_append(prober->run, names, LITERAL("eos_token"));
    return names;
}

static Prober start_prober(ct_run *run, const ct_template *compiled, ct_value source,
                           ct_value tokens) {
    run->limits.steps = MOST_PROBE_STEPS;
    run->limits.memory = MOST_MEMORY;
    ct_set_now(run, ct_now(run));
    tokens = ct_map_copy(run, tokens);
    if (is_undefined(ct_get(run, tokens, "bos_token")))
        ct_set(run, tokens, "bos_token", LITERAL(UNKNOWN_BOS));
    if (is_undefined(ct_get(run, tokens, "eos_token")))
        ct_set(run, tokens, "eos_token", LITERAL(UNKNOWN_EOS));
    return (Prober){.run = run,
                    .compiled = compiled,
                    .source = source,
                    .tokens = tokens,
                    .turn_opener = LITERAL(""),
                    .reasoning_open = LITERAL(""),
                    .reasoning_close = LITERAL(""),
                    .outputs = ct_map(run),
                    .openers = ct_list(run),
                    .separators = ct_list(run),
                    .ends = ct_list(run)};
}

static ct_value describe_reasoning(const Prober *prober) {
    if (is_blank(prober->reasoning_open))
        return ct_undefined();
    return RECORD(prober->run, "open", trimmed(prober->reasoning_open), "close",
                  is_blank(prober->reasoning_close) ? ct_undefined() : prober->reasoning_close);
}

/* The template's own words for why it cannot write a call; undefined if it did not fail. */
static ct_value find_call_failure(Prober *prober) {
    prober->failure = ct_undefined();
    ct_render_messages(prober, ct_probe_messages(prober, WITH_CALL), WITH_CALL);
    return prober->failure;
}

ct_value ct_describe(ct_run *run, const ct_template *compiled, ct_value source, ct_value tokens) {
    Prober prober = start_prober(run, compiled, source, tokens);
    ct_value turn = find_manner(&prober);
    bool has_calls = ct_find_call_manner(&prober), is_parallel = false;
    unsigned reasoning_bits = find_reasoning(&prober, has_calls);
    prober.header = find_header(&prober, reasoning_bits, has_calls);
    if (reasoning_bits)
        read_written_reasoning(&prober, reasoning_bits);
    if (is_blank(prober.reasoning_open) && is_string(turn))
        read_unwritten_reasoning(&prober, turn);
    ct_value answer = ct_probe_answer(&prober, WITH_CONTENT);
    if (find_text(answer, PROBE_CONTENT))
        ct_add_once(run, prober.openers, text_before(answer, PROBE_CONTENT));
    ct_value turns = ct_describe_turns(&prober, has_calls);
    ct_value calls = has_calls ? ct_describe_calls(&prober, &is_parallel) : ct_undefined();
    ct_value stops = ct_describe_stops(&prober, ct_items_at(run, turns, "close"));
    return RECORD(run, "reasoning", describe_reasoning(&prober), "content_openers", prober.openers,
                  "calls", calls, "call_failure",
                  has_calls ? ct_undefined() : find_call_failure(&prober), "separators",
                  prober.separators, "ends", prober.ends, "stop", stops, "layout",
                  ct_describe_layout(&prober, reasoning_bits, ct_items_at(run, turns, "close")),
                  "turns", turns, "missing_tokens", missing_tokens(&prober), "can",
                  describe_abilities(&prober, has_calls, is_parallel, reasoning_bits));
}
