/* The files that a command writes: none may be one of its inputs, and none is left half written. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

static const OptionId output_options[] = {OPTION_OUTPUT, OPTION_TRACE, OPTION_DEPFILE};

static const char *output_path(const Cli *cli, OptionId id) {
    const char *path = cli->option[id];
    return path && strcmp(path, "-") != 0 ? path : NULL;
}

/* A handler's program, or a script among its arguments. */
static bool is_file_of_handler(ct_run *run, const char *handler, const char *path) {
    const char *command = strchr(handler, '=');
    if (!command)
        return false;
    if (ct_is_same_file(run, ++command, path))
        return true;
    char *words = ct_allocate(run, strlen(command) + 1);
    if (!words)
        return false;
    memcpy(words, command, strlen(command) + 1);
    for (const char *word; (word = strsep(&words, " "));)
        if (ct_is_same_file(run, word, path))
            return true;
    return false;
}

/* The guard on an output stops whatever Cantrip opens to read. These are the inputs that it does
 * not open itself, or not in every run. Gives what the file is, or NULL. */
static const char *other_use_of(const Cli *cli, const char *path) {
    ct_run *run = cli->run;
    const char *key_file = getenv("CANTRIP_KEY_FILE");
    if (cli->option[OPTION_DB] && ct_is_file_of_store(run, cli->option[OPTION_DB], path))
        return "a file of the store";
    if (key_file && ct_is_same_file(run, key_file, path))
        return "the key file";
    for (const Given *given = cli->given; given < cli->given + cli->given_count; given++)
        if (given->id == OPTION_HANDLER && is_file_of_handler(run, given->argument, path))
            return "a handler's program";
    return NULL;
}

/* The handler has been reset by now, so the signal ends the program as it would have. */
static void discard_and_end(int number) {
    ct_discard_unfinished_file();
    raise(number);
}

static void handle_signals(void) {
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGALRM,
                                SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM};
    struct sigaction action = {.sa_handler = discard_and_end, .sa_flags = (int)SA_RESETHAND}, old;
    /* One that is ignored, as under nohup, stays so. */
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
}

Status cli_guard_outputs(const Cli *cli) {
    ct_run *run = cli->run;
    const char *trace = cli->option[OPTION_TRACE];
    /* Taken for a flag, it would have the template as its argument. */
    if (trace && !cli_has_extension(trace, ".html"))
        return cli_usage(cli, "--trace takes the name of a page that ends in .html, not '%s'",
                         trace);
    for (size_t i = 0; i < sizeof output_options / sizeof *output_options; i++) {
        const char *path = output_path(cli, output_options[i]);
        if (!path)
            continue;
        const char *use = other_use_of(cli, path);
        for (size_t j = 0; j < i; j++) {
            const char *earlier = output_path(cli, output_options[j]);
            if (earlier && ct_is_same_file(run, earlier, path))
                use = "another output of this command";
        }
        handle_signals();
        if (use)
            ct_fail_as(run, CT_ERROR_IO, "cannot write %s: it is %s", path, use);
        if (ct_has_failed(run) || !ct_guard_output(run, path))
            return cli_report(cli);
    }
    /* With `>> ROWS`, it would go on reading what it has written. */
    if (cli->command == COMMAND_BATCH && !ct_guard_output(run, "/dev/stdout"))
        return cli_report(cli);
    return STATUS_DONE;
}
