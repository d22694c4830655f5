/* Reads the answers of Anthropic's Messages. */
#include "ext/chat/api/decoder.h"
#include "ext/chat/api/kept.h"

/* ---- Blocks ---- */

/* A call with no arguments gets no piece of them. It is whole once something follows it. */
static void close_last_call(Decoder *decoder) {
    if (decoder->open.count == 0)
        return;
    ToolCall *call = &decoder->answer->calls.items[decoder->open.count - 1];
    if (size_of(call->arguments) == 0)
        call->arguments = LITERAL("{}");
    call->is_cut = false;
}

static void start_call(Decoder *decoder, OpenBlock *open, ct_value block) {
    ct_run *scratch = decoder->scratch;
    open->call = ct_decode_call(decoder, open->index, ct_string_at(scratch, block, "id"),
                                ct_string_at(scratch, block, "name"));
    if (open->call < 0)
        return;
    ct_decode_arguments(decoder, open->call,
                        unless_empty(scratch, ct_get(scratch, block, "input")));
    ToolCall *call = &decoder->answer->calls.items[open->call];
    call->group = ct_get(decoder->run, open->block, "toolset_name");
    /* In a whole answer, arguments that were cut look like any others. */
    call->is_cut = !decoder->is_stream;
}

static void start_block(Decoder *decoder, ct_value index, ct_value block) {
    ct_run *scratch = decoder->scratch;
    ct_value type = ct_get(scratch, block, "type"), rest = block;
    if (!is_string(type))
        return;
    close_last_call(decoder);
    if (string_is(type, "text"))
        rest = ct_without_keys(scratch, block, "text");
    else if (string_is(type, "tool_use"))
        rest = ct_without_keys(scratch, block, "id name input");
    OpenBlock *open = ct_decode_block(decoder, index, rest);
    if (!open)
        return;
    if (string_is(type, "text")) {
        ct_decode_text_of(decoder, open, ct_get(scratch, block, "text"));
        ct_decode_citations(decoder, ct_items_at(scratch, block, "citations"));
    } else if (string_is(type, "tool_use")) {
        start_call(decoder, open, block);
    } else if (string_is(type, "thinking")) {
        ct_decode_thinking_break(decoder);
        ct_decode_thinking(decoder, ct_get(scratch, block, "thinking"));
    }
}

/* The last block with this index, or without an index the last of all; NULL if there is none. */
static OpenBlock *find_block(Decoder *decoder, ct_value index) {
    for (size_t i = decoder->blocks.count; i-- > 0 && spend(decoder->run, 1);) {
        OpenBlock *open = &decoder->blocks.items[i];
        if (!is_integer(index) || ct_equal(decoder->run, open->index, index))
            return open;
    }
    return NULL;
}

static void add_citation(Decoder *decoder, const OpenBlock *open, ct_value citation) {
    ct_run *run = decoder->run;
    ct_decode_citations(decoder, (ct_items){&citation, 1});
    if (!ct_is_list(ct_get(run, open->block, "citations")))
        ct_set(run, open->block, "citations", ct_list(run));
    ct_append(run, ct_get(run, open->block, "citations"), ct_keep_block(decoder, citation));
}

/* Each string of a delta goes on the block's string of the same name. So a kind of delta that is
 * new needs no code here. */
static void add_field_of_delta(Decoder *decoder, OpenBlock *open, ct_value key, ct_value value) {
    if (string_is(key, "text") && field_is(decoder->run, open->block, "type", "text")) {
        ct_decode_text_of(decoder, open, value);
    } else if (string_is(key, "partial_json") && open->call >= 0) {
        ct_decode_arguments(decoder, open->call, value);
    } else if (string_is(key, "partial_json")) {
        if (ct_is_nonempty_string(value))
            ct_extend_field(decoder, open->block, LITERAL("input"), value);
    } else if (string_is(key, "citation")) {
        add_citation(decoder, open, value);
    } else if (is_string(value)) {
        ct_extend_field(decoder, open->block, key, value);
    } else if (ct_is_list(value) || ct_is_mapping(value)) {
        ct_put(decoder->run, open->block, ct_decoder_keep(decoder, key),
               ct_decoder_keep(decoder, value));
    }
}

