/* The four kinds of work that can be timed, and their inputs. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/bench/bench.h"
#include "cli/rows.h"

/* ---- Inputs ---- */

static Sample sample_of(const Subject *subject, ct_value row, uint64_t line) {
    ct_run *run = subject->cli->run;
    ct_value output = reads_output(subject->work) ? ct_get(run, row, "output") : ct_undefined();
    if (reads_output(subject->work) && ct_type_of(output) != CT_STRING)
        ct_fail_as(run, CT_ERROR_DATA, "the row needs the model's text, as the string `output`");
    if (subject->work == WORK_RENDER)
        cli_define_in_row(run, row, subject->arguments);
    return (Sample){row, ct_text_of(output), line};
}

void bench_blame(const Subject *subject, ct_run *failed, uint64_t line) {
    ct_run *run = subject->cli->run;
    const ct_error *error = ct_last_error(failed);
    ct_recover(run);
    ct_value message = cli_describe_error(run, error, line);
    ct_fail_as(run, error->kind, "%.*s", CT_STRING_ARGS(message));
}

static void add_rows(const Subject *subject, const Buffer *block, uint64_t line, Buffer *samples) {
    ct_run *run = subject->cli->run;
    ct_text rest = {block->bytes, block->length}, text;
    while (!ct_has_failed(run) && cli_next_row(&rest, &text, &line)) {
        ct_value row = ct_parse_json(run, "row", text.bytes, text.length);
        Sample sample = ct_failed(row) ? (Sample){0} : sample_of(subject, row, line);
        if (ct_failed(row) || ct_has_failed(run))
            bench_blame(subject, run, line);
        else if (!cli_append(samples, &sample, sizeof sample))
            ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    }
}

static bool read_rows(Subject *subject, const char *path) {
    ct_run *run = subject->cli->run;
    Buffer block = {0}, samples = {0};
    Rows rows;
    if (cli_open_rows(subject->cli, path, &rows))
        for (uint64_t line = 0; !ct_has_failed(run); line = rows.lines) {
            if (!cli_read_rows(&rows, &block))
                cli_fail_rows(run, &rows);
            else if (rows.consumed > rows.longest)
                ct_fail_as(run, CT_ERROR_LIMIT,
                           "all rows are held in memory, and %s is over the limit of %" PRIu64
                           " bytes (--max-data)",
                           path, rows.longest);
            else if (block.length == 0)
                break;
            add_rows(subject, &block, line, &samples);
        }
    cli_close_rows(&rows);
    if (samples.length == 0)
        ct_fail_as(run, CT_ERROR_DATA, "%s has no rows", path);
    void *kept = samples.bytes && !ct_has_failed(run) ? ct_allocate(run, samples.length) : NULL;
    subject->samples = kept ? memcpy(kept, samples.bytes, samples.length) : NULL;
    subject->count = samples.length / sizeof(Sample);
    free(block.bytes);
    free(samples.bytes);
    return kept != NULL;
}

bool bench_read_samples(Subject *subject, const char *data_path, const char *output_path) {
    const Cli *cli = subject->cli;
    ct_run *run = cli->run;
    if (ct_failed(subject->arguments = cli_chat_arguments(cli)))
        return false;
    if (cli->option[OPTION_ROWS])
        return read_rows(subject, cli->option[OPTION_ROWS]);
    Sample *sample = ct_allocate(run, sizeof *sample);
    if (!sample)
        return false;
    *sample =
        (Sample){.data = cli->chat ? ct_read_data(run, data_path) : cli_load_data(cli, data_path)};
    if (output_path && !ct_failed(sample->data))
        sample->output = ct_read_file(run, output_path, ct_run_limits(run)->reply, "reply");
    subject->samples = sample;
    subject->count = 1;
    return !ct_failed(sample->data) && (!output_path || sample->output.bytes);
}

/* ---- Calls ---- */

