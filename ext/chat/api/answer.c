/* Building the answer from what the three readers find. */
#include "ext/chat/api/decoder.h"
#include "ext/chat/runs.h"
#include "runtime/unicode.h"

/* ---- Keeping values ---- */

ct_value ct_decoder_keep(Decoder *decoder, ct_value value) {
    return ct_copy_between(decoder->scratch, decoder->run, value);
}

/* Whether a field of an object in an answer goes back in a request. */
static bool is_taken_back(ct_run *run, ct_value object, ct_entry field) {
    /* The SDKs' helpers add the parsed ones. */
    if (ct_is_one_of(field.key, "created_by parsed parsed_arguments parsed_output"))
        return false;
    if (string_is(field.key, "file_id") && is_given(ct_get(run, object, "cited_text")))
        return false;
    if (!is_none(field.value))
        return true;
    /* A request needs a few fields even if they are null. */
    if (is_given(ct_get(run, object, "cited_text")))
        return ct_is_one_of(field.key, "document_title title");
    if (field_is(run, object, "type", "function"))
        return ct_is_one_of(field.key, "parameters strict");
    return ct_is_one_of(field.key, "code outputs result");
}

/* The fields that hold a model's or a tool's own data, in which nothing may change. */
static const char free_form[] = "arguments input input_schema output_schema parameters";
/* The fields in which every mapping is an object of the API's, also one that has no `type`. */
static const char all_of_api[] = "output reasoning results text tools";

/* An SDK's object has null for each field that the server did not send, and the APIs refuse many of
 * those. So an object of the API's loses its nulls. Any other mapping stays as it is.
 * `is_inside` says that the value is within one of the fields `all_of_api`. */
static ct_value as_input(ct_run *run, ct_value value, bool is_inside) {
    bool is_list = ct_is_list(value);
    if (!is_list && !(ct_is_mapping(value) && (is_inside || is_string(ct_get(run, value, "type")))))
        return value;
    ct_value copy = is_list ? ct_list(run) : ct_map(run);
    ct_items items = is_list ? ct_items_of(run, value) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, copy, as_input(run, items.values[i], is_inside));

    ct_entries fields = is_list ? (ct_entries){0} : ct_entries_of(run, value);
    for (size_t i = 0; i < fields.count; i++) {
        ct_value key = fields.values[i].key, field = fields.values[i].value;
        if (!is_taken_back(run, value, fields.values[i]))
            continue;
        if ((ct_is_list(field) || ct_is_mapping(field)) && !ct_is_one_of(key, free_form))
            field = as_input(run, field, is_inside || ct_is_one_of(key, all_of_api));
        ct_put(run, copy, key, field);
    }
    return copy;
}

ct_value ct_keep_block(Decoder *decoder, ct_value block) {
    ct_value kept = ct_decoder_keep(decoder, as_input(decoder->scratch, block, false));
    return ct_is_mapping(kept) ? kept : ct_map(decoder->run);
}

static ct_value joined(Decoder *decoder, ct_value kept, ct_value piece) {
    const ct_value pieces[] = {kept, ct_decoder_keep(decoder, piece)};
    ct_value whole = decoder->run->failed ? failure() : ct_concatenate(decoder->run, pieces, 2);
    return ct_failed(whole) ? LITERAL("") : whole;
}

void ct_extend_field(Decoder *decoder, ct_value mapping, ct_value key, ct_value piece) {
    ct_run *run = decoder->run;
    if (run->failed)
        return;
    ct_value before = ct_item(run, mapping, key);
    ct_put(run, mapping, is_undefined(before) ? ct_decoder_keep(decoder, key) : key,
           joined(decoder, is_string(before) ? before : LITERAL(""), piece));
}

/* ---- Text ---- */

void ct_decode_text(Decoder *decoder, ct_value text) {
    Answer *answer = decoder->answer;
    if (!ct_is_nonempty_string(text))
        return;
    if (answer->write) {
        answer->write(decoder->run, text.as.bytes, size_of(text));
        return;
    }
    ct_grow_text(decoder->run, &decoder->text, text.as.bytes, size_of(text));
    answer->length = decoder->text.count;
}

static void pass_thinking(Decoder *decoder, ct_value text) {
    if (decoder->answer->think)
        decoder->answer->think(decoder->run, text.as.bytes, size_of(text));
    else
        ct_grow_text(decoder->run, &decoder->thinking, text.as.bytes, size_of(text));
}

void ct_decode_thinking(Decoder *decoder, ct_value text) {
    if (!ct_is_nonempty_string(text))
        return;
    if (decoder->has_thinking_break)
        pass_thinking(decoder, LITERAL("\n\n"));
    pass_thinking(decoder, text);
    decoder->has_thinking = true;
    decoder->has_thinking_break = false;
}

