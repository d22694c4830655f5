/* `cantrip reply`. */
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* The reply's run is busy, so the lines are made in one of their own. */
static bool print_event(void *scratch, ct_value event) {
    ct_run_reset(scratch);
    return cli_print_line(scratch, event);
}

typedef struct Input {
    ct_run *run;
    char start[4096]; /* its first bytes, with a NUL after them */
    size_t kept;
} Input;

static bool feed(void *data, const char *bytes, size_t length) {
    Input *input = data;
    size_t room = sizeof input->start - 1 - input->kept, count = length < room ? length : room;
    memcpy(input->start + input->kept, bytes, count);
    input->kept += count;
    return ct_reply_feed(input->run, bytes, length);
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

static Status process(const Cli *cli, int descriptor, ct_run *scratch) {
    static const OptionId ids[] = {OPTION_FORMAT, OPTION_SYNTAX, OPTION_THINKING, OPTION_RAW};
    ct_run *run = cli->run;
    ct_reply_options options = {
        .listen = scratch ? print_event : NULL, .data = scratch, .model = cli->chat};
    ct_value settings = cli_settings(cli, ids, sizeof ids / sizeof *ids);
    if (cli->chat)
        ct_set(run, settings, "model_arguments", cli_chat_arguments(cli));
    if (!ct_read_reply_options(run, settings, &options))
        return cli_report(cli);
    Input input = {.run = run};
    if (ct_reply_begin(run, &options))
        cli_feed_input(cli, descriptor, feed, &input);
    if (!cli->option[OPTION_FORMAT])
        cli_hint_at_format(input.start);
    cli_catch_interrupts(cli);
    bool succeeded = ct_reply_end(run, cli->option[OPTION_TRUNCATED]);
    cli_pass_on_interrupt();
    if (!succeeded)
        return cli_report(cli);
    return scratch ? finish_stream(cli) : cli_print_result(cli);
}

Status cli_reply(Cli *cli) {
    const char *path = cli_operand(cli, 0);
    bool streams = cli->option[OPTION_STREAM], is_piped = !path || strcmp(path, "-") == 0;
    if (streams && (cli->option[OPTION_OUTPUT] || cli->option[OPTION_VIEW]))
        return cli_usage(cli, "--stream prints the display view and the events to standard output, "
                              "so it takes no -o or --view");
    if (cli->option[OPTION_MODEL] && !cli_load_chat(cli, cli->option[OPTION_MODEL]))
        return cli_report(cli);
    cli->source_name = is_piped ? "<stdin>" : path;
    int descriptor = ct_open_input(cli->run, is_piped ? "-" : path);
    ct_run *scratch = streams ? ct_run_new(cli->engine) : NULL;
    if (streams && !scratch)
        ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory");
    Status status = ct_has_failed(cli->run) ? cli_report(cli) : process(cli, descriptor, scratch);
    ct_run_free(scratch);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}
