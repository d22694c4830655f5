/* OpenAI's Responses. Its `provider` has the reasoning items, and in `ids` the ids of the items
 * that came with them: the API refuses a reasoning item that the same items do not follow. */
#include "ext/chat/api/api.h"

#define API "responses"

/* ---- Requests ---- */

static ct_value write_part(ct_run *run, ct_value message, ct_value part) {
    ct_value image = ct_get(run, part, "image_url"), file = ct_get(run, part, "file"),
             detail = ct_get(run, image, "detail");
    if (field_is(run, part, "type", "text"))
        return RECORD(run, "type", LITERAL("input_text"), "text", ct_get(run, part, "text"));
    if (field_is(run, message, "role", "assistant") || field_is(run, part, "type", "input_audio") ||
        (is_given(image) && !field_is(run, message, "role", "user") &&
         !field_is(run, message, "role", "tool")))
        return ct_refuse_part(run, message, part, "Responses");
    if (ct_is_mapping(image))
        return RECORD(run, "type", LITERAL("input_image"), "image_url", ct_get(run, image, "url"),
                      "detail", is_given(detail) ? detail : LITERAL("auto"));
    if (!ct_is_mapping(file))
        return part;
    return RECORD(run, "type", LITERAL("input_file"), "file_id", ct_get(run, file, "file_id"),
                  "filename", ct_get(run, file, "filename"), "file_data",
                  ct_get(run, file, "file_data"));
}

static ct_value write_content(ct_run *run, ct_value message) {
    ct_items given = ct_items_at(run, message, "content");
    ct_value parts = given.count ? ct_list(run) : ct_string_at(run, message, "content");
    for (size_t i = 0; i < given.count; i++)
        ct_append(run, parts, write_part(run, message, given.values[i]));
    return parts;
}

static ct_value write_text_item(ct_run *run, ct_value text, ct_value id) {
    if (!is_string(id))
        return RECORD(run, "role", LITERAL("assistant"), "content", text);
    ct_value part =
        RECORD(run, "type", LITERAL("output_text"), "text", text, "annotations", ct_list(run));
    return RECORD(run, "type", LITERAL("message"), "id", id, "role", LITERAL("assistant"), "status",
                  LITERAL("completed"), "content", ct_list_of(run, &part, 1, FLAVOR_LIST));
}

static void write_assistant(ct_run *run, ct_value input, ct_value message) {
    ct_value provider = provider_of(run, message, API),
             text = ct_text_of_content(run, write_content(run, message));
    ct_items calls = ct_items_at(run, message, "tool_calls");
    ct_items items =
        size_of(text) || calls.count ? ct_items_at(run, provider, "items") : (ct_items){0};
    ct_value ids = ct_get(run, provider, "ids");
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, input, items.values[i]);
    if (size_of(text))
        ct_append(run, input, write_text_item(run, text, ct_get(run, ids, "message")));
    for (size_t i = 0; i < calls.count; i++) {
        ct_value id = ct_get(run, calls.values[i], "id"),
                 function = ct_get(run, calls.values[i], "function");
        ct_append(run, input,
                  RECORD(run, "type", LITERAL("function_call"), "id", ct_item(run, ids, id),
                         "call_id", id, "name", ct_get(run, function, "name"), "arguments",
                         ct_get(run, function, "arguments")));
    }
}

/* Here a schema is strict unless it says otherwise, and a strict one may have no optional field. */
static ct_value write_tool(ct_run *run, ct_value tool) {
    ct_value strict = ct_get(run, tool, "strict");
    return RECORD(run, "type", LITERAL("function"), "name", ct_get(run, tool, "name"),
                  "description", ct_get(run, tool, "description"), "parameters",
                  ct_get(run, tool, "parameters"), "strict",
                  is_given(strict) ? strict : ct_boolean(false));
}

ct_value ct_responses_request(ct_run *run, ct_items messages, ct_items tools) {
    ct_value input = ct_list(run), offered = ct_list(run);
    for (size_t i = 0; i < messages.count && !run->failed; i++) {
        ct_value message = messages.values[i], role = ct_get(run, message, "role");
        if (string_is(role, "assistant"))
            write_assistant(run, input, message);
        else if (string_is(role, "tool"))
            ct_append(run, input,
                      RECORD(run, "type", LITERAL("function_call_output"), "call_id",
                             ct_get(run, message, "tool_call_id"), "output",
                             write_content(run, message)));
        else
            ct_append(run, input,
                      RECORD(run, "role", role, "content", write_content(run, message)));
    }
    for (size_t i = 0; i < tools.count; i++)
        ct_append(run, offered, write_tool(run, tools.values[i]));
    return RECORD(run, "input", input, "tools", unless_empty(run, offered));
}

/* ---- Answers ---- */

/* A stream gives an item in pieces, again whole, and a third time in the finished response. */
typedef struct Streamed {
    bool text, thinking;
} Streamed;

static void keep_id(Decoder *decoder, ct_value key, ct_value item) {
    ct_run *run = decoder->run;
    ct_value provider = decoder->answer->provider, id = ct_get(decoder->scratch, item, "id");
    if (is_undefined(provider) || !is_string(id))
        return;
    if (is_undefined(ct_get(run, provider, "ids")))
        ct_set(run, provider, "ids", ct_map(run));
    ct_put(run, ct_get(run, provider, "ids"), key, ct_decoder_keep(decoder, id));
}

