/* Cuts a chat API's answer into events, and passes each to the reader for its shape. */
#include <ctype.h>

#include "ext/chat/api/decoder.h"
#include "ext/chat/api/kept.h"
#include "ext/chat/api/names.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    ESCAPE_SIZE = sizeof "\\ud83d" - 1
};

static void append(Decoder *decoder, Bytes *target, ct_text text) {
    ct_run *run = decoder->run;
    size_t needed = target->length + text.length;
    /* JSON may spell a byte in several. */
    if (needed / 4 > run->limits.reply)
        ct_fail_limit(run, "the size of the reply passes", run->limits.reply, "reply");
    if (run->failed || text.length == 0)
        return;
    if (needed > target->capacity) {
        char *grown = heap_resize(&run->allocator, target->bytes, needed * 2);
        if (!grown) {
            ct_fail_memory(run);
            return;
        }
        *target = (Bytes){grown, target->length, needed * 2};
    }
    memcpy(target->bytes + target->length, text.bytes, text.length);
    target->length = needed;
}

static ct_text text_in(const Bytes *bytes) {
    return (ct_text){bytes->bytes ? bytes->bytes : "", bytes->length};
}

/* ---- Events ---- */

/* The error that an object reports, in any of the ways that servers have; or else undefined. */
static ct_value error_in(ct_run *scratch, ct_value object) {
    ct_value error = unless_empty(scratch, ct_get(scratch, object, "error"));
    if (is_given(error))
        return error;
    bool has_shape =
        is_given(ct_get(scratch, object, "choices")) || is_given(ct_get(scratch, object, "type"));
    bool is_error = field_is(scratch, object, "object", "error") ||
                    field_is(scratch, object, "type", "error") ||
                    (!has_shape && (is_string(ct_get(scratch, object, "message")) ||
                                    is_given(ct_get(scratch, object, "detail"))));
    return is_error ? object : ct_undefined();
}

static void read_as(Decoder *decoder, ct_api api, ct_value object) {
    static void (*const readers[])(Decoder *, ct_value) = {
        [CT_OPENAI] = ct_openai_read,
        [CT_RESPONSES] = ct_responses_read,
        [CT_ANTHROPIC] = ct_anthropic_read,
    };
    /* An event of no known shape counts as OpenAI's, so that must not undo what others showed. */
    if (api != CT_OPENAI)
        decoder->answer->api = api;
    readers[api](decoder, object);
}

static void dispatch(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_value type = ct_string_at(scratch, object, "type");
    /* The stream helper of OpenAI's SDK wraps each chunk. */
    if (string_is(type, "chunk"))
        read_as(decoder, CT_OPENAI, ct_get(scratch, object, "chunk"));
    else if (ct_is_list(ct_get(scratch, object, "choices")) ||
             (size_of(type) == 0 && decoder->is_stream))
        read_as(decoder, CT_OPENAI, object);
    else if (has_prefix(type, "response.") || ct_is_list(ct_get(scratch, object, "output")))
        read_as(decoder, CT_RESPONSES, object);
    else if (has_prefix(type, "message") || has_prefix(type, "content_block") ||
             is_given(ct_get(scratch, object, "stop_reason")))
        read_as(decoder, CT_ANTHROPIC, object);
    if (!decoder->is_stream && !decoder->has_ended)
        ct_fail_as(
            decoder->run, CT_ERROR_DATA,
            "this is not a chat API's answer: it has no 'choices', 'output' or 'stop_reason'");
}

static void take_json(Decoder *decoder, ct_text json, EventName name) {
    ct_run *scratch = decoder->scratch;
    ct_run_reset(scratch);
    ct_value text = ct_mended_string(scratch, json.bytes, json.length);
    ct_value object =
        ct_failed(text) ? text : ct_parse_json(scratch, "completion", text.as.bytes, size_of(text));
    ct_recover(scratch);
    if (ct_is_list(object))
        object = ct_item(scratch, object, ct_integer(0));
    /* An event of an unknown name is passed over, unless it plainly is a piece of the answer. */
    if (name == EVENT_UNKNOWN && !ct_is_list(ct_get(scratch, object, "choices")))
        return;
    ct_value error = ct_failed(object) ? ct_undefined() : error_in(scratch, object);
    if (is_given(error))
        ct_decode_error(decoder, error);
    else if (name == EVENT_OF_ERROR)
        ct_decode_error(decoder, ct_is_mapping(object) ? object : text);
    else if (!ct_failed(object))
        dispatch(decoder, object);
    /* The user may have stopped the stream in the middle of an event. */
    if (ct_failed(object) && decoder->answer->was_stopped)
        return;
    if (ct_failed(object) || scratch->failed)
        ct_fail_as(
            decoder->run, CT_ERROR_DATA, "line %llu of the completion: %s",
            (unsigned long long)(decoder->is_stream ? decoder->line : scratch->failure.error.line),
            scratch->failure.message);
}

