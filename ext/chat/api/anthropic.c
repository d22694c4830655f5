/* Anthropic's Messages. Its `provider` has the blocks that are neither text nor a call, such as
 * signed thinking, which must be sent back unchanged. */
#include <ctype.h>

#include "ext/chat/api/api.h"
#include "runtime/output.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

#define API "anthropic"

enum {
    MOST_CACHE_MARKS = 4
};

/* ---- Requests ---- */

typedef struct Request {
    ct_value system, messages;
    ct_value ids;   /* for each id of a call, the one that its latest call was given here */
    ct_value given; /* all of those */
    VECTOR(ct_value) cached; /* the blocks that end a prefix for the cache */
} Request;

/* An id that the API takes: of letters, digits, `_` and `-`, and used once in the request. */
static ct_value new_id(ct_run *run, Request *request, ct_value id) {
    size_t start = output_size(run);
    for (const char *at = id.as.bytes; at < end_of(id); at++)
        write_byte(run, (unsigned char)*at < 0x80 && (isalnum(*at) || *at == '-') ? *at : '_');
    ct_value fresh = ct_capture(run, start, STRING_ASCII);
    while (!run->failed && ct_contains(run, request->given, fresh))
        fresh = ct_format(run, "%.*s_%d", STRING_ARGS(fresh), (int)ct_length(run, request->given));
    ct_put(run, request->given, fresh, ct_none());
    ct_put(run, request->ids, id, fresh);
    return fresh;
}

static ct_value source_of(ct_run *run, ct_value url) {
    const ct_value scheme = LITERAL("data:"), encoding = LITERAL(";base64,");
    bool is_data = size_of(url) > size_of(scheme) &&
                   same_bytes(url.as.bytes, scheme.as.bytes, size_of(scheme));
    const char *split = is_data ? ct_search(run, url.as.bytes, end_of(url), encoding) : NULL;
    if (!split)
        return RECORD(run, "type", LITERAL("url"), "url", url);
    return RECORD(run, "type", LITERAL("base64"), "media_type",
                  substring(url, url.as.bytes + size_of(scheme), split), "data",
                  substring(url, split + size_of(encoding), end_of(url)));
}

/* Undefined for blank text, which the API refuses. */
static ct_value write_part(ct_run *run, ct_value message, ct_value part) {
    ct_value text = is_string(part) ? part : ct_string_at(run, part, "text"),
             file = ct_get(run, part, "file");
    if (is_string(part) || field_is(run, part, "type", "text"))
        return size_of(trimmed(text)) ? RECORD(run, "type", LITERAL("text"), "text", text)
                                      : ct_undefined();
    if ((!field_is(run, message, "role", "user") && !field_is(run, message, "role", "tool")) ||
        field_is(run, part, "type", "input_audio") ||
        (is_given(file) && !size_of(ct_string_at(run, file, "file_data"))))
        return ct_refuse_part(run, message, part, "Anthropic's API");
    if (field_is(run, part, "type", "image_url"))
        return RECORD(run, "type", LITERAL("image"), "source",
                      source_of(run, ct_string_at(run, ct_get(run, part, "image_url"), "url")));
    if (is_given(file))
        return RECORD(run, "type", LITERAL("document"), "source",
                      source_of(run, ct_get(run, file, "file_data")));
    return ct_map_copy(run, part);
}

static ct_value add_content(ct_run *run, ct_value blocks, ct_value message) {
    ct_value content = ct_get(run, message, "content");
    ct_items parts =
        ct_is_list(content) ? ct_items_of(run, content) : (ct_items){&content, is_string(content)};
    for (size_t i = 0; i < parts.count && !run->failed; i++) {
        ct_value block = write_part(run, message, parts.values[i]);
        if (!is_undefined(block))
            ct_append(run, blocks, block);
    }
    return blocks;
}

static ct_value write_call(ct_run *run, Request *request, ct_value call) {
    ct_value function = ct_get(run, call, "function"),
             id = new_id(run, request, ct_string_at(run, call, "id"));
    if (run->failed)
        return failure();
    /* What a model wrote need not be JSON. Its result has said so. */
    ct_value input =
        ct_read_json(run, ct_text_of(ct_string_at(run, function, "arguments")), &(size_t){0});
    if (run->failed && is_recoverable(run))
        ct_recover(run);
    return RECORD(run, "type", LITERAL("tool_use"), "id", id, "name", ct_get(run, function, "name"),
                  "input", ct_is_mapping(input) ? input : ct_map(run));
}

static ct_value write_result(ct_run *run, const Request *request, ct_value message) {
    ct_value content = ct_get(run, message, "content");
    return RECORD(run, "type", LITERAL("tool_result"), "tool_use_id",
                  ct_item(run, request->ids, ct_get(run, message, "tool_call_id")), "content",
                  ct_is_list(content) ? add_content(run, ct_list(run), message)
                                      : ct_string_at(run, message, "content"),
                  "is_error", unless_empty(run, ct_get(run, message, "is_error")));
}

