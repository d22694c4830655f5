/* What the fuzz targets share. */
#ifndef CT_TESTS_FUZZ_H
#define CT_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "cantrip_host.h"
#include "tests/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void require(bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "it is not so that %s\n", claim);
        abort();
    }
}

/* A run that can include the samples, with limits so low that each input ends soon. */
static inline ct_run *fuzz_run(void) {
    static ct_engine *engine;
    if (!engine) {
        engine = ct_engine_new(NULL);
        ct_set_loader(engine, &(ct_loader){.load = load_sample});
    }
    ct_run *run = ct_run_new(engine);
    ct_run_limits(run)->steps = 300000;
    ct_run_limits(run)->memory = 1 << 24;
    ct_set_now(run, 0);
    return run;
}

static inline bool same_text(ct_text left, ct_text right) {
    return left.length == right.length && memcmp(left.bytes, right.bytes, left.length) == 0;
}

/* Renders, and checks that each view is UTF-8 and that any failure can be reported. */
static inline bool fuzz_render(ct_run *run, const ct_template *compiled) {
    static const char state[] =
        "{\"node\": \"writer\", \"task\": {\"a\": \"1\"}, \"nodes\": {\"writer\": {\"outputs\": "
        "[\"a\", \"b\"]}}, \"talks\": [{\"from_role\": \"writer\", \"to_role\": \"human\", "
        "\"message\": \"hi\"}]}";
    ct_run_setup(run)->state = ct_parse_json(run, "state", state, sizeof state - 1);
    if (!ct_render(run, compiled, ct_parse_json(run, "data", sample_data, sizeof sample_data - 1)))
        return require(*ct_last_error(run)->report, "a failure has a report"), false;
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        require(!ct_failed(ct_string(run, text.bytes, text.length)) ||
                    ct_last_error(run)->kind == CT_ERROR_LIMIT,
                "the output is UTF-8");
    }
    return !ct_has_failed(run);
}

#endif