static void continue_block(Decoder *decoder, ct_value index, ct_value delta) {
    ct_run *scratch = decoder->scratch;
    OpenBlock *open = find_block(decoder, index);
    if (!open && is_string(ct_get(scratch, delta, "text")))
        open = ct_decode_block(decoder, index, RECORD(scratch, "type", LITERAL("text")));
    ct_decode_thinking(decoder, ct_get(scratch, delta, "thinking"));
    ct_entries fields = ct_is_mapping(delta) ? ct_entries_of(scratch, delta) : (ct_entries){0};
    for (size_t i = 0; open && i < fields.count; i++)
        if (!string_is(fields.values[i].key, "type") && !is_none(fields.values[i].value))
            add_field_of_delta(decoder, open, fields.values[i].key, fields.values[i].value);
}

static void end_last_block(Decoder *decoder) {
    if (decoder->blocks.count)
        decoder->blocks.items[decoder->blocks.count - 1].has_ended = true;
}

/* ---- Events ---- */

/* `ending` has the reason for stopping, if it has stopped. */
static void read_ending(Decoder *decoder, ct_value ending, ct_value usage) {
    ct_run *scratch = decoder->scratch;
    ct_decode_usage(decoder,
                    (Usage){.input = ct_get(scratch, usage, "input_tokens"),
                            .output = ct_get(scratch, usage, "output_tokens"),
                            .cached = ct_get(scratch, usage, "cache_read_input_tokens"),
                            .cache_write = ct_get(scratch, usage, "cache_creation_input_tokens")});
    ct_decode_finish(decoder, ct_get(scratch, ending, "stop_reason"));
    if (!is_cut_short(decoder->answer->finish)) {
        close_last_call(decoder);
        end_last_block(decoder);
    }
    ct_value words = ct_get(scratch, ct_get(scratch, ending, "stop_details"), "explanation");
    if (field_is(scratch, ending, "stop_reason", "refusal") && ct_is_nonempty_string(words))
        decoder->answer->refusal = ct_decoder_keep(decoder, words);
}

/* A whole answer, or the one that starts a stream, which may have whole blocks too. */
static void read_message(Decoder *decoder, ct_value message) {
    ct_run *scratch = decoder->scratch;
    ct_items blocks = ct_items_at(scratch, message, "content");
    for (size_t i = 0; i < blocks.count && !decoder->run->failed; i++) {
        start_block(decoder, ct_integer((int64_t)i), blocks.values[i]);
        end_last_block(decoder);
    }
    read_ending(decoder, message, ct_get(scratch, message, "usage"));
}

void ct_anthropic_read(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_value type = ct_get(scratch, object, "type"), index = ct_get(scratch, object, "index"),
             delta = ct_get(scratch, object, "delta");
    if (string_is(type, "content_block_delta")) {
        continue_block(decoder, index, delta);
    } else if (string_is(type, "content_block_start")) {
        end_last_block(decoder);
        start_block(decoder, index, ct_get(scratch, object, "content_block"));
    } else if (string_is(type, "content_block_stop")) {
        end_last_block(decoder);
    } else if (string_is(type, "message_start")) {
        read_message(decoder, ct_get(scratch, object, "message"));
    } else if (string_is(type, "message_delta")) {
        read_ending(decoder, delta, ct_get(scratch, object, "usage"));
    } else if (string_is(type, "message_stop")) {
        decoder->has_ended = true;
    } else if (!is_string(type) || string_is(type, "message")) {
        read_message(decoder, object);
        decoder->has_ended = true;
    }
}

/* ---- The end ---- */

/* Completes a block, and gives whether the API would take it back. It refuses one that was cut. */
static bool finish_block(ct_run *run, const OpenBlock *open) {
    ct_value block = open->block, input = ct_get(run, block, "input");
    if (open->call >= 0) {
        ct_refer_to_call(run, block, (size_t)open->call);
        return true;
    }
    if (field_is(run, block, "type", "text")) {
        ct_refer_to_text(run, block, open->text);
        return true;
    }
    if (field_is(run, block, "type", "thinking"))
        return size_of(ct_string_at(run, block, "signature")) > 0;
    if (is_string(input) && has_suffix(ct_get(run, block, "type"), "tool_use")) {
        input = size_of(input) ? ct_try_json(run, input) : ct_map(run);
        return open->has_ended && ct_is_mapping(input) && ct_set(run, block, "input", input);
    }
    return open->has_ended;
}

void ct_anthropic_finish(Decoder *decoder) {
    ct_run *run = decoder->run;
    decoder->answer->blocks = ct_list(run);
    for (size_t i = 0; i < decoder->blocks.count && !run->failed; i++)
        if (finish_block(run, &decoder->blocks.items[i]))
            ct_append(run, decoder->answer->blocks, decoder->blocks.items[i].block);
}
