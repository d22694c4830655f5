/* Writes the requests of OpenAI's Chat Completions. */
#include "ext/chat/api/names.h"
#include "ext/chat/api/offered.h"
#include "ext/chat/messages.h"

typedef struct Writer {
    ApiRequest *request;
    ct_value messages;
    /* A list of the pictures and files of the latest results; undefined if there are none. Only a
     * user's message may have those, so one follows the results. */
    ct_value attached;
    size_t last_turn;     /* the position of the first message after the user's last */
    bool wants_reasoning; /* on every message of the assistant's */
} Writer;

/* ---- Parts ---- */

static ct_value text_part(ct_run *run, ct_value text) {
    return RECORD(run, "type", LITERAL("text"), "text", text);
}

/* Undefined if the API does not take it. */
static ct_value write_picture(ct_run *run, const ContentPart *part) {
    ct_value url = ct_url_of_media(run, &part->media);
    if (!ct_is_usable_picture(part))
        return ct_undefined();
    ct_value detail = ct_is_one_of(part->detail, "auto low high") ? part->detail : ct_undefined();
    ct_value given = ct_get(run, part->given, "image_url");
    ct_value picture =
        ct_is_mapping(given) ? ct_map_copy(run, given) : RECORD(run, "url", url, "detail", detail);
    ct_set(run, picture, "url", url);
    return RECORD(run, "type", LITERAL("image_url"), "image_url", picture);
}

/* Undefined if the API does not take it. */
static ct_value write_file(ct_run *run, const ContentPart *part) {
    ct_value text = given_or(part->text, ct_text_of_media(run, &part->media)), file;
    if (is_string(text))
        return text_part(run, text);
    if (is_string(part->file_id))
        file = RECORD(run, "file_id", part->file_id);
    else if (string_is(part->media.type, "application/pdf"))
        file = RECORD(run, "filename", given_or(part->name, LITERAL("document.pdf")), "file_data",
                      ct_url_of_media(run, &part->media));
    else
        return write_picture(run, part);
    return RECORD(run, "type", LITERAL("file"), "file", file);
}

/* Undefined if the API does not take it. */
static ct_value write_sound(ct_run *run, const ContentPart *part) {
    bool is_mp3 = ct_is_one_of(part->media.type, "audio/mpeg audio/mp3");
    if (!is_mp3 && !ct_is_one_of(part->media.type, "audio/wav audio/x-wav"))
        return ct_undefined();
    return RECORD(
        run, "type", LITERAL("input_audio"), "input_audio",
        RECORD(run, "data", part->media.data, "format", is_mp3 ? LITERAL("mp3") : LITERAL("wav")));
}

/* For a part other than text. Undefined if the API does not take it. */
static ct_value write_attachment(const ApiRequest *request, const ContentPart *part) {
    ct_run *run = request->run;
    bool is_own = is_in_shape_of(part, CT_OPENAI);
    if (part->kind == CONTENT_PICTURE && is_own && request->recipient == FOR_TEMPLATE &&
        !ct_is_usable_picture(part))
        return part->given;
    if (part->kind == CONTENT_PICTURE)
        return write_picture(run, part);
    /* A part of no known kind may be newer than this code. */
    if (is_own || (part->kind == CONTENT_OTHER && !part->apis))
        return ct_without_keys(run, part->given, "cache_control");
    if (part->kind == CONTENT_FILE)
        return write_file(run, part);
    return part->kind == CONTENT_SOUND ? write_sound(run, part) : ct_undefined();
}

static void attach(Writer *writer, ct_value message, ct_value attachment) {
    const ApiRequest *request = writer->request;
    ct_run *run = request->run;
    if (is_undefined(writer->attached))
        writer->attached = ct_list(run);
    ct_value id = ct_id_of_result(request, message);
    ct_value label = ct_format(
        run, request->is_english ? "From the result of the call %.*s:" : "调用 %.*s 的结果中有：",
        STRING_ARGS(id));
    ct_append(run, writer->attached, text_part(run, label));
    ct_append(run, writer->attached, attachment);
}

