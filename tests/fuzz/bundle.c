/* Verifies and runs any bytes as a section, which is what lies past a bundle's checksums. Bytes
 * that have the signature are opened as a whole bundle. */
#include "tests/fuzz/fuzz.h"
#include "vm/program.h"

static ct_template *load(ct_run *run, ct_text input) {
    if (input.length < 4 || memcmp(input.bytes + 1, "CTB", 3) != 0)
        return ct_program_load(run, "input", input, (ct_text){0});
    ct_bundle *bundle = ct_bundle_open_bytes(run, "input", input.bytes, input.length);
    ct_template *compiled = bundle ? ct_bundle_load(run, bundle, "main") : NULL;
    ct_bundle_free(bundle);
    return compiled;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ct_run *run = fuzz_run();
    ct_template *compiled = load(run, (ct_text){(const char *)bytes, size});
    if (compiled) {
        ct_disassemble(run, compiled);
        ct_run_reset(run);
        ct_set_spans(run, size % 4 == 0);
        if (fuzz_render(run, compiled))
            (void)(size % 4 == 0 ? ct_spans(run) : ct_messages(run, NULL));
    }
    ct_template_release(compiled);
    ct_run_free(run);
    return 0;
}
