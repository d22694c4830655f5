/* Reads any bytes as the metadata of a .gguf. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ct_run *run = fuzz_run();
    ct_value config = ct_parse_gguf(run, "input", (const char *)bytes, size);
    if (!ct_failed(config))
        ct_chat_free(ct_chat_new(run, "input", config));
    ct_run_free(run);
    return 0;
}
