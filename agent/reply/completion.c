/* Feeds an OpenAI chat completion to a reply: one JSON object, or server-sent events of chunks. */
#include <stdlib.h>
#include <string.h>

#include "cantrip_agent.h"
#include "runtime/unicode.h"

enum {
    MOST_CALLS = 256
};

typedef struct Bytes {
    char *bytes;
    size_t length, capacity;
} Bytes;

typedef struct Call {
    int64_t index;
    Bytes id, name, arguments;
} Call;

struct ct_completion {
    ct_run *run;
    ct_run *scratch; /* holds one chunk at a time */
    Bytes held;      /* all of a JSON object, or the unfinished line of a stream */
    Bytes event;     /* its data so far */
    uint64_t line, kept;
    bool is_known, is_stream, has_ended, is_truncated, follows_return;
    size_t call_count;
    Call calls[MOST_CALLS];
};

static void append(ct_completion *completion, Bytes *target, ct_text text) {
    if (text.length == 0)
        return;
    if (target->length + text.length > target->capacity) {
        size_t capacity = target->capacity * 2 + text.length;
        uint64_t limit = ct_run_limits(completion->run)->reply;
        char *grown = (completion->kept += capacity - target->capacity) / 4 <= limit
                          ? realloc(target->bytes, capacity)
                          : NULL;
        if (!grown) {
            ct_fail_limit(completion->run, "the size of the reply passes", limit, "reply");
            return;
        }
        target->bytes = grown;
        target->capacity = capacity;
    }
    memcpy(target->bytes + target->length, text.bytes, text.length);
    target->length += text.length;
}

static ct_text text_in(const Bytes *bytes) {
    return (ct_text){bytes->bytes ? bytes->bytes : "", bytes->length};
}

static ct_text text_field(ct_run *run, ct_value owner, const char *key) {
    ct_value value = ct_get(run, owner, key);
    return ct_type_of(value) == CT_STRING ? ct_text_of(value) : (ct_text){"", 0};
}

static ct_items list_field(ct_run *run, ct_value owner, const char *key) {
    ct_value value = ct_get(run, owner, key);
    return ct_is_list(value) ? ct_items_of(run, value) : (ct_items){0};
}

/* A piece with a known index goes on with that call, unless it brings another id. */
static Call *call_for(ct_completion *completion, ct_value piece) {
    ct_value index = ct_get(completion->scratch, piece, "index");
    ct_text id = text_field(completion->scratch, piece, "id");
    for (size_t i = completion->is_stream ? completion->call_count : 0; i-- > 0;) {
        Call *call = &completion->calls[i];
        if (ct_type_of(index) == CT_INTEGER && call->index != index.as.integer)
            continue;
        if (id.length == 0 || call->id.length == 0 ||
            (id.length == call->id.length && memcmp(id.bytes, call->id.bytes, id.length) == 0))
            return call;
    }
    if (completion->call_count == MOST_CALLS) {
        ct_fail_as(completion->run, CT_ERROR_DATA, "the completion has over %d tool calls",
                   MOST_CALLS);
        return NULL;
    }
    completion->calls[completion->call_count].index = index.as.integer;
    return &completion->calls[completion->call_count++];
}

static void take_call(ct_completion *completion, ct_value piece, ct_value function) {
    ct_run *scratch = completion->scratch;
    Call *call = call_for(completion, piece);
    if (!call)
        return;
    ct_value arguments = ct_get(scratch, function, "arguments");
    /* Some servers repeat the id and the name in each piece. */
    if (call->id.length == 0)
        append(completion, &call->id, text_field(scratch, piece, "id"));
    if (call->name.length == 0)
        append(completion, &call->name, text_field(scratch, function, "name"));
    append(completion, &call->arguments,
           ct_is_mapping(arguments) ? ct_text_of(ct_to_json(scratch, arguments))
                                    : text_field(scratch, function, "arguments"));
}

static void take_message(ct_completion *completion, ct_value message) {
    ct_run *scratch = completion->scratch, *run = completion->run;
    ct_text thinking = text_field(scratch, message, "reasoning_content");
    thinking = thinking.length ? thinking : text_field(scratch, message, "reasoning");
    ct_reply_think(run, thinking.bytes, thinking.length);
    ct_items parts = list_field(scratch, message, "content"),
             calls = list_field(scratch, message, "tool_calls");
    for (size_t i = 0; i < parts.count + 2; i++) {
        ct_text text = i < parts.count
                           ? text_field(scratch, parts.values[i], "text")
                           : text_field(scratch, message, i == parts.count ? "content" : "refusal");
        if (text.length)
            ct_reply_feed(run, text.bytes, text.length);
    }
    for (size_t i = 0; i < calls.count; i++)
        take_call(completion, calls.values[i], ct_get(scratch, calls.values[i], "function"));
    ct_value older = ct_get(scratch, message, "function_call");
    if (calls.count == 0 && ct_is_mapping(older))
        take_call(completion, older, older);
}

