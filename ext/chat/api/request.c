#include "ext/chat/api/request.h"

#include <math.h>

#include "ext/chat/api/names.h"
#include "ext/chat/messages.h"

/* How deep in a result a call's arguments may lie: request.messages[].content[].input. */
enum {
    ARGUMENTS_DEPTH = 6
};

const char *ct_api_title(ct_api api) {
    static const char *const titles[] = {
        [CT_OPENAI] = "Chat Completions",
        [CT_RESPONSES] = "Responses",
        [CT_ANTHROPIC] = "Anthropic's API",
    };
    return titles[api];
}

/* ---- Calls ---- */

/* Some servers use one id in every answer. Only Chat Completions takes an id twice. */
static ct_value send_id(ApiRequest *request, ct_value id) {
    ct_run *run = request->run;
    ct_value sent = id;
    if (request->recipient != FOR_TEMPLATE && !ct_is_allowed_id(request->api, id))
        sent = ct_new_call_id(run, id, 0);
    while (request->api != CT_OPENAI && !run->failed) {
        ct_value wanted = sent, before = ct_item(run, request->id_counts, wanted);
        int64_t count = is_integer(before) ? before.as.integer : 0;
        ct_put(run, request->id_counts, wanted, ct_integer(count + 1));
        if (count == 0)
            break;
        sent = ct_new_call_id(run, wanted, (uint64_t)count);
    }
    ct_put(run, request->sent_ids, id, sent);
    return sent;
}

/* Whether a value has at most so many levels, and no NaN or infinity, which Cantrip reads as JSON
 * and the APIs do not. */
static bool can_be_sent(ct_value value, int64_t levels) {
    if (is_type(value, CT_FLOAT))
        return isfinite(value.as.real);
    bool is_map = is_type(value, CT_MAP);
    if (!is_map && !is_type(value, CT_LIST))
        return true;
    size_t count = is_map ? value.as.map->count : value.as.list->count;
    for (size_t i = 0; i < count && levels > 0; i++)
        if (!can_be_sent(is_map ? value.as.map->entries[i].value : value.as.list->items[i],
                         levels - 1))
            return false;
    return levels > 0;
}

SentCall ct_send_call(ApiRequest *request, ct_value call) {
    ct_run *run = request->run;
    ct_value function = ct_get(run, call, "function");
    SentCall sent = {.id = send_id(request, ct_string_at(run, call, "id")),
                     .name = ct_string_at(run, function, "name"),
                     .arguments = ct_string_at(run, function, "arguments")};
    if (request->recipient != FOR_TEMPLATE)
        sent.name = ct_allowed_name(run, sent.name);
    /* What a model wrote need not be a JSON object. The call's result has told it so. */
    sent.input = ct_try_json(run, sent.arguments);
    if (!ct_is_mapping(sent.input) ||
        !can_be_sent(sent.input, (int64_t)run->limits.nesting - ARGUMENTS_DEPTH)) {
        sent.input = ct_map(run);
        sent.arguments = LITERAL("{}");
    }
    return sent;
}

ct_value ct_id_of_result(const ApiRequest *request, ct_value message) {
    ct_value id = ct_string_at(request->run, message, "tool_call_id");
    return given_or(ct_item(request->run, request->sent_ids, id), id);
}

ct_value ct_open_call_message(ct_run *run, ct_value id, bool is_english) {
    const char *text = is_english
                           ? "This call has no result yet. It is still open, so do not repeat it."
                           : "这次调用还没有结果。它仍在等待处理，请不要重复调用。";
    return RECORD(run, "role", LITERAL("tool"), "tool_call_id", id, "content",
                  ct_borrow_cstring(text), "is_open", ct_boolean(true));
}

/* ---- Parts ---- */

ContentPart ct_part_to_send(const ApiRequest *request, ct_value given) {
    ct_run *run = request->run;
    if (!field_is(run, given, "type", "picture"))
        return ct_read_content_part(run, given);
    ct_value path = ct_get(run, given, "path");
    ct_value url = request->image_url ? request->image_url(run, path) : path;
    run->failed |= ct_failed(url);
    return (ContentPart){
        .kind = CONTENT_PICTURE, .given = given, .media = ct_media_of_url(run, url)};
}

bool ct_is_usable_picture(const ContentPart *part) {
    if (is_string(part->media.data))
        return is_picture_type(part->media.type);
    return part->kind == CONTENT_PICTURE && is_string(part->media.url) &&
           !has_prefix(part->media.url, "data:");
}

/* Such as "picture", or "file of the type image/bmp". */
static ct_value describe_part(ct_run *run, const ContentPart *part) {
    const char *kind = ct_content_kind_name(part->kind);
    ct_value type =
        part->kind == CONTENT_OTHER ? ct_get(run, part->given, "type") : part->media.type;
    if (is_string(type) && !is_picture_type(type))
        return ct_format(run, "%s of the type %.*s", kind, STRING_ARGS(type));
    bool is_uploaded = is_string(part->file_id) ||
                       field_is(run, ct_get(run, part->given, "source"), "type", "file");
    return ct_format(run, "%s%s", kind, is_uploaded ? " by such an id" : "");
}

