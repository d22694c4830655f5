/* Describing where a template's turns start and end. */
#include "ext/chat/format/describe.h"

enum {
    MOST_SOURCE_TOKENS = 64
};

typedef struct Turns {
    Prober *prober;
    ct_value
        user_end;   /* the marker that ends a user's turn; "" if only the next turn's start does */
    ct_value stops; /* the tokens that end an assistant's */
} Turns;

/* Some tokens, such as `[e~[`, are not in any pair of brackets. */
static bool is_token(ct_value piece) {
    return ct_is_marker(piece) ||
           (size_of(piece) > 3 && skip_word(piece.as.bytes, end_of(piece)) == end_of(piece) &&
            strchr("<[]|", *piece.as.bytes) && strchr(">[]|", end_of(piece)[-1]));
}

static bool is_wrapper(const Prober *prober, ct_value piece) {
    return ct_contains(prober->run, prober->openers, piece);
}

/* A token that is in no pair of brackets may have a role right after it, as `]~b]user` has. */
static ct_value without_role(ct_value piece) {
    const char *end = end_of(piece);
    while (end > piece.as.bytes && is_word_byte(end[-1]))
        end--;
    return is_token(up_to(piece, end)) ? up_to(piece, end) : piece;
}

static void add_markers(const Prober *prober, ct_value list, ct_value text) {
    for (ct_value piece; size_of(piece = without_role(ct_take_piece(&text)));)
        if (is_token(piece) && !same_string(piece, trimmed(prober->reasoning_open)) &&
            !same_string(piece, prober->reasoning_close) &&
            !same_string(piece, LITERAL(UNKNOWN_BOS)) && !is_wrapper(prober, piece))
            ct_add_once(prober->run, list, piece);
}

/* The first piece that is known to end a turn; "" if there is none. */
static ct_value known_stop(const Turns *turns, ct_value text) {
    ct_run *run = turns->prober->run;
    ct_value eos = ct_string_at(run, turns->prober->tokens, "eos_token"), piece;
    while (size_of(piece = ct_take_piece(&text)) && !same_string(piece, eos) &&
           !same_string(piece, turns->user_end) && !ct_contains(run, turns->stops, piece))
        continue;
    return piece;
}

/* `tail` is what follows an answer at the end of a conversation, and `gap` what does before the
 * next message. With no `has_own_stop`, the model ends its turn by starting the next one. */
static void add_stops(const Turns *turns, ct_value tail, ct_value gap, bool has_own_stop) {
    ct_run *run = turns->prober->run;
    ct_value stop = known_stop(turns, tail), next = ct_without_prefix(gap, tail);
    if (is_blank(stop))
        stop = has_own_stop && is_token(ct_last_piece(tail)) ? ct_last_piece(tail)
                                                             : ct_take_piece(&next);
    if (is_token(stop))
        ct_add_once(run, turns->stops, stop);
    if (!find_text(gap, stop))
        ct_add_once(run, turns->stops, known_stop(turns, gap));
}

static ct_value gap_before_follower(Prober *prober, unsigned bits, ct_value after) {
    ct_value rest = text_after(ct_probe(prober, bits | WITH_FOLLOWER), after);
    return find_text(rest, PROBE_FOLLOWER) ? text_before(rest, PROBE_FOLLOWER) : LITERAL("");
}

/* What also stands between two calls does not end the turn. */
static void add_call_stops(const Turns *turns, bool has_own_stop) {
    ct_value last = ct_probe_value(PROBE_ARGUMENT_COUNT - 1),
             tail = text_after(ct_probe(turns->prober, WITH_CALL), last);
    ct_value both = text_after(ct_probe(turns->prober, WITH_CALL | WITH_SECOND_CALL), last);
    if (!has_own_stop || !find_text(both, PROBE_SECOND_NAME) ||
        !find_text(text_before(both, PROBE_SECOND_NAME), ct_last_piece(tail)))
        add_stops(turns, tail, gap_before_follower(turns->prober, WITH_CALL, last), has_own_stop);
}

void ct_add_source_tokens(const Prober *prober, ct_value list, ct_value start) {
    ct_value rest = prober->source;
    for (const char *found;
         (found = find_text(rest, start)) && ct_length(prober->run, list) < MOST_SOURCE_TOKENS;) {
        ct_value unit = ct_first_unit(from(rest, found));
        rest = from(rest, end_of(unit));
        if (size_of(unit) > 4 && memcmp(end_of(unit) - 2, "|>", 2) == 0)
            ct_add_once(prober->run, list, unit);
    }
}

/* Gives the text that opens an assistant's turn, and sets `user_end`. */
static ct_value split_header(Turns *turns, ct_value header) {
    ct_value asked = ct_probe(turns->prober, 0), rest = header, first = ct_take_piece(&rest);
    /* A marker that closes the text may come before the one that ends the turn. */
    for (ct_value ahead = rest; looks_like_closer(ct_take_piece(&ahead)) && !is_blank(ahead);)
        first = ct_take_piece(&rest);
    ct_value user_tail =
        is_string(asked) ? ct_common_prefix(header, asked) : up_to(header, header.as.bytes);
    ct_value opener = from(header, end_of(user_tail));
    turns->user_end =
        is_blank(user_tail) || is_blank(rest) || !is_token(first) ? LITERAL("") : first;
    /* Some templates add the generation prompt unasked, and some have none. */
    if (is_blank(opener))
        opener = is_blank(rest) ? header : rest;
    if (is_blank(opener))
        opener = turns->prober->reasoning_open;
    else if (!is_blank(turns->prober->reasoning_open))
        opener = text_before(opener, trimmed(turns->prober->reasoning_open));
    return from(opener, skip_space(opener.as.bytes, end_of(opener)));
}

