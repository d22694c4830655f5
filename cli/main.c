#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"

static Status run_command(Cli *cli, int argc, char **argv) {
    Status status = cli_read_arguments(cli, argc, argv);
    if (status != STATUS_DONE || cli->command == COMMAND_COUNT)
        return status;
    if (cli->option[OPTION_HELP])
        return cli_help(cli);
    status = cli_apply_options(cli);
    if (status == STATUS_DONE)
        status = cli_set_up(cli);
    if (status == STATUS_DONE)
        status = cli_add_handlers(cli);
    return status == STATUS_DONE ? cli_commands[cli->command].run(cli) : status;
}

int main(int argc, char **argv) {
    /* A closed pipe or a limit on file size is then an error that can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Cli cli = {.command = COMMAND_COUNT,
               .source_name = "cantrip",

               .engine = ct_engine_new(NULL),
               .given = calloc((size_t)argc, sizeof(Given))};
    cli.run = cli.engine ? ct_run_new(cli.engine) : NULL;
    Status status = STATUS_FAILED;
    if (cli.run && cli.given && ct_host_define(cli.engine))
        status = run_command(&cli, argc, argv);
    else
        fputs("cantrip: error: out of memory\n", stderr);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("cantrip: error: cannot write the output");
        status = STATUS_FAILED;
    }
    ct_template_release(cli.compiled);
    ct_run_free(cli.model_run);
    ct_chat_free(cli.chat);
    ct_run_free(cli.run);
    ct_store_close(cli.store);
    ct_bundle_file_close(cli.bundle);
    ct_folders_free(cli.folders);
    ct_engine_free(cli.engine);
    free(cli.given);
    return (int)status;
}
