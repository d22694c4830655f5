/* Calls a second on several threads, and the times of single calls.
 *
 * These are measured one after the other, since reading the clock takes as long as a small render.
 * Each thread goes through whole passes of the samples, so every sample counts the same. */
#include <pthread.h>
#include <stdlib.h>

#include "cli/bench/bench.h"
#include "cli/notices.h"

enum {
    MOST_TIMES = 1 << 18 /* for each thread, unless one pass has more */
};

typedef struct Thread {
    Caller caller;
    pthread_t id;
    uint64_t calls; /* to make */
    double *times;  /* for each of them; NULL to time only the whole */
    bool has_failed;
} Thread;

/* zlib's CRC-32, so that any peer can give the same figure for its output. */
static uint32_t continue_crc32(uint32_t before, ct_text text) {
    uint32_t crc = ~before;
    for (size_t i = 0; i < text.length; i++) {
        crc ^= (uint8_t)text.bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

/* Works on each sample once, to see that none fails and to print the notices. Gives the bytes that
 * one pass makes; for a model's output, those that it reads. */
static uint64_t check_samples(const Caller *caller, ct_value figures) {
    const Subject *subject = caller->subject;
    ct_run *run = subject->cli->run;
    uint64_t bytes = 0;
    uint32_t crc = 0;
    Notices found = {0}, printed = {0};
    for (size_t i = 0; i < subject->count && !ct_has_failed(run); i++) {
        ct_text result = bench_result(subject, caller->run, &subject->samples[i]);
        bytes += reads_output(subject->work) ? subject->samples[i].output.length : result.length;
        crc = continue_crc32(crc, result);
        cli_add_notices(&found, caller->run, subject->cli->source_name, ct_events(caller->run));
    }
    cli_print_new_notices(&printed, &found);
    free(found.lines.bytes);
    free(printed.lines.bytes);
    ct_set(run, figures, "rows", ct_integer((int64_t)subject->count));
    ct_set(run, figures, "bytes", ct_integer((int64_t)bytes));
    ct_set(run, figures, "crc32", ct_integer(crc));
    return bytes;
}

static void *make_calls(void *data) {
    Thread *thread = data;
    if (!thread->times)
        thread->has_failed = bench_time_calls(bench_call, &thread->caller, 0, thread->calls) < 0;
    for (uint64_t i = 0; thread->times && i < thread->calls && !thread->has_failed; i++)
        thread->has_failed =
            (thread->times[i] = bench_time_calls(bench_call, &thread->caller, i, 1)) < 0;
    return NULL;
}

/* The seconds until all threads have made their calls. `times` is NULL, or has room for all. */
static double run_threads(Thread *threads, size_t count, uint64_t calls, double *times) {
    ct_run *run = threads->caller.subject->cli->run;
    double start = cli_clock();
    size_t started = 0;
    for (; started < count; started++) {
        Thread *thread = &threads[started];
        thread->calls = calls;
        thread->times = times ? times + started * calls : NULL;
        if (pthread_create(&thread->id, NULL, make_calls, thread) != 0) {
            ct_fail(run, "cannot start %zu threads", count);
            break;
        }
    }
    for (Thread *thread = threads; thread < threads + started; thread++) {
        pthread_join(thread->id, NULL);
        if (thread->has_failed)
            bench_blame(thread->caller.subject, thread->caller.run, 0);
    }
    return cli_clock() - start;
}

static void time_single_calls(Thread *threads, size_t count, uint64_t calls, ct_value figures) {
    ct_run *run = threads->caller.subject->cli->run;
    double *times = calloc(count * calls, sizeof *times);
    if (!times) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        return;
    }
    run_threads(threads, count, calls, times);
    ct_set(run, figures, "median_ns", ct_float(bench_quantile(times, count * calls, 0.5) * 1e9));
    ct_set(run, figures, "p99_ns", ct_float(bench_quantile(times, count * calls, 0.99) * 1e9));
    free(times);
}

static void measure(Thread *threads, size_t count, ct_value figures) {
    const Subject *subject = threads->caller.subject;
    ct_run *run = subject->cli->run;
    double bytes = (double)check_samples(&threads->caller, figures);
    if (ct_has_failed(run))
        return;
    uint64_t passes =
        8 * bench_calls_in(bench_call, &threads->caller, subject->seconds / 8) / subject->count + 1;
    double rate =
        (double)(count * passes) / run_threads(threads, count, passes * subject->count, NULL);
    ct_set(run, figures, "threads", ct_integer((int64_t)count));
    ct_set(run, figures, "per_second", ct_float(rate * (double)subject->count));
    ct_set(run, figures, "bytes_per_second", ct_float(rate * bytes));
    uint64_t most = MOST_TIMES / subject->count + 1;
    if (!ct_has_failed(run))
        time_single_calls(threads, count, (passes < most ? passes : most) * subject->count,
                          figures);
}

bool bench_throughput(const Subject *subject, ct_value figures) {
    Thread threads[MOST_THREADS];
    size_t wanted = subject->cli->threads ? subject->cli->threads : 1, count = 0;
    for (ct_run *run; count < wanted && (run = bench_new_run(subject));)
        threads[count++] = (Thread){.caller = {subject, run}};
    if (count == wanted)
        measure(threads, count, figures);
    while (count > 0)
        ct_run_free(threads[--count].caller.run);
    return !ct_has_failed(subject->cli->run);
}
