/* `cantrip state`: moving a state into and out of a store. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

static ct_value merge(ct_run *run, void *state) {
    return ct_merge_state(run, *(const ct_value *)state) ? ct_written() : ct_bare(CT_FAILED);
}

static ct_value write_state(ct_run *run, void *unused) {
    bool written = ct_write_value(run, ct_to_json(run, ct_state(run))) && ct_write(run, "\n", 1);
    return written ? ct_written() : ct_bare(CT_FAILED);
}

Status cli_state(Cli *cli) {
    ct_run *run = cli->run;
    const char *action = cli->operands[0], *path = cli_operand(cli, 1);
    bool imports = strcmp(action, "import") == 0, backs_up = strcmp(action, "backup") == 0;
    if (path ? !imports && !backs_up : strcmp(action, "export") != 0)
        return cli_usage(cli, "expected: cantrip state %s", cli_commands[COMMAND_STATE].operands);
    if (!cli->option[OPTION_DB] || (!backs_up && !cli->option[OPTION_CONVERSATION]))
        return cli_usage(cli, "state %s needs --db%s", action,
                         backs_up ? "" : " and --conversation");
    if (path && cli->option[OPTION_OUTPUT])
        return cli_usage(cli, "-o goes only with state export");

    /* No template runs here, and the work is bounded by the size of the state. */
    if (!cli->option[OPTION_MAX_STEPS])
        ct_run_limits(run)->steps = INT64_MAX;
    /* A mistyped path must not be backed up as an empty store. */
    if (backs_up && access(cli->option[OPTION_DB], F_OK) != 0)
        ct_fail(run, "cannot back up %s: %s", cli->option[OPTION_DB], strerror(errno));
    ct_value state = ct_undefined();
    if (ct_has_failed(run) || (imports && !cli_read_state(cli, path, &state)) ||
        !cli_open_store(cli))
        return cli_report(cli);
    if (backs_up ? !ct_store_backup(run, cli->store, path)
                 : !ct_transact(run, imports ? merge : write_state, &state))
        return cli_report(cli);
    cli_report_events(cli, false);
    return path ? STATUS_DONE : cli_print(cli, ct_output(run, CT_TEXT));
}
