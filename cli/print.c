/* Printing what a run gave. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static bool is_event(ct_run *run, ct_value event, const char *type) {
    return ct_equal(run, ct_get(run, event, "type"), ct_borrow(type, strlen(type), true));
}

/* Those of the run, and then those of a chat template. */
static ct_value all_events(const Cli *cli) {
    ct_run *run = cli->run;
    const ct_value lists[] = {ct_events(run), ct_get(run, cli->applied, "events")};
    ct_value events = ct_list(run);
    for (size_t i = 0; i < 2; i++) {
        ct_items items = ct_is_list(lists[i]) ? ct_items_of(run, lists[i]) : (ct_items){0};
        for (size_t j = 0; j < items.count; j++)
            ct_append(run, events, items.values[j]);
    }
    return events;
}

Status cli_report_events(const Cli *cli, bool quietly) {
    ct_run *run = cli->run;
    ct_items events = ct_items_of(run, all_events(cli));
    Status status = STATUS_DONE;
    for (size_t i = 0; i < events.count; i++) {
        ct_value event = events.values[i];
        bool is_error = is_event(run, event, "error");
        status = is_error ? STATUS_PARTLY_FAILED : status;
        if (quietly || !(is_error || is_event(run, event, "notice")))
            continue;

        ct_text message = ct_text_of(ct_get(run, event, "message"));
        int line = (int)ct_get(run, event, "line").as.integer;
        if (line)
            fprintf(stderr, "%s:%d:%d: ", cli->source_name, line,
                    (int)ct_get(run, event, "column").as.integer);
        fprintf(stderr, "%s%s: %.*s\n", line ? "" : "cantrip: ", is_error ? "error" : "notice",
                (int)message.length, message.bytes);
    }
    return status;
}

static ct_value views_of(ct_run *run) {
    static const char *const views[] = {"text", "history", "display"};
    ct_value result = ct_map(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_set(run, result, views[view], ct_string(run, text.bytes, text.length));
    }
    ct_set(run, result, "events", ct_events(run));
    return result;
}

static void put_all(ct_run *run, ct_value target, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, target, entries.values[i].key, entries.values[i].value);
}

static ct_value whole_result(const Cli *cli) {
    ct_run *run = cli->run;
    ct_value result = views_of(run);
    if (cli->command != COMMAND_CHAT && cli->command != COMMAND_COMPOSE)
        put_all(run, result, ct_details(run));
    put_all(run, result, cli->applied);
    ct_set(run, result, "events", all_events(cli));
    if (ct_type_of(cli->request) != CT_UNDEFINED)
        ct_set(run, result, cli->option[OPTION_REQUEST] ? "request" : "messages", cli->request);
    if (cli->option[OPTION_SPANS])
        ct_set(run, result, "spans", ct_spans(run));
    if (cli->option[OPTION_STATE])
        ct_set(run, result, "state", ct_state_after(run));
    return result;
}

static Status print_view(const Cli *cli) {
    if (cli->option[OPTION_JSON])
        return cli_print_json(cli, whole_result(cli));
    if (ct_is_mapping(cli->applied))
        return cli->option[OPTION_SEGMENTS]
                   ? cli_print_json(cli, ct_get(cli->run, cli->applied, "segments"))
                   : cli_print_value(cli, ct_get(cli->run, cli->applied, "text"));
    if (ct_type_of(cli->request) != CT_UNDEFINED)
        return cli_print_json(cli, cli->request);
    return cli_print(cli, ct_output(cli->run, (ct_view)cli_choice(cli, OPTION_VIEW)));
}

Status cli_write_trace(const Cli *cli) {
    ct_value page = ct_trace_page(cli->run, cli->source_name, cli->command == COMMAND_REPLY);
    return !ct_failed(page) && ct_write_file(cli->run, cli->option[OPTION_TRACE], ct_text_of(page))
               ? STATUS_DONE
               : cli_report(cli);
}

Status cli_print_result(const Cli *cli) {
    Status outcome = cli_report_events(cli, cli->option[OPTION_JSON]);
    Status printed = cli->option[OPTION_TRACE] ? cli_write_trace(cli) : STATUS_DONE;
    if (printed == STATUS_DONE)
        printed = print_view(cli);
    return printed == STATUS_DONE ? outcome : printed;
}