/* The escape of a surrogate at the very start of a string, if it is a low one, or else at the very
 * end of one; NULL if there is none. */
static char *find_half(const Bytes *json, bool is_low) {
    char *start = json->bytes, *end = start ? start + json->length : NULL;
    for (char *at = start;
         end - at > ESCAPE_SIZE && (at = memchr(at, '\\', (size_t)(end - at - ESCAPE_SIZE)));
         at += 2)
        if (at[1] == 'u' && tolower(at[2]) == 'd' && at[3] &&
            strchr(is_low ? "cdefCDEF" : "89abAB", at[3]) &&
            (is_low ? at > start && at[-1] == '"' : at[ESCAPE_SIZE] == '"'))
            return at;
    return NULL;
}

static void remove_escape(Bytes *json, char *escape) {
    json->length -= ESCAPE_SIZE;
    memmove(escape, escape + ESCAPE_SIZE, json->length - (size_t)(escape - json->bytes));
}

/* Some servers cut an emoji in two. The event with its first half waits for the next event, and
 * takes the second half from that. */
static void take_waiting(Decoder *decoder) {
    Bytes *waiting = &decoder->waiting;
    char *low = find_half(&decoder->event, true);
    if (low)
        append(decoder, waiting, (ct_text){"      ", ESCAPE_SIZE});
    char *after = low && !decoder->run->failed ? find_half(waiting, false) + ESCAPE_SIZE : NULL;
    if (after) {
        memmove(after + ESCAPE_SIZE, after,
                waiting->length - ESCAPE_SIZE - (size_t)(after - waiting->bytes));
        memcpy(after, low, ESCAPE_SIZE);
        remove_escape(&decoder->event, low);
    }
    take_json(decoder, text_in(waiting), EVENT_OF_ANSWER);
    waiting->length = 0;
}

static void end_event(Decoder *decoder) {
    EventName name = decoder->event_name;
    bool has_data = decoder->event.length || name == EVENT_OF_ERROR;
    if (decoder->waiting.length && has_data && name != EVENT_UNKNOWN)
        take_waiting(decoder);
    ct_text data = text_in(&decoder->event);
    if (name != EVENT_OF_ERROR && ct_text_starts_with(data, "[DONE]"))
        decoder->has_ended = true;
    else if (name == EVENT_OF_ANSWER && find_half(&decoder->event, false))
        append(decoder, &decoder->waiting, data);
    else if (has_data)
        take_json(decoder, data, name);
    decoder->event.length = 0;
    decoder->event_name = EVENT_OF_ANSWER;
}

/* ---- Lines ---- */

/* Whether a line is of this field. If so, it becomes the field's value. */
static bool take_field(ct_text *line, const char *name) {
    if (!ct_text_starts_with(*line, name))
        return false;
    size_t skipped =
        strlen(name) + (line->length > strlen(name) && line->bytes[strlen(name)] == ' ');
    *line = (ct_text){line->bytes + skipped, line->length - skipped};
    return true;
}

static EventName read_event_name(ct_text name) {
    if (ct_text_starts_with(name, "error"))
        return EVENT_OF_ERROR;
    bool is_known = name.length == 0 || ct_text_starts_with(name, "message") ||
                    ct_text_starts_with(name, "content_block") ||
                    ct_text_starts_with(name, "response.");
    return is_known ? EVENT_OF_ANSWER : EVENT_UNKNOWN;
}

static void end_line(Decoder *decoder) {
    ct_text line = text_in(&decoder->held);
    decoder->held.length = 0;
    if (line.length == 0) {
        end_event(decoder);
    } else if (take_field(&line, "data:")) {
        append(decoder, &decoder->event, (ct_text){"\n", decoder->event.length > 0});
        append(decoder, &decoder->event, line);
    } else if (take_field(&line, "error:")) {
        take_json(decoder, line, EVENT_OF_ERROR);
    } else if (take_field(&line, "event:")) {
        decoder->event_name = read_event_name(line);
    }
    decoder->line++;
}

bool ct_completion_feed(Decoder *decoder, const char *bytes, size_t length) {
    const char *end = bytes + length;
    /* White space and a byte-order mark come before the byte that tells JSON from a stream. */
    for (; !decoder->is_known && bytes < end; bytes += !decoder->is_known) {
        decoder->is_known = !*bytes || !strchr(" \t\r\n\xef\xbb\xbf", *bytes);
        decoder->is_stream = *bytes != '{' && *bytes != '[';
    }
    while (decoder->is_stream && bytes < end && !decoder->run->failed) {
        const char *stop = bytes;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        append(decoder, &decoder->held, (ct_text){bytes, (size_t)(stop - bytes)});
        if (stop < end && !(stop == bytes && *stop == '\n' && decoder->follows_return))
            end_line(decoder);
        decoder->follows_return = stop < end && *stop == '\r';
        bytes = stop + (stop < end);
    }
    append(decoder, &decoder->held, (ct_text){bytes, (size_t)(end - bytes)});
    return !decoder->run->failed;
}

