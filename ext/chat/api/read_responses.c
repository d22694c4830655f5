/* Reads the answers of OpenAI's Responses.
 *
 * A stream gives each item up to three times: in pieces, whole once it is done, and again in the
 * finished response. The text and the thinking are passed on the first time that they come. Of all
 * else, the latest version counts. */
#include "ext/chat/api/decoder.h"
#include "ext/chat/api/kept.h"

/* The fields of an item that say which call it is. All others are what the call asks for. */
#define CALL_FIELDS "type id call_id status name namespace caller execution async"

static bool has_type(Decoder *decoder, const OpenBlock *open, ct_value type) {
    return same_string(ct_string_at(decoder->run, open->block, "type"), type);
}

/* The item of this type that an event is about, which starts here if the stream did not say so. */
static OpenBlock *find_item(Decoder *decoder, ct_value index, ct_value type) {
    for (size_t i = decoder->blocks.count; i-- > 0;) {
        OpenBlock *open = &decoder->blocks.items[i];
        bool has_numbers = is_integer(index) && is_integer(open->index);
        if (has_numbers && open->index.as.integer < index.as.integer)
            break;
        if (!open->has_ended && has_type(decoder, open, type) &&
            (!has_numbers || open->index.as.integer == index.as.integer))
            return open;
        if (!spend(decoder->run, 4))
            return NULL;
    }
    return ct_decode_block(decoder, index, RECORD(decoder->scratch, "type", type));
}

/* ---- Messages ---- */

static void add_text(Decoder *decoder, OpenBlock *open, ct_value text, bool is_refusal) {
    if (!open || !ct_is_nonempty_string(text))
        return;
    if (open->text.start == open->text.end) {
        if (decoder->answer->length)
            ct_decode_text(decoder, LITERAL("\n\n"));
        open->text.start = decoder->answer->length;
    }
    if (is_refusal)
        ct_decode_refusal(decoder, text);
    else
        ct_decode_text(decoder, text);
    open->text.end = decoder->answer->length;
}

static bool is_text_part(ct_run *run, ct_value part) {
    return is_string(ct_get(run, part, "text")) || is_string(ct_get(run, part, "refusal"));
}

/* The text has come already, unless the server gave no pieces. Each part gets its share of it. */
static ct_value read_parts(Decoder *decoder, OpenBlock *open, ct_items parts) {
    ct_run *run = decoder->run, *scratch = decoder->scratch;
    bool has_come = open->text.start < open->text.end;
    size_t last = 0;
    for (size_t i = 0; i < parts.count; i++) {
        last = is_text_part(scratch, parts.values[i]) ? i : last;
        if (has_come)
            continue;
        add_text(decoder, open, ct_get(scratch, parts.values[i], "text"), false);
        add_text(decoder, open, ct_get(scratch, parts.values[i], "refusal"), true);
    }
    ct_value kept = ct_list(run);
    size_t reached = open->text.start;
    for (size_t i = 0; i < parts.count && !run->failed; i++) {
        ct_value given = parts.values[i];
        bool is_text = is_text_part(scratch, given);
        ct_value part = ct_keep_block(
            decoder, is_text ? ct_without_keys(scratch, given, "text refusal") : given);
        TextRange range = {reached, reached + size_of(ct_string_at(scratch, given, "text")) +
                                        size_of(ct_string_at(scratch, given, "refusal"))};
        if (range.end > open->text.end || i == last)
            range.end = open->text.end;
        if (is_text)
            ct_refer_to_text(run, part, range);
        reached = range.end;
        ct_append(run, kept, part);
    }
    return kept;
}

/* ---- Reasoning ---- */

static void add_thinking(Decoder *decoder, OpenBlock *open, ct_value text) {
    if (!open || !ct_is_nonempty_string(text))
        return;
    if (!open->has_thinking)
        ct_decode_thinking_break(decoder);
    open->has_thinking = true;
    ct_decode_thinking(decoder, text);
}

static void read_reasoning(Decoder *decoder, OpenBlock *open, ct_value item) {
    static const char *const keys[] = {"summary", "content"};
    ct_run *run = decoder->run, *scratch = decoder->scratch;
    bool has_come = open->has_thinking;
    for (size_t i = 0; i < COUNT_OF(keys) && !has_come; i++) {
        ct_items parts = ct_items_at(scratch, item, keys[i]);
        for (size_t j = 0; j < parts.count; j++) {
            ct_decode_thinking_break(decoder);
            add_thinking(decoder, open, ct_get(scratch, parts.values[j], "text"));
        }
    }
    if (!ct_is_list(ct_get(run, open->block, "summary")))
        ct_set(run, open->block, "summary", ct_list(run));
}

