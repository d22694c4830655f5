/* `cantrip bench`: times each stage of one template. Every timed call does its whole work again. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/cli.h"

enum {
    BATCHES = 21
};

typedef struct Bench {
    const Cli *cli;
    ct_run *scratch; /* for parsing, which resets it each time */
    ct_value data;
    ct_text json, bundle;
    double seconds;
} Bench;

/* Gives the run that failed, or NULL. */
typedef ct_run *Stage(const Bench *bench);

static ct_run *compile_once(const Bench *bench) {
    const Cli *cli = bench->cli;
    ct_template *compiled = ct_compile(cli->run, cli->operands[0], cli->source.bytes,
                                       cli->source.length, &cli->options);
    ct_template_release(compiled);
    return compiled ? NULL : cli->run;
}

static ct_run *load_once(const Bench *bench) {
    ct_run *run = bench->cli->run;
    ct_bundle *bundle =
        ct_bundle_open_bytes(run, "bundle", bench->bundle.bytes, bench->bundle.length);
    ct_template *compiled = bundle ? ct_bundle_load(run, bundle, "template") : NULL;
    ct_template_release(compiled);
    ct_bundle_free(bundle);
    return compiled ? NULL : run;
}

static ct_run *parse_once(const Bench *bench) {
    ct_run_reset(bench->scratch);
    return ct_failed(ct_parse_json(bench->scratch, "data", bench->json.bytes, bench->json.length))
               ? bench->scratch
               : NULL;
}

static ct_run *render_once(const Bench *bench) {
    return ct_render(bench->cli->run, bench->cli->compiled, bench->data) ? NULL : bench->cli->run;
}

static double time_batch(const Bench *bench, Stage *stage, uint64_t calls) {
    double start = cli_clock();
    for (uint64_t i = 0; i < calls; i++) {
        ct_run *failed = stage(bench);
        if (failed) {
            ct_fail(bench->cli->run, "%s", ct_last_error(failed)->message);
            return bench->seconds;
        }
    }
    return cli_clock() - start;
}

static int by_size(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* The nanoseconds for one call, in the median batch. */
static double measure(const Bench *bench, Stage *stage) {
    uint64_t calls = 1;
    while (time_batch(bench, stage, calls) < bench->seconds / BATCHES / 2)
        calls *= 2;
    double times[BATCHES] = {0};
    for (int i = 0; i < BATCHES && !ct_has_failed(bench->cli->run); i++)
        times[i] = time_batch(bench, stage, calls);
    qsort(times, BATCHES, sizeof *times, by_size);
    return times[BATCHES / 2] / (double)calls * 1e9;
}

/* zlib's CRC-32, so that any peer can give the same figure for its output. */
static uint32_t crc32_of(ct_text text) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < text.length; i++) {
        crc ^= (uint8_t)text.bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static Status report(const Bench *bench) {
    const Cli *cli = bench->cli;
    ct_text text = ct_output(cli->run, CT_TEXT);
    uint32_t crc = crc32_of(text);
    double compile = measure(bench, compile_once), load = measure(bench, load_once);
    double parse = measure(bench, parse_once), render = measure(bench, render_once);
    ct_value profile = cli->option[OPTION_JSON] || ct_has_failed(cli->run)
                           ? ct_none()
                           : cli_profile(cli, bench->data, bench->seconds);
    if (ct_has_failed(cli->run) || ct_failed(profile))
        return cli_report(cli);
    if (cli->option[OPTION_JSON])
        return cli_print_value(
            cli, ct_format(cli->run,
                           "{\"compile_ns\": %.1f, \"load_ns\": %.1f, \"parse_ns\": %.1f, "
                           "\"render_ns\": %.1f, \"bytes\": %zu, \"crc32\": %" PRIu32 "}\n",
                           compile, load, parse, render, text.length, crc));
    return cli_print_value(
        cli, ct_format(cli->run,
                       "compile %12.3f µs   source to program\n"
                       "load    %12.3f µs   bundle to verified program\n"
                       "parse   %12.3f µs   %zu bytes of JSON to values\n"
                       "render  %12.3f µs   %zu bytes of output, CRC-32 %08" PRIx32 "\n%.*s",
                       compile / 1e3, load / 1e3, parse / 1e3, bench->json.length, render / 1e3,
                       text.length, crc, TEXT_ARGS(profile)));
}

Status cli_bench(Cli *cli) {
    ct_run *run = cli->run;
    const char *seconds = cli->option[OPTION_SECONDS];
    Bench bench = {.cli = cli, .seconds = seconds ? strtod(seconds, NULL) : 0.2};
    if (!(bench.seconds > 0 && bench.seconds <= 3600))
        return cli_usage(cli, "--seconds takes a number above 0 and up to 3600, not '%s'", seconds);
    if (!cli_load_template(cli, cli->operands[0]) ||
        ct_failed(bench.data = cli_load_data(cli, cli_operand(cli, 1))))
        return cli_report(cli);
    bench.json = ct_text_of(ct_to_json(run, bench.data));
    bench.bundle = ct_bundle_pack(run, (const char *[]){"template"},
                                  (const ct_template *[]){cli->compiled}, 1);
    if (!bench.bundle.bytes || !ct_render(run, cli->compiled, bench.data))
        return cli_report(cli);
    if (!(bench.scratch = ct_run_new(cli->engine))) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        return cli_report(cli);
    }
    *ct_run_limits(bench.scratch) = *ct_run_limits(run);
    Status status = report(&bench);
    ct_run_free(bench.scratch);
    return status;
}