static ct_value write_part(Writer *writer, ct_value message, ct_value given) {
    const ApiRequest *request = writer->request;
    ct_run *run = request->run;
    ContentPart part = ct_part_to_send(request, given);
    bool is_result = field_is(run, message, "role", "tool");
    ct_value written = ct_undefined();
    if (part.kind == CONTENT_TEXT)
        written = text_part(run, part.text);
    else if (is_result || field_is(run, message, "role", "user"))
        written = write_attachment(request, &part);
    if (is_undefined(written))
        return text_part(run, ct_refuse_part(request, message, &part));
    ct_put_all(
        run, written,
        RECORD(run, "prompt_cache_breakpoint", ct_get(run, given, "prompt_cache_breakpoint")));
    if (!is_result || field_is(run, written, "type", "text"))
        return written;
    attach(writer, message, written);
    return text_part(run, ct_borrow_cstring(request->is_english ? "[See the next message.]"
                                                                : "[见下一条消息。]"));
}

static ct_value write_content(Writer *writer, ct_value message) {
    ct_run *run = writer->request->run;
    ct_items given = ct_items_at(run, message, "content");
    if (given.count == 0)
        return ct_string_at(run, message, "content");
    ct_value parts = ct_list(run);
    for (size_t i = 0; i < given.count && !run->failed; i++)
        ct_append(run, parts, write_part(writer, message, given.values[i]));
    return parts;
}

/* ---- Messages ---- */

/* The API refuses some characters in the name of a message's author. */
static ct_value write_author(const ApiRequest *request, ct_value message) {
    ct_value name = ct_string_at(request->run, message, "name");
    for (size_t i = 0; i < size_of(name) && request->recipient == FOR_SERVER; i++)
        if (strchr(" \t\r\n<|\\/>", name.as.bytes[i]))
            return ct_allowed_name(request->run, name);
    return size_of(name) ? name : ct_undefined();
}

static ct_value write_call(ApiRequest *request, Piece piece) {
    ct_run *run = request->run;
    SentCall call = ct_send_call(request, piece.call);
    bool is_custom =
        field_is(run, piece.block, "type", "custom") && request->recipient != FOR_TEMPLATE;
    ct_value written = ct_without_keys(run, piece.call, is_custom ? "function" : "");
    ct_set(run, written, "id", call.id);
    if (is_custom) {
        ct_set(run, written, "type", LITERAL("custom"));
        ct_set(run, written, "custom",
               RECORD(run, "name", call.name, "input", ct_string_at(run, call.input, "input")));
    } else {
        ct_set(run, written, "function",
               RECORD(run, "name", call.name, "arguments", call.arguments));
    }
    return written;
}

/* Reasoning that this API gave goes back always. Reasoning from elsewhere goes only within its own
 * turn, since a server may refuse it. */
static ct_value write_reasoning(const Writer *writer, ct_value message, size_t position) {
    ct_run *run = writer->request->run;
    ct_value reasoning = ct_get(run, message, "reasoning_content");
    bool is_for_template = writer->request->recipient == FOR_TEMPLATE;
    if (writer->wants_reasoning)
        return is_string(reasoning) ? reasoning : LITERAL("");
    if (is_given(provider_of(run, message, CT_OPENAI)) && !is_for_template)
        return reasoning;
    return is_for_template || position >= writer->last_turn ? unless_empty(run, reasoning)
                                                            : ct_undefined();
}

/* The server keeps the sound of a spoken answer only for a while, and then refuses its id. */
static void put_fields(ct_run *run, ct_value written, ct_value fields) {
    ct_value audio = ct_get(run, fields, "audio");
    ct_put_all(run, written, ct_without_keys(run, fields, "audio"));
    if (is_given(audio) && ct_integer_at(run, audio, "expires_at") > ct_now(run))
        ct_set(run, written, "audio", RECORD(run, "id", ct_get(run, audio, "id")));
}

