/* What surrounds a run: its state, grants and host before it, and its result after. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static Status read_grants(const Cli *cli, const char *list, unsigned *grants) {
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        unsigned grant = 1;
        size_t length = strcspn(at, ", ");
        while (ct_grant_name(grant) && (strlen(ct_grant_name(grant)) != length ||
                                        strncmp(ct_grant_name(grant), at, length) != 0))
            grant *= 2;
        if (!ct_grant_name(grant))
            return cli_usage(
                cli, "--allow takes write, delete, publish, exec, net and agents; not '%.*s'",
                (int)length, at);
        *grants |= grant;
    }
    return STATUS_DONE;
}

bool cli_read_state(const Cli *cli, const char *path, ct_value *state) {
    *state = ct_read_data(cli->run, path);
    if (ct_failed(*state) || ct_check_state(cli->run, *state))
        return !ct_failed(*state);
    ct_fail_in(cli->run, path, (ct_text){0}, 0);
    return false;
}

bool cli_open_store(Cli *cli) {
    cli->store = ct_run_setup(cli->run)->store = ct_store_open(cli->run, cli->option[OPTION_DB]);
    return cli->store != NULL;
}

static Status set_up_state(Cli *cli) {
    const char *const *option = cli->option;
    static const OptionId names[] = {OPTION_DB, OPTION_CONVERSATION, OPTION_PROJECT, OPTION_RUN_ID};
    /* An unset shell variable would otherwise make all who call share one name. */
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (option[names[i]] && !option[names[i]][0])
            return cli_usage(cli, "--%s cannot be empty", cli_options[names[i]].name);
    if (cli->command == COMMAND_STATE)
        return STATUS_DONE;
    if (option[OPTION_DB] && option[OPTION_STATE])
        return cli_usage(cli, "--db and --state do not go together");
    if (!option[OPTION_DB] != !option[OPTION_CONVERSATION])
        return cli_usage(cli, "--db and --conversation go together");
    ct_value *state = &ct_run_setup(cli->run)->state;
    if ((option[OPTION_DB] && !cli_open_store(cli)) ||
        (option[OPTION_STATE] && !cli_read_state(cli, option[OPTION_STATE], state)))
        return cli_report(cli);
    return STATUS_DONE;
}

Status cli_set_up(Cli *cli) {
    const char *const *option = cli->option;
    cli->host = (ct_host){
        .root = option[OPTION_ROOT],
        .link_base = option[OPTION_LINK_BASE],
        .search_url = getenv("CANTRIP_SEARCH_URL"),
        .search_key = getenv("BOCHA_API_KEY"),
        .model_url = getenv("OPENAI_BASE_URL"),
        .model_key = getenv("OPENAI_API_KEY"),
        .key_file = getenv("CANTRIP_KEY_FILE"),
    };
    ct_setup *setup = ct_run_setup(cli->run);
    *setup = (ct_setup){
        .conversation = option[OPTION_CONVERSATION],
        .project = option[OPTION_PROJECT],
        .run_id = option[OPTION_RUN_ID],
        .node = option[OPTION_NODE],
        .input = option[OPTION_INPUT],
        .dry_run = option[OPTION_DRY_RUN],
        .host = &cli->host,
    };
    for (const Given *given = cli->given; given < cli->given + cli->given_count; given++)
        if (given->id == OPTION_ALLOW &&
            read_grants(cli, given->argument, &setup->grants) != STATUS_DONE)
            return STATUS_USAGE;
    if (option[OPTION_SPANS])
        cli->option[OPTION_JSON] = "";
    ct_set_spans(cli->run, option[OPTION_SPANS] || option[OPTION_TRACE]);
    if ((option[OPTION_SPANS] || option[OPTION_TRACE]) && option[OPTION_CONTINUE])
        return cli_usage(cli, "--spans and --trace describe the whole text, so they do not go with "
                              "--continue-final-message");
    if (cli_choice(cli, OPTION_VIEW) > CT_DISPLAY && cli->command != COMMAND_RENDER)
        return cli_usage(cli, "only a template has messages");
    return set_up_state(cli);
}

static bool is_event(ct_run *run, ct_value event, const char *type) {
    return ct_equal(run, ct_get(run, event, "type"), ct_borrow(type, strlen(type), true));
}

Status cli_report_events(const Cli *cli, bool quietly) {
    ct_run *run = cli->run;
    ct_items events = ct_items_of(run, ct_events(run));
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

ct_value cli_views(ct_run *run) {
    static const char *const views[] = {"text", "history", "display"};
    ct_value result = ct_map(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_set(run, result, views[view], ct_string(run, text.bytes, text.length));
    }
    ct_set(run, result, "events", ct_events(run));
    return result;
}

static ct_value whole_result(const Cli *cli, ct_value messages) {
    ct_run *run = cli->run;
    ct_value result = cli_views(run);
    if (cli->text_length < ct_output(run, CT_TEXT).length)
        ct_set(run, result, "text",
               ct_string(run, ct_output(run, CT_TEXT).bytes, cli->text_length));
    if (ct_is_list(messages))
        ct_set(run, result, "messages", messages);
    if (cli->option[OPTION_SPANS])
        ct_set(run, result, "spans", ct_spans(run));
    if (cli->option[OPTION_STATE])
        ct_set(run, result, "state", ct_state_after(run));
    return result;
}

static Status print_view(const Cli *cli, int view) {
    ct_value messages =
        view > CT_DISPLAY ? ct_messages(cli->run, ct_host_image_url) : ct_undefined();
    if (ct_failed(messages))
        return cli_report(cli);
    if (cli->option[OPTION_JSON] || view > CT_DISPLAY)
        return cli_print_json(cli,
                              cli->option[OPTION_JSON] ? whole_result(cli, messages) : messages);
    ct_text text = ct_output(cli->run, (ct_view)view);
    return cli_print(cli, (ct_text){text.bytes, text.length < cli->text_length ? text.length
                                                                               : cli->text_length});
}

Status cli_print_result(const Cli *cli) {
    Status outcome = cli_report_events(cli, cli->option[OPTION_JSON]);
    Status printed = cli->option[OPTION_TRACE] ? cli_write_trace(cli) : STATUS_DONE;
    if (printed == STATUS_DONE)
        printed = print_view(cli, cli_choice(cli, OPTION_VIEW));
    return printed == STATUS_DONE ? outcome : printed;
}