static ct_items blocks_of(ct_run *run, Request *request, ct_value message) {
    ct_value blocks = ct_list(run);
    ct_items calls = ct_items_at(run, message, "tool_calls");
    if (field_is(run, message, "role", "tool"))
        ct_append(run, blocks, write_result(run, request, message));
    else
        add_content(run, blocks, message);
    for (size_t i = 0; i < calls.count && !run->failed; i++)
        ct_append(run, blocks, write_call(run, request, calls.values[i]));
    return ct_items_of(run, blocks);
}

/* The blocks of the last message if it has this role, since roles take turns; or of a new one. */
static ct_value blocks_for(ct_run *run, const Request *request, const char *role) {
    if (!field_is(run, ct_item(run, request->messages, ct_integer(-1)), "role", role))
        ct_append(run, request->messages,
                  RECORD(run, "role", ct_cstring(run, role), "content", ct_list(run)));
    return ct_get(run, ct_item(run, request->messages, ct_integer(-1)), "content");
}

static void add_message(ct_run *run, Request *request, ct_value message) {
    ct_items blocks = blocks_of(run, request, message),
             items = ct_items_at(run, provider_of(run, message, API), "items");
    if (blocks.count == 0)
        return;
    bool is_system =
        field_is(run, message, "role", "system") || field_is(run, message, "role", "developer");
    ct_value target =
        is_system ? request->system
                  : blocks_for(run, request,
                               field_is(run, message, "role", "assistant") ? "assistant" : "user");
    for (size_t i = 0; i < items.count + blocks.count; i++)
        ct_append(run, target, i < items.count ? items.values[i] : blocks.values[i - items.count]);
    if (is_given(unless_empty(run, ct_get(run, message, "cache"))))
        (void)PUSH(run, request->cached, blocks.values[blocks.count - 1]);
}

/* The API refuses white space at the end of an answer that it is to go on with. */
static void trim_prefill(ct_run *run, ct_value last) {
    ct_value block = ct_item(run, ct_get(run, last, "content"), ct_integer(-1)),
             text = ct_get(run, block, "text");
    if (field_is(run, last, "role", "assistant") && is_string(text))
        ct_set(run, block, "text",
               substring(text, text.as.bytes, skip_space_back(text.as.bytes, end_of(text))));
}

static ct_value write_tool(ct_run *run, ct_value tool) {
    ct_value schema = ct_map_copy(run, ct_get(run, tool, "parameters"));
    ct_set(run, schema, "type", LITERAL("object"));
    return RECORD(run, "name", ct_get(run, tool, "name"), "description",
                  ct_get(run, tool, "description"), "input_schema", schema);
}

ct_value ct_anthropic_request(ct_run *run, ct_items messages, ct_items tools) {
    Request request = {
        .system = ct_list(run), .messages = ct_list(run), .ids = ct_map(run), .given = ct_map(run)};
    ct_value offered = ct_list(run);
    for (size_t i = 0; i < messages.count && !run->failed; i++)
        add_message(run, &request, messages.values[i]);
    trim_prefill(run, ct_item(run, request.messages, ct_integer(-1)));
    /* Past the most that the API takes, the first mark and the latest are the ones worth having. */
    for (size_t i = 0; i < request.cached.count; i++)
        if (i == 0 || i + MOST_CACHE_MARKS > request.cached.count)
            ct_set(run, request.cached.items[i], "cache_control",
                   RECORD(run, "type", LITERAL("ephemeral")));
    for (size_t i = 0; i < tools.count; i++)
        ct_append(run, offered, write_tool(run, tools.values[i]));
    return RECORD(run, "system", unless_empty(run, request.system), "messages", request.messages,
                  "tools", unless_empty(run, offered));
}

/* ---- Answers ---- */

/* A call with no arguments gets no piece of them. It is whole once something follows it. */
static void close_last_call(Decoder *decoder) {
    ToolCall *call =
        decoder->open.count ? &decoder->answer->calls.items[decoder->open.count - 1] : NULL;
    if (!call)
        return;
    call->arguments = size_of(call->arguments) ? call->arguments : LITERAL("{}");
    call->is_cut = false;
}

/* The SDK's objects have null for each field that was not sent, and the API refuses those. */
static ct_value without_nulls(ct_run *run, ct_value block) {
    ct_entries fields = ct_is_mapping(block) ? ct_entries_of(run, block) : (ct_entries){0};
    ct_value copy = ct_map(run);
    for (size_t i = 0; i < fields.count; i++)
        if (is_given(fields.values[i].value))
            ct_put(run, copy, fields.values[i].key, fields.values[i].value);
    return copy;
}

