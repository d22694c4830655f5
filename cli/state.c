/* `cantrip state`: moving a state into and out of a store, and looking after the store. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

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

static Status list_conversations(Cli *cli, const char *unused) {
    ct_run *run = cli->run;
    ct_items ids = open_existing(cli) ? ct_items_of(run, ct_store_conversations(run, cli->store))
                                      : (ct_items){0};
    ct_value lines = ct_list(run);
    for (size_t i = 0; i < ids.count; i++)
        ct_append(
            run, lines,
            ct_format(run, "{\"id\":%.*s}\n", CT_STRING_ARGS(ct_to_json(run, ids.values[i]))));
    return ct_has_failed(run) ? cli_report(cli) : cli_print_value(cli, ct_join(run, lines, ""));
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
    bool takes_file, needs_conversation, prints;
} actions[] = {
    {"import", import_state, true, true, false},
    {"export", export_state, false, true, true},
    {"list", list_conversations, false, false, true},
    {"delete", delete_conversation, false, true, false},
    {"backup", back_up, true, false, false},
    {0},
};

Status cli_state(Cli *cli) {
    const char *path = cli_operand(cli, 1);
    const struct Action *action = actions;
    while (action->name && strcmp(action->name, cli->operands[0]) != 0)
        action++;
    if (!action->name || action->takes_file != (path != NULL))
        return cli_usage(cli, "expected: cantrip state %s", cli_commands[COMMAND_STATE].operands);
    if (!cli->option[OPTION_DB] ||
        (action->needs_conversation && !cli->option[OPTION_CONVERSATION]))
        return cli_usage(cli, "state %s needs --db%s", action->name,
                         action->needs_conversation ? " and --conversation" : "");
    if (!action->prints && cli->option[OPTION_OUTPUT])
        return cli_usage(cli, "-o goes only with state export and state list");
    /* No template runs here, and the work is bounded by the size of the state. */
    if (!cli->option[OPTION_MAX_STEPS])
        ct_run_limits(cli->run)->steps = INT64_MAX;
    return action->run(cli, path);
}
