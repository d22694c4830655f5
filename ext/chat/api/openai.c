/* OpenAI's Chat Completions, which many other servers speak too, each in its own way. */
#include "ext/chat/api/api.h"
#include "runtime/text.h"

/* Where Gemini puts the signature that it wants back with a call. */
static const char *const signature_keys[] = {"extra_content", "thought_signature"};

/* ---- Requests ---- */

static void check_parts(ct_run *run, ct_value message) {
    ct_items parts = ct_items_at(run, message, "content");
    for (size_t i = 0; i < parts.count && !field_is(run, message, "role", "user"); i++)
        if (!field_is(run, parts.values[i], "type", "text") &&
            !field_is(run, parts.values[i], "type", "refusal"))
            ct_refuse_part(run, message, parts.values[i], "Chat Completions");
}

/* Thinking is sent back only within its own turn: the next may go to a server that refuses it. */
static ct_value write_message(ct_run *run, ct_value message, bool is_in_last_turn) {
    check_parts(run, message);
    ct_value content = ct_get(run, message, "content"),
             calls = unless_empty(run, ct_get(run, message, "tool_calls"));
    bool is_tool = field_is(run, message, "role", "tool");
    if (is_undefined(unless_empty(run, content)))
        content = is_given(calls) ? ct_none() : LITERAL("");
    return RECORD(run, "role", ct_get(run, message, "role"), "content", content, "name",
                  is_tool ? ct_undefined() : unless_empty(run, ct_get(run, message, "name")),
                  "tool_calls", calls, "tool_call_id",
                  is_tool ? ct_get(run, message, "tool_call_id") : ct_undefined(),
                  "reasoning_content",
                  is_in_last_turn ? unless_empty(run, ct_get(run, message, "reasoning_content"))
                                  : ct_undefined());
}

static ct_value write_tool(ct_run *run, ct_value tool) {
    return RECORD(run, "type", LITERAL("function"), "function",
                  RECORD(run, "name", ct_get(run, tool, "name"), "description",
                         ct_get(run, tool, "description"), "parameters",
                         ct_get(run, tool, "parameters"), "strict", ct_get(run, tool, "strict")));
}

ct_value ct_openai_request(ct_run *run, ct_items messages, ct_items tools) {
    ct_value written = ct_list(run), offered = ct_list(run);
    size_t last_turn = messages.count;
    while (last_turn > 0 && !field_is(run, messages.values[last_turn - 1], "role", "user"))
        last_turn--;
    for (size_t i = 0; i < messages.count && !run->failed; i++)
        ct_append(run, written, write_message(run, messages.values[i], i >= last_turn));
    for (size_t i = 0; i < tools.count; i++)
        ct_append(run, offered, write_tool(run, tools.values[i]));
    return RECORD(run, "messages", written, "tools", unless_empty(run, offered));
}

/* ---- Pieces of calls ---- */

typedef struct Piece {
    ct_value index, id, name, arguments;
    bool has_id_field; /* even an empty one */
} Piece;

/* Whether a piece with a name starts another call, and does not go on with the one that has its
 * index. Servers may repeat the name, split it, change the id, or give all calls one index. */
static bool starts_call(const ToolCall *call, const OpenCall *open, const Piece *piece) {
    bool has_same_id = size_of(piece->id) && same_string(piece->id, call->id),
         has_same_name = same_string(piece->name, call->name);
    if (size_of(call->name) == 0)
        return false;
    if (size_of(call->arguments))
        return !has_same_name || (open->is_whole && !has_same_id);
    if (has_same_id || (has_same_name && size_of(piece->arguments)))
        return false;
    return size_of(piece->id) || (piece->has_id_field && size_of(call->id) == 0);
}

/* The call that a piece goes on with; -1 if it starts one. */
static int find_call(Decoder *decoder, const Piece *piece) {
    const ToolCall *calls = decoder->answer->calls.items;
    int last = (int)decoder->open.count - 1, position = ct_find_open_call(decoder, piece->index);
    for (int i = 0; i <= last && size_of(piece->id); i++)
        if (same_string(calls[i].id, piece->id) &&
            (size_of(piece->name) == 0 || !decoder->open.items[i].is_whole) &&
            (position >= 0 ? !is_integer(piece->index) ||
                                 ct_equal(decoder->run, decoder->open.items[i].index, piece->index)
                           : size_of(piece->name) == 0))
            position = i;
    if (position < 0)
        return last >= 0 && size_of(piece->name) == 0 &&
                       (size_of(piece->id) == 0 || !decoder->open.items[last].is_whole) &&
                       size_of(piece->arguments)
                   ? last
                   : -1;
    return size_of(piece->name) &&
                   starts_call(&calls[position], &decoder->open.items[position], piece)
               ? -1
               : position;
}

static void continue_call(Decoder *decoder, ToolCall *call, const Piece *piece) {
    ct_value name = ct_decoder_keep(decoder, piece->name);
    if (size_of(call->id) == 0)
        call->id = ct_decoder_keep(decoder, piece->id);
    if (decoder->run->failed || size_of(name) == 0)
        return;
    bool is_whole = size_of(name) >= size_of(call->name) &&
                    same_bytes(name.as.bytes, call->name.as.bytes, size_of(call->name));
    call->name = is_whole ? name : ct_concatenate(decoder->run, (ct_value[]){call->name, name}, 2);
}

