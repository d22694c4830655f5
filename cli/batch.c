/* `cantrip batch`. Each thread takes a block of rows and a ticket, renders the block, and writes it
 * when its ticket is called. So the order is kept, and memory is one block for each thread. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/notices.h"

enum {
    BAR_WIDTH = 30
};
/* A block's results are written early past this, since a short row can give a long text. */
enum {
    MOST_HELD = 4 << 20
};

typedef struct Batch {
    const Cli *cli;
    ct_value arguments; /* from the command line, for every row */
    bool shows_progress;
    uint64_t size; /* of the input; 0 for a pipe */

    pthread_mutex_t reading;
    Rows rows;
    uint64_t tickets;

    pthread_mutex_t writing;
    pthread_cond_t turn_passed;
    uint64_t turn, done, bad;
    int output;
    double shown_at;
    Notices printed;
    _Atomic int fault; /* the errno that stopped the writing */
} Batch;

typedef struct Worker {
    Batch *batch;
    pthread_t thread;
    ct_run *run;
    Buffer block, results;
    Notices notices;
    uint64_t ticket, line, consumed, done, bad;
} Worker;

static void show_progress(Batch *batch, uint64_t consumed) {
    static const char bar[] = "##############################";
    if (!batch->shows_progress || cli_clock() - batch->shown_at < 0.1)
        return;
    batch->shown_at = cli_clock();
    fputc('\r', stderr);
    if (batch->size) {
        int filled = (int)(consumed < batch->size ? consumed * BAR_WIDTH / batch->size : BAR_WIDTH);
        fprintf(stderr, "[%-*.*s] %3d%%  ", BAR_WIDTH, filled, bar,
                (int)(consumed * 100 / batch->size));
    }
    fprintf(stderr, "%" PRIu64 " rows, %" PRIu64 " bad", batch->done, batch->bad);
}

static void write_results(Worker *worker, bool is_last) {
    Batch *batch = worker->batch;
    pthread_mutex_lock(&batch->writing);
    while (batch->turn != worker->ticket)
        pthread_cond_wait(&batch->turn_passed, &batch->writing);
    for (size_t at = 0; at < worker->results.length && !batch->fault;) {
        ssize_t wrote =
            write(batch->output, worker->results.bytes + at, worker->results.length - at);
        if (wrote < 0 && errno != EINTR)
            batch->fault = errno;
        at += wrote > 0 ? (size_t)wrote : 0;
    }
    cli_print_new_notices(&batch->printed, &worker->notices);
    batch->done += worker->done;
    batch->bad += worker->bad;
    worker->results.length = worker->done = worker->bad = 0;
    batch->turn += is_last;
    show_progress(batch, worker->consumed);
    pthread_cond_broadcast(&batch->turn_passed);
    pthread_mutex_unlock(&batch->writing);
}

/* The fields of a row's line, but for those that are kept. */
static ct_value render_row(const Worker *worker, ct_value row) {
    const Cli *cli = worker->batch->cli;
    ct_run *run = worker->run;
    if (cli->chat)
        return cli_apply_chat(cli, run, row, worker->batch->arguments);
    cli_define_in_row(run, row, worker->batch->arguments);
    if (!(cli->option[OPTION_REQUEST] ? ct_render_prompt : ct_render)(run, cli->compiled, row))
        return ct_bare(CT_FAILED);
    ct_value fields = ct_map(run), details = cli->budget ? ct_details(run) : ct_undefined();
    if (cli->option[OPTION_REQUEST]) {
        ct_set(run, fields, "request", ct_get(run, ct_result(run), "request"));
    } else {
        ct_set(run, fields, "text", ct_borrow_text(ct_output(run, CT_TEXT)));
        if (ct_has_messages(run)) {
            ct_value messages = ct_messages(run, ct_host_image_url);
            if (ct_failed(messages))
                return messages;
            ct_set(run, fields, "messages", messages);
        }
    }
    ct_set(run, fields, "tokens", ct_get(run, details, "tokens"));
    ct_set(run, fields, "estimated", ct_get(run, details, "estimated"));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : fields;
}

static ct_value describe_failure(const Worker *worker) {
    const ct_error *error = ct_last_error(worker->run);
    ct_run_reset(worker->run);
    return cli_describe_error(worker->run, error, worker->line);
}

static void add_text(Worker *worker, ct_text text) {
    if (!text.bytes || !cli_append(&worker->results, text.bytes, text.length))
        worker->batch->fault = ENOMEM;
}

/* Adds a field to the line that starts at `start`, unless its value is undefined. */
static void add_field(Worker *worker, size_t start, ct_value name, ct_value value) {
    if (ct_type_of(value) == CT_UNDEFINED)
        return;
    add_text(worker, worker->results.length == start ? (ct_text){"{", 1} : (ct_text){", ", 2});
    add_text(worker, ct_text_of(ct_to_json(worker->run, name)));
    add_text(worker, (ct_text){": ", 2});
    add_text(worker, ct_text_of(ct_to_json(worker->run, value)));
}

