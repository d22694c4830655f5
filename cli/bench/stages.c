/* The time of each stage from a template's source to its output. */
#include "cli/bench/bench.h"

enum {
    BATCHES = 21
};

typedef struct Stages {
    Caller caller;
    ct_text json, bundle;
} Stages;

static bool compile(void *data, uint64_t number) {
    const Stages *stages = data;
    const Cli *cli = stages->caller.subject->cli;
    ct_template *compiled = ct_compile(stages->caller.run, cli->source_name, cli->source.bytes,
                                       cli->source.length, &cli->options);
    ct_template_release(compiled);
    return compiled != NULL;
}

static bool load(void *data, uint64_t number) {
    const Stages *stages = data;
    ct_run *run = stages->caller.run;
    ct_bundle *bundle =
        ct_bundle_open_bytes(run, "bundle", stages->bundle.bytes, stages->bundle.length);
    ct_template *compiled = bundle ? ct_bundle_load(run, bundle, "template") : NULL;
    ct_template_release(compiled);
    ct_bundle_free(bundle);
    return compiled != NULL;
}

static bool parse(void *data, uint64_t number) {
    const Stages *stages = data;
    ct_run_reset(stages->caller.run);
    return !ct_failed(
        ct_parse_json(stages->caller.run, "data", stages->json.bytes, stages->json.length));
}

static bool render(void *data, uint64_t number) {
    const Caller *caller = &((const Stages *)data)->caller;
    const Subject *subject = caller->subject;
    if (subject->is_plain)
        return ct_render(caller->run, subject->compiled, subject->samples->data);
    return !ct_failed(bench_work(subject, caller->run, subject->samples));
}

/* Sets the nanoseconds for one call, in the median batch. */
static void measure(Stages *stages, Call *stage, ct_value figures, const char *name) {
    const Subject *subject = stages->caller.subject;
    ct_run *run = subject->cli->run;
    if (ct_has_failed(run))
        return;
    uint64_t calls = bench_calls_in(stage, stages, subject->seconds / BATCHES);
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        times[i] = calls ? bench_time_calls(stage, stages, 0, calls) : -1;
    if (bench_quantile(times, BATCHES, 1.0 / BATCHES) < 0)
        bench_blame(subject, stages->caller.run, 0);
    else
        ct_set(run, figures, name, ct_float(times[BATCHES / 2] / (double)calls * 1e9));
}

bool bench_stages(const Subject *subject, ct_value figures) {
    ct_run *run = subject->cli->run;
    Stages stages = {.caller = {subject, bench_new_run(subject)},
                     .json = ct_text_of(ct_to_json(run, subject->samples->data)),
                     .bundle =
                         ct_bundle_pack(run, (const char *[]){"template"}, &subject->compiled, 1)};
    if (stages.caller.run && stages.bundle.bytes) {
        measure(&stages, compile, figures, "compile_ns");
        measure(&stages, load, figures, "load_ns");
        measure(&stages, parse, figures, "parse_ns");
        measure(&stages, render, figures, "render_ns");
    }
    ct_run_free(stages.caller.run);
    return stages.bundle.bytes && !ct_has_failed(run);
}
