/* Building the answer from what the three readers find. */
#include <strings.h>

#include "ext/chat/api/api.h"
#include "ext/chat/runs.h"

enum {
    MOST_CALLS = 256
};

ct_value ct_decoder_keep(Decoder *decoder, ct_value value) {
    return ct_copy_between(decoder->scratch, decoder->run, value);
}

static ct_value joined(Decoder *decoder, ct_value kept, ct_value piece) {
    return decoder->run->failed
               ? LITERAL("")
               : ct_concatenate(decoder->run, (ct_value[]){kept, ct_decoder_keep(decoder, piece)},
                                2);
}

void ct_decode_text(Decoder *decoder, ct_value text) {
    if (is_string(text) && size_of(text))
        decoder->has_text = decoder->answer->write(decoder->run, text.as.bytes, size_of(text));
}

void ct_decode_thinking(Decoder *decoder, ct_value text) {
    if (is_string(text) && size_of(text))
        decoder->has_thinking = decoder->answer->think(decoder->run, text.as.bytes, size_of(text));
}

void ct_decode_thinking_break(Decoder *decoder) {
    if (decoder->has_thinking)
        ct_decode_thinking(decoder, LITERAL("\n\n"));
}

/* A refusal is all that the user will get, so it is the text as well. */
void ct_decode_refusal(Decoder *decoder, ct_value text) {
    Answer *answer = decoder->answer;
    if (!is_string(text) || size_of(text) == 0)
        return;
    answer->refusal =
        joined(decoder, is_string(answer->refusal) ? answer->refusal : LITERAL(""), text);
    ct_decode_text(decoder, text);
}

/* ---- Calls ---- */

int ct_decode_call(Decoder *decoder, ct_value index, ct_value id, ct_value name) {
    ct_run *run = decoder->run;
    Answer *answer = decoder->answer;
    if (answer->calls.count >= MOST_CALLS || answer->calls.count != decoder->open.count)
        ct_fail_as(run, CT_ERROR_DATA, "the completion has over %d tool calls", MOST_CALLS);
    ToolCall call = {.id = ct_decoder_keep(decoder, id),
                     .name = ct_decoder_keep(decoder, name),
                     .arguments = LITERAL(""),
                     .offset = answer->length};
    bool is_added =
        !run->failed &&
        PUSH(run, decoder->open, (OpenCall){.index = is_integer(index) ? index : ct_none()}) &&
        PUSH(run, answer->calls, call);
    return is_added ? (int)answer->calls.count - 1 : -1;
}

int ct_find_open_call(const Decoder *decoder, ct_value index) {
    int position = (int)decoder->open.count - 1;
    while (position >= 0 && is_integer(index) &&
           !ct_equal(decoder->run, decoder->open.items[position].index, index))
        position--;
    return position;
}

static bool extends(ct_value text, ct_value start) {
    return size_of(text) >= size_of(start) &&
           same_bytes(text.as.bytes, start.as.bytes, size_of(start));
}

void ct_decode_arguments(Decoder *decoder, int position, ct_value piece) {
    piece = ct_is_mapping(piece) ? ct_to_json(decoder->scratch, piece) : piece;
    if (position < 0 || decoder->run->failed || !is_string(piece) || size_of(piece) == 0)
        return;
    ToolCall *call = &decoder->answer->calls.items[position];
    OpenCall *open = &decoder->open.items[position];
    /* Some servers start with empty arguments, and some end with all of them again. */
    if (open->is_whole && piece.as.bytes[0] == '{' &&
        (string_is(call->arguments, "{}") || same_string(call->arguments, piece))) {
        call->arguments = LITERAL("");
        *open = (OpenCall){.index = open->index};
    }
    /* Others send all so far in each piece. That shows at the end, when the pieces do not add up.
     */
    bool repeats =
        size_of(call->arguments) == 0 || (is_string(open->latest) && extends(piece, open->latest));
    open->latest = repeats ? ct_decoder_keep(decoder, piece) : ct_undefined();
    for (const char *at = piece.as.bytes; at < end_of(piece); at++)
        open->is_whole =
            closes_json(&open->nesting, *at) || (open->is_whole && (unsigned char)*at <= ' ');
    if (size_of(call->arguments) + size_of(piece) > decoder->run->limits.reply)
        ct_fail_limit(decoder->run, "the size of the reply passes", decoder->run->limits.reply,
                      "reply");
    call->arguments = joined(decoder, call->arguments, piece);
}

/* ---- The rest ---- */

void ct_decode_item(Decoder *decoder, const char *api, ct_value item) {
    ct_run *run = decoder->run;
    if (is_undefined(decoder->answer->provider))
        decoder->answer->provider = RECORD(run, "api", ct_cstring(run, api), "items", ct_list(run));
    ct_append(run, ct_get(run, decoder->answer->provider, "items"), item);
}

void ct_decode_usage(Decoder *decoder, ct_value input, ct_value output, ct_value cached) {
    static const char *const names[] = {"input_tokens", "output_tokens", "cached_tokens"};
    const ct_value counts[] = {input, output, cached};
    ct_value *usage = &decoder->answer->usage;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!is_type(counts[i], CT_INTEGER))
            continue;
        *usage = is_undefined(*usage) ? ct_map(decoder->run) : *usage;
        ct_set(decoder->run, *usage, names[i], counts[i]);
    }
}

static Finish finish_for(ct_value reason) {
    static const char *const words[] = {
        [FINISH_COMPLETE] =
            "stop tool_calls function_call end_turn tool_use stop_sequence completed "
            "complete tool_call eos eos_token",
        [FINISH_LENGTH] =
            "length max_tokens max_output_tokens model_length model_context_window_exceeded",
        [FINISH_FILTERED] = "content_filter content_filtered refusal safety sensitive recitation "
                            "prohibited_content guardrail_intervened",
    };
    for (Finish finish = FINISH_COMPLETE; finish < FINISH_CUT; finish++)
        for (const char *word = words[finish]; *word;
             word += strcspn(word, " "), word += *word == ' ')
            if (strcspn(word, " ") == size_of(reason) &&
                strncasecmp(word, reason.as.bytes, size_of(reason)) == 0)
                return finish;
    return FINISH_CUT;
}

void ct_decode_finish(Decoder *decoder, ct_value reason) {
    Answer *answer = decoder->answer;
    /* Servers always have the field, so a whole answer without it was written by hand. */
    reason = is_undefined(reason) && !decoder->is_stream ? LITERAL("stop") : reason;
    /* Once it is known to be cut, a later event does not make it whole. */
    if (!is_string(reason) || size_of(reason) == 0 ||
        (size_of(answer->reason) && answer->finish != FINISH_COMPLETE))
        return;
    answer->reason = ct_decoder_keep(decoder, reason);
    answer->finish = finish_for(reason);
    decoder->has_ended = true;
}

void ct_decode_error(Decoder *decoder, ct_value error) {
    ct_run *scratch = decoder->scratch;
    ct_value message = unless_empty(scratch, ct_get(scratch, error, "message"));
    message = is_given(message) ? message : error;
    message = is_string(message) ? message : ct_to_json(scratch, message);
    ct_fail_as(decoder->run, CT_ERROR_DATA, "the server answered with an error: %.*s",
               STRING_ARGS(message));
}