/* Whether the message is from the transcript, and is not the input that this request is for. */
static bool is_history(const ApiRequest *request, ct_value message) {
    ct_run *run = request->run;
    if (is_undefined(ct_get(run, message, "node")))
        return false;
    if (!field_is(run, message, "role", "user") || is_given(ct_get(run, message, "step")))
        return true;
    size_t last = request->messages.count;
    while (last > 0 && is_undefined(ct_get(run, request->messages.values[last - 1], "node")))
        last--;
    return last == 0 || !ct_identical(request->messages.values[last - 1], message);
}

ct_value ct_refuse_part(const ApiRequest *request, ct_value message, const ContentPart *part) {
    ct_run *run = request->run;
    ct_value what = describe_part(run, part);
    if (run->failed)
        return failure();
    if (is_history(request, message))
        return ct_format(run,
                         request->is_english ? "[Left out, since it cannot be shown here: a %.*s]"
                                             : "[此处无法显示，已略去：%.*s]",
                         STRING_ARGS(what));
    return ct_fail_at_message(run, message,
                              ct_format(run, "%s takes no %.*s in a message of the role '%.*s'",
                                        ct_api_title(request->api), STRING_ARGS(what),
                                        STRING_ARGS(ct_string_at(run, message, "role"))));
}

/* ---- The messages ---- */

/* Whether a template wrote the message only to put a cache mark on the one before it. */
static bool is_only_a_mark(ct_run *run, ct_value message) {
    return is_given(unless_empty(run, ct_get(run, message, "cache"))) &&
           is_undefined(unless_empty(run, ct_get(run, message, "content"))) &&
           is_undefined(unless_empty(run, ct_get(run, message, "tool_calls"))) &&
           is_undefined(ct_get(run, message, "node")) && !field_is(run, message, "role", "tool");
}

/* Gives a result to each of the calls that has none among the messages from `first` on. */
static void answer_open_calls(const ApiRequest *request, ct_value messages, size_t first,
                              ct_items calls) {
    ct_run *run = request->run;
    ct_items all = ct_items_of(run, messages);
    if (all.count - first >= calls.count)
        return;
    ct_value answered = ct_map(run);
    for (size_t i = first; i < all.count; i++)
        ct_put(run, answered, ct_string_at(run, all.values[i], "tool_call_id"), ct_none());
    for (size_t i = 0; i < calls.count; i++) {
        ct_value id = ct_string_at(run, calls.values[i], "id");
        if (!ct_contains(run, answered, id))
            ct_append(run, messages, ct_open_call_message(run, id, request->is_english));
    }
}

static ct_items prepare_messages(const ApiRequest *request, ct_items given) {
    ct_run *run = request->run;
    ct_value messages = ct_list(run);
    ct_items calls = {0}; /* of the last message that is no result */
    size_t first_result = 0;
    for (size_t i = 0; i < given.count && !run->failed; i++) {
        ct_value message = given.values[i];
        bool is_result = field_is(run, message, "role", "tool");
        if (!is_result && calls.count)
            answer_open_calls(request, messages, first_result, calls);
        if (!is_only_a_mark(run, message)) {
            ct_append(run, messages, message);
        } else if (messages.as.list->count) {
            ct_value *last = &messages.as.list->items[messages.as.list->count - 1];
            *last = ct_map_copy(run, *last);
            ct_set(run, *last, "cache", ct_get(run, message, "cache"));
        }
        if (!is_result) {
            calls = ct_items_at(run, message, "tool_calls");
            first_result = messages.as.list->count;
        }
    }
    if (request->recipient == FOR_SERVER && !run->failed)
        answer_open_calls(request, messages, first_result, calls);
    return run->failed ? (ct_items){0} : ct_items_of(run, messages);
}

ct_value ct_write_request(ct_run *run, ct_value prompt, ct_api api, Recipient recipient,
                          ct_image_url *image_url) {
    static ct_value (*const writers[])(ApiRequest *) = {
        [CT_OPENAI] = ct_write_openai,
        [CT_RESPONSES] = ct_write_responses,
        [CT_ANTHROPIC] = ct_write_anthropic,
    };
    run->failed |= ct_failed(prompt);
    ApiRequest request = {.run = run,
                          .api = api,
                          .recipient = recipient,
                          .image_url = image_url,
                          .is_english = field_is(run, prompt, "language", "en"),
                          .sent_ids = ct_map(run),
                          .id_counts = ct_map(run)};
    if (recipient != FOR_VIEW)
        request.tools = ct_items_at(run, prompt, "tools");
    request.messages = prepare_messages(&request, ct_items_at(run, prompt, "messages"));
    ct_value body = run->failed ? failure() : writers[api](&request);
    return run->failed ? failure() : body;
}

ct_value ct_request(ct_run *run, ct_value prompt, ct_api api, ct_image_url *image_url) {
    ct_value body = ct_write_request(run, prompt, api, FOR_SERVER, image_url);
    return report_outcome(run) ? body : failure();
}
