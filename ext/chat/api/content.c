#include "ext/chat/api/content.h"

#include "runtime/output.h"

enum {
    OF_OPENAI = 1 << CT_OPENAI,
    OF_RESPONSES = 1 << CT_RESPONSES,
    OF_ANTHROPIC = 1 << CT_ANTHROPIC,
};

static ct_value text_at(ct_run *run, ct_value mapping, const char *key) {
    ct_value text = ct_get(run, mapping, key);
    return is_string(text) ? text : ct_undefined();
}

/* ---- OpenAI's two shapes ---- */

/* `picture` is Chat Completions' `image_url`, or a part of Responses. */
static void read_openai_picture(ct_run *run, ContentPart *part, ct_value url, ct_value picture) {
    part->kind = CONTENT_PICTURE;
    part->media = ct_media_of_url(run, url);
    part->detail = text_at(run, picture, "detail");
    part->file_id = text_at(run, picture, "file_id");
}

static void read_openai_file(ct_run *run, ContentPart *part, ct_value file) {
    ct_value data = text_at(run, file, "file_data");
    part->kind = CONTENT_FILE;
    part->file_id = text_at(run, file, "file_id");
    part->name = text_at(run, file, "filename");
    if (is_string(data) && !has_prefix(data, "data:"))
        part->media = ct_media_of_data(run, data, ct_undefined());
    else
        part->media = ct_media_of_url(run, given_or(data, text_at(run, file, "file_url")));
}

static bool read_openai_part(ct_run *run, ContentPart *part, ct_value type) {
    ct_value given = part->given, picture = ct_get(run, given, "image_url");
    part->apis = OF_OPENAI;
    if (string_is(type, "image_url")) {
        read_openai_picture(run, part, is_string(picture) ? picture : text_at(run, picture, "url"),
                            picture);
    } else if (string_is(type, "file")) {
        read_openai_file(run, part, ct_get(run, given, "file"));
    } else if (string_is(type, "input_audio")) {
        part->kind = CONTENT_SOUND;
    } else if (string_is(type, "refusal")) {
        part->kind = CONTENT_TEXT;
        part->text = ct_string_at(run, given, "refusal");
    } else if (string_is(type, "input_image")) {
        part->apis = OF_RESPONSES;
        read_openai_picture(run, part, picture, given);
    } else if (string_is(type, "input_file")) {
        part->apis = OF_RESPONSES;
        read_openai_file(run, part, given);
    } else {
        part->apis = 0;
    }
    return part->apis != 0;
}

/* ---- Anthropic's shapes ---- */

static void read_anthropic_source(ct_run *run, ContentPart *part, ct_value source) {
    part->apis = OF_ANTHROPIC;
    part->kind = field_is(run, part->given, "type", "image") ? CONTENT_PICTURE : CONTENT_FILE;
    part->name = text_at(run, part->given, "title");
    if (field_is(run, source, "type", "text"))
        part->text = text_at(run, source, "data");
    else if (field_is(run, source, "type", "base64"))
        part->media =
            ct_media_of_data(run, text_at(run, source, "data"), text_at(run, source, "media_type"));
    else
        part->media = ct_media_of_url(run, text_at(run, source, "url"));
}

/* ---- MCP's shapes ---- */

/* MCP's package for Python spells its fields in two ways. */
static Media mcp_media(ct_run *run, ct_value holder, const char *key) {
    return ct_media_of_data(
        run, text_at(run, holder, key),
        given_or(text_at(run, holder, "mimeType"), text_at(run, holder, "mime_type")));
}

static void read_mcp_resource(ct_run *run, ContentPart *part, ct_value resource) {
    part->text = text_at(run, resource, "text");
    part->media = mcp_media(run, resource, "blob");
    if (is_string(part->text))
        part->kind = CONTENT_TEXT;
    else if (is_string(part->media.data))
        part->kind = has_prefix(part->media.type, "image/") ? CONTENT_PICTURE : CONTENT_FILE;
}

