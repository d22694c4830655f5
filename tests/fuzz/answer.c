/* Whatever a chat API answers, and whatever a tool gives, the conversation can go on with any API.
 * The first byte says whether the user stopped the stream. A NUL parts the answer from the result.
 */
#include "cantrip_front.h"
#include "tests/fuzz/fuzz.h"

static bool listen(void *data, ct_value event) {
    return true;
}

static bool has_passed_a_limit(ct_run *run) {
    return ct_last_error(run)->kind == CT_ERROR_LIMIT;
}

static void hand_back_to_all(ct_run *run, ct_value result) {
    ct_items events = ct_items_of(run, ct_events(run));
    const char *ids[4];
    size_t count = 0;
    for (size_t i = 0; i < events.count && count < sizeof ids / sizeof *ids; i++)
        if (ct_is_string(ct_get(run, events.values[i], "id")))
            ids[count++] = strdup(ct_to_cstring(run, ct_get(run, events.values[i], "id")));
    for (size_t i = 0; i < count; i++) {
        if (ct_hand_back_to(run, ids[i], NULL, result, NULL))
            ct_run_setup(run)->state = ct_state_after(run);
        free((char *)ids[i]);
    }
}

static void check_requests(ct_run *run) {
    static const char source[] = "{% messages sys.transcript(), cache=true %}";
    static const char *const apis[] = {"openai", "responses", "anthropic"};
    ct_template *compiled = ct_compile(run, "prompt", source, strlen(source), &(ct_options){0});
    ct_run_setup(run)->input = "Go on.";
    for (size_t i = 0; compiled && i < sizeof apis / sizeof *apis; i++) {
        ct_run_setup(run)->request = apis[i];
        bool was_made = ct_render_prompt(run, compiled, ct_undefined());
        require(was_made || has_passed_a_limit(run), ct_last_error(run)->report);
    }
    ct_template_release(compiled);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 1)
        return 0;
    const char *answer = (const char *)bytes + 1, *end = answer + size - 1;
    const char *split = memchr(answer, '\0', size - 1);
    ct_run *run = fuzz_run(), *keeper = fuzz_run();
    ct_run_setup(run)->state = ct_map(keeper);
    ct_reply_begin(run, &(ct_reply_options){.format = CT_FORMAT_OPENAI, .listen = listen});
    ct_reply_feed(run, answer, (size_t)((split ? split : end) - answer));
    if (ct_reply_end(run, bytes[0] % 2)) {
        ct_run_setup(run)->state = ct_state_after(run);
        ct_value result =
            split ? ct_parse_json(keeper, "result", split + 1, (size_t)(end - split - 1))
                  : ct_none();
        if (!ct_failed(result))
            hand_back_to_all(run, result);
        check_requests(run);
    }
    ct_run_free(run);
    ct_run_free(keeper);
    return 0;
}
