/* Any reply gives the same result whole and streamed. Its first byte chooses the pieces' size. */
#include "tests/fuzz/fuzz.h"

static bool show(void *data, const char *bytes, size_t length) {
    return true;
}

/* The result as JSON, or undefined if the reply was refused. */
static ct_value process(ct_run *run, ct_text reply, size_t piece, uint8_t variant) {
    ct_run_limits(run)->steps = 20000000;
    ct_run_setup(run)->state = ct_map(run);
    ct_reply_begin(run, &(ct_reply_options){.thinking = variant == 1,
                                            .show = piece < reply.length ? show : NULL});
    for (size_t at = 0; at < reply.length; at += piece)
        ct_reply_feed(run, reply.bytes + at, piece < reply.length - at ? piece : reply.length - at);
    if (!ct_reply_end(run, variant == 2))
        return ct_undefined();
    ct_value result = ct_list(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_append(run, result, ct_string(run, text.bytes, text.length));
    }
    require(!ct_has_failed(run), "the views are UTF-8");
    ct_append(run, result, ct_events(run));
    ct_append(run, result, ct_state_after(run));
    return ct_to_json(run, result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 1)
        return 0;
    ct_text reply = {(const char *)bytes + 1, size - 1};
    ct_run *first = fuzz_run(), *second = fuzz_run();
    ct_value whole = process(first, reply, size, bytes[0] / 64),
             split = process(second, reply, bytes[0] % 16 + 1U, bytes[0] / 64);
    if (ct_type_of(whole) == CT_STRING && ct_type_of(split) == CT_STRING &&
        !same_text(ct_text_of(whole), ct_text_of(split))) {
        fprintf(stderr, "%s\n%s\n", ct_to_cstring(first, whole), ct_to_cstring(second, split));
        require(false, "the split makes no difference");
    }
    ct_run_free(first);
    ct_run_free(second);
    return 0;
}