static void read_reasoning(Decoder *decoder, ct_value item, Streamed streamed) {
    static const char *const keys[] = {"summary", "content"};
    ct_run *scratch = decoder->scratch;
    for (size_t i = 0; i < COUNT_OF(keys) && !streamed.thinking; i++) {
        ct_items parts = ct_items_at(scratch, item, keys[i]);
        for (size_t j = 0; j < parts.count; j++) {
            ct_decode_thinking_break(decoder);
            ct_decode_thinking(decoder, ct_get(scratch, parts.values[j], "text"));
        }
    }
    /* The API refuses some of its own fields, such as `status`, as input. */
    ct_value summary = ct_get(scratch, item, "summary");
    ct_decode_item(
        decoder, API,
        ct_decoder_keep(
            decoder,
            RECORD(scratch, "type", LITERAL("reasoning"), "id", ct_get(scratch, item, "id"),
                   "summary", ct_is_list(summary) ? summary : ct_list(scratch), "content",
                   unless_empty(scratch, ct_get(scratch, item, "content")), "encrypted_content",
                   unless_empty(scratch, ct_get(scratch, item, "encrypted_content")))));
}

static int open_call(Decoder *decoder, ct_value index, ct_value item) {
    ct_value id = ct_string_at(decoder->scratch, item, "call_id");
    for (size_t i = 0; i < decoder->open.count && decoder->is_stream; i++)
        if (size_of(id) ? same_string(decoder->answer->calls.items[i].id, id)
                        : ct_equal(decoder->run, decoder->open.items[i].index, index))
            return (int)i;
    return ct_decode_call(decoder, index, id, ct_string_at(decoder->scratch, item, "name"));
}

static void read_call(Decoder *decoder, ct_value index, ct_value item) {
    int position = open_call(decoder, index, item);
    if (position < 0)
        return;
    ToolCall *call = &decoder->answer->calls.items[position];
    ct_value arguments = ct_string_at(decoder->scratch, item, "arguments");
    if (size_of(arguments)) {
        call->arguments = ct_decoder_keep(decoder, arguments);
        decoder->open.items[position].is_whole = true;
    }
    keep_id(decoder, call->id, item);
}

static void read_item(Decoder *decoder, ct_value index, ct_value item, Streamed streamed) {
    ct_run *scratch = decoder->scratch;
    if (field_is(scratch, item, "type", "reasoning")) {
        read_reasoning(decoder, item, streamed);
    } else if (field_is(scratch, item, "type", "function_call")) {
        read_call(decoder, index, item);
    } else if (field_is(scratch, item, "type", "message")) {
        ct_items parts = ct_items_at(scratch, item, "content");
        for (size_t i = 0; i < parts.count && !streamed.text; i++) {
            ct_decode_text(decoder, ct_get(scratch, parts.values[i], "text"));
            ct_decode_refusal(decoder, ct_get(scratch, parts.values[i], "refusal"));
        }
        keep_id(decoder, LITERAL("message"), item);
    }
}

/* `status` is for a response that lacks its own. */
static void read_response(Decoder *decoder, ct_value response, ct_value status) {
    ct_run *scratch = decoder->scratch;
    ct_value error = unless_empty(scratch, ct_get(scratch, response, "error")),
             usage = ct_get(scratch, response, "usage");
    ct_value reason = ct_get(scratch, ct_get(scratch, response, "incomplete_details"), "reason");
    status = is_string(ct_get(scratch, response, "status")) ? ct_get(scratch, response, "status")
                                                            : status;
    if (is_given(error) || string_is(status, "failed"))
        ct_decode_error(decoder, is_given(error) ? error : status);
    ct_items output = ct_items_at(scratch, response, "output");
    Streamed streamed = {decoder->has_text, decoder->has_thinking};
    decoder->answer->provider = output.count ? ct_undefined() : decoder->answer->provider;
    for (size_t i = 0; i < output.count && !decoder->run->failed; i++)
        read_item(decoder, ct_integer((int64_t)i), output.values[i], streamed);
    ct_decode_usage(
        decoder, ct_get(scratch, usage, "input_tokens"), ct_get(scratch, usage, "output_tokens"),
        ct_get(scratch, ct_get(scratch, usage, "input_tokens_details"), "cached_tokens"));
    ct_decode_finish(decoder, is_string(reason) ? reason : status);
    decoder->has_ended = true;
}

void ct_responses_read(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_value type = ct_get(scratch, object, "type"), delta = ct_get(scratch, object, "delta");
    ct_value index = ct_get(scratch, object, "output_index"),
             item = ct_get(scratch, object, "item");
    if (string_is(type, "response.output_text.delta"))
        ct_decode_text(decoder, delta);
    else if (string_is(type, "response.refusal.delta"))
        ct_decode_refusal(decoder, delta);
    else if (string_is(type, "response.reasoning_summary_text.delta") ||
             string_is(type, "response.reasoning_text.delta"))
        ct_decode_thinking(decoder, delta);
    else if (string_is(type, "response.reasoning_summary_part.added"))
        ct_decode_thinking_break(decoder);
    else if (string_is(type, "response.output_item.added") &&
             field_is(scratch, item, "type", "function_call"))
        open_call(decoder, index, item);
    else if (string_is(type, "response.function_call_arguments.delta"))
        ct_decode_arguments(decoder, ct_find_open_call(decoder, index), delta);
    else if (string_is(type, "response.output_item.done"))
        read_item(decoder, index, item, (Streamed){decoder->has_text, decoder->has_thinking});
    else if (string_is(type, "response.completed") || string_is(type, "response.incomplete") ||
             string_is(type, "response.failed"))
        read_response(decoder, ct_get(scratch, object, "response"),
                      substring(type, type.as.bytes + strlen("response."), end_of(type)));
    else if (ct_is_list(ct_get(scratch, object, "output")))
        read_response(decoder, object, ct_undefined());
}
