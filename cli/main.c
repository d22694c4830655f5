#include <signal.h>
#include <stdio.h>

#include "cli/cli.h"

static Status run_command(Cli *cli, int argc, char **argv) {
    Status status = cli_read_arguments(cli, argc, argv);
    if (status != STATUS_DONE || cli->command == COMMAND_COUNT)
        return status;
    if (cli->option[OPTION_HELP])
        return cli_help(cli);
    status = cli_guard_outputs(cli);
    if (status == STATUS_DONE)
        status = cli_apply_options(cli);
    if (status == STATUS_DONE)
        status = cli_set_up(cli);
    if (status == STATUS_DONE)
        status = cli_add_handlers(cli);
    if (status != STATUS_DONE)
        return status;
    status = cli_commands[cli->command].run(cli);
    if (status == STATUS_FAILED && cli->option[OPTION_TRACE])
        cli_write_failure_trace(cli);
    return status;
}

int main(int argc, char **argv) {
    /* A closed pipe or a limit on file size is then an error that can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Cli cli = {.command = COMMAND_COUNT, .source_name = "cantrip"};
    Status status = STATUS_FAILED;
    if (cli_open(&cli))
        status = (cli.given = ct_allocate(cli.run, (size_t)argc * sizeof(Given)))
                     ? run_command(&cli, argc, argv)
                     : cli_report(&cli);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("cantrip: error: cannot write the output");
        status = STATUS_FAILED;
    }
    cli_close(&cli);
    return (int)status;
}
