/* Writes the requests of Anthropic's Messages. */
#include "ext/chat/api/cache.h"
#include "ext/chat/api/offered.h"
#include "ext/chat/messages.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

typedef struct Writer {
    ApiRequest *request;
    ct_value system, messages;
    ct_value latest;   /* the list of blocks that was last added to */
    ct_value toolsets; /* for each id that was sent, the toolset of its call, if it has one */
    /* As keys, the ids of the calls of the provider's own tools that were sent so far. */
    ct_value server_calls;
    /* The same for all such calls that have a result; undefined until it is needed. */
    ct_value server_results;
    size_t last_turn; /* the position of the user's last message */
} Writer;

static bool is_blank(ct_value text) {
    return !is_string(text) || skip_space(text.as.bytes, end_of(text)) == end_of(text);
}

/* ---- Parts ---- */

static ct_value text_block(ct_run *run, ct_value text) {
    return RECORD(run, "type", LITERAL("text"), "text", text);
}

static ct_value source_of(ct_run *run, const Media *media) {
    if (!is_string(media->data))
        return RECORD(run, "type", LITERAL("url"), "url", media->url);
    return RECORD(run, "type", LITERAL("base64"), "media_type", media->type, "data", media->data);
}

/* For a picture or a file. Undefined if the API does not take it. */
static ct_value write_attachment(ct_run *run, const ContentPart *part) {
    const Media *media = &part->media;
    bool is_own = is_in_shape_of(part, CT_ANTHROPIC), is_picture = ct_is_usable_picture(part);
    if (is_own && !is_string(media->data))
        return ct_map_copy(run, part->given);
    if (!is_picture && part->kind != CONTENT_FILE)
        return ct_undefined();
    ct_value text = given_or(part->text, ct_text_of_media(run, media)), source;
    bool is_elsewhere = is_string(media->url) && !has_prefix(media->url, "data:");
    if (!is_blank(text))
        source =
            RECORD(run, "type", LITERAL("text"), "media_type", LITERAL("text/plain"), "data", text);
    else if (is_picture || is_elsewhere || string_is(media->type, "application/pdf"))
        source = source_of(run, media);
    else
        return ct_undefined();
    ct_value block =
        RECORD(run, "type", is_picture ? LITERAL("image") : LITERAL("document"), "source", source,
               "title", is_picture ? ct_undefined() : unless_empty(run, part->name));
    if (is_own && is_picture == (part->kind == CONTENT_PICTURE))
        ct_put_all(run, block, ct_without_keys(run, part->given, "source"));
    return block;
}

/* Undefined for blank text, which the API refuses. */
static ct_value write_part(const ApiRequest *request, ct_value message, ct_value given) {
    ct_run *run = request->run;
    ContentPart part = ct_part_to_send(request, given);
    ct_value role = ct_get(run, message, "role"), block = ct_undefined();
    if (part.kind == CONTENT_TEXT && is_blank(part.text))
        return ct_undefined();
    if (part.kind == CONTENT_TEXT)
        block = RECORD(run, "type", LITERAL("text"), "text", part.text, "citations",
                       unless_empty(run, ct_get(run, given, "citations")));
    else if (part.kind == CONTENT_OTHER && !is_in_shape_of(&part, CT_OPENAI) &&
             !ct_is_one_of(role, "system developer"))
        block = ct_map_copy(run, given);
    else if (part.kind != CONTENT_SOUND && part.kind != CONTENT_OTHER &&
             ct_is_one_of(role, "user tool"))
        block = write_attachment(run, &part);
    if (is_undefined(block))
        block = text_block(run, ct_refuse_part(request, message, &part));
    ct_value mark = ct_get(run, given, "cache_control");
    if (is_given(mark))
        ct_set(run, block, "cache_control", mark);
    return block;
}

static ct_value add_content(const ApiRequest *request, ct_value blocks, ct_value message) {
    ct_run *run = request->run;
    ct_value content = ct_get(run, message, "content");
    if (!is_blank(content))
        ct_append(run, blocks, text_block(run, content));
    ct_items parts = ct_is_list(content) ? ct_items_of(run, content) : (ct_items){0};
    for (size_t i = 0; i < parts.count && !run->failed; i++) {
        ct_value block = write_part(request, message, parts.values[i]);
        if (!is_undefined(block))
            ct_append(run, blocks, block);
    }
    return blocks;
}