/* ---- Calls ---- */

/* Whether an item may be one that the caller must answer, though it is no call of a function. */
static bool may_wait_for_caller(ct_run *run, ct_value item) {
    ct_value type = ct_get(run, item, "type");
    if (string_is(type, "mcp_approval_request"))
        return true;
    return has_suffix(type, "_call") && is_string(ct_get(run, item, "call_id")) &&
           !field_is(run, item, "execution", "server") && !string_is(type, "clock_call");
}

/* The item's call, which starts here if it is new; NULL on failure. */
static ToolCall *call_of(Decoder *decoder, OpenBlock *open, ct_value item) {
    ct_run *scratch = decoder->scratch;
    if (open->call < 0)
        open->call = ct_decode_call(decoder, open->index, LITERAL(""), LITERAL(""));
    if (open->call < 0)
        return NULL;
    ToolCall *call = &decoder->answer->calls.items[open->call];
    ct_value id = given_or(ct_get(scratch, item, "call_id"), ct_get(scratch, item, "id"));
    ct_value name = ct_get(scratch, item, "name");
    if (ct_is_nonempty_string(id))
        call->id = ct_decoder_keep(decoder, id);
    if (ct_is_nonempty_string(name))
        call->name = ct_decoder_keep(decoder, name);
    return call;
}

static void read_function_call(Decoder *decoder, OpenBlock *open, ct_value item) {
    ct_run *scratch = decoder->scratch;
    open->block = ct_keep_block(decoder, ct_without_keys(scratch, item, "call_id name arguments"));
    ToolCall *call = call_of(decoder, open, item);
    if (!call)
        return;
    call->group = ct_get(decoder->run, open->block, "namespace");
    ct_value arguments = ct_string_at(scratch, item, "arguments");
    if (open->has_ended && size_of(arguments)) {
        call->arguments = ct_decoder_keep(decoder, arguments);
        decoder->open.items[open->call].is_whole = true;
    }
}

/* ---- Items ---- */

/* Takes a version of an item in place of the one before. */
static void read_item(Decoder *decoder, OpenBlock *open, ct_value item, bool is_whole) {
    ct_run *scratch = decoder->scratch;
    if (!open)
        return;
    open->has_ended = is_whole;
    if (field_is(scratch, item, "type", "function_call")) {
        read_function_call(decoder, open, item);
        return;
    }
    bool is_message = field_is(scratch, item, "type", "message");
    open->block =
        ct_keep_block(decoder, is_message ? ct_without_keys(scratch, item, "content") : item);
    if (!is_whole)
        return;
    if (is_message)
        ct_set(decoder->run, open->block, "content",
               read_parts(decoder, open, ct_items_at(scratch, item, "content")));
    else if (field_is(scratch, item, "type", "reasoning"))
        read_reasoning(decoder, open, item);
    else if (may_wait_for_caller(scratch, item))
        call_of(decoder, open, item);
}

/* The item of the stream that one of the finished response repeats; NULL if it has none. Some
 * servers change the items' ids and numbers, so only their order counts, and a call's id. */
static OpenBlock *find_streamed(Decoder *decoder, OpenBlock *streamed, size_t count,
                                ct_value item) {
    ct_value type = ct_string_at(decoder->scratch, item, "type");
    ct_value id = ct_string_at(decoder->scratch, item, "call_id");
    for (size_t i = 0; i < count && spend(decoder->run, 4); i++) {
        OpenBlock *open = &streamed[i];
        if (is_undefined(open->block) || !has_type(decoder, open, type))
            continue;
        ct_value known = open->call < 0 ? id : decoder->answer->calls.items[open->call].id;
        if (size_of(id) == 0 || size_of(known) == 0 || same_string(id, known))
            return open;
    }
    return NULL;
}

