/* Reads the answers of OpenAI's Chat Completions, which many other servers speak too, each in its
 * own way. */
#include "ext/chat/api/decoder.h"
#include "ext/chat/api/kept.h"
#include "runtime/text.h"

/* ---- Fields that go back as they came ---- */

/* Those of a message that are read for their meaning, or that no server takes back. */
static const char read_fields[] = "role content tool_calls function_call reasoning_content "
                                  "annotations audio parsed index executed_tools";

/* OpenRouter streams one detail in many entries, and only the last has the signature. */
static bool continues_detail(Decoder *decoder, ct_value last, ct_value entry) {
    ct_run *run = decoder->run, *scratch = decoder->scratch;
    ct_value type = ct_string_at(scratch, entry, "type");
    return ct_is_one_of(type, "reasoning.text reasoning.summary") &&
           same_string(type, ct_string_at(run, last, "type")) &&
           ct_integer_at(run, last, "index") == ct_integer_at(scratch, entry, "index") &&
           size_of(ct_string_at(run, last, "signature")) == 0;
}

static void merge_fields(Decoder *decoder, ct_value kept, ct_value fields, const char *skipped);

static void merge_items(Decoder *decoder, ct_value kept, ct_items items) {
    ct_run *run = decoder->run;
    for (size_t i = 0; i < items.count && !run->failed; i++) {
        ct_value last = ct_item(run, kept, ct_integer(-1));
        if (decoder->is_stream && continues_detail(decoder, last, items.values[i]))
            merge_fields(decoder, last, items.values[i], "");
        else
            ct_append(run, kept, ct_decoder_keep(decoder, items.values[i]));
    }
}

/* A stream gives some strings in pieces, and repeats others whole in every event. */
static bool is_repeated(ct_value key, ct_value before, ct_value piece) {
    return is_string(before) && same_string(before, piece) &&
           !ct_is_one_of(key, "reasoning refusal summary text");
}

/* Adds the fields of a message, or of one of its deltas, to a lasting mapping. */
static void merge_fields(Decoder *decoder, ct_value kept, ct_value fields, const char *skipped) {
    ct_run *run = decoder->run, *scratch = decoder->scratch;
    ct_entries entries = ct_is_mapping(fields) ? ct_entries_of(scratch, fields) : (ct_entries){0};
    for (size_t i = 0; i < entries.count && !run->failed; i++) {
        ct_value key = entries.values[i].key, value = entries.values[i].value;
        if (is_none(value) || ct_is_one_of(key, skipped))
            continue;
        ct_value before = ct_item(run, kept, key);
        if (is_string(value)) {
            if (!is_repeated(key, before, value))
                ct_extend_field(decoder, kept, key, value);
        } else if (ct_is_list(value)) {
            if (!ct_is_list(before))
                ct_put(run, kept, ct_decoder_keep(decoder, key), before = ct_list(run));
            merge_items(decoder, before, ct_items_of(scratch, value));
        } else if (ct_is_mapping(value) && ct_is_mapping(before)) {
            merge_fields(decoder, before, value, "");
        } else {
            ct_put(run, kept, ct_decoder_keep(decoder, key), ct_decoder_keep(decoder, value));
        }
    }
}

/* ---- Pieces of calls ---- */

typedef struct CallPiece {
    ct_value index, id, name, arguments;
    bool has_id_field; /* even an empty one */
} CallPiece;

/* Whether a piece with a name starts another call, and does not go on with the one that has its
 * index. Servers may repeat the name, split it, change the id, or give all calls one index. */