/* ---- Calls and results ---- */

static ct_value write_call(Writer *writer, Piece piece) {
    ct_run *run = writer->request->run;
    SentCall call = ct_send_call(writer->request, piece.call);
    ct_value block = RECORD(run, "type", LITERAL("tool_use"), "id", call.id, "name", call.name,
                            "input", call.input);
    ct_put_all(run, block, piece.block);
    ct_value toolset = ct_get(run, piece.block, "toolset_name");
    if (is_given(toolset))
        ct_put(run, writer->toolsets, call.id, toolset);
    return block;
}

static ct_value write_result(const Writer *writer, ct_value message) {
    ct_run *run = writer->request->run;
    ct_value id = ct_id_of_result(writer->request, message);
    ct_value content = ct_get(run, message, "content");
    content = ct_is_list(content) ? add_content(writer->request, ct_list(run), message)
                                  : ct_string_at(run, message, "content");
    return RECORD(run, "type", LITERAL("tool_result"), "tool_use_id", id, "content", content,
                  "is_error", unless_empty(run, ct_get(run, message, "is_error")), "toolset_name",
                  ct_item(run, writer->toolsets, id));
}

/* ---- The assistant's blocks ---- */

static ct_value find_server_results(const ApiRequest *request) {
    ct_run *run = request->run;
    ct_value ids = ct_map(run);
    for (size_t i = 0; i < request->messages.count; i++) {
        ct_value provider = provider_of(run, request->messages.values[i], CT_ANTHROPIC);
        ct_items blocks = ct_items_at(run, provider, "blocks");
        for (size_t j = 0; j < blocks.count; j++)
            ct_put(run, ids, ct_string_at(run, blocks.values[j], "tool_use_id"), ct_none());
    }
    return ids;
}

/* An answer that was paused or cut may end in a call of the provider's own tool. The provider goes
 * on with that call, unless the user has spoken since: then it refuses a call without a result. */
static bool is_abandoned(Writer *writer, size_t position, ct_value id) {
    ct_run *run = writer->request->run;
    ct_value provider = ct_get(run, writer->request->messages.values[position], "provider");
    if (position >= writer->last_turn || is_undefined(ct_get(run, provider, "finish")))
        return false;
    if (is_undefined(writer->server_results))
        writer->server_results = find_server_results(writer->request);
    return !ct_contains(run, writer->server_results, id);
}

/* Adds one of the API's own blocks, unless the API would refuse it there. */
static void add_kept_block(Writer *writer, ct_value blocks, ct_value block, size_t position) {
    ct_run *run = writer->request->run;
    ct_value type = ct_get(run, block, "type"), text = ct_get(run, block, "text");
    if (string_is(type, "text") && is_blank(text)) {
        /* White space between two cited passages may not be a block, but must still part them. */
        ct_value last = ct_item(run, blocks, ct_integer(-1));
        if (ct_is_nonempty_string(text) && field_is(run, last, "type", "text"))
            ct_set(run, last, "text",
                   ct_concatenate(run, (ct_value[]){ct_string_at(run, last, "text"), text}, 2));
        return;
    }
    if (has_suffix(type, "_tool_use")) {
        if (is_abandoned(writer, position, ct_string_at(run, block, "id")))
            return;
        ct_put(run, writer->server_calls, ct_string_at(run, block, "id"), ct_none());
    }
    /* A slice of the transcript may start between such a call and its result. */
    ct_value call_id = ct_get(run, block, "tool_use_id");
    if (is_string(call_id) && !ct_truth(run, writer->messages) &&
        !ct_contains(run, writer->server_calls, call_id))
        return;
    ct_append(run, blocks, block);
}

static ct_items assistant_blocks(Writer *writer, ct_value message, size_t position) {
    ct_run *run = writer->request->run;
    ct_value blocks = ct_list(run);
    Pieces pieces = ct_pieces_of(run, message, CT_ANTHROPIC);
    for (size_t i = 0; i < pieces.count && !run->failed; i++) {
        if (is_given(pieces.items[i].call))
            ct_append(run, blocks, write_call(writer, pieces.items[i]));
        else if (is_given(pieces.items[i].block))
            add_kept_block(writer, blocks, pieces.items[i].block, position);
        else
            add_content(writer->request, blocks, message);
    }
    return ct_items_of(run, blocks);
}

/* ---- Messages ---- */

