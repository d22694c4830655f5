/* --handler NAME=PROGRAM. */
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

static void release(void *handler) {
    ct_handler_free(handler);
}

static Status add_handler(const Cli *cli, const char *argument) {
    ct_run *run = cli->run;
    size_t size = strlen(argument) + 1, count = 0;
    char *name = ct_allocate(run, size);
    const char **words = ct_allocate(run, size * sizeof *words);
    if (!name || !words)
        return cli_report(cli);
    char *program = memcpy(name, argument, size), *rest;
    strsep(&program, "=");
    /* Spaces separate the program's arguments, unless they are part of its path. */
    const char *separators = program && access(program, F_OK) == 0 ? "" : " ";
    for (char *word = program ? strtok_r(program, separators, &rest) : NULL; word;
         word = strtok_r(NULL, separators, &rest))
        words[count++] = word;
    words[count] = NULL;
    if (!count)
        return cli_usage(cli, "--handler takes NAME=PROGRAM, not '%s'", argument);
    ct_handler *handler = ct_handler_define(run, cli->engine, name, words);
    if (!handler && ct_last_error(run)->kind == CT_ERROR_DATA)
        return cli_usage(cli, "%s", ct_last_error(run)->message);
    return handler && ct_defer(run, release, handler) ? STATUS_DONE : cli_report(cli);
}

Status cli_add_handlers(const Cli *cli) {
    Status status = STATUS_DONE;
    for (size_t i = 0; i < cli->given_count && status == STATUS_DONE; i++)
        if (cli->given[i].id == OPTION_HANDLER)
            status = add_handler(cli, cli->given[i].argument);
    return status;
}
