/* What the requests of all three APIs share. */
#include "ext/chat/api/api.h"

ct_value ct_refuse_part(ct_run *run, ct_value message, ct_value part, const char *api) {
    ct_value type = ct_string_at(run, part, "type");
    return ct_fail_at_message(
        run, message,
        ct_format(run, "%s takes no %.*s in a message of the role '%.*s'", api,
                  STRING_ARGS(string_is(type, "image_url") ? LITERAL("picture") : type),
                  STRING_ARGS(ct_string_at(run, message, "role"))));
}

static ct_value openai_part(ct_run *run, ct_value part, ct_image_url *image_url) {
    if (is_string(part))
        return RECORD(run, "type", LITERAL("text"), "text", part);
    ct_value url = ct_get(run, part, "image_url");
    if (field_is(run, part, "type", "picture"))
        url = image_url ? image_url(run, ct_get(run, part, "path")) : ct_get(run, part, "path");
    else if (!field_is(run, part, "type", "image_url") || !is_string(url))
        return part;
    return RECORD(run, "type", LITERAL("image_url"), "image_url", RECORD(run, "url", url));
}

static ct_value with_openai_parts(ct_run *run, ct_value message, ct_image_url *image_url) {
    if (!ct_is_list(ct_get(run, message, "content")))
        return message;
    ct_items given = ct_items_at(run, message, "content");
    ct_value parts = ct_list(run), copy = ct_map_copy(run, message);
    for (size_t i = 0; i < given.count && !run->failed; i++)
        ct_append(run, parts, openai_part(run, given.values[i], image_url));
    ct_set(run, copy, "content", given.count ? parts : LITERAL(""));
    return copy;
}

ct_value ct_request(ct_run *run, ct_value prompt, ct_api api, ct_image_url *image_url) {
    ct_items given = ct_items_at(run, prompt, "messages"),
             tools = ct_items_at(run, prompt, "tools");
    ct_value messages = ct_list(run);
    run->failed |= ct_failed(prompt);
    for (size_t i = 0; i < given.count && !run->failed; i++)
        ct_append(run, messages, with_openai_parts(run, given.values[i], image_url));
    ct_value request =
        run->failed
            ? failure()
            : (api == CT_ANTHROPIC   ? ct_anthropic_request
               : api == CT_RESPONSES ? ct_responses_request
                                     : ct_openai_request)(run, ct_items_of(run, messages), tools);
    return report_outcome(run) ? request : failure();
}
