/* Any chat template that compiles is described, and can then be applied and read with, or refused.
 */
#include "tests/fuzz/fuzz.h"

static const char request[] = "{\"messages\": [{\"role\": \"user\", \"content\": \"<?\"}, "
                              "{\"role\": \"assistant\", \"content\": \"!\"}], "
                              "\"tools\": [{\"name\": \"f\"}]}";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ct_run *run = fuzz_run();
    ct_value config = ct_map(run), source = ct_mended_string(run, (const char *)bytes, size);
    ct_set(run, config, "chat_template", source);
    ct_chat *chat = ct_chat_new(run, "model", config);
    ct_value description = chat ? ct_chat_describe(run, chat, ct_undefined()) : ct_none();
    require(!ct_failed(description) || ct_last_error(run)->kind == CT_ERROR_LIMIT,
            "it is described, within the limits");
    if (ct_is_mapping(description)) {
        ct_text json = ct_text_of(ct_to_json(run, description));
        require(!ct_failed(ct_string(run, json.bytes, json.length)), "a description is UTF-8");
        ct_value conversation = ct_parse_json(run, "request", request, sizeof request - 1);
        ct_chat_apply(run, chat, conversation, ct_undefined(), CT_CHAT_SEGMENTS, NULL);
        ct_chat_render(run, chat, conversation, ct_undefined());
        ct_parser *parser = ct_parser_new(run, chat, conversation, ct_undefined());
        if (parser && ct_parser_feed(run, parser, (const char *)bytes, size))
            ct_parser_end(run, parser);
        ct_parser_free(parser);
    }
    ct_chat_free(chat);
    ct_run_free(run);
    return 0;
}
