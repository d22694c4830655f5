/* Times the reply on standard input: `reply SECONDS PIECE_SIZE` prints nanoseconds for one whole
 * run, and then its events as JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cantrip_host.h"

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool process(ct_run *run, ct_text reply, size_t piece) {
    bool fed = ct_reply_begin(run, NULL);
    for (size_t at = 0; fed && at < reply.length; at += piece)
        fed = ct_reply_feed(run, reply.bytes + at,
                            piece < reply.length - at ? piece : reply.length - at);
    return ct_reply_end(run, false) && fed;
}

static bool measure(ct_run *run, double seconds, size_t piece) {
    ct_text reply = ct_read_file(run, "-", ct_run_limits(run)->reply, "reply");
    if (!reply.bytes || !process(run, reply, piece))
        return false;
    /* Batches double, so that reading the clock costs next to nothing. */
    double start = now(), elapsed = 0;
    size_t count = 0;
    for (size_t batch = 1; elapsed < seconds; count += batch, batch *= 2) {
        for (size_t i = 0; i < batch; i++)
            if (!process(run, reply, piece))
                return false;
        elapsed = now() - start;
    }
    const char *events = ct_to_cstring(run, ct_to_json(run, ct_events(run)));
    return events && printf("%.0f\n%s\n", elapsed / (double)count * 1e9, events) > 0;
}

int main(int argc, char **argv) {
    double seconds = argc == 3 ? strtod(argv[1], NULL) : 0;
    size_t piece = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (seconds <= 0 || piece == 0) {
        fputs("usage: reply SECONDS PIECE_SIZE < REPLY\n", stderr);
        return 2;
    }
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = engine ? ct_run_new(engine) : NULL;
    bool measured = run && measure(run, seconds, piece);
    if (!measured)
        fputs(run ? ct_last_error(run)->report : "out of memory\n", stderr);
    ct_run_free(run);
    ct_engine_free(engine);
    return !measured;
}
