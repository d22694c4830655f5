/* Two versions of a template, timed in turns. A machine's speed drifts, so only the two batches of
 * one round are compared, and both work on the same samples. */
#include <string.h>

#include "cli/bench/bench.h"

enum {
    ROUNDS = 41
};

/* The last render's messages as JSON, since its text does not show their roles. Where in the
 * source a message was written is no difference. */
static ct_text messages_of(ct_run *run) {
    if (!ct_has_messages(run))
        return (ct_text){0};
    ct_value prompt = ct_prompt(run);
    ct_items messages = ct_items_at(run, prompt, "messages");
    for (size_t i = 0; i < messages.count; i++)
        ct_set(run, messages.values[i], "place", ct_none());
    return ct_text_of(ct_to_json(run, prompt));
}

static void compare_outputs(const Caller *callers, ct_value figures) {
    const Subject *subject = callers[0].subject;
    ct_run *run = subject->cli->run;
    int64_t differing = 0;
    for (const Sample *sample = subject->samples; sample < subject->samples + subject->count;
         sample++) {
        ct_text one = bench_result(subject, callers[0].run, sample);
        ct_text other = one.bytes ? bench_result(callers[1].subject, callers[1].run, sample) : one;
        if (!other.bytes)
            return;
        bool differs = !ct_same_text(one, other) ||
                       !ct_same_text(messages_of(callers[0].run), messages_of(callers[1].run));
        if (differs && differing++ == 0 && sample->line)
            ct_set(run, figures, "first_differing", ct_integer((int64_t)sample->line));
    }
    ct_set(run, figures, "rows", ct_integer((int64_t)subject->count));
    ct_set(run, figures, "differing", ct_integer(differing));
}

/* The samples of one round: every `stride`th, from `first`. */
typedef struct Share {
    Caller *caller;
    uint64_t first, stride;
} Share;

static bool call_share(void *data, uint64_t number) {
    const Share *share = data;
    return bench_call(share->caller, share->first + number * share->stride);
}

static void compare_times(Caller *callers, ct_value figures) {
    const Subject *subject = callers[0].subject;
    ct_run *run = subject->cli->run;
    uint64_t calls = UINT64_MAX;
    for (int side = 0; side < 2; side++) {
        uint64_t fitting = bench_calls_in(bench_call, &callers[side], subject->seconds / ROUNDS);
        if (!fitting) {
            bench_blame(callers[side].subject, callers[side].run, 0);
            return;
        }
        calls = fitting < calls ? fitting : calls;
    }
    /* A round is whole passes, so that a few slow samples weigh in each. Where one pass is too
     * long, each round takes every so many, and together the rounds cover all. */
    uint64_t stride = calls >= subject->count           ? 1
                      : subject->count / calls < ROUNDS ? subject->count / calls
                                                        : ROUNDS;
    calls = stride > 1 ? (subject->count + stride - 1) / stride
                       : calls + subject->count - 1 - (calls - 1) % subject->count;
    double times[2][ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < 2; turn++) {
            int side = (round + turn) % 2;
            if ((times[side][round] = bench_time_calls(
                     call_share, &(Share){&callers[side], (uint64_t)round % stride, stride}, 0,
                     calls)) < 0) {
                bench_blame(callers[side].subject, callers[side].run, 0);
                return;
            }
        }
        ratios[round] = times[0][round] / times[1][round];
    }
    ct_set(run, figures, "new_ns",
           ct_float(bench_quantile(times[0], ROUNDS, 0.5) / (double)calls * 1e9));
    ct_set(run, figures, "old_ns",
           ct_float(bench_quantile(times[1], ROUNDS, 0.5) / (double)calls * 1e9));
    ct_set(run, figures, "ratio", ct_float(bench_quantile(ratios, ROUNDS, 0.5)));
    ct_set(run, figures, "low", ct_float(bench_quantile(ratios, ROUNDS, 0.25)));
    ct_set(run, figures, "high", ct_float(bench_quantile(ratios, ROUNDS, 0.75)));
}

static bool has_failed(const Subject *subject, const Subject *old) {
    return ct_has_failed(subject->cli->run) || ct_has_failed(old->cli->run);
}

bool bench_compare(const Subject *subject, const Subject *old, ct_value figures) {
    Caller callers[] = {{subject, bench_new_run(subject)}, {old, bench_new_run(old)}};
    /* A template that prints the time must not differ by that. */
    int64_t now = ct_now(subject->cli->run);
    for (int side = 0; side < 2 && callers[side].run; side++)
        ct_set_now(callers[side].run, now);
    if (!has_failed(subject, old))
        compare_outputs(callers, figures);
    if (!has_failed(subject, old))
        compare_times(callers, figures);
    ct_run_free(callers[0].run);
    ct_run_free(callers[1].run);
    return !has_failed(subject, old);
}
