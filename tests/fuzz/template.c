/* Compiles, checks and renders any text. Its first two bytes choose the options. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2)
        return 0;
    ct_options options = {.dialect = (ct_dialect)(bytes[0] % 8 % 5),
                          .stage = (ct_stage)(bytes[0] / 8 % 2),
                          .strict = bytes[1] & 1,
                          .autoescape = bytes[1] & 2,
                          .unoptimized = bytes[1] & 4};
    ct_text source = {(const char *)bytes + 2, size - 2};
    ct_run *run = fuzz_run();
    ct_template *compiled = ct_compile(run, "input", source.bytes, source.length, &options);
    require(compiled || ct_last_error(run)->kind != CT_ERROR_BUNDLE, "compiled code is valid");
    ct_set_spans(run, bytes[1] & 8);
    if (compiled && fuzz_render(run, compiled))
        (void)(bytes[1] & 8 ? ct_spans(run) : ct_messages(run, NULL));
    ct_run_reset(run);
    if (bytes[1] & 16)
        ct_check(run, "input", source, &options, ct_map(run), ct_map(run));
    ct_template_release(compiled);
    ct_run_free(run);
    return 0;
}
