/* Times reading a model's output: `parse SECONDS PIECE_SIZE TEMPLATE REQUEST < OUTPUT` prints
 * nanoseconds for reading it, for describing the template and for one render, and then the message.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cantrip_host.h"

typedef struct Work {
    ct_run *run;
    ct_value config, request;
    ct_chat *chat;
    ct_parser *parser;
    ct_text output;
    size_t piece;
} Work;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Each of these does its work once, and gives the time of what is not to be counted; or -1. */
static double read_output(const Work *work) {
    ct_parser_restart(work->parser);
    for (size_t at = 0, size; at < work->output.length; at += size) {
        size = work->piece < work->output.length - at ? work->piece : work->output.length - at;
        ct_run_reset(work->run);
        if (!ct_parser_feed(work->run, work->parser, work->output.bytes + at, size) ||
            (size < work->output.length && ct_failed(ct_parser_deltas(work->run, work->parser))))
            return -1;
    }
    return ct_parser_end(work->run, work->parser) &&
                   !ct_failed(ct_parser_message(work->run, work->parser))
               ? 0
               : -1;
}

static double describe(const Work *work) {
    double start = now();
    ct_chat *chat = ct_chat_new(work->run, "model", work->config);
    double compiling = now() - start;
    bool is_described = chat && !ct_failed(ct_chat_describe(work->run, chat, ct_undefined()));
    ct_chat_free(chat);
    return is_described ? compiling : -1;
}

static double render(const Work *work) {
    return ct_chat_render(work->run, work->chat, work->request, ct_undefined()).bytes ? 0 : -1;
}

static bool print_time(const Work *work, double (*once)(const Work *), double seconds) {
    double start = now(), uncounted = 0, count = 0;
    for (size_t batch = 1; count == 0 || now() - start < seconds * 1e9;
         count += (double)batch, batch *= 2)
        for (size_t i = 0; i < batch; i++) {
            ct_run_reset(work->run);
            double left_out = once(work);
            if (left_out < 0)
                return false;
            uncounted += left_out;
        }
    return printf("%.0f\n", (now() - start - uncounted) / count) > 0;
}

int main(int argc, char **argv) {
    ct_engine *engine = argc == 5 ? ct_engine_new(NULL) : NULL;
    ct_run *keeper = engine ? ct_run_new(engine) : NULL;
    Work work = {.run = keeper ? ct_run_new(engine) : NULL,
                 .piece = keeper ? strtoul(argv[2], NULL, 10) : 0};
    if (!work.run || work.piece == 0)
        return fputs("usage: parse SECONDS PIECE_SIZE TEMPLATE REQUEST < OUTPUT\n", stderr), 2;
    double seconds = strtod(argv[1], NULL);
    work.config = ct_read_chat_config(keeper, argv[3]);
    work.request = ct_read_data(keeper, argv[4]);
    work.output = ct_read_file(keeper, "-", ct_run_limits(keeper)->reply, "reply");
    work.chat = ct_chat_new(work.run, argv[3], work.config);
    work.parser =
        work.chat ? ct_parser_new(work.run, work.chat, work.request, ct_undefined()) : NULL;
    bool is_measured = work.parser && print_time(&work, read_output, seconds) &&
                       print_time(&work, describe, seconds) && print_time(&work, render, seconds);
    if (is_measured)
        puts(ct_to_cstring(keeper, ct_to_json(keeper, ct_parser_message(keeper, work.parser))));
    else
        fputs(ct_last_error(work.run)->report, stderr);
    ct_parser_free(work.parser);
    ct_chat_free(work.chat);
    ct_run_free(work.run);
    ct_run_free(keeper);
    ct_engine_free(engine);
    return !is_measured;
}