static ct_value last_message(const Writer *writer) {
    return ct_item(writer->request->run, writer->messages, ct_integer(-1));
}

/* The API refuses an assistant's message that ends in thinking, as one that was cut may. */
static void drop_last_thinking(Writer *writer) {
    ct_run *run = writer->request->run;
    ct_value message = last_message(writer);
    if (run->failed || !field_is(run, message, "role", "assistant"))
        return;
    List *blocks = ct_get(run, message, "content").as.list;
    while (blocks->count && ct_is_one_of(ct_get(run, blocks->items[blocks->count - 1], "type"),
                                         "thinking redacted_thinking"))
        blocks->count--;
    if (blocks->count == 0)
        writer->messages.as.list->count--;
}

/* Roles take turns, so blocks go on the last message if that has the role. */
static ct_value blocks_for(Writer *writer, ct_value role) {
    ct_run *run = writer->request->run;
    if (ct_is_one_of(role, "system developer"))
        return writer->system;
    if (!string_is(role, "assistant")) {
        role = LITERAL("user");
        drop_last_thinking(writer);
    }
    if (!ct_equal(run, ct_get(run, last_message(writer), "role"), role))
        ct_append(run, writer->messages, RECORD(run, "role", role, "content", ct_list(run)));
    return ct_get(run, last_message(writer), "content");
}

/* Gives whether the message had anything to send. */
static bool add_message(Writer *writer, ct_value message, size_t position) {
    ct_run *run = writer->request->run;
    ct_value role = ct_get(run, message, "role");
    ct_items blocks;
    if (string_is(role, "assistant"))
        blocks = assistant_blocks(writer, message, position);
    else if (string_is(role, "tool"))
        blocks = ct_items_of(run, list_with(run, write_result(writer, message)));
    else
        blocks = ct_items_of(run, add_content(writer->request, ct_list(run), message));
    if (blocks.count)
        writer->latest = blocks_for(writer, role);
    for (size_t i = 0; i < blocks.count; i++)
        ct_append(run, writer->latest, blocks.values[i]);
    ct_mark_for_cache(run, writer->latest, message);
    return blocks.count > 0;
}

/* The API goes on with a last message that is the assistant's, which may not end in white space. */
static void trim_prefill(ct_run *run, ct_value last) {
    ct_value block = ct_item(run, ct_get(run, last, "content"), ct_integer(-1));
    ct_value text = ct_get(run, block, "text");
    if (field_is(run, block, "type", "text") && is_string(text))
        ct_set(run, block, "text",
               substring(text, text.as.bytes, skip_space_back(text.as.bytes, end_of(text))));
}

/* `blank` is the user's last message, if that was blank and nothing was said after it. */
static void check_ending(Writer *writer, ct_value blank) {
    ct_run *run = writer->request->run;
    drop_last_thinking(writer);
    ct_value last = last_message(writer);
    if (run->failed || field_is(run, last, "role", "user"))
        return;
    if (is_given(blank))
        ct_fail_at_message(
            run, blank,
            LITERAL(
                "the user's last message is blank, and Anthropic's API takes no blank message"));
    else if (!is_given(last))
        ct_fail_as(
            run, CT_ERROR_DATA,
            "Anthropic's API needs a message other than the system's, and the prompt has none");
    else
        trim_prefill(run, last);
}

ct_value ct_write_anthropic(ApiRequest *request) {
    ct_run *run = request->run;
    Writer writer = {.request = request,
                     .system = ct_list(run),
                     .messages = ct_list(run),
                     .toolsets = ct_map(run),
                     .server_calls = ct_map(run)};
    for (size_t i = request->messages.count; i-- > 0 && writer.last_turn == 0;)
        if (field_is(run, request->messages.values[i], "role", "user"))
            writer.last_turn = i;
    ct_value blank = ct_undefined();
    for (size_t i = 0; i < request->messages.count && !run->failed; i++) {
        ct_value message = request->messages.values[i], role = ct_get(run, message, "role");
        bool was_sent = add_message(&writer, message, i);
        if (string_is(role, "user") && !was_sent)
            blank = message;
        else if (was_sent && !ct_is_one_of(role, "system developer"))
            blank = ct_undefined();
    }
    check_ending(&writer, blank);
    ct_value body = RECORD(run, "system", unless_empty(run, writer.system), "messages",
                           writer.messages, "tools", ct_write_tools(request));
    ct_settle_cache_marks(run, body);
    return body;
}
