/* `cantrip reply`. */
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* The reply's run is busy, so the lines are made in one of their own. */
static bool show(void *data, const char *bytes, size_t length) {
    ct_run *scratch = data;
    ct_run_reset(scratch);
    ct_value event = ct_map(scratch);
    ct_set(scratch, event, "type", ct_cstring(scratch, bytes ? "text" : "reset"));
    if (bytes)
        ct_set(scratch, event, "text", ct_borrow(bytes, length, false));
    return cli_print_line(scratch, event);
}

static bool feed_text(void *run, const char *bytes, size_t length) {
    return ct_reply_feed(run, bytes, length);
}

static bool feed_answer(void *completion, const char *bytes, size_t length) {
    return ct_completion_feed(completion, bytes, length);
}

static Status finish_stream(const Cli *cli) {
    ct_run *run = cli->run;
    if (cli->option[OPTION_TRACE] && cli_write_trace(cli) != STATUS_DONE)
        return STATUS_FAILED;
    ct_items events = ct_items_of(run, ct_events(run));
    ct_value done = ct_map(run);
    ct_set(run, done, "type", ct_cstring(run, "done"));
    for (size_t i = 0; i <= events.count; i++)
        if (!cli_print_line(run, i < events.count ? events.values[i] : done))
            return ct_has_failed(run) ? cli_report(cli) : STATUS_FAILED;
    return cli_report_events(cli, true);
}

static const char *syntax_name(unsigned bit) {
    return bit == CT_READS_THINKING   ? "thinking"
           : bit == CT_READS_SPELLS   ? "spells"
           : bit == CT_READS_COMMANDS ? "commands"
           : bit == CT_READS_NOTHING  ? "none"
                                      : NULL;
}

static Status process(const Cli *cli, int descriptor, ct_run *scratch) {
    ct_reply_options options = {.thinking = cli->option[OPTION_THINKING],
                                .raw = cli->option[OPTION_RAW],
                                .show = scratch ? show : NULL,
                                .data = scratch,
                                .model = cli->chat,
                                .model_arguments =
                                    cli->chat ? cli_chat_arguments(cli) : ct_undefined()};
    if (ct_failed(options.model_arguments))
        return cli_report(cli);
    if (cli_read_bits(cli, OPTION_SYNTAX, syntax_name, &options.syntax) != STATUS_DONE)
        return STATUS_USAGE;
    bool truncated = cli->option[OPTION_TRUNCATED];
    ct_completion *completion = ct_reply_begin(cli->run, &options) && cli_choice(cli, OPTION_FORMAT)
                                    ? ct_completion_begin(cli->run)
                                    : NULL;
    if (!ct_has_failed(cli->run))
        cli_feed_input(cli, descriptor, completion ? feed_answer : feed_text,
                       completion ? (void *)completion : cli->run);
    if (completion)
        ct_completion_end(completion, &truncated);
    if (!ct_reply_end(cli->run, truncated))
        return cli_report(cli);
    return scratch ? finish_stream(cli) : cli_print_result(cli);
}

Status cli_reply(Cli *cli) {
    const char *path = cli_operand(cli, 0);
    bool streams = cli->option[OPTION_STREAM], is_piped = !path || strcmp(path, "-") == 0;
    if (streams && (cli->option[OPTION_OUTPUT] || cli->option[OPTION_VIEW]))
        return cli_usage(cli, "--stream prints the display view and the events to standard output, "
                              "so it takes no -o or --view");
    if (cli->option[OPTION_MODEL] && cli_choice(cli, OPTION_FORMAT))
        return cli_usage(cli, "--model reads the model's own text, so it takes no --format");
    if (cli->option[OPTION_MODEL] && !cli_load_chat(cli, cli->option[OPTION_MODEL]))
        return cli_report(cli);
    cli->source_name = is_piped ? "<stdin>" : path;
    int descriptor = cli_open_input(cli, is_piped ? "-" : path);
    ct_run *scratch = streams ? ct_run_new(cli->engine) : NULL;
    if (streams && !scratch)
        ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory");
    Status status = ct_has_failed(cli->run) ? cli_report(cli) : process(cli, descriptor, scratch);
    ct_run_free(scratch);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}