/* ---- From start to end ---- */

Decoder *ct_decoder_new(ct_run *run, Answer *answer) {
    Decoder *decoder = heap_resize(&run->allocator, NULL, sizeof *decoder);
    ct_run *scratch = decoder ? ct_run_new(run->engine) : NULL;
    if (!scratch) {
        heap_free(&run->allocator, decoder);
        ct_fail_memory(run);
        return NULL;
    }
    answer = answer ? answer : &decoder->own_answer;
    *decoder = (Decoder){.run = run, .scratch = scratch, .answer = answer};
    scratch->limits = run->limits;
    answer->finish = FINISH_CUT;
    answer->reason = LITERAL("");
    return decoder;
}

ct_completion *ct_completion_new(ct_run *run) {
    Decoder *decoder = ct_decoder_new(run, NULL);
    report_outcome(run);
    return decoder;
}

static void end_stream(Decoder *decoder, bool may_be_stopped) {
    Answer *answer = decoder->answer;
    answer->was_stopped = may_be_stopped;
    end_line(decoder);
    end_event(decoder);
    if (decoder->waiting.length)
        take_waiting(decoder);
    answer->was_stopped = may_be_stopped && !decoder->has_ended;
    if (!decoder->has_ended && !answer->was_stopped)
        ct_fail_as(decoder->run, CT_ERROR_DATA,
                   "the completion stops before its end: expected JSON, or events up to a "
                   "finish reason or [DONE]");
}

static void finish_answer(Decoder *decoder, bool may_be_stopped) {
    static void (*const finishers[])(Decoder *) = {
        [CT_OPENAI] = ct_openai_finish,
        [CT_RESPONSES] = ct_responses_finish,
        [CT_ANTHROPIC] = ct_anthropic_finish,
    };
    if (decoder->run->failed)
        return;
    if (decoder->is_stream || (may_be_stopped && !decoder->is_known))
        end_stream(decoder, may_be_stopped);
    else
        take_json(decoder, text_in(&decoder->held), EVENT_OF_ANSWER);
    /* Pieces that each repeated all before them do not add up, and the last one has the whole. */
    for (size_t i = 0; i < decoder->open.count && !decoder->run->failed; i++)
        if (is_string(decoder->open.items[i].latest) && !decoder->open.items[i].is_whole)
            decoder->answer->calls.items[i].arguments = decoder->open.items[i].latest;
    if (!decoder->run->failed)
        finishers[decoder->answer->api](decoder);
}

static void free_decoder(Decoder *decoder) {
    ct_run *run = decoder->run;
    ct_run_free(decoder->scratch);
    heap_free(&run->allocator, decoder->held.bytes);
    heap_free(&run->allocator, decoder->event.bytes);
    heap_free(&run->allocator, decoder->waiting.bytes);
    heap_free(&run->allocator, decoder);
}

bool ct_completion_end(Decoder *decoder, bool *truncated) {
    ct_run *run = decoder->run;
    finish_answer(decoder, *truncated);
    *truncated |= is_cut_short(decoder->answer->finish);
    free_decoder(decoder);
    return report_outcome(run);
}

/* The result of a decoder that has kept the answer itself. */
static ct_value own_result(Decoder *decoder) {
    ct_run *run = decoder->run;
    const Answer *answer = decoder->answer;
    ct_value text = grown_string(&decoder->text), calls = ct_list(run), items = ct_list(run);
    for (size_t i = 0; i < answer->calls.count; i++) {
        ToolCall call = answer->calls.items[i];
        if (size_of(call.id) == 0)
            call.id = ct_new_call_id(run, call.arguments, i);
        ct_append(run, calls, ct_stored_call(run, &call));
        if (is_given(call.item))
            ct_append(run, items, call.item);
    }
    return RECORD(run, "message", ct_answer_message(run, answer, text, text, calls), "finish",
                  ct_finish_name(answer->finish), "thinking",
                  unless_empty(run, trimmed(grown_string(&decoder->thinking))), "usage",
                  answer->usage, "refusal", answer->refusal, "citations", answer->citations,
                  "items", unless_empty(run, items));
}

ct_value ct_completion_result(Decoder *decoder, bool was_stopped) {
    ct_run *run = decoder->run;
    if (decoder->answer != &decoder->own_answer)
        ct_fail(run, "this completion belongs to a reply, so ct_completion_end must end it");
    finish_answer(decoder, was_stopped);
    ct_value result = run->failed ? failure() : own_result(decoder);
    free_decoder(decoder);
    return report_outcome(run) ? result : failure();
}