static void take_object(ct_completion *completion, ct_text json) {
    ct_run *scratch = completion->scratch, *run = completion->run;
    ct_run_reset(scratch);
    ct_value object = ct_parse_json(scratch, "completion", json.bytes, json.length);
    if (ct_failed(object)) {
        const ct_error *error = ct_last_error(scratch);
        ct_fail_as(run, CT_ERROR_DATA, "line %llu of the completion: %s",
                   (unsigned long long)(completion->is_stream ? completion->line : error->line),
                   error->message);
        return;
    }
    /* Some servers give the error itself, with no object around it. */
    bool is_bare = ct_equal(scratch, ct_get(scratch, object, "object"), LITERAL("error"));
    ct_value error = is_bare ? object : ct_get(scratch, object, "error"),
             reason = ct_get(scratch, error, "message");
    ct_items choices = list_field(scratch, object, "choices");
    if (ct_type_of(error) > CT_NONE)
        ct_fail_as(run, CT_ERROR_DATA, "the server answered with an error: %.*s",
                   STRING_ARGS(ct_to_string(scratch, ct_truth(scratch, reason) ? reason : error)));
    else if (choices.count == 0 && !completion->is_stream)
        ct_fail_as(run, CT_ERROR_DATA, "this is not a chat completion: it has no 'choices'");
    for (size_t i = 0; i < choices.count; i++) {
        if (ct_truth(scratch, ct_get(scratch, choices.values[i], "index")) ||
            (i > 0 && !completion->is_stream))
            continue;
        ct_value finish = ct_get(scratch, choices.values[i], "finish_reason"),
                 delta = ct_get(scratch, choices.values[i], "delta");
        ct_text text = text_field(scratch, choices.values[i], "text"); /* of a plain completion */
        if (text.length)
            ct_reply_feed(run, text.bytes, text.length);
        else
            take_message(completion, ct_is_mapping(delta)
                                         ? delta
                                         : ct_get(scratch, choices.values[i], "message"));
        if (ct_equal(scratch, finish, LITERAL("error")))
            ct_fail_as(run, CT_ERROR_DATA, "the server ended the completion with an error");
        completion->has_ended |= ct_truth(scratch, finish);
        completion->is_truncated |= ct_equal(scratch, finish, LITERAL("length"));
    }
}

static void end_event(ct_completion *completion) {
    ct_text data = text_in(&completion->event);
    if (data.length >= 6 && memcmp(data.bytes, "[DONE]", 6) == 0)
        completion->has_ended = true;
    else if (data.length)
        take_object(completion, data);
    completion->event.length = 0;
}

static void end_line(ct_completion *completion) {
    ct_text line = text_in(&completion->held);
    completion->held.length = 0;
    if (line.length >= 5 && memcmp(line.bytes, "data:", 5) == 0) {
        size_t skipped = 5 + (line.length > 5 && line.bytes[5] == ' ');
        append(completion, &completion->event, (ct_text){"\n", completion->event.length > 0});
        append(completion, &completion->event,
               (ct_text){line.bytes + skipped, line.length - skipped});
    } else if (line.length == 0) {
        end_event(completion);
    }
    completion->line++;
}

ct_completion *ct_completion_begin(ct_run *run) {
    ct_completion *completion = calloc(1, sizeof *completion);
    if (completion && (completion->scratch = ct_run_new(ct_engine_of(run)))) {
        completion->run = run;
        return completion;
    }
    free(completion);
    ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    return NULL;
}

bool ct_completion_feed(ct_completion *completion, const char *bytes, size_t length) {
    const char *end = bytes + length;
    for (; !completion->is_known && bytes < end; bytes += !completion->is_known) {
        completion->is_known = !*bytes || !strchr(" \t\r\n\xef\xbb\xbf", *bytes);
        completion->is_stream = *bytes != '{';
    }
    while (completion->is_stream && bytes < end && !ct_has_failed(completion->run)) {
        const char *stop = bytes;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        append(completion, &completion->held, (ct_text){bytes, (size_t)(stop - bytes)});
        if (stop < end && !(stop == bytes && *stop == '\n' && completion->follows_return))
            end_line(completion);
        completion->follows_return = stop < end && *stop == '\r';
        bytes = stop + (stop < end);
    }
    append(completion, &completion->held, (ct_text){bytes, (size_t)(end - bytes)});
    return !ct_has_failed(completion->run);
}

bool ct_completion_end(ct_completion *completion, bool *truncated) {
    ct_run *run = completion->run;
    if (completion->is_stream && !ct_has_failed(run)) {
        end_line(completion);
        end_event(completion);
        if (!completion->has_ended)
            ct_fail_as(run, CT_ERROR_DATA,
                       "the completion stops before its end: expected JSON, or events up to a "
                       "finish_reason or [DONE]");
    } else if (!ct_has_failed(run)) {
        take_object(completion, text_in(&completion->held));
    }
    for (Call *call = completion->calls; call < completion->calls + completion->call_count;
         call++) {
        ct_reply_call(run, text_in(&call->id), text_in(&call->name), text_in(&call->arguments));
        free(call->id.bytes);
        free(call->name.bytes);
        free(call->arguments.bytes);
    }
    *truncated |= completion->is_truncated;
    ct_run_free(completion->scratch);
    free(completion->held.bytes);
    free(completion->event.bytes);
    free(completion);
    return !ct_has_failed(run);
}