static int start_call(Decoder *decoder, const Piece *piece) {
    int before = ct_find_open_call(decoder, piece->index);
    bool is_doubtful = decoder->is_stream && before >= 0 && decoder->open.items[before].is_whole &&
                       same_string(decoder->answer->calls.items[before].name, piece->name) &&
                       !string_is(decoder->answer->calls.items[before].arguments, "{}");
    int position = ct_decode_call(decoder, piece->index, piece->id, piece->name);
    if (position >= 0)
        decoder->open.items[position].is_doubtful = is_doubtful;
    return position;
}

static void read_call(Decoder *decoder, ct_value given, ct_value function) {
    ct_run *scratch = decoder->scratch;
    ct_value arguments = ct_get(scratch, function, "arguments");
    Piece piece = {ct_get(scratch, given, "index"), ct_string_at(scratch, given, "id"),
                   ct_string_at(scratch, function, "name"),
                   is_string(arguments)  ? arguments
                   : is_given(arguments) ? ct_to_json(scratch, arguments)
                                         : LITERAL(""),
                   is_string(ct_get(scratch, given, "id"))};
    int position = decoder->is_stream ? find_call(decoder, &piece) : -1;
    if (position >= 0)
        continue_call(decoder, &decoder->answer->calls.items[position], &piece);
    else if (size_of(piece.id) || size_of(piece.name) || size_of(piece.arguments))
        position = start_call(decoder, &piece);
    ct_decode_arguments(decoder, position, piece.arguments);
    for (size_t i = 0; position >= 0 && i < COUNT_OF(signature_keys); i++) {
        ct_value signature = ct_get(scratch, given, signature_keys[i]);
        if (is_given(signature))
            decoder->answer->calls.items[position].extras =
                RECORD(decoder->run, signature_keys[i], ct_decoder_keep(decoder, signature));
    }
}

/* ---- Answers ---- */

/* A string, or a list of parts, which for Mistral's thinking are lists again. */
static void read_content(Decoder *decoder, ct_value content, void (*take)(Decoder *, ct_value)) {
    ct_run *scratch = decoder->scratch;
    ct_items parts = ct_is_list(content) ? ct_items_of(scratch, content) : (ct_items){&content, 1};
    for (const ct_value *part = parts.values; part < parts.values + parts.count; part++) {
        if (field_is(scratch, *part, "type", "thinking"))
            read_content(decoder, ct_get(scratch, *part, "thinking"), ct_decode_thinking);
        else if (field_is(scratch, *part, "type", "refusal"))
            ct_decode_refusal(decoder, ct_get(scratch, *part, "refusal"));
        else
            (field_is(scratch, *part, "type", "reasoning") ? ct_decode_thinking : take)(
                decoder, is_string(*part) ? *part : ct_get(scratch, *part, "text"));
    }
}

static void read_message(Decoder *decoder, ct_value message) {
    ct_run *scratch = decoder->scratch;
    ct_value thinking = ct_string_at(scratch, message, "reasoning_content"),
             older = ct_get(scratch, message, "function_call");
    decoder->answer->returns_thinking |= size_of(thinking) > 0;
    ct_decode_thinking(decoder,
                       size_of(thinking) ? thinking : ct_get(scratch, message, "reasoning"));
    read_content(decoder, ct_get(scratch, message, "content"), ct_decode_text);
    ct_decode_refusal(decoder, ct_get(scratch, message, "refusal"));
    ct_items calls = ct_items_at(scratch, message, "tool_calls");
    for (size_t i = 0; i < calls.count; i++)
        read_call(decoder, calls.values[i], ct_get(scratch, calls.values[i], "function"));
    if (calls.count == 0 && ct_is_mapping(older))
        read_call(decoder, older, older);
}

static void read_choice(Decoder *decoder, ct_value choice) {
    ct_run *scratch = decoder->scratch;
    ct_value text = ct_string_at(scratch, choice, "text"), delta = ct_get(scratch, choice, "delta"),
             error = unless_empty(scratch, ct_get(scratch, choice, "error"));
    if (is_given(error))
        ct_decode_error(decoder, error);
    else if (size_of(text))
        ct_decode_text(decoder, text);
    else
        read_message(decoder, ct_is_mapping(delta) ? delta : ct_get(scratch, choice, "message"));
    ct_decode_finish(decoder, ct_get(scratch, choice, "finish_reason"));
    decoder->has_ended |= !decoder->is_stream;
}

void ct_openai_read(Decoder *decoder, ct_value object) {
    ct_run *scratch = decoder->scratch;
    ct_items choices = ct_items_at(scratch, object, "choices");
    for (size_t i = 0; i < choices.count && (i == 0 || decoder->is_stream); i++)
        if (!ct_truth(scratch, ct_get(scratch, choices.values[i], "index")))
            read_choice(decoder, choices.values[i]);
    ct_value usage = ct_get(scratch, object, "usage"),
             cached =
                 ct_get(scratch, ct_get(scratch, usage, "prompt_tokens_details"), "cached_tokens");
    ct_decode_usage(decoder, ct_get(scratch, usage, "prompt_tokens"),
                    ct_get(scratch, usage, "completion_tokens"),
                    is_given(cached) ? cached : ct_get(scratch, usage, "prompt_cache_hit_tokens"));
}
