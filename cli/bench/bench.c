/* `cantrip bench`: finds what is to be timed, which is one template, a table of them, or two. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/bench/bench.h"
#include "cli/sources.h"

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool load_subject(Subject *subject, const char *path) {
    if (subject->work == WORK_REPLY)
        return true;
    if (subject->work != WORK_RENDER)
        return cli_load_chat(subject->cli, path);
    if (cli_load_template(subject->cli, path))
        subject->compiled = subject->cli->compiled;
    return subject->compiled != NULL;
}

static bool load_operands(Subject *subject) {
    const Cli *cli = subject->cli;
    return load_subject(subject, cli_operand(cli, 0)) &&
           bench_read_samples(subject, cli_operand(cli, 1),
                              cli_operand(cli, subject->work == WORK_REPLY ? 0 : 2));
}

/* NaN unless all of an option's argument is a number. */
static double number_of(const char *argument, double preset) {
    char *end;
    double number = argument ? strtod(argument, &end) : preset;
    return !argument || (end != argument && !*end) ? number : NAN;
}

/* ---- One ---- */

static Status time_one(Subject *subject) {
    const Cli *cli = subject->cli;
    ct_value figures = ct_map(cli->run);
    bool has_stages =
        subject->work == WORK_RENDER && !cli->option[OPTION_ROWS] && !cli->option[OPTION_SPANS];
    if (!load_operands(subject) || !bench_throughput(subject, figures) ||
        (has_stages && !bench_stages(subject, figures)))
        return cli_report(cli);
    return cli->option[OPTION_JSON] ? cli_print_json(cli, figures)
                                    : cli_print_value(cli, bench_describe_one(subject, figures));
}

/* ---- A table ---- */

/* Without samples of its own, a template in a folder takes the JSON file of its name as its data.
 */
static const char *data_beside(const Cli *cli, const char *name) {
    const char *dot = strrchr(name, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - name) : strlen(name));
    const char *path =
        ct_to_cstring(cli->run, ct_format(cli->run, "%s/%.*s.json", cli->operands[0], stem, name));
    struct stat status;
    return path && stat(path, &status) == 0 ? path : NULL;
}

/* A template that fails gets its error in place of figures. */
static bool add_row(Subject subject, const char *name, ct_value rows) {
    const Cli *cli = subject.cli;
    ct_run *run = cli->run;
    ct_value row = ct_map(run);
    ct_set(run, row, "name", ct_mended_string(run, name, strlen(name)));
    ct_template *compiled = ct_get_template(run, name, &cli->options);
    subject.compiled = compiled;
    subject.cli->source_name = name;
    bool is_timed =
        compiled &&
        (subject.samples || bench_read_samples(&subject, data_beside(cli, name), NULL)) &&
        bench_throughput(&subject, row);
    ct_template_release(compiled);
    if (!is_timed) {
        const ct_error *error = ct_last_error(run);
        ct_recover(run);
        ct_set(run, row, "error", cli_describe_error(run, error, 0));
    }
    return ct_append(run, rows, row) && is_timed;
}

static ct_value names_in_folder(Cli *cli) {
    Cli folder = *cli;
    folder.operand_count = 1;
    ct_value names = ct_list(cli->run);
    for (const Source *source = cli_find_sources(&folder); source; source = source->next)
        if (source->kind == SOURCE_TEMPLATE && !cli_has_extension(source->name, ".json") &&
            !cli_has_extension(source->name, ".jsonl"))
            ct_append(cli->run, names, ct_cstring(cli->run, source->name));
    return !ct_has_failed(cli->run) && cli_open_folders(cli, cli->operands[0]) ? names
                                                                               : ct_bare(CT_FAILED);
}

static ct_value names_in_bundle(Cli *cli) {
    if (!(cli->bundle = ct_bundle_file_open(cli->run, cli->operands[0])))
        return ct_bare(CT_FAILED);
    ct_set_bundle(cli->engine, ct_bundle_of(cli->bundle));
    return ct_bundle_names(cli->run, ct_bundle_of(cli->bundle));
}

static Status time_table(Subject *subject) {
    Cli *cli = subject->cli;
    ct_run *run = cli->run;
    ct_value names = is_folder(cli->operands[0]) ? names_in_folder(cli) : names_in_bundle(cli);
    bool shares_samples = cli_operand(cli, 1) || cli->option[OPTION_ROWS];
    if (!ct_failed(names) && ct_length(run, names) == 0)
        names = ct_fail(run, "there are no templates in %s", cli->operands[0]);
    if (ct_failed(names) || ct_failed(cli_chat_arguments(cli)) ||
        (shares_samples && !bench_read_samples(subject, cli_operand(cli, 1), NULL)))
        return cli_report(cli);
    ct_value rows = ct_list(run);
    ct_items items = ct_items_of(run, names);
    bool is_whole = true;
    for (size_t i = 0; i < items.count && !ct_has_failed(run); i++) {
        const char *name = ct_to_cstring(run, items.values[i]);
        is_whole &= name && add_row(*subject, name, rows);
    }
    Status status = cli->option[OPTION_JSON]
                        ? cli_print_json(cli, rows)
                        : cli_print_value(cli, bench_describe_table(run, rows));
    return status == STATUS_DONE && !is_whole ? STATUS_PARTLY_FAILED : status;
}

