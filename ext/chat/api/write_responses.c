/* Writes the requests of OpenAI's Responses. */
#include "ext/chat/api/offered.h"
#include "ext/chat/messages.h"

/* One white pixel. */
#define BLANK_PICTURE                                                                       \
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwA" \
    "BAQEAsTj2FAAAAABJRU5ErkJggg=="

typedef struct Writer {
    ApiRequest *request;
    ct_value input;
    ct_value calls; /* for each id that was sent, the item of its call */
    ct_value notes; /* a list of results that their items had no room for */
} Writer;

/* ---- Parts ---- */

static ct_value text_part(ct_run *run, ct_value text) {
    return RECORD(run, "type", LITERAL("input_text"), "text", text);
}

/* Undefined if the API does not take it. */
static ct_value write_picture(ct_run *run, const ContentPart *part) {
    bool is_uploaded = part->kind == CONTENT_PICTURE && is_string(part->file_id);
    if (!is_uploaded && !ct_is_usable_picture(part))
        return ct_undefined();
    return RECORD(run, "type", LITERAL("input_image"), "image_url",
                  ct_url_of_media(run, &part->media), "file_id", part->file_id, "detail",
                  given_or(part->detail, LITERAL("auto")));
}

/* Undefined if the API does not take it. */
static ct_value write_file(ct_run *run, const ContentPart *part) {
    const Media *media = &part->media;
    if (is_picture_type(media->type))
        return write_picture(run, part);
    if (is_in_shape_of(part, CT_RESPONSES))
        return ct_without_keys(run, part->given, "cache_control");
    ct_value file = RECORD(run, "type", LITERAL("input_file"));
    if (is_in_shape_of(part, CT_OPENAI)) {
        ct_put_all(run, file, ct_get(run, part->given, "file"));
        return file;
    }
    ct_value text = given_or(part->text, ct_text_of_media(run, media));
    if (is_string(text))
        return text_part(run, text);
    if (string_is(media->type, "application/pdf"))
        ct_put_all(run, file,
                   RECORD(run, "filename", given_or(part->name, LITERAL("document.pdf")),
                          "file_data", ct_url_of_media(run, media)));
    else if (is_string(media->url) && !is_string(media->data))
        ct_set(run, file, "file_url", media->url);
    else
        return ct_undefined();
    return file;
}

static ct_value write_part(const ApiRequest *request, ct_value message, ct_value given) {
    ct_run *run = request->run;
    ContentPart part = ct_part_to_send(request, given);
    ct_value role = ct_get(run, message, "role"), written = ct_undefined();
    if (part.kind == CONTENT_TEXT)
        written = text_part(run, part.text);
    else if (part.kind == CONTENT_PICTURE && ct_is_one_of(role, "user tool"))
        written = write_picture(run, &part);
    else if (part.kind == CONTENT_FILE && !string_is(role, "assistant"))
        written = write_file(run, &part);
    else if (part.kind == CONTENT_OTHER && !part.apis && !string_is(role, "assistant"))
        written = ct_without_keys(run, given, "cache_control");
    if (is_undefined(written))
        return text_part(run, ct_refuse_part(request, message, &part));
    ct_put_all(
        run, written,
        RECORD(run, "prompt_cache_breakpoint", ct_get(run, given, "prompt_cache_breakpoint")));
    return written;
}

static ct_value write_content(const ApiRequest *request, ct_value message) {
    ct_run *run = request->run;
    ct_items given = ct_items_at(run, message, "content");
    ct_value parts = given.count ? ct_list(run) : ct_string_at(run, message, "content");
    for (size_t i = 0; i < given.count && !run->failed; i++)
        ct_append(run, parts, write_part(request, message, given.values[i]));
    return parts;
}

/* ---- The assistant's items ---- */

