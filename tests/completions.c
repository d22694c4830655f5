/* Reading a chat API's answer, and sending it back, with nothing of the agent language. */
#include "cantrip_chat.h"
#include "cantrip_values.h"
#include "tests/check.h"

static const char stream[] =
    "data: {\"type\":\"content_block_start\",\"index\":0,\"content_block\":"
    "{\"type\":\"thinking\",\"thinking\":\"Hm.\",\"signature\":\"S\"}}\n\n"
    "data: {\"type\":\"content_block_start\",\"index\":1,\"content_block\":{\"type\":\"text\"}}\n\n"
    "data: {\"type\":\"content_block_delta\",\"index\":1,\"delta\":{\"text\":\"Low.\"}}\n\n";

static ct_value read_stream(ct_run *run, bool was_stopped) {
    ct_completion *completion = ct_completion_new(run);
    for (size_t i = 0; completion && i < strlen(stream); i++)
        ct_completion_feed(completion, stream + i, 1);
    return completion ? ct_completion_result(completion, was_stopped) : ct_bare(CT_FAILED);
}

static void check_round_trip(ct_run *run) {
    ct_value answer = read_stream(run, true), messages = ct_list(run);
    CHECK(ct_string_is(ct_get(run, answer, "finish"), "cut"));
    CHECK(ct_string_is(ct_get(run, answer, "thinking"), "Hm."));
    ct_append(run, messages, ct_get(run, answer, "message"));
    ct_value request = ct_request(run, CT_RECORD_OF(run, "messages", messages), CT_ANTHROPIC, NULL);
    const char *expected = "{\"messages\": [{\"role\": \"assistant\", \"content\": ["
                           "{\"type\": \"thinking\", \"thinking\": \"Hm.\", \"signature\": \"S\"},"
                           "{\"type\": \"text\", \"text\": \"Low.\"}]}]}";
    CHECK(ct_equal(run, request, ct_parse_json(run, "expected", expected, strlen(expected))));
}

int main(void) {
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = ct_run_new(engine);
    CHECK(ct_failed(read_stream(run, false)) && error_holds(run, "stops before its end"));
    check_round_trip(run);
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
