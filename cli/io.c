/* Reading templates and data, and writing results and errors. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/sources.h"

Status cli_report(const Cli *cli) {
    const ct_error *error = ct_last_error(cli->run);
    ct_recover(cli->run);
    if (error->kind == CT_ERROR_SETTING)
        return cli_usage(cli, "%s", error->message);
    fprintf(stderr, "%s%s", error->name[0] ? "" : "cantrip: ", error->report);
    return STATUS_FAILED;
}

ct_value cli_describe_error(ct_run *run, const ct_error *error, uint64_t row) {
    if (row && error->line && strcmp(error->name, "row") == 0)
        return ct_format(run, "row %" PRIu64 ", column %u: %s", row, error->column, error->message);
    ct_value rest = error->line ? ct_format(run, "%s:%u:%u: %s", error->name, error->line,
                                            error->column, error->message)
                                : ct_cstring(run, error->message);
    return row ? ct_format(run, "row %" PRIu64 ": %.*s", row, CT_STRING_ARGS(rest)) : rest;
}

bool cli_has_extension(const char *path, const char *extension) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcmp(dot, extension) == 0;
}

bool cli_check_output(const Cli *cli) {
    static const OptionId ids[] = {OPTION_OUTPUT, OPTION_TRACE};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        const char *path = cli->option[ids[i]];
        char *copy =
            path && strcmp(path, "-") != 0 ? ct_allocate(cli->run, strlen(path) + 1) : NULL;
        struct stat status;
        if (!copy)
            continue;
        bool exists = stat(path, &status) == 0;
        errno = EISDIR;
        if (exists && !S_ISREG(status.st_mode)
                ? S_ISDIR(status.st_mode)
                : access(dirname(memcpy(copy, path, strlen(path) + 1)), W_OK) != 0)
            ct_fail_as(cli->run, CT_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    }
    return !ct_has_failed(cli->run);
}

Status cli_print(const Cli *cli, ct_text text) {
    const char *path = cli->option[OPTION_OUTPUT];
    if (path && strcmp(path, "-") != 0)
        return ct_write_file(cli->run, path, text) ? STATUS_DONE : cli_report(cli);
    /* `main` reports a stream that failed. */
    return fwrite(text.bytes, 1, text.length, stdout) == text.length ? STATUS_DONE : STATUS_FAILED;
}

Status cli_print_value(const Cli *cli, ct_value string) {
    return ct_failed(string) ? cli_report(cli) : cli_print(cli, ct_text_of(string));
}

Status cli_print_json(const Cli *cli, ct_value value) {
    ct_text json = ct_text_of(ct_to_json(cli->run, value));
    return ct_has_failed(cli->run)
               ? cli_report(cli)
               : cli_print_value(cli, ct_format(cli->run, "%.*s\n", (int)json.length, json.bytes));
}

double cli_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool cli_open_folders(Cli *cli, const char *fallback) {
    const char **paths = ct_allocate(cli->run, (cli->given_count + 1) * sizeof *paths);
    if (!paths)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < cli->given_count; i++)
        if (cli->given[i].id == OPTION_INCLUDE)
            paths[count++] = cli->given[i].argument;
    if (count == 0)
        paths[count++] = fallback;
    ct_folders_free(cli->folders);
    if (!(cli->folders = ct_folders_open(cli->run, paths, count)))
        return false;
    ct_loader loader = ct_folders_loader(cli->folders);
    ct_set_loader(cli->engine, &loader);
    return true;
}

bool cli_load_template(Cli *cli, const char *path) {
    cli->source_name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    if (cli->option[OPTION_BUNDLE]) {
        if (!(cli->bundle = ct_bundle_file_open(cli->run, cli->option[OPTION_BUNDLE])))
            return false;
        ct_set_bundle(cli->engine, ct_bundle_of(cli->bundle));
        return (cli->compiled = ct_get_template(cli->run, path, NULL)) != NULL;
    }
    cli->source = ct_read_file(cli->run, path, ct_run_limits(cli->run)->source, "source");
    if (cli_is_bundle(cli->source))
        return !ct_failed(ct_fail_as(
            cli->run, CT_ERROR_DATA,
            "%s is a bundle, not a template; write --bundle %s and the name of a template in it, "
            "which 'cantrip check %s' lists",
            cli->source_name, path, path));
    char *folder = cli->source.bytes ? ct_allocate(cli->run, strlen(path) + 1) : NULL;
    if (!folder || !cli_open_folders(cli, dirname(memcpy(folder, path, strlen(path) + 1))))
        return false;
    cli->compiled = ct_compile(cli->run, cli->source_name, cli->source.bytes, cli->source.length,
                               &cli->options);
    return cli->compiled != NULL;
}

static bool define(ct_run *run, ct_value data, const char *definition) {
    const char *text = strchr(definition, '=') + 1;
    bool is_json = text[-2] == ':';
    ct_value name = ct_string(run, definition, (size_t)(text - definition) - 1 - is_json);
    ct_value value = is_json ? ct_parse_json(run, "-D", text, strlen(text)) : ct_cstring(run, text);
    if (!ct_failed(value) && ct_put(run, data, name, value))
        return true;
    ct_fail_in(run, "-D", (ct_text){0}, 0);
    return false;
}

ct_value cli_load_data(const Cli *cli, const char *path) {
    ct_run *run = cli->run;
    ct_value data = path ? ct_read_data(run, path) : ct_none();
    if (ct_type_of(data) == CT_NONE)
        data = ct_map(run);
    if (!ct_failed(data) && !ct_is_mapping(data)) {
        data = ct_fail_as(run, CT_ERROR_DATA, "the data must be a mapping of variables, not %s",
                          ct_type_name(data));
        ct_fail_in(run, path, (ct_text){0}, 0);
    }
    for (size_t i = 0; i < cli->given_count && !ct_failed(data); i++)
        if (cli->given[i].id == OPTION_DEFINE && !define(run, data, cli->given[i].argument))
            data = ct_bare(CT_FAILED);
    return data;
}

void cli_define_in_row(ct_run *run, ct_value row, ct_value defined) {
    ct_entries entries = ct_is_mapping(row) ? ct_entries_of(run, defined) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, row, entries.values[i].key, entries.values[i].value);
}

bool cli_print_line(ct_run *run, ct_value value) {
    ct_text line = ct_text_of(ct_to_json(run, value));
    return !ct_has_failed(run) && fwrite(line.bytes, 1, line.length, stdout) == line.length &&
           putchar('\n') != EOF && fflush(stdout) == 0;
}

bool cli_feed_input(const Cli *cli, int descriptor,
                    bool (*feed)(void *data, const char *bytes, size_t length), void *data) {
    char buffer[1 << 16];
    for (ssize_t got; (got = read(descriptor, buffer, sizeof buffer)) != 0;) {
        if (got < 0 && errno != EINTR)
            return !ct_failed(ct_fail_as(cli->run, CT_ERROR_IO, "cannot read %s: %s",
                                         cli->source_name, strerror(errno)));
        for (size_t at = 0, size; got > 0 && at < (size_t)got; at += size) {
            size = cli->chunk && cli->chunk < (size_t)got - at ? cli->chunk : (size_t)got - at;
            if (!feed(data, buffer + at, size))
                return false;
        }
    }
    return true;
}