static void start_block(Decoder *decoder, ct_value index, ct_value block) {
    ct_run *scratch = decoder->scratch;
    close_last_call(decoder);
    decoder->block = ct_undefined();
    if (field_is(scratch, block, "type", "text")) {
        ct_decode_text(decoder, ct_get(scratch, block, "text"));
    } else if (field_is(scratch, block, "type", "tool_use")) {
        int position = ct_decode_call(decoder, index, ct_string_at(scratch, block, "id"),
                                      ct_string_at(scratch, block, "name"));
        ct_decode_arguments(decoder, position,
                            unless_empty(scratch, ct_get(scratch, block, "input")));
        /* In a whole answer, arguments that were cut look like any others. */
        if (position >= 0)
            decoder->answer->calls.items[position].is_cut = !decoder->is_stream;
    } else {
        if (field_is(scratch, block, "type", "thinking"))
            ct_decode_thinking_break(decoder);
        ct_decode_thinking(decoder, ct_get(scratch, block, "thinking"));
        decoder->block = ct_decoder_keep(decoder, without_nulls(scratch, block));
    }
}

static void extend_block(Decoder *decoder, const char *field, ct_value piece) {
    ct_run *run = decoder->run;
    if (!is_string(piece) || !ct_is_mapping(decoder->block))
        return;
    ct_value pieces[] = {ct_string_at(run, decoder->block, field), ct_decoder_keep(decoder, piece)};
    ct_set(run, decoder->block, field, run->failed ? failure() : ct_concatenate(run, pieces, 2));
}

static void continue_block(Decoder *decoder, ct_value index, ct_value delta) {
    ct_run *scratch = decoder->scratch;
    ct_decode_text(decoder, ct_get(scratch, delta, "text"));
    ct_decode_thinking(decoder, ct_get(scratch, delta, "thinking"));
    extend_block(decoder, "thinking", ct_get(scratch, delta, "thinking"));
    extend_block(decoder, "signature", ct_get(scratch, delta, "signature"));
    if (ct_is_mapping(decoder->block))
        extend_block(decoder, "input", ct_get(scratch, delta, "partial_json"));
    else
        ct_decode_arguments(decoder, ct_find_open_call(decoder, index),
                            ct_get(scratch, delta, "partial_json"));
}

/* Keeps the block to send it back, unless it was cut: then the API would refuse it. */
static void stop_block(Decoder *decoder) {
    ct_run *run = decoder->run;
    ct_value block = decoder->block, input = ct_get(run, block, "input");
    decoder->block = ct_undefined();
    if (run->failed || is_undefined(block) ||
        (field_is(run, block, "type", "thinking") &&
         !size_of(ct_string_at(run, block, "signature"))))
        return;
    if (is_string(input))
        ct_set(run, block, "input",
               size_of(input) ? ct_read_json(run, ct_text_of(input), &(size_t){0}) : ct_map(run));
    if (!run->failed)
        ct_decode_item(decoder, API, block);
    else if (is_recoverable(run))
        ct_recover(run);
}

/* `ending` has the reason for stopping, if it has stopped. */
static void read_ending(Decoder *decoder, ct_value ending, ct_value usage) {
    ct_run *scratch = decoder->scratch;
    ct_decode_usage(decoder, ct_get(scratch, usage, "input_tokens"),
                    ct_get(scratch, usage, "output_tokens"),
                    ct_get(scratch, usage, "cache_read_input_tokens"));
    ct_decode_finish(decoder, ct_get(scratch, ending, "stop_reason"));
    if (decoder->answer->finish == FINISH_COMPLETE)
        close_last_call(decoder);
}

void ct_anthropic_read(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_value type = ct_get(scratch, object, "type"), index = ct_get(scratch, object, "index"),
             delta = ct_get(scratch, object, "delta");
    if (string_is(type, "message_start")) {
        read_ending(decoder, ct_undefined(),
                    ct_get(scratch, ct_get(scratch, object, "message"), "usage"));
    } else if (string_is(type, "content_block_start")) {
        start_block(decoder, index, ct_get(scratch, object, "content_block"));
    } else if (string_is(type, "content_block_delta")) {
        continue_block(decoder, index, delta);
    } else if (string_is(type, "content_block_stop")) {
        stop_block(decoder);
    } else if (string_is(type, "message_delta")) {
        read_ending(decoder, delta, ct_get(scratch, object, "usage"));
    } else if (string_is(type, "message_stop")) {
        decoder->has_ended = true;
    } else {
        ct_items blocks = ct_items_at(scratch, object, "content");
        for (size_t i = 0; i < blocks.count; i++) {
            start_block(decoder, ct_integer((int64_t)i), blocks.values[i]);
            stop_block(decoder);
        }
        read_ending(decoder, object, ct_get(scratch, object, "usage"));
        decoder->has_ended = true;
    }
}