/* ---- Two ---- */

static Status judge(Subject *subject, Subject *old, double tolerance) {
    const Cli *cli = subject->cli;
    ct_run *run = cli->run;
    ct_value figures = ct_map(run);
    if (!load_operands(subject))
        return cli_report(cli);
    if (!cli_declare(old->cli) || !load_subject(old, cli->option[OPTION_AGAINST]))
        return cli_report(old->cli);
    old->arguments = subject->arguments;
    old->samples = subject->samples;
    old->count = subject->count;
    if (!bench_compare(subject, old, figures))
        return cli_report(ct_has_failed(run) ? cli : old->cli);
    bool is_slower = ct_get(run, figures, "low").as.real > 1 + tolerance / 100;
    ct_set(run, figures, "slower", ct_boolean(is_slower));
    Status status = cli->option[OPTION_JSON]
                        ? cli_print_json(cli, figures)
                        : cli_print_value(cli, bench_describe_comparison(subject, figures));
    return status == STATUS_DONE && is_slower ? STATUS_SLOWER : status;
}

/* The old template has an engine of its own, so that its includes come from its own folder. */
static Status time_two(Subject *subject) {
    const char *given = subject->cli->option[OPTION_TOLERANCE];
    double tolerance = number_of(given, 5);
    if (!(tolerance >= 0))
        return cli_usage(subject->cli, "--tolerance takes a number of percent, not '%s'", given);
    Cli cli = *subject->cli;
    cli.store = NULL; /* its run uses the store too, but only the other closes it */
    Subject old = *subject;
    old.cli = &cli;
    Status status = STATUS_FAILED;
    if (cli_open(&cli) && (status = cli_apply_syntax(&cli)) == STATUS_DONE) {
        cli_copy_settings(subject->cli, cli.run);
        status = judge(subject, &old, tolerance);
    }
    cli_close(&cli);
    return status;
}

/* ---- The command ---- */

static Status check_usage(const Cli *cli, Work work, bool is_table) {
    static const struct {
        int least, most, with_rows;
        const char *operands;
    } forms[] = {
        [WORK_RENDER] = {1, 2, 1, "TEMPLATE [DATA], or TEMPLATE --rows FILE"},
        [WORK_CHAT] = {2, 2, 1, "MODEL CONVERSATION, or MODEL --rows FILE"},
        [WORK_PARSE] = {3, 3, 1, "MODEL CONVERSATION OUTPUT, or MODEL --rows FILE"},
        [WORK_REPLY] = {1, 1, 0, "REPLY, or --rows FILE"},
    };
    const char *const *option = cli->option;
    int count = cli->operand_count;
    if (option[OPTION_ROWS] ? count != forms[work].with_rows
                            : count < forms[work].least || count > forms[work].most)
        return cli_usage(cli, "expected %s", forms[work].operands);
    if (option[OPTION_AGAINST] && (work == WORK_REPLY || is_table || cli->threads > 1))
        return cli_usage(cli, "--against compares two templates or two models, on one thread");
    if (option[OPTION_TOLERANCE] && !option[OPTION_AGAINST])
        return cli_usage(cli, "--tolerance needs --against");
    if ((option[OPTION_SPANS] || option[OPTION_SEGMENTS]) && work == WORK_PARSE)
        return cli_usage(cli, "--work parse makes no spans or segments");
    if (option[OPTION_REQUEST] && work != WORK_RENDER)
        return cli_usage(cli, "--request needs --work render");
    if (option[OPTION_CHUNK] && !reads_output(work))
        return cli_usage(cli, "--chunk needs --work parse or --work reply");
    return STATUS_DONE;
}

Status cli_bench(Cli *cli) {
    const char *seconds = cli->option[OPTION_SECONDS], *path = cli_operand(cli, 0);
    Subject subject = {
        .cli = cli, .work = (Work)cli_choice(cli, OPTION_WORK), .seconds = number_of(seconds, 0.2)};
    if (!(subject.seconds > 0 && subject.seconds <= 3600))
        return cli_usage(cli, "--seconds takes a number above 0 and up to 3600, not '%s'", seconds);
    bool is_table =
        subject.work == WORK_RENDER && path && (is_folder(path) || cli_has_extension(path, ".ctb"));
    if (check_usage(cli, subject.work, is_table) != STATUS_DONE)
        return STATUS_USAGE;
    const char *const *option = cli->option;
    if (option[OPTION_DB] && access(option[OPTION_DB], F_OK) != 0)
        ct_fail_as(cli->run, CT_ERROR_STORE, "there is no store at %s", option[OPTION_DB]);
    if (ct_has_failed(cli->run) || !cli_declare(cli))
        return cli_report(cli);
    subject.is_plain = subject.work == WORK_RENDER && !option[OPTION_STATE] && !option[OPTION_DB] &&
                       !option[OPTION_INPUT] && !option[OPTION_REQUEST] && !option[OPTION_SPANS];
    /* --max-memory is for each call, and not for the run that holds all their inputs. */
    subject.memory = ct_run_limits(cli->run)->memory;
    ct_run_limits(cli->run)->memory = SIZE_MAX;
    if (is_table)
        return time_table(&subject);
    return option[OPTION_AGAINST] ? time_two(&subject) : time_one(&subject);
}