ct_run *bench_new_run(const Subject *subject) {
    ct_run *run = cli_copy_run(subject->cli);
    if (!run) {
        ct_fail_as(subject->cli->run, CT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    ct_run_limits(run)->memory = subject->memory;
    ct_set_spans(run, subject->cli->option[OPTION_SPANS]);
    return run;
}

static ct_value text_view(ct_run *run) {
    ct_text text = ct_output(run, CT_TEXT);
    return ct_borrow(text.bytes, text.length, false);
}

/* The next piece of an output, of the size that --chunk gives. */
static ct_text piece_at(const Subject *subject, ct_text output, size_t at) {
    uint64_t chunk = subject->cli->chunk;
    return (ct_text){output.bytes + at,
                     chunk && chunk < output.length - at ? chunk : output.length - at};
}

static ct_value parse(const Subject *subject, ct_run *run, const Sample *sample) {
    ct_parser *parser = ct_parser_new(run, subject->cli->chat, sample->data, subject->arguments);
    bool is_read = parser != NULL;
    ct_text piece;
    for (size_t at = 0; is_read && at < sample->output.length; at += piece.length) {
        piece = piece_at(subject, sample->output, at);
        is_read = ct_parser_feed(run, parser, piece.bytes, piece.length) &&
                  (!subject->cli->chunk || !ct_failed(ct_parser_deltas(run, parser)));
    }
    ct_value message =
        is_read && ct_parser_end(run, parser) ? ct_parser_message(run, parser) : ct_bare(CT_FAILED);
    ct_parser_free(parser);
    return message;
}

static ct_value reply(const Subject *subject, ct_run *run, const Sample *sample) {
#ifdef CT_HAS_AGENT
    bool is_read = ct_reply_begin(run, NULL);
    ct_text piece;
    for (size_t at = 0; is_read && at < sample->output.length; at += piece.length) {
        piece = piece_at(subject, sample->output, at);
        is_read = ct_reply_feed(run, piece.bytes, piece.length);
    }
    return ct_reply_end(run, false) ? text_view(run) : ct_bare(CT_FAILED);
#else
    return ct_fail(run, "this build has no agent language, so it cannot process a reply");
#endif
}

static ct_value do_work(const Subject *subject, ct_run *run, const Sample *sample) {
    const Cli *cli = subject->cli;
    switch (subject->work) {
    case WORK_RENDER:
        if (cli->option[OPTION_REQUEST])
            return ct_render_prompt(run, subject->compiled, sample->data)
                       ? ct_to_json(run, ct_get(run, ct_result(run), "request"))
                       : ct_bare(CT_FAILED);
        return ct_render(run, subject->compiled, sample->data) ? text_view(run)
                                                               : ct_bare(CT_FAILED);
    case WORK_CHAT: {
        ct_value applied = cli_apply_chat(cli, run, sample->data, subject->arguments);
        return ct_failed(applied)
                   ? applied
                   : ct_get(run, applied, cli->option[OPTION_SEGMENTS] ? "segments" : "text");
    }
    case WORK_PARSE:
        return parse(subject, run, sample);
    default:
        return reply(subject, run, sample);
    }
}

ct_value bench_work(const Subject *subject, ct_run *run, const Sample *sample) {
    const char *const *option = subject->cli->option;
    if (!subject->is_plain)
        ct_run_reset(run);
    ct_value result = do_work(subject, run, sample);
    return option[OPTION_SPANS] && !ct_failed(result) && ct_failed(ct_spans(run))
               ? ct_bare(CT_FAILED)
               : result;
}

ct_text bench_result(const Subject *subject, ct_run *run, const Sample *sample) {
    ct_value result = bench_work(subject, run, sample);
    if (!ct_failed(result) && ct_type_of(result) != CT_STRING)
        result = ct_to_json(run, result);
    if (!ct_failed(result))
        return ct_text_of(result);
    bench_blame(subject, run, sample->line);
    return (ct_text){0};
}
