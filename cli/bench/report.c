/* The figures, as text for people. */
#include <inttypes.h>

#include "cli/bench/bench.h"

static double real_at(ct_run *run, ct_value figures, const char *name) {
    return ct_get(run, figures, name).as.real;
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static ct_value describe_stages(ct_run *run, ct_value figures) {
    return ct_format(
        run,
        "compile %12.3f µs   source to program\n"
        "load    %12.3f µs   bundle to verified program\n"
        "parse   %12.3f µs   the data, from JSON to values\n"
        "render  %12.3f µs   values to text\n\n",
        real_at(run, figures, "compile_ns") / 1e3, real_at(run, figures, "load_ns") / 1e3,
        real_at(run, figures, "parse_ns") / 1e3, real_at(run, figures, "render_ns") / 1e3);
}

ct_value bench_describe_one(const Subject *subject, ct_value figures) {
    static const char *const units[] = {"renders", "prompts", "outputs", "replies"};
    ct_run *run = subject->cli->run;
    ct_value parts = ct_list(run);
    int64_t rows = ct_integer_at(run, figures, "rows"),
            threads = ct_integer_at(run, figures, "threads");
    if (ct_type_of(ct_get(run, figures, "render_ns")) == CT_FLOAT)
        ct_append(run, parts, describe_stages(run, figures));
    ct_append(run, parts,
              ct_format(run,
                        "%" PRId64 " row%s, %" PRId64 " bytes, CRC-32 %08" PRIx64 ", on %" PRId64
                        " thread%s\n"
                        "rate    %12.0f %s a second, %.1f MB a second\n"
                        "median  %12.3f µs\n"
                        "99%%     %12.3f µs\n",
                        rows, plural(rows), ct_integer_at(run, figures, "bytes"),
                        (uint64_t)ct_integer_at(run, figures, "crc32"), threads, plural(threads),
                        real_at(run, figures, "per_second"), units[subject->work],
                        real_at(run, figures, "bytes_per_second") / 1e6,
                        real_at(run, figures, "median_ns") / 1e3,
                        real_at(run, figures, "p99_ns") / 1e3));
    if (subject->work == WORK_RENDER)
        ct_append(run, parts, bench_profile(subject));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_join(run, parts, "");
}

/* The names come last, since they are of any width. */
ct_value bench_describe_table(ct_run *run, ct_value rows) {
    ct_value lines = ct_list(run);
    ct_append(run, lines,
              ct_cstring(run, "   renders/s       MB/s    median µs       99% µs  template\n"));
    ct_items items = ct_items_of(run, rows);
    for (const ct_value *row = items.values; row < items.values + items.count; row++) {
        ct_value name = ct_get(run, *row, "name"), error = ct_get(run, *row, "error");
        ct_append(run, lines,
                  ct_type_of(error) == CT_STRING
                      ? ct_format(run, "%49s  %.*s: %.*s\n", "failed", CT_STRING_ARGS(name),
                                  CT_STRING_ARGS(error))
                      : ct_format(run, "%12.0f %10.1f %12.3f %12.3f  %.*s\n",
                                  real_at(run, *row, "per_second"),
                                  real_at(run, *row, "bytes_per_second") / 1e6,
                                  real_at(run, *row, "median_ns") / 1e3,
                                  real_at(run, *row, "p99_ns") / 1e3, CT_STRING_ARGS(name)));
    }
    return ct_join(run, lines, "");
}

static ct_value describe_outputs(ct_run *run, ct_value figures) {
    ct_value first = ct_get(run, figures, "first_differing");
    int64_t differing = ct_integer_at(run, figures, "differing");
    if (ct_type_of(first) != CT_INTEGER)
        return ct_cstring(run, differing ? "differ" : "are the same");
    return ct_format(run, "differ in %" PRId64 " of %" PRId64 " rows, first in row %" PRId64,
                     differing, ct_integer_at(run, figures, "rows"), first.as.integer);
}

ct_value bench_describe_comparison(const Subject *subject, ct_value figures) {
    const Cli *cli = subject->cli;
    ct_run *run = cli->run;
    ct_value outputs = describe_outputs(run, figures);
    return ct_format(run,
                     "new     %12.3f µs   %s\n"
                     "old     %12.3f µs   %s\n"
                     "ratio   %12.3f      half of the rounds gave %.3f to %.3f\n"
                     "The outputs %.*s.\n"
                     "The new one is %s.\n",
                     real_at(run, figures, "new_ns") / 1e3, cli->operands[0],
                     real_at(run, figures, "old_ns") / 1e3, cli->option[OPTION_AGAINST],
                     real_at(run, figures, "ratio"), real_at(run, figures, "low"),
                     real_at(run, figures, "high"), CT_STRING_ARGS(outputs),
                     ct_integer_at(run, figures, "slower") ? "slower"
                                                           : "within the tolerance, or faster");
}
