/* Timing batches of calls. */
#include <math.h>
#include <stdlib.h>

#include "cli/bench/bench.h"

double bench_time_calls(Call *call, void *data, uint64_t first, uint64_t count) {
    double start = cli_clock();
    for (uint64_t number = first; number < first + count; number++)
        if (!call(data, number))
            return -1;
    return cli_clock() - start;
}

uint64_t bench_calls_in(Call *call, void *data, double seconds) {
    for (uint64_t count = 1;; count *= 2) {
        double taken = bench_time_calls(call, data, 0, count);
        if (taken < 0 || taken >= seconds / 2)
            return taken < 0 ? 0 : count;
    }
}

static int by_size(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

double bench_quantile(double *numbers, size_t count, double share) {
    qsort(numbers, count, sizeof *numbers, by_size);
    return numbers[(size_t)ceil(share * (double)count) - 1];
}

bool bench_call(void *caller, uint64_t number) {
    const Subject *subject = ((const Caller *)caller)->subject;
    size_t index = subject->count > 1 ? number % subject->count : 0;
    return !ct_failed(bench_work(subject, ((const Caller *)caller)->run, &subject->samples[index]));
}
