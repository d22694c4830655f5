/* Printing what a run gave. */
#include <stdio.h>
#include <string.h>

#include "cli/sources.h"

ct_value cli_describe_event(ct_run *run, const char *name, ct_value event) {
    ct_value type = ct_get(run, event, "type"), message = ct_get(run, event, "message");
    int line = (int)ct_integer_at(run, event, "line");
    if (!line)
        return ct_format(run, "cantrip: %.*s: %.*s", CT_STRING_ARGS(type), CT_STRING_ARGS(message));
    ct_value file = ct_mended_string(run, name, strlen(name));
    return ct_format(run, "%.*s:%d:%d: %.*s: %.*s", CT_STRING_ARGS(file), line,
                     (int)ct_integer_at(run, event, "column"), CT_STRING_ARGS(type),
                     CT_STRING_ARGS(message));
}

static Status report_events(const Cli *cli, ct_value list, bool quietly) {
    ct_run *run = cli->run;
    ct_items events = ct_items_of(run, list);
    Status status = STATUS_DONE;
    for (size_t i = 0; i < events.count; i++) {
        ct_value type = ct_get(run, events.values[i], "type");
        bool is_error = ct_string_is(type, "error");
        if (is_error)
            status = STATUS_PARTLY_FAILED;
        if (quietly || !(is_error || ct_string_is(type, "notice")))
            continue;
        ct_value line = cli_describe_event(run, cli->source_name, events.values[i]);
        fprintf(stderr, "%.*s\n", CT_STRING_ARGS(line));
    }
    return status;
}

Status cli_report_events(const Cli *cli, bool quietly) {
    return report_events(cli, ct_events(cli->run), quietly);
}

/* The field of a result that the options ask for as JSON; NULL if they ask for a view. */
static const char *wanted_field(const Cli *cli) {
    if (cli->option[OPTION_SEGMENTS])
        return "segments";
    if (cli->option[OPTION_REQUEST])
        return "request";
    return cli_choice(cli, OPTION_VIEW) > CT_DISPLAY ? "messages" : NULL;
}

/* Without a `result`, it prints a view of the run. */
static Status print_view(const Cli *cli, ct_value result) {
    if (ct_type_of(result) == CT_UNDEFINED)
        return cli_print(cli, ct_output(cli->run, (ct_view)cli_choice(cli, OPTION_VIEW)));
    if (cli->option[OPTION_JSON])
        return cli_print_json(cli, result);
    if (wanted_field(cli))
        return cli_print_json(cli, ct_get(cli->run, result, wanted_field(cli)));
    return cli_print_value(cli, ct_get(cli->run, result, "text"));
}

Status cli_write_trace(const Cli *cli) {
    ct_value page = ct_trace_page(cli->run, cli->source_name, cli->command == COMMAND_REPLY);
    return !ct_failed(page) && ct_write_file(cli->run, cli->option[OPTION_TRACE], ct_text_of(page))
               ? STATUS_DONE
               : cli_report(cli);
}

void cli_write_failure_trace(const Cli *cli) {
    ct_run *run = cli->run;
    const char *path = cli->option[OPTION_TRACE];
    /* A command that failed may not have come to all its inputs, so the guard on outputs has not
     * seen them. It therefore replaces nothing but an earlier trace. */
    char start[1024];
    cli_read_start(path, start, sizeof start);
    if (!ct_last_error(run)->kind || (*start && !strstr(start, "<title>Trace of ")))
        return;
    ct_value page = ct_failure_page(run, cli->source_name, cli->source);
    if (!ct_failed(page))
        ct_write_file(run, path, ct_text_of(page));
}

Status cli_print_mapping(const Cli *cli, ct_value result) {
    ct_run *run = cli->run;
    if (ct_failed(result))
        return cli_report(cli);
    ct_value events = ct_is_mapping(result) ? ct_get(run, result, "events") : ct_events(run);
    Status outcome = report_events(cli, events, cli->option[OPTION_JSON]);
    Status printed = cli->option[OPTION_TRACE] ? cli_write_trace(cli) : STATUS_DONE;
    if (printed == STATUS_DONE)
        printed = print_view(cli, result);
    return printed == STATUS_DONE ? outcome : printed;
}

Status cli_print_result(const Cli *cli) {
    /* A plain view may be huge, so it is printed from where it is. */
    bool needs_mapping =
        cli->option[OPTION_JSON] || wanted_field(cli) || ct_run_setup(cli->run)->model;
    return cli_print_mapping(cli, needs_mapping ? ct_result(cli->run) : ct_undefined());
}