static ct_value write_call(Writer *writer, Piece piece) {
    ct_run *run = writer->request->run;
    SentCall call = ct_send_call(writer->request, piece.call);
    ct_value item = given_or(piece.block, RECORD(run, "type", LITERAL("function_call")));
    if (field_is(run, item, "type", "function_call")) {
        ct_put_all(run, item,
                   RECORD(run, "call_id", call.id, "name", call.name, "arguments", call.arguments));
    } else {
        ct_put_all(run, item, call.input);
        if (is_given(ct_get(run, item, "call_id")))
            ct_set(run, item, "call_id", call.id);
    }
    ct_put(run, writer->calls, call.id, item);
    return item;
}

static void add_assistant(Writer *writer, ct_value message) {
    ct_run *run = writer->request->run;
    Pieces pieces = ct_pieces_of(run, message, CT_RESPONSES);
    /* The API refuses reasoning that nothing follows, as in an answer that was cut. */
    while (pieces.count && field_is(run, pieces.items[pieces.count - 1].block, "type", "reasoning"))
        pieces.count--;
    for (size_t i = 0; i < pieces.count && !run->failed; i++) {
        Piece piece = pieces.items[i];
        ct_value item = is_given(piece.call) ? write_call(writer, piece) : piece.block;
        if (is_undefined(item)) {
            ct_value text = ct_text_of_content(run, write_content(writer->request, message));
            if (!ct_is_nonempty_string(text))
                continue;
            item = RECORD(run, "role", LITERAL("assistant"), "content", text);
        }
        ct_append(run, writer->input, item);
    }
}

/* ---- Results ---- */

/* The result of a call, in the forms that the different kinds of item need. */
typedef struct Result {
    ct_value content; /* a string, or a list of parts */
    ct_value text;
    ct_value data; /* what that text holds as JSON; undefined if it is no JSON */
    bool has_failed;
} Result;

static ct_value shell_output(ct_run *run, const Result *result) {
    if (ct_is_list(result->data) &&
        is_given(ct_get(run, ct_item(run, result->data, ct_integer(0)), "outcome")))
        return result->data;
    ct_value outcome =
        RECORD(run, "type", LITERAL("exit"), "exit_code", ct_integer(result->has_failed));
    return list_with(run, RECORD(run, "stdout", result->has_failed ? LITERAL("") : result->text,
                                 "stderr", result->has_failed ? result->text : LITERAL(""),
                                 "outcome", outcome));
}

/* The result must be a picture and nothing else, so its words go in a message of their own. */
static ct_value screenshot(Writer *writer, const Result *result) {
    ct_run *run = writer->request->run;
    ct_items parts =
        ct_is_list(result->content) ? ct_items_of(run, result->content) : (ct_items){0};
    ct_value picture = RECORD(run, "image_url", LITERAL(BLANK_PICTURE));
    for (size_t i = 0; i < parts.count; i++)
        if (field_is(run, parts.values[i], "type", "input_image"))
            picture = parts.values[i];
    if (size_of(result->text))
        ct_append(run, writer->notes, text_part(run, result->text));
    return RECORD(run, "type", LITERAL("computer_screenshot"), "image_url",
                  ct_get(run, picture, "image_url"), "file_id", ct_get(run, picture, "file_id"));
}

/* Only `true` approves. Any other result is a refusal, and its reason. */
static ct_value approval(ct_run *run, ct_value call, const Result *result) {
    bool approves = !result->has_failed && string_is(result->text, "true");
    bool has_reason = !approves && !string_is(result->text, "false");
    return RECORD(run, "type", LITERAL("mcp_approval_response"), "approval_request_id",
                  ct_get(run, call, "id"), "approve", ct_boolean(approves), "reason",
                  has_reason ? result->text : ct_undefined());
}