void ct_decode_thinking_break(Decoder *decoder) {
    decoder->has_thinking_break = decoder->has_thinking;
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

void ct_decode_citations(Decoder *decoder, ct_items citations) {
    Answer *answer = decoder->answer;
    if (citations.count && is_undefined(answer->citations))
        answer->citations = ct_list(decoder->run);
    for (size_t i = 0; i < citations.count && !decoder->run->failed; i++)
        ct_append(decoder->run, answer->citations, ct_decoder_keep(decoder, citations.values[i]));
}

/* ---- Blocks ---- */

OpenBlock *ct_decode_block(Decoder *decoder, ct_value index, ct_value block) {
    size_t length = decoder->answer->length;
    OpenBlock open = {.index = is_integer(index) ? index : ct_none(),
                      .block = ct_keep_block(decoder, block),
                      .text = {length, length},
                      .call = -1};
    if (decoder->run->failed || !PUSH(decoder->run, decoder->blocks, open))
        return NULL;
    return &decoder->blocks.items[decoder->blocks.count - 1];
}

void ct_decode_text_of(Decoder *decoder, OpenBlock *open, ct_value text) {
    if (!ct_is_nonempty_string(text))
        return;
    if (open->text.start == open->text.end)
        open->text.start = decoder->answer->length;
    ct_decode_text(decoder, text);
    open->text.end = decoder->answer->length;
}

/* ---- Calls ---- */

bool ct_check_call_count(ct_run *run, size_t count) {
    if (count > MOST_CALLS)
        ct_fail_as(run, CT_ERROR_LIMIT,
                   "the answer has more than %d tool calls, which is the limit", MOST_CALLS);
    return !run->failed;
}

int ct_decode_call(Decoder *decoder, ct_value index, ct_value id, ct_value name) {
    ct_run *run = decoder->run;
    Answer *answer = decoder->answer;
    if (answer->calls.count != decoder->open.count)
        ct_fail(run, "a reply takes its calls from a completion or from ct_reply_call, not both");
    ct_check_call_count(run, answer->calls.count + 1);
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

void ct_decode_usage(Decoder *decoder, Usage usage) {
    static const char *const names[] = {"input_tokens", "output_tokens", "cached_tokens",
                                        "cache_write_tokens"};
    const ct_value counts[] = {usage.input, usage.output, usage.cached, usage.cache_write};
    Answer *answer = decoder->answer;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!is_type(counts[i], CT_INTEGER))
            continue;
        if (is_undefined(answer->usage))
            answer->usage = ct_map(decoder->run);
        ct_set(decoder->run, answer->usage, names[i], counts[i]);
    }
}

ct_value ct_finish_name(Finish finish) {
    static const char *const names[] = {
        [FINISH_COMPLETE] = "complete", [FINISH_PAUSED] = "paused", [FINISH_LENGTH] = "length",
        [FINISH_FILTERED] = "filtered", [FINISH_CUT] = "cut",
    };
    return make_string(names[finish], strlen(names[finish]), STRING_ASCII);
}

static Finish finish_for(ct_value reason) {
    static const char *const words[] = {
        [FINISH_COMPLETE] =
            "stop tool_calls function_call end_turn tool_use stop_sequence completed "
            "complete tool_call eos eos_token",
        [FINISH_PAUSED] = "pause_turn compaction",
        [FINISH_LENGTH] =
            "length max_tokens max_output_tokens model_length model_context_window_exceeded",
        [FINISH_FILTERED] = "content_filter content_filtered refusal safety sensitive recitation "
                            "prohibited_content guardrail_intervened",
    };
    char lower[32];
    if (size_of(reason) > sizeof lower)
        return FINISH_CUT;
    for (size_t i = 0; i < size_of(reason); i++) {
        char letter = reason.as.bytes[i];
        lower[i] = (char)(is_ascii_letter(letter) ? letter | 0x20 : letter);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (ct_is_one_of(make_string(lower, size_of(reason), 0), words[i]))
            return (Finish)i;
    return FINISH_CUT;
}

void ct_decode_finish(Decoder *decoder, ct_value reason) {
    Answer *answer = decoder->answer;
    /* Servers always have the field, so a whole answer without it was written by hand. */
    reason = is_undefined(reason) && !decoder->is_stream ? LITERAL("stop") : reason;
    /* Once it is known to be cut, a later event does not make it whole. */
    if (!is_string(reason) || size_of(reason) == 0 ||
        (size_of(answer->reason) && is_cut_short(answer->finish)))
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
    /* OpenRouter's own message says only that the provider behind it failed. */
    ct_value cause = ct_get(scratch, ct_get(scratch, error, "metadata"), "raw");
    if (is_given(cause) && !is_string(cause))
        cause = ct_to_json(scratch, cause);
    if (is_string(message) && ct_is_nonempty_string(cause))
        message = ct_format(scratch, "%.*s: %.*s", STRING_ARGS(message), STRING_ARGS(cause));
    ct_fail_as(decoder->run, CT_ERROR_DATA, "the server answered with an error: %.*s",
               STRING_ARGS(message));
}
