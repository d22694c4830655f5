/* `cantrip state`: moving a state into and out of a store, and looking after the store. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cantrip_stores.h"
#include "cli/cli.h"

static Status import_state(Cli *cli, const char *path) {
    ct_value state;
    if (!cli_read_state(cli, path, &state) || !cli_open_store(cli, true) ||
        !ct_import_state(cli->run, state))
        return cli_report(cli);
    return cli_report_events(cli, false);
}

/* A mistyped path must not pass for an empty store. */
static bool open_existing(Cli *cli) {
    if (access(cli->option[OPTION_DB], F_OK) != 0)
        ct_fail_as(cli->run, CT_ERROR_STORE, "cannot open %s: %s", cli->option[OPTION_DB],
                   strerror(errno));
    return !ct_has_failed(cli->run) && cli_open_store(cli, false);
}

static Status export_state(Cli *cli, const char *unused) {
    if (!open_existing(cli) || !ct_export_state(cli->run))
        return cli_report(cli);
    cli_report_events(cli, false);
    return cli_print(cli, ct_output(cli->run, CT_TEXT));
}

static Status print_lines(Cli *cli, ct_items values) {
    ct_run *run = cli->run;
    ct_value lines = ct_list(run);
    for (size_t i = 0; i < values.count; i++)
        ct_append(run, lines,
                  ct_format(run, "%.*s\n", CT_STRING_ARGS(ct_to_json(run, values.values[i]))));
    return ct_has_failed(run) ? cli_report(cli) : cli_print_value(cli, ct_join(run, lines, ""));
}

static Status undo(Cli *cli, const char *unused) {
    if (!open_existing(cli) || !ct_undo(cli->run, cli->option[OPTION_TURN]))
        return cli_report(cli);
    return print_lines(cli, ct_items_of(cli->run, ct_events(cli->run)));
}

/* The line break that ends a file is no part of the summary. */
static ct_value read_summary(ct_run *run, const char *path) {
    ct_text text = ct_read_file(run, path, ct_run_limits(run)->data, "data");
    if (!text.bytes || !ct_check_encoding(run, strcmp(path, "-") == 0 ? "<stdin>" : path, &text))
        return ct_bare(CT_FAILED);
    ct_value lines = ct_borrow_text(text);
    lines = ct_call_intrinsic(run, CT_STRING_METHOD, "rstrip", &(ct_arguments){&lines, 1, NULL, 0});
    ct_value arguments[] = {lines, ct_borrow_cstring("\r\n"), ct_borrow_cstring("\n")};
    if (ct_failed(lines))
        return lines;
    return ct_call_intrinsic(run, CT_STRING_METHOD, "replace",
                             &(ct_arguments){arguments, 3, NULL, 0});
}

static Status compact(Cli *cli, const char *path) {
    int64_t before = (int64_t)cli_read_count(cli, OPTION_BEFORE);
    if (ct_has_failed(cli->run) || !open_existing(cli) ||
        !ct_compact(cli->run, read_summary(cli->run, path ? path : "-"), before))
        return cli_report(cli);
    return cli_report_events(cli, false);
}

static Status list_conversations(Cli *cli, const char *unused) {
    ct_run *run = cli->run;
    ct_items ids = open_existing(cli) ? ct_items_of(run, ct_store_conversations(run, cli->store))
                                      : (ct_items){0};
    ct_value records = ct_list(run);
    for (size_t i = 0; i < ids.count; i++)
        ct_append(run, records, CT_RECORD_OF(run, "id", ids.values[i]));
    return print_lines(cli, ct_items_of(run, records));
}

static Status delete_conversation(Cli *cli, const char *unused) {
    return open_existing(cli) &&
                   ct_store_delete(cli->run, cli->store, cli->option[OPTION_CONVERSATION])
               ? STATUS_DONE
               : cli_report(cli);
}

static Status back_up(Cli *cli, const char *path) {
    return open_existing(cli) && ct_store_backup(cli->run, cli->store, path) ? STATUS_DONE
                                                                             : cli_report(cli);
}

static const struct Action {
    const char *name;
    Status (*run)(Cli *cli, const char *path);
    bool takes_file, needs_file, needs_conversation, prints;
} actions[] = {
    {"import", import_state, .takes_file = true, .needs_file = true, .needs_conversation = true},
    {"export", export_state, .needs_conversation = true, .prints = true},
    {"undo", undo, .needs_conversation = true, .prints = true},
    {"compact", compact, .takes_file = true, .needs_conversation = true},
    {"list", list_conversations, .prints = true},
    {"delete", delete_conversation, .needs_conversation = true},
    {"backup", back_up, .takes_file = true, .needs_file = true},
    {0},
};

Status cli_state(Cli *cli) {
    const char *path = cli_operand(cli, 1);
    const struct Action *action = actions;
    while (action->name && strcmp(action->name, cli->operands[0]) != 0)
        action++;
    if (!action->name || (path ? !action->takes_file : action->needs_file))
        return cli_usage(cli, "expected: cantrip state %s", cli_commands[COMMAND_STATE].operands);
    if (!cli->option[OPTION_DB] ||
        (action->needs_conversation && !cli->option[OPTION_CONVERSATION]))
        return cli_usage(cli, "state %s needs --db%s", action->name,
                         action->needs_conversation ? " and --conversation" : "");
    if (!action->prints && cli->option[OPTION_OUTPUT])
        return cli_usage(cli, "-o goes only with state export, state undo and state list");
    if (cli->option[OPTION_TURN] && action->run != undo)
        return cli_usage(cli, "--turn goes only with state undo");
    if ((cli->option[OPTION_BEFORE] != NULL) != (action->run == compact))
        return cli_usage(cli, "state compact and --before go together");
    /* No template runs here, and the work is bounded by the size of the state. */
    if (!cli->option[OPTION_MAX_STEPS])
        ct_run_limits(cli->run)->steps = INT64_MAX;
    return action->run(cli, path);
}
