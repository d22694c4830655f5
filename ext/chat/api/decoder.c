/* Cuts a chat API's answer into events, and passes each to the reader for its shape. */
#include <ctype.h>

#include "ext/chat/api/api.h"
#include "runtime/text.h"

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

static bool starts_with(ct_text text, const char *prefix) {
    return text.length >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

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

static void dispatch(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_text type = ct_text_of(ct_string_at(scratch, object, "type"));
    /* The stream helper of OpenAI's SDK wraps each chunk. */
    if (field_is(scratch, object, "type", "chunk"))
        ct_openai_read(decoder, ct_get(scratch, object, "chunk"));
    else if (ct_is_list(ct_get(scratch, object, "choices")) || (!type.length && decoder->is_stream))
        ct_openai_read(decoder, object);
    else if (starts_with(type, "response.") || ct_is_list(ct_get(scratch, object, "output")))
        ct_responses_read(decoder, object);
    else if (starts_with(type, "message") || starts_with(type, "content_block") ||
             is_given(ct_get(scratch, object, "stop_reason")))
        ct_anthropic_read(decoder, object);
    if (!decoder->is_stream && !decoder->has_ended)
        ct_fail_as(
            decoder->run, CT_ERROR_DATA,
            "this is not a chat API's answer: it has no 'choices', 'output' or 'stop_reason'");
}

static void take_json(Decoder *decoder, ct_text json, bool is_error) {
    ct_run *scratch = decoder->scratch;
    ct_run_reset(scratch);
    ct_value text = ct_mended_string(scratch, json.bytes, json.length);
    ct_value object =
        ct_failed(text) ? text : ct_parse_json(scratch, "completion", text.as.bytes, size_of(text));
    ct_recover(scratch);
    if (ct_is_list(object))
        object = ct_item(scratch, object, ct_integer(0));
    ct_value error = ct_failed(object) ? ct_undefined() : error_in(scratch, object);
    if (is_error || is_given(error))
        ct_decode_error(decoder, is_given(error) ? error : ct_is_mapping(object) ? object : text);
    else if (!ct_failed(object))
        dispatch(decoder, object);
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
    take_json(decoder, text_in(waiting), false);
    waiting->length = 0;
}

static void end_event(Decoder *decoder) {
    if (decoder->waiting.length && (decoder->event.length || decoder->is_error_event))
        take_waiting(decoder);
    ct_text data = text_in(&decoder->event);
    if (starts_with(data, "[DONE]") && !decoder->is_error_event)
        decoder->has_ended = true;
    else if (find_half(&decoder->event, false) && !decoder->is_error_event)
        append(decoder, &decoder->waiting, data);
    else if (data.length || decoder->is_error_event)
        take_json(decoder, data, decoder->is_error_event);
    decoder->event.length = 0;
}

/* ---- Lines ---- */

/* Whether a line is of this field. If so, it becomes the field's value. */
static bool take_field(ct_text *line, const char *name) {
    if (!starts_with(*line, name))
        return false;
    size_t skipped =
        strlen(name) + (line->length > strlen(name) && line->bytes[strlen(name)] == ' ');
    *line = (ct_text){line->bytes + skipped, line->length - skipped};
    return true;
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
        take_json(decoder, line, true);
    } else if (take_field(&line, "event:")) {
        decoder->is_error_event = starts_with(line, "error");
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
    *decoder = (Decoder){.run = run, .scratch = scratch, .answer = answer};
    scratch->limits = run->limits;
    answer->finish = FINISH_CUT;
    answer->reason = LITERAL("");
    return decoder;
}

static void end_stream(Decoder *decoder) {
    end_line(decoder);
    end_event(decoder);
    if (decoder->waiting.length)
        take_waiting(decoder);
    if (!decoder->has_ended)
        ct_fail_as(decoder->run, CT_ERROR_DATA,
                   "the completion stops before its end: expected JSON, or events up to a "
                   "finish reason or [DONE]");
}

/* Decides what could not be known until all pieces of the calls had come. */
static void finish_calls(Decoder *decoder) {
    Answer *answer = decoder->answer;
    size_t kept = 0;
    for (size_t i = 0; i < answer->calls.count; i++) {
        ToolCall call = answer->calls.items[i];
        const OpenCall *open = i < decoder->open.count ? &decoder->open.items[i] : &(OpenCall){0};
        if (is_string(open->latest) && !open->is_whole)
            call.arguments = open->latest;
        if (!open->is_doubtful || size_of(call.arguments))
            answer->calls.items[kept++] = call;
    }
    answer->calls.count = kept;
}

bool ct_completion_end(Decoder *decoder, bool *truncated) {
    ct_run *run = decoder->run;
    if (!run->failed)
        decoder->is_stream ? end_stream(decoder)
                           : take_json(decoder, text_in(&decoder->held), false);
    if (!run->failed)
        finish_calls(decoder);
    *truncated |= decoder->answer->finish != FINISH_COMPLETE;
    ct_run_free(decoder->scratch);
    heap_free(&run->allocator, decoder->held.bytes);
    heap_free(&run->allocator, decoder->event.bytes);
    heap_free(&run->allocator, decoder->waiting.bytes);
    heap_free(&run->allocator, decoder);
    return !run->failed;
}