static void process_row(Worker *worker, ct_text line) {
    const Cli *cli = worker->batch->cli;
    ct_run *run = worker->run;
    size_t start = worker->results.length;
    ct_run_reset(run);
    ct_value row = ct_parse_json(run, "row", line.bytes, line.length),
             fields = ct_failed(row) ? row : render_row(worker, row);
    bool is_bad = ct_failed(fields);
    if (is_bad) {
        ct_value message = describe_failure(worker);
        fields = ct_map(run);
        ct_set(run, fields, "error", message);
        ct_set(run, fields, "row", ct_integer((int64_t)worker->line));
        row = cli->option[OPTION_KEEP] ? ct_parse_json(run, "row", line.bytes, line.length) : row;
    }
    cli_add_notices(&worker->notices, run, cli->source_name,
                    cli->chat ? ct_get(run, fields, "events") : ct_events(run));
    ct_entries entries = ct_entries_of(run, fields);
    for (const ct_entry *entry = entries.values; entry < entries.values + entries.count; entry++)
        if (!ct_equal(run, entry->key, ct_borrow("events", 6, true)))
            add_field(worker, start, entry->key, entry->value);
    for (const Given *given = cli->given;
         cli->option[OPTION_KEEP] && given < cli->given + cli->given_count; given++)
        if (given->id == OPTION_KEEP &&
            ct_type_of(ct_get(run, fields, given->argument)) == CT_UNDEFINED)
            add_field(worker, start, ct_cstring(run, given->argument),
                      ct_get(run, row, given->argument));
    add_text(worker, (ct_text){"}\n", 2});
    worker->done++;
    worker->bad += is_bad;
}

static bool take_block(Worker *worker) {
    Batch *batch = worker->batch;
    pthread_mutex_lock(&batch->reading);
    worker->line = batch->rows.lines;
    bool has_read = !batch->fault && cli_read_rows(&batch->rows, &worker->block);
    bool has_rows = has_read && worker->block.length > 0;
    worker->ticket = has_rows ? batch->tickets++ : 0;
    worker->consumed = batch->rows.consumed;
    pthread_mutex_unlock(&batch->reading);
    return has_rows;
}

static void *work(void *data) {
    Worker *worker = data;
    while (take_block(worker)) {
        ct_text rest = {worker->block.bytes, worker->block.length}, row;
        while (!worker->batch->fault && cli_next_row(&rest, &row, &worker->line)) {
            process_row(worker, row);
            if (worker->results.length > MOST_HELD)
                write_results(worker, false);
        }
        write_results(worker, true);
    }
    return NULL;
}

static size_t count_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (size_t)CPU_COUNT(&cores);
#endif
    return (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}

static size_t count_threads(const Cli *cli) {
    size_t count = cli->threads ? cli->threads : count_cores();
    return count < MOST_THREADS ? count : MOST_THREADS;
}

static bool run_workers(void *data, int output) {
    Batch *batch = data;
    const Cli *cli = batch->cli;
    Worker workers[MOST_THREADS];
    size_t count = 0;
    batch->output = output;
    for (size_t wanted = count_threads(cli); count < wanted && !batch->fault; count++) {
        Worker *worker = &workers[count];
        *worker = (Worker){.batch = batch, .run = cli_copy_run(cli)};
        int problem = worker->run ? pthread_create(&worker->thread, NULL, work, worker) : ENOMEM;
        if (problem) {
            ct_run_free(worker->run);
            batch->fault = problem;
            break;
        }
    }
    for (Worker *worker = workers; worker < workers + count; worker++) {
        pthread_join(worker->thread, NULL);
        ct_run_free(worker->run);
        free(worker->block.bytes);
        free(worker->results.bytes);
        free(worker->notices.lines.bytes);
    }
    free(batch->printed.lines.bytes);
    if (batch->fault)
        ct_fail_as(cli->run, CT_ERROR_IO, "cannot write the output: %s", strerror(batch->fault));
    else if (batch->rows.fault)
        cli_fail_rows(cli->run, &batch->rows);
    return !ct_has_failed(cli->run);
}

Status cli_batch(Cli *cli) {
    ct_run *run = cli->run;
    const char *path = cli->operands[1], *output = cli->option[OPTION_OUTPUT];
    bool is_loaded = cli->option[OPTION_CHAT] ? cli_load_chat(cli, cli->operands[0])
                                              : cli_load_template(cli, cli->operands[0]);
    Batch batch = {.cli = cli,
                   .arguments = is_loaded ? cli_chat_arguments(cli) : ct_bare(CT_FAILED),
                   .shows_progress = isatty(STDERR_FILENO) && (output || !isatty(STDOUT_FILENO)),
                   .reading = PTHREAD_MUTEX_INITIALIZER,
                   .writing = PTHREAD_MUTEX_INITIALIZER,
                   .turn_passed = PTHREAD_COND_INITIALIZER};
    if (ct_failed(batch.arguments))
        return cli_report(cli);
    bool is_open = cli_open_rows(cli, path, &batch.rows);
    struct stat status;
    batch.size = fstat(batch.rows.descriptor, &status) == 0 && S_ISREG(status.st_mode)
                     ? (uint64_t)status.st_size
                     : 0;
    bool finished = is_open && (output && strcmp(output, "-") != 0
                                    ? ct_produce_file(run, output, run_workers, &batch)
                                    : run_workers(&batch, STDOUT_FILENO));
    batch.shown_at = 0;
    show_progress(&batch, batch.rows.consumed);
    if (batch.shows_progress)
        fputc('\n', stderr);
    cli_close_rows(&batch.rows);
    if (!finished)
        return cli_report(cli);
    return batch.bad ? STATUS_PARTLY_FAILED : STATUS_DONE;
}