static void read_mcp_part(ct_run *run, ContentPart *part, ct_value type) {
    ct_value given = part->given;
    if (ct_is_one_of(type, "image audio") && is_string(ct_get(run, given, "data"))) {
        part->kind = string_is(type, "image") ? CONTENT_PICTURE : CONTENT_SOUND;
        part->media = mcp_media(run, given, "data");
    } else if (string_is(type, "resource")) {
        read_mcp_resource(run, part, ct_get(run, given, "resource"));
    } else if (string_is(type, "resource_link") && is_string(ct_get(run, given, "uri"))) {
        part->kind = CONTENT_TEXT;
        part->text = ct_to_json(run, RECORD(run, "uri", text_at(run, given, "uri"), "name",
                                            text_at(run, given, "name"), "description",
                                            text_at(run, given, "description")));
    }
}

/* ---- Any shape ---- */

ContentPart ct_read_content_part(ct_run *run, ct_value given) {
    if (is_string(given))
        return (ContentPart){.kind = CONTENT_TEXT, .given = given, .text = given};
    ContentPart part = {.kind = CONTENT_OTHER, .given = given};
    ct_value type = ct_get(run, given, "type"), source = ct_get(run, given, "source");
    if (ct_is_one_of(type, "text input_text output_text")) {
        part.kind = CONTENT_TEXT;
        part.text = ct_string_at(run, given, "text");
    } else if (ct_is_one_of(type, "image document") && ct_is_mapping(source)) {
        read_anthropic_source(run, &part, source);
    } else if (ct_is_one_of(type, "tool_use tool_result thinking redacted_thinking search_result "
                                  "container_upload tool_reference")) {
        part.apis = OF_ANTHROPIC;
    } else if (!read_openai_part(run, &part, type)) {
        read_mcp_part(run, &part, type);
    }
    /* Compatible servers add kinds in the manner of Chat Completions, such as `video_url`. */
    if (part.kind == CONTENT_OTHER && is_string(type) && is_given(ct_item(run, given, type)))
        part.apis = OF_OPENAI;
    if (run->failed)
        return (ContentPart){.kind = CONTENT_TEXT, .given = given, .text = LITERAL("")};
    return part;
}

/* Whether a part of a kind that is known has its text, its bytes or an address. */
static bool is_complete(ct_run *run, const ContentPart *part) {
    if (part->kind == CONTENT_TEXT)
        return is_string(part->given) || size_of(part->text) ||
               is_string(ct_get(run, part->given, "text"));
    if (part->kind == CONTENT_SOUND)
        return is_string(part->media.data) || is_given(ct_get(run, part->given, "input_audio"));
    return is_string(part->media.url) || is_string(part->media.data) || is_string(part->text) ||
           is_string(part->file_id) || ct_is_mapping(ct_get(run, part->given, "source"));
}

bool ct_check_content_parts(ct_run *run, ct_items parts) {
    for (size_t i = 0; i < parts.count && !run->failed; i++) {
        ContentPart part = ct_read_content_part(run, parts.values[i]);
        ct_value type = ct_string_at(run, part.given, "type");
        if (!is_string(part.given) && size_of(type) == 0)
            ct_fail_as(run, CT_ERROR_DATA, "part %zu must be a string, or a mapping with a 'type'",
                       i + 1);
        else if (part.kind != CONTENT_OTHER && !is_complete(run, &part))
            ct_fail_as(run, CT_ERROR_DATA, "part %zu has the type '%.*s', but no content of it",
                       i + 1, STRING_ARGS(type));
    }
    return !run->failed;
}

const char *ct_content_kind_name(ContentKind kind) {
    static const char *const names[] = {[CONTENT_TEXT] = "text",
                                        [CONTENT_PICTURE] = "picture",
                                        [CONTENT_FILE] = "file",
                                        [CONTENT_SOUND] = "sound",
                                        [CONTENT_OTHER] = "part"};
    return names[kind];
}