static bool starts_call(const ToolCall *call, const OpenCall *open, const CallPiece *piece) {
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
static int find_call(Decoder *decoder, const CallPiece *piece) {
    const ToolCall *calls = decoder->answer->calls.items;
    int last = (int)decoder->open.count - 1, position = ct_find_open_call(decoder, piece->index);
    for (int i = 0; i <= last && size_of(piece->id); i++)
        if (same_string(calls[i].id, piece->id) &&
            (size_of(piece->name) == 0 || !decoder->open.items[i].is_whole) &&
            (position >= 0 ? !is_integer(piece->index) ||
                                 ct_equal(decoder->run, decoder->open.items[i].index, piece->index)
                           : size_of(piece->name) == 0))
            position = i;
    if (position < 0) {
        bool continues_last = last >= 0 && size_of(piece->name) == 0 && size_of(piece->arguments) &&
                              (size_of(piece->id) == 0 || !decoder->open.items[last].is_whole);
        return continues_last ? last : -1;
    }
    if (size_of(piece->name) &&
        starts_call(&calls[position], &decoder->open.items[position], piece))
        return -1;
    return position;
}

static void continue_call(Decoder *decoder, ToolCall *call, const CallPiece *piece) {
    ct_value name = ct_decoder_keep(decoder, piece->name);
    if (size_of(call->id) == 0)
        call->id = ct_decoder_keep(decoder, piece->id);
    if (decoder->run->failed || size_of(name) == 0)
        return;
    bool is_whole = size_of(name) >= size_of(call->name) &&
                    same_bytes(name.as.bytes, call->name.as.bytes, size_of(call->name));
    call->name = is_whole ? name : ct_concatenate(decoder->run, (ct_value[]){call->name, name}, 2);
}

static int start_call(Decoder *decoder, const CallPiece *piece) {
    int before = ct_find_open_call(decoder, piece->index);
    bool is_doubtful = decoder->is_stream && before >= 0 && decoder->open.items[before].is_whole &&
                       same_string(decoder->answer->calls.items[before].name, piece->name) &&
                       !string_is(decoder->answer->calls.items[before].arguments, "{}");
    int position = ct_decode_call(decoder, piece->index, piece->id, piece->name);
    if (position >= 0)
        decoder->open.items[position].is_doubtful = is_doubtful;
    return position;
}

/* `function` is the call's `function`, or for a custom tool its `custom`. */
static void read_call(Decoder *decoder, ct_value given, ct_value function) {
    ct_run *scratch = decoder->scratch;
    bool is_custom = ct_is_mapping(ct_get(scratch, given, "custom"));
    ct_value arguments = ct_get(scratch, function, is_custom ? "input" : "arguments");
    if (!is_string(arguments))
        arguments = is_given(arguments) ? ct_to_json(scratch, arguments) : LITERAL("");
    CallPiece piece = {ct_get(scratch, given, "index"), ct_string_at(scratch, given, "id"),
                       ct_string_at(scratch, function, "name"), arguments,
                       is_string(ct_get(scratch, given, "id"))};
    int position = decoder->is_stream ? find_call(decoder, &piece) : -1;
    if (position >= 0)
        continue_call(decoder, &decoder->answer->calls.items[position], &piece);
    else if (size_of(piece.id) || size_of(piece.name) || size_of(piece.arguments))
        position = start_call(decoder, &piece);
    if (position < 0)
        return;
    ToolCall *call = &decoder->answer->calls.items[position];
    if (is_custom && is_undefined(call->item))
        call->item = ct_map(decoder->run);
    if (is_given(call->item))
        ct_extend_field(decoder, call->item, LITERAL("input"), piece.arguments);
    else
        ct_decode_arguments(decoder, position, piece.arguments);
    /* Gemini, for one, has a signature beside each call. */
    if (is_undefined(call->extras))
        call->extras = ct_map(decoder->run);
    merge_fields(decoder, call->extras, given, "index id type function custom name arguments");
}

/* ---- Answers ---- */

/* Mistral's thinking is a part of the content, which holds a string or parts of its own. It goes
 * back as one such part. */
static void read_thinking_part(Decoder *decoder, ct_value part) {
    ct_run *run = decoder->run, *scratch = decoder->scratch;
    Answer *answer = decoder->answer;
    if (is_undefined(answer->blocks))
        answer->blocks = list_with(
            run, RECORD(run, "type", LITERAL("thinking"), "thinking",
                        list_with(run, RECORD(run, "type", LITERAL("text"), "text", LITERAL("")))));
    ct_items kept = ct_items_at(run, ct_item(run, answer->blocks, ct_integer(0)), "thinking");
    ct_value thinking = ct_get(scratch, part, "thinking");
    ct_items pieces =
        ct_is_list(thinking) ? ct_items_of(scratch, thinking) : (ct_items){&thinking, 1};
    for (size_t i = 0; i < pieces.count && kept.count; i++) {
        ct_value text = pieces.values[i];
        text = is_string(text) ? text : ct_string_at(scratch, text, "text");
        ct_decode_thinking(decoder, text);
        ct_extend_field(decoder, kept.values[0], LITERAL("text"), text);
    }
}

static void read_content(Decoder *decoder, ct_value content) {
    ct_run *scratch = decoder->scratch;
    ct_decode_text(decoder, content);
    ct_items parts = ct_is_list(content) ? ct_items_of(scratch, content) : (ct_items){0};
    for (size_t i = 0; i < parts.count; i++) {
        ct_value part = parts.values[i], type = ct_get(scratch, part, "type");
        if (string_is(type, "thinking"))
            read_thinking_part(decoder, part);
        else if (string_is(type, "refusal"))
            ct_decode_refusal(decoder, ct_get(scratch, part, "refusal"));
        else if (string_is(type, "reasoning"))
            ct_decode_thinking(decoder, ct_get(scratch, part, "text"));
        else
            ct_decode_text(decoder, is_string(part) ? part : ct_get(scratch, part, "text"));
    }
}

/* Servers have three fields for thinking, and some give the same text in two of them. */
static void read_thinking(Decoder *decoder, ct_value message) {
    ct_run *scratch = decoder->scratch;
    ct_value content = ct_get(scratch, message, "reasoning_content");
    if (is_string(content))
        ct_extend_field(decoder, decoder->answer->fields, LITERAL("reasoning_content"), content);
    ct_value thinking =
        ct_is_nonempty_string(content) ? content : ct_get(scratch, message, "reasoning");
    ct_decode_thinking(decoder, thinking);
    ct_items details = ct_items_at(scratch, message, "reasoning_details");
    for (size_t i = 0; i < details.count && !ct_is_nonempty_string(thinking); i++) {
        ct_decode_thinking(decoder, ct_get(scratch, details.values[i], "text"));
        ct_decode_thinking(decoder, ct_get(scratch, details.values[i], "summary"));
    }
}

/* A spoken answer has its words in `transcript`. The sound goes back by its id. */
static void read_audio(Decoder *decoder, ct_value audio) {
    ct_run *scratch = decoder->scratch;
    ct_decode_text(decoder, ct_get(scratch, audio, "transcript"));
    merge_fields(decoder, decoder->answer->fields,
                 RECORD(scratch, "audio", ct_without_keys(scratch, audio, "data transcript")), "");
}

static void read_message(Decoder *decoder, ct_value message) {
    ct_run *scratch = decoder->scratch;
    if (is_undefined(decoder->answer->fields))
        decoder->answer->fields = ct_map(decoder->run);
    read_thinking(decoder, message);
    read_content(decoder, ct_get(scratch, message, "content"));
    ct_decode_refusal(decoder, ct_get(scratch, message, "refusal"));
    ct_decode_citations(decoder, ct_items_at(scratch, message, "annotations"));
    ct_value audio = ct_get(scratch, message, "audio");
    if (ct_is_mapping(audio))
        read_audio(decoder, audio);
    merge_fields(decoder, decoder->answer->fields, message, read_fields);

    ct_items calls = ct_items_at(scratch, message, "tool_calls");
    for (size_t i = 0; i < calls.count; i++) {
        ct_value call = calls.values[i];
        read_call(decoder, call,
                  given_or(ct_get(scratch, call, "custom"), ct_get(scratch, call, "function")));
    }
    ct_value older = ct_get(scratch, message, "function_call");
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
    ct_value usage = ct_get(scratch, object, "usage");
    if (!is_given(usage))
        return;
    ct_value details = ct_get(scratch, usage, "prompt_tokens_details");
    ct_decode_usage(decoder,
                    (Usage){.input = ct_get(scratch, usage, "prompt_tokens"),
                            .output = ct_get(scratch, usage, "completion_tokens"),
                            .cached = given_or(ct_get(scratch, details, "cached_tokens"),
                                               ct_get(scratch, usage, "prompt_cache_hit_tokens")),
                            .cache_write = ct_get(scratch, details, "cache_write_tokens")});
}

/* ---- The end ---- */

/* A custom tool takes free text, which is stored as the one argument `input`. */
static void finish_custom_call(Decoder *decoder, ToolCall *call, size_t position) {
    ct_run *run = decoder->run;
    Answer *answer = decoder->answer;
    ct_value input = ct_string_at(run, call->item, "input");
    call->arguments = ct_to_json(run, call->item);
    call->item = RECORD(run, "id", call->id, "type", LITERAL("custom"), "custom",
                        RECORD(run, "name", call->name, "input", input));
    call->is_cut = is_cut_short(answer->finish) && position + 1 == decoder->open.count;
}

/* A stored call is always a function's. If some are not, blocks say which call is of which kind. */
static void add_blocks_for_calls(ct_run *run, Answer *answer) {
    if (is_undefined(answer->blocks))
        answer->blocks = ct_list(run);
    for (size_t i = 0; i < answer->calls.count; i++) {
        bool is_custom = is_given(answer->calls.items[i].item);
        ct_value block = RECORD(run, "type", is_custom ? LITERAL("custom") : LITERAL("function"));
        ct_refer_to_call(run, block, i);
        ct_append(run, answer->blocks, block);
    }
}

void ct_openai_finish(Decoder *decoder) {
    ct_run *run = decoder->run;
    Answer *answer = decoder->answer;
    bool has_custom_call = false;
    size_t kept = 0;
    for (size_t i = 0; i < answer->calls.count; i++) {
        ToolCall call = answer->calls.items[i];
        if (is_given(call.item))
            finish_custom_call(decoder, &call, i);
        has_custom_call |= is_given(call.item);
        bool is_doubtful = i < decoder->open.count && decoder->open.items[i].is_doubtful;
        if (!is_doubtful || size_of(call.arguments))
            answer->calls.items[kept++] = call;
    }
    answer->calls.count = kept;
    if (has_custom_call)
        add_blocks_for_calls(run, answer);

    /* A field with nothing in it means nothing, except for DeepSeek's. */
    answer->reasoning_content = ct_get(run, answer->fields, "reasoning_content");
    ct_entries fields =
        ct_entries_of(run, ct_without_keys(run, answer->fields, "reasoning_content"));
    answer->fields = ct_map(run);
    for (size_t i = 0; i < fields.count; i++)
        if (is_number(fields.values[i].value) || ct_truth(run, fields.values[i].value))
            ct_put(run, answer->fields, fields.values[i].key, fields.values[i].value);
}