/* Adds the fields that a kind of call wants in its result, other than those that name the call. */
static void put_output(Writer *writer, ct_value item, ct_value call, const Result *result) {
    ct_run *run = writer->request->run;
    ct_value type = ct_get(run, call, "type"), fields;
    ct_value status = result->has_failed ? LITERAL("failed") : LITERAL("completed");
    if (string_is(type, "apply_patch_call"))
        fields = RECORD(run, "status", status, "output", result->text);
    else if (string_is(type, "shell_call"))
        fields = RECORD(run, "output", shell_output(run, result));
    else if (string_is(type, "computer_call"))
        fields = RECORD(run, "output", screenshot(writer, result));
    else if (string_is(type, "tool_search_call"))
        fields = RECORD(run, "tools", ct_is_list(result->data) ? result->data : ct_list(run));
    else if (string_is(type, "local_shell_call"))
        fields = RECORD(run, "output", result->text);
    else
        fields = RECORD(run, "output", result->content);
    ct_put_all(run, item, fields);
}

/* For a call that is no function's. The caller may hand back the API's own item for the result. */
static ct_value write_result_of_item(Writer *writer, ct_value call, ct_value message,
                                     ct_value content) {
    ct_run *run = writer->request->run;
    Result result = {.content = content, .text = ct_text_of_content(run, content)};
    result.data = ct_try_json(run, result.text);
    result.has_failed = is_given(unless_empty(run, ct_get(run, message, "is_error"))) ||
                        is_given(ct_get(run, message, "is_open"));
    if (run->failed)
        return failure();
    ct_value type = ct_string_at(run, call, "type"), id = ct_get(run, call, "call_id"), item;
    bool is_approval = string_is(type, "mcp_approval_request");
    if (is_approval)
        item = approval(run, call, &result);
    else if (string_is(type, "tool_search_call"))
        item = RECORD(run, "type", LITERAL("tool_search_output"), "call_id", id);
    else
        item = RECORD(run, "type", ct_format(run, "%.*s_output", STRING_ARGS(type)),
                      string_is(type, "local_shell_call") ? "id" : "call_id", id);
    ct_put_all(run, item, RECORD(run, "execution", ct_get(run, call, "execution")));
    if (ct_equal(run, ct_get(run, result.data, "type"), ct_get(run, item, "type")))
        ct_put_all(run, item = ct_without_keys(run, item, "reason"),
                   ct_without_keys(run, result.data, "call_id approval_request_id"));
    else if (!is_approval)
        put_output(writer, item, call, &result);
    return item;
}

static void add_result(Writer *writer, ct_value message) {
    ct_run *run = writer->request->run;
    ct_value id = ct_id_of_result(writer->request, message), call = ct_item(run, writer->calls, id);
    ct_value content = write_content(writer->request, message), item;
    if (is_undefined(call) || field_is(run, call, "type", "function_call"))
        item =
            RECORD(run, "type", LITERAL("function_call_output"), "call_id", id, "output", content);
    else
        item = write_result_of_item(writer, call, message, content);
    /* A call that the model's own program made gives its result back to that program. */
    ct_value caller = ct_get(run, call, "caller");
    if (is_given(caller))
        ct_set(run, item, "caller", caller);
    ct_append(run, writer->input, item);
}

/* ---- The request ---- */

static void add_notes(Writer *writer) {
    ct_run *run = writer->request->run;
    if (!ct_truth(run, writer->notes))
        return;
    ct_append(run, writer->input, RECORD(run, "role", LITERAL("user"), "content", writer->notes));
    writer->notes = ct_list(run);
}

ct_value ct_write_responses(ApiRequest *request) {
    ct_run *run = request->run;
    Writer writer = {request, ct_list(run), ct_map(run), ct_list(run)};
    for (size_t i = 0; i < request->messages.count && !run->failed; i++) {
        ct_value message = request->messages.values[i], role = ct_get(run, message, "role");
        if (string_is(role, "tool")) {
            add_result(&writer, message);
            continue;
        }
        add_notes(&writer);
        if (string_is(role, "assistant"))
            add_assistant(&writer, message);
        else
            ct_append(run, writer.input,
                      RECORD(run, "role", role, "content", write_content(request, message)));
    }
    add_notes(&writer);
    return RECORD(run, "input", writer.input, "tools", ct_write_tools(request));
}
