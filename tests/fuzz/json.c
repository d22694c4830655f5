/* Reads any bytes as JSON. What is written back must read and write as itself. */
#include "tests/fuzz/fuzz.h"

static ct_value rewrite(ct_run *run, ct_text json) {
    ct_value value = ct_parse_json(run, "input", json.bytes, json.length);
    return ct_failed(value) ? value : ct_to_json(run, value);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ct_run *run = fuzz_run();
    ct_run_limits(run)->steps = 20000000;
    ct_value first = rewrite(run, (ct_text){(const char *)bytes, size});
    if (ct_failed(first)) {
        require(*ct_last_error(run)->report, "a failure has a report");
    } else {
        ct_value second = rewrite(run, ct_text_of(first));
        require(!ct_failed(second) && same_text(ct_text_of(first), ct_text_of(second)),
                "written JSON reads back");
    }
    ct_run_free(run);
    return 0;
}
