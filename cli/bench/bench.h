/* `cantrip bench`: what its parts share. Every timed call does its whole work again. */
#ifndef CT_CLI_BENCH_BENCH_H
#define CT_CLI_BENCH_BENCH_H

#include "cli/cli.h"

/* As --work lists them. */
typedef enum Work {
    WORK_RENDER,
    WORK_CHAT,
    WORK_PARSE,
    WORK_REPLY,
} Work;

static inline bool reads_output(Work work) {
    return work == WORK_PARSE || work == WORK_REPLY;
}

/* The input of one call. */
typedef struct Sample {
    ct_value data;  /* the variables, or the conversation */
    ct_text output; /* what a model wrote, for parse and reply */
    uint64_t line;  /* in the file of rows; 0 without one */
} Sample;

/* A template or a model, and the inputs to time it on. `cli->run` owns them, and takes failures. */
typedef struct Subject {
    Cli *cli;
    Work work;
    bool is_plain; /* a call only renders, which frees what the last one made by itself */
    const ct_template *compiled;
    ct_value arguments; /* for a chat template */
    const Sample *samples;
    size_t count;
    uint64_t memory; /* the limit for one call */
    double seconds;  /* to spend on each figure */
} Subject;

/* ---- work.c ---- */

/* Reads the samples: the file of --rows, or else these two files, of which either may be NULL. */
bool bench_read_samples(Subject *subject, const char *data_path, const char *output_path);
/* Moves the last error of a run to the subject's, with the row that caused it unless that is 0. */
void bench_blame(const Subject *subject, ct_run *failed, uint64_t line);
/* A run to work on, set up as the subject's own is; NULL on failure. The caller frees it. */
ct_run *bench_new_run(const Subject *subject);
/* One call. Gives what it made, which lasts until the next call on the run. */
ct_value bench_work(const Subject *subject, ct_run *run, const Sample *sample);
/* One call, and what it made as text. On failure the bytes are NULL, and the subject has the error.
 */
ct_text bench_result(const Subject *subject, ct_run *run, const Sample *sample);

/* ---- timing.c ---- */

/* Makes the call with this number. False on failure. */
typedef bool Call(void *data, uint64_t number);

/* The seconds that these calls take; negative on failure. */
double bench_time_calls(Call *call, void *data, uint64_t first, uint64_t count);
/* How many calls take about this long; 0 on failure. */
uint64_t bench_calls_in(Call *call, void *data, double seconds);
/* Sorts some numbers, and gives the one that this share of them does not pass. */
double bench_quantile(double *numbers, size_t count, double share);

/* The subject's work on a run of its own, as the `data` of `bench_call`. */
typedef struct Caller {
    const Subject *subject;
    ct_run *run;
} Caller;

/* A Call that goes round the samples. */
bool bench_call(void *caller, uint64_t number);

/* ---- The figures: each adds its fields to a mapping, and is false on failure ---- */

/* throughput.c: `rows`, `threads`, `bytes`, `crc32`, `per_second`, `bytes_per_second`, `median_ns`
 * and `p99_ns`. */
bool bench_throughput(const Subject *subject, ct_value figures);
/* stages.c, for one template and one input: `compile_ns`, `load_ns`, `parse_ns` and `render_ns`. */
bool bench_stages(const Subject *subject, ct_value figures);
/* compare.c: `new_ns`, `old_ns`, `ratio`, `low`, `high`, `rows`, `differing` and `first_differing`.
 */
bool bench_compare(const Subject *subject, const Subject *old, ct_value figures);

/* ---- profile.c and report.c: text for people ---- */

/* Where the template's time goes, by line. */
ct_value bench_profile(const Subject *subject);
ct_value bench_describe_one(const Subject *subject, ct_value figures);
ct_value bench_describe_table(ct_run *run, ct_value rows);
ct_value bench_describe_comparison(const Subject *subject, ct_value figures);

#endif