static void read_output(Decoder *decoder, ct_items output) {
    OpenBlock *streamed = decoder->blocks.items;
    size_t count = decoder->blocks.count, first = 0;
    decoder->blocks.items = NULL;
    decoder->blocks.count = decoder->blocks.capacity = 0;
    for (size_t i = 0; i < output.count && !decoder->run->failed; i++) {
        if (!is_string(ct_get(decoder->scratch, output.values[i], "type")))
            continue;
        OpenBlock *open = ct_decode_block(decoder, ct_integer((int64_t)i), ct_none());
        OpenBlock *earlier = NULL;
        if (first < count)
            earlier = find_streamed(decoder, streamed + first, count - first, output.values[i]);
        if (open && earlier) {
            *open = *earlier;
            earlier->block = ct_undefined();
        }
        while (first < count && is_undefined(streamed[first].block))
            first++;
        read_item(decoder, open, output.values[i], true);
    }
    /* Some servers leave items, or all of them, out of the finished response. */
    for (size_t i = first; i < count; i++)
        if (!is_undefined(streamed[i].block))
            (void)PUSH(decoder->run, decoder->blocks, streamed[i]);
}

/* `status` is for a response that lacks its own. */
static void read_response(Decoder *decoder, ct_value response, ct_value status) {
    ct_run *scratch = decoder->scratch;
    ct_value error = unless_empty(scratch, ct_get(scratch, response, "error"));
    status = given_or(ct_get(scratch, response, "status"), status);
    if (is_given(error) || string_is(status, "failed"))
        ct_decode_error(decoder, given_or(error, status));
    read_output(decoder, ct_items_at(scratch, response, "output"));

    ct_value usage = ct_get(scratch, response, "usage");
    ct_value details = ct_get(scratch, usage, "input_tokens_details");
    ct_decode_usage(decoder,
                    (Usage){.input = ct_get(scratch, usage, "input_tokens"),
                            .output = ct_get(scratch, usage, "output_tokens"),
                            .cached = ct_get(scratch, details, "cached_tokens"),
                            .cache_write = ct_get(scratch, details, "cache_write_tokens")});
    ct_value reason = ct_get(scratch, ct_get(scratch, response, "incomplete_details"), "reason");
    ct_decode_finish(decoder, is_string(reason) ? reason : status);
    decoder->has_ended = true;
}

static void read_delta(Decoder *decoder, ct_value type, ct_value index, ct_value delta) {
    bool is_refusal = string_is(type, "response.refusal.delta");
    if (is_refusal || string_is(type, "response.output_text.delta"))
        add_text(decoder, find_item(decoder, index, LITERAL("message")), delta, is_refusal);
    else if (has_prefix(type, "response.reasoning"))
        add_thinking(decoder, find_item(decoder, index, LITERAL("reasoning")), delta);
    else if (string_is(type, "response.function_call_arguments.delta"))
        ct_decode_arguments(decoder, ct_find_open_call(decoder, index), delta);
}

void ct_responses_read(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_value type = ct_get(scratch, object, "type"), item = ct_get(scratch, object, "item");
    ct_value index = ct_get(scratch, object, "output_index");
    ct_value kind = ct_get(scratch, item, "type");
    if (has_suffix(type, ".delta"))
        read_delta(decoder, type, index, ct_get(scratch, object, "delta"));
    else if (string_is(type, "response.reasoning_summary_part.added"))
        ct_decode_thinking_break(decoder);
    else if (string_is(type, "response.output_item.added") && is_string(kind))
        read_item(decoder, ct_decode_block(decoder, index, ct_none()), item, false);
    else if (string_is(type, "response.output_item.done") && is_string(kind))
        read_item(decoder, find_item(decoder, index, kind), item, true);
    else if (ct_is_one_of(type, "response.completed response.incomplete response.failed"))
        read_response(decoder, ct_get(scratch, object, "response"),
                      substring(type, type.as.bytes + strlen("response."), end_of(type)));
    else if (ct_is_list(ct_get(scratch, object, "output")))
        read_response(decoder, object, ct_undefined());
}

/* ---- The end ---- */

/* A message that was still arriving keeps the text that it had. */
static void end_message(Decoder *decoder, OpenBlock *open) {
    ct_run *run = decoder->run;
    ct_value part = RECORD(run, "type", LITERAL("output_text"), "annotations", ct_list(run));
    ct_refer_to_text(run, part, open->text);
    ct_set(run, open->block, "role", LITERAL("assistant"));
    ct_set(run, open->block, "status", LITERAL("incomplete"));
    ct_set(run, open->block, "content", list_with(run, part));
    open->has_ended = open->text.start < open->text.end;
}