ct_value ct_words_of_parts(ct_run *run, ct_items parts, bool names_others) {
    size_t start = output_size(run);
    for (size_t i = 0; i < parts.count && spend(run, 16); i++) {
        ContentPart part = ct_read_content_part(run, parts.values[i]);
        if (part.kind != CONTENT_TEXT && !names_others)
            continue;
        if (output_size(run) > start)
            write_text(run, "\n\n");
        if (part.kind == CONTENT_TEXT)
            write_string(run, part.text);
        else
            ct_write_format(run, "[%s]", ct_content_kind_name(part.kind));
    }
    return ct_capture(run, start, 0);
}

bool ct_has_only_text(ct_run *run, ct_items parts) {
    for (size_t i = 0; i < parts.count; i++)
        if (ct_read_content_part(run, parts.values[i]).kind != CONTENT_TEXT)
            return false;
    return true;
}

/* ---- A tool's result ---- */

static bool has_only_keys(ct_run *run, ct_value mapping, const char *keys) {
    ct_entries entries = ct_entries_of(run, mapping);
    for (size_t i = 0; i < entries.count; i++)
        if (!ct_is_one_of(entries.values[i].key, keys))
            return false;
    return true;
}

/* A record of a tool's own may have a `type` too. It is data if a part would lose some of it. */
static bool is_surely_part(ct_run *run, ct_value value) {
    if (!ct_is_mapping(value) || !is_string(ct_get(run, value, "type")))
        return false;
    ContentPart part = ct_read_content_part(run, value);
    if (part.kind == CONTENT_OTHER)
        return ct_is_one_of(ct_get(run, value, "type"), "search_result tool_reference") &&
               has_only_keys(run, value,
                             "type source title content citations tool_name cache_control");
    return is_complete(run, &part) &&
           has_only_keys(run, value,
                         "type text annotations _meta meta cache_control citations image_url "
                         "detail file file_id file_data file_url filename input_audio source title "
                         "context data mimeType mime_type resource uri name description size icons "
                         "prompt_cache_breakpoint") &&
           (!field_is(run, value, "type", "text") ||
            has_only_keys(run, value, "type text annotations _meta meta cache_control citations"));
}

/* Strings may stand among the parts, but a list of nothing else is data. */
static bool are_parts(ct_run *run, ct_items items) {
    bool has_mapping = false;
    for (size_t i = 0; i < items.count; i++) {
        if (!is_string(items.values[i]) && !is_surely_part(run, items.values[i]))
            return false;
        has_mapping |= !is_string(items.values[i]);
    }
    return has_mapping;
}

static bool is_mcp_result(ct_run *run, ct_value result) {
    if (!ct_is_mapping(result) || !ct_is_list(ct_get(run, result, "content")))
        return false;
    ct_items parts = ct_items_at(run, result, "content");
    return (parts.count == 0 || are_parts(run, parts)) &&
           has_only_keys(run, result,
                         "content isError is_error structuredContent structured_content _meta "
                         "meta resultType result_type");
}

ct_value ct_parts_of_result(ct_run *run, ct_value result) {
    if (ct_is_list(result))
        return are_parts(run, ct_items_of(run, result)) ? result : ct_undefined();
    if (is_surely_part(run, result) && ct_read_content_part(run, result).kind == CONTENT_PICTURE)
        return list_with(run, result);
    if (!is_mcp_result(run, result))
        return ct_undefined();
    ct_value parts = ct_get(run, result, "content");
    ct_value data = given_or(ct_get(run, result, "structuredContent"),
                             ct_get(run, result, "structured_content"));
    return is_given(data) && !ct_truth(run, parts) ? list_with(run, ct_to_json(run, data)) : parts;
}

bool ct_is_failed_result(ct_run *run, ct_value result) {
    ct_value flag = given_or(ct_get(run, result, "isError"), ct_get(run, result, "is_error"));
    return is_given(flag) && ct_truth(run, flag) && is_mcp_result(run, result);
}