/* In some templates the assistant goes on right after a call's result, with no header. */
static ct_value find_resumption(Prober *prober, ct_value opener) {
    ct_value rest = text_after(ct_probe(prober, WITH_CALL | WITH_FOLLOWER | WITH_PROMPT),
                               PROBE_FOLLOWER),
             last = ct_last_piece(rest);
    return is_token(last) && !find_text(rest, trimmed(opener)) &&
                   !same_string(last, prober->reasoning_close) &&
                   !same_string(last, trimmed(prober->reasoning_open))
               ? last
               : ct_undefined();
}

/* Adds the markers around a message of the system's, or of the developer's. */
static void add_instruction_markers(Prober *prober, ct_value tokens, unsigned role) {
    ct_value text = ct_render_probe(prober, role | WITHOUT_TOOLS);
    if (!find_text(text, PROBE_SYSTEM))
        return;
    add_markers(prober, tokens, ct_last_piece(text_before(text, PROBE_SYSTEM)));
    add_markers(prober, tokens, text_before(text_after(text, PROBE_SYSTEM), PROBE_QUESTION));
}

/* Adds the markers around a tool's result. `answer` says what the assistant wrote before it, and
 * `last_word` is the last word of that. The assistant's own markers are left out, since data sets
 * have calls as text. */
static void add_result_markers(Prober *prober, ct_value tokens, unsigned answer,
                               ct_value last_word) {
    ct_value whole = ct_probe(prober, answer | WITH_FOLLOWER | WITH_RESULT);
    if (!find_text(whole, PROBE_FOLLOWER))
        return;
    ct_value rest = find_text(whole, last_word) ? text_after(whole, last_word) : whole;
    ct_value tail = text_after(ct_probe(prober, answer), last_word);
    ct_value lead = text_before(rest, PROBE_FOLLOWER), last_marker = LITERAL("");
    for (ct_value piece; size_of(piece = ct_take_piece(&lead));) {
        if (is_token(piece))
            last_marker = piece;
        if (!find_text(tail, piece))
            add_markers(prober, tokens, piece);
    }
    /* Where a result has no opener of its own, the call's closer is what starts it. */
    add_markers(prober, tokens, last_marker);
    add_markers(prober, tokens, text_after(rest, PROBE_FOLLOWER));
}

ct_value ct_describe_turns(Prober *prober, bool has_calls) {
    ct_run *run = prober->run;
    Turns turns = {prober, LITERAL(""), ct_list(run)};
    ct_value turn = ct_probe(prober, WITH_CONTENT), tokens = ct_list(run);
    if (!find_text(turn, PROBE_CONTENT)) {
        ct_add_source_tokens(prober, tokens, LITERAL("<|"));
        return RECORD(run, "tokens", tokens);
    }
    ct_value header = prober->header, opener = split_header(&turns, header);
    if (is_token(ct_first_unit(opener)))
        prober->turn_opener = ct_first_unit(opener);
    ct_value tail = text_after(turn, PROBE_CONTENT),
             gap = gap_before_follower(prober, WITH_CONTENT | WITHOUT_TOOLS, PROBE_CONTENT);
    add_stops(&turns, tail, gap, true);
    if (has_calls)
        add_call_stops(&turns, !is_blank(tail));
    /* What follows the token that ends the turn is not the model's. */
    for (ct_value rest = tail, piece; size_of(piece = ct_take_piece(&rest));) {
        ct_add_once(run, prober->ends, piece);
        if (ct_contains(run, turns.stops, piece))
            break;
    }
    ct_items stops = ct_items_of(run, turns.stops);
    for (size_t i = 0; i < stops.count; i++) {
        ct_add_once(run, tokens, stops.values[i]);
        ct_add_once(run, prober->ends, stops.values[i]);
    }
    ct_add_once(run, prober->ends, ct_string_at(run, prober->tokens, "eos_token"));
    ct_add_source_tokens(prober, prober->ends, LITERAL("<|eo"));
    add_instruction_markers(prober, tokens, WITH_SYSTEM);
    add_instruction_markers(prober, tokens, WITH_DEVELOPER);
    add_result_markers(prober, tokens, WITH_CONTENT, PROBE_CONTENT);
    add_result_markers(prober, tokens, WITH_CALL, ct_probe_value(PROBE_ARGUMENT_COUNT - 1));
    add_markers(prober, tokens, header);
    add_markers(prober, tokens, gap);
    /* With no token to end it, an answer lasts until the user's next turn starts. */
    ct_value next = stops.count ? ct_undefined() : trimmed(gap);
    return RECORD(run, "open", opener, "close", turns.stops, "next", next, "resume",
                  has_calls ? find_resumption(prober, opener) : ct_undefined(), "tokens", tokens);
}