/* The blank line before a message counts as commentary too, unless it parts two answers. */
static void find_commentary(Decoder *decoder) {
    Answer *answer = decoder->answer;
    size_t reached = 0;
    bool has_answered = false;
    for (size_t i = 0; i < decoder->blocks.count; i++) {
        const OpenBlock *open = &decoder->blocks.items[i];
        if (open->text.start == open->text.end || open->text.start < reached)
            continue;
        bool is_commentary = field_is(decoder->run, open->block, "phase", "commentary");
        TextRange range = {reached, is_commentary ? open->text.end : open->text.start};
        if (range.start < range.end && (is_commentary || !has_answered))
            (void)PUSH(decoder->run, answer->commentary, range);
        has_answered |= !is_commentary;
        reached = open->text.end;
    }
}

static void find_citations(Decoder *decoder, ct_value message) {
    ct_run *run = decoder->run;
    Answer *answer = decoder->answer;
    ct_items parts = ct_items_at(run, message, "content");
    for (size_t i = 0; i < parts.count; i++) {
        ct_items annotations = ct_items_at(run, parts.values[i], "annotations");
        if (annotations.count && is_undefined(answer->citations))
            answer->citations = ct_list(run);
        for (size_t j = 0; j < annotations.count; j++)
            ct_append(run, answer->citations, annotations.values[j]);
    }
}

/* The ids, as keys, of the calls that the provider has answered itself within this answer. */
static ct_value answered_ids(Decoder *decoder) {
    ct_run *run = decoder->run;
    ct_value ids = ct_map(run);
    for (size_t i = 0; i < decoder->blocks.count; i++) {
        ct_value item = decoder->blocks.items[i].block;
        if (has_suffix(ct_get(run, item, "type"), "_output"))
            ct_put(run, ids, ct_string_at(run, item, "call_id"), ct_none());
        else if (is_string(ct_get(run, item, "approval_request_id")))
            ct_put(run, ids, ct_get(run, item, "approval_request_id"), ct_none());
    }
    return ids;
}

/* Makes an item into a call, so that it can be answered by its id. What the item asks for becomes
 * the call's arguments, and is no longer in the block. */
static void make_call_of_item(ct_run *run, OpenBlock *open, ToolCall *call) {
    ct_value request = ct_without_keys(run, open->block, CALL_FIELDS);
    call->item = open->block;
    call->arguments = ct_to_json(run, request);
    call->is_cut = field_is(run, open->block, "status", "incomplete");
    if (size_of(call->name) == 0)
        call->name = ct_string_at(run, open->block, "type");
    ct_entries fields = ct_entries_of(run, call->item);
    open->block = ct_map(run);
    for (size_t i = 0; i < fields.count; i++)
        if (ct_is_one_of(fields.values[i].key, CALL_FIELDS))
            ct_put(run, open->block, fields.values[i].key, fields.values[i].value);
}

/* Keeps the calls that wait for a result, in the order of their items. */
static void finish_calls(Decoder *decoder) {
    ct_run *run = decoder->run;
    Answer *answer = decoder->answer;
    const ToolCall *calls = answer->calls.items;
    ct_value answered = answered_ids(decoder);
    answer->calls.items = NULL;
    answer->calls.count = answer->calls.capacity = 0;
    for (size_t i = 0, offset = 0; i < decoder->blocks.count && !run->failed; i++) {
        OpenBlock *open = &decoder->blocks.items[i];
        if (open->call < 0)
            continue;
        ToolCall call = calls[open->call];
        if (size_of(call.id) && ct_contains(run, answered, call.id)) {
            if (has_type(decoder, open, LITERAL("function_call")))
                ct_put_all(run, open->block,
                           RECORD(run, "call_id", call.id, "name", call.name, "arguments",
                                  call.arguments));
            continue;
        }
        if (!has_type(decoder, open, LITERAL("function_call")))
            make_call_of_item(run, open, &call);
        else if (!open->has_ended)
            ct_set(run, open->block, "status", LITERAL("incomplete"));
        offset = call.offset = call.offset > offset ? call.offset : offset;
        open->has_ended = true;
        ct_refer_to_call(run, open->block, answer->calls.count);
        (void)PUSH(run, answer->calls, call);
    }
}

void ct_responses_finish(Decoder *decoder) {
    ct_run *run = decoder->run;
    if (decoder->open.count)
        finish_calls(decoder);
    find_commentary(decoder);
    decoder->answer->blocks = ct_list(run);
    for (size_t i = 0; i < decoder->blocks.count && !run->failed; i++) {
        OpenBlock *open = &decoder->blocks.items[i];
        if (has_type(decoder, open, LITERAL("message"))) {
            if (!open->has_ended)
                end_message(decoder, open);
            find_citations(decoder, open->block);
        }
        if (open->has_ended)
            ct_append(run, decoder->answer->blocks, open->block);
    }
}