static void add_assistant(Writer *writer, ct_value message, size_t position) {
    ApiRequest *request = writer->request;
    ct_run *run = request->run;
    ct_value content = write_content(writer, message), calls = ct_undefined();
    bool has_text = ct_truth(run, content), is_for_template = request->recipient == FOR_TEMPLATE;
    Pieces pieces = ct_pieces_of(run, message, CT_OPENAI);
    for (size_t i = 0; i < pieces.count && !run->failed; i++) {
        Piece piece = pieces.items[i];
        if (is_given(piece.call)) {
            calls = is_undefined(calls) ? ct_list(run) : calls;
            ct_append(run, calls, write_call(request, piece));
        } else if (is_given(piece.block) && is_string(content) && !is_for_template) {
            const ct_value parts[] = {piece.block, text_part(run, content)};
            content = ct_list_of(run, parts, has_text ? 2 : 1, FLAVOR_LIST);
        }
    }
    /* Several servers refuse an answer with nothing in it, such as one that was stopped at once. */
    if (!has_text && is_undefined(calls) && request->recipient == FOR_SERVER &&
        is_given(ct_get(run, message, "node")))
        return;
    if (is_given(calls) && !ct_truth(run, content))
        content = ct_none();
    ct_value written = RECORD(run, "role", LITERAL("assistant"), "content", content, "name",
                              write_author(request, message), "tool_calls", calls,
                              "reasoning_content", write_reasoning(writer, message, position));
    ct_value fields = ct_get(run, provider_of(run, message, CT_OPENAI), "fields");
    if (is_given(fields) && !is_for_template)
        put_fields(run, written, fields);
    ct_append(run, writer->messages, written);
}

static void add_attached(Writer *writer) {
    ct_run *run = writer->request->run;
    if (is_given(writer->attached))
        ct_append(run, writer->messages,
                  RECORD(run, "role", LITERAL("user"), "content", writer->attached));
    writer->attached = ct_undefined();
}

static void add_message(Writer *writer, ct_value message, size_t position) {
    const ApiRequest *request = writer->request;
    ct_run *run = request->run;
    ct_value role = ct_get(run, message, "role");
    if (string_is(role, "tool")) {
        ct_append(run, writer->messages,
                  RECORD(run, "role", role, "content", write_content(writer, message),
                         "tool_call_id", ct_id_of_result(request, message)));
        return;
    }
    add_attached(writer);
    if (string_is(role, "assistant"))
        add_assistant(writer, message, position);
    else
        ct_append(run, writer->messages,
                  RECORD(run, "role", role, "content", write_content(writer, message), "name",
                         write_author(request, message)));
}

/* In a request with tools, DeepSeek wants `reasoning_content` on every message of the assistant's,
 * even on one that another model wrote. A server that has given the field is taken to be like it.
 */
static bool wants_reasoning(const ApiRequest *request) {
    ct_run *run = request->run;
    if (request->recipient != FOR_SERVER || request->tools.count == 0)
        return false;
    for (size_t i = request->messages.count; i-- > 0;) {
        ct_value message = request->messages.values[i];
        if (is_string(ct_get(run, message, "reasoning_content")) &&
            is_given(provider_of(run, message, CT_OPENAI)))
            return true;
    }
    return false;
}

ct_value ct_write_openai(ApiRequest *request) {
    ct_run *run = request->run;
    ct_items messages = request->messages;
    Writer writer = {.request = request,
                     .messages = ct_list(run),
                     .last_turn = messages.count,
                     .wants_reasoning = wants_reasoning(request)};
    while (writer.last_turn > 0 &&
           !field_is(run, messages.values[writer.last_turn - 1], "role", "user"))
        writer.last_turn--;
    for (size_t i = 0; i < messages.count && !run->failed; i++)
        add_message(&writer, messages.values[i], i);
    add_attached(&writer);
    return RECORD(run, "messages", writer.messages, "tools", ct_write_tools(request));
}
