/* `cantrip check`. */
#include <stdio.h>
#include <string.h>

#include "cli/sources.h"

static void print_problems(ct_run *run, ct_value result, const char *key, const char *label) {
    ct_items problems = ct_items_of(run, ct_get(run, result, key));
    for (const ct_value *problem = problems.values;
         problem && problem < problems.values + problems.count; problem++) {
        fprintf(stderr, "%.*s:", TEXT_ARGS(ct_get(run, *problem, "file")));
        if (ct_get(run, *problem, "line").as.integer)
            fprintf(stderr, "%d:%d:", (int)ct_get(run, *problem, "line").as.integer,
                    (int)ct_get(run, *problem, "column").as.integer);
        fprintf(stderr, " %s: %.*s\n%.*s", label, TEXT_ARGS(ct_get(run, *problem, "message")),
                TEXT_ARGS(ct_get(run, *problem, "excerpt")));
    }
}

/* Whether the next of some sorted paths goes on from this one, and so says all that it does. */
static bool is_implied(ct_items paths, size_t index) {
    ct_text path = ct_text_of(paths.values[index]);
    for (size_t i = index + 1; i < paths.count; i++) {
        ct_text later = ct_text_of(paths.values[i]);
        if (later.length <= path.length || memcmp(later.bytes, path.bytes, path.length) != 0)
            return false;
        if (later.bytes[path.length] == '.' || later.bytes[path.length] == '[')
            return true;
    }
    return false;
}

static bool is_listed(ct_run *run, ct_value list, ct_value item) {
    return ct_truth(
        run, ct_call_intrinsic(run, CT_TEST, "in",
                               &(ct_arguments){.values = (ct_value[]){item, list}, .count = 2}));
}

static void describe(ct_run *run, ct_value lines, ct_value result) {
    static const char *const keys[] = {"inputs",   "nodes", "reads",    "writes",        "spells",
                                       "commands", "needs", "includes", "optional_parts"};
    ct_append(run, lines, ct_format(run, "%.*s\n", TEXT_ARGS(ct_get(run, result, "name"))));
    for (size_t key = 0; key < sizeof keys / sizeof *keys; key++) {
        ct_items items = ct_items_of(run, ct_get(run, result, keys[key]));
        const char *label = strcmp(keys[key], "optional_parts") == 0 ? "may drop" : keys[key];
        for (size_t i = 0; i < items.count; i++) {
            bool is_optional =
                key == 0 && is_listed(run, ct_get(run, result, "optional"), items.values[i]);
            if (key == 0 && !is_optional && is_implied(items, i))
                continue;
            ct_append(run, lines,
                      ct_format(run, "  %-9s %.*s%s\n", label, TEXT_ARGS(items.values[i]),
                                is_optional ? " (optional)" : ""));
            label = "";
        }
    }
}

/* Includes are found from the folder that was given, as they are in a bundle. */
static ct_value check_file(Cli *cli, const Source *source, ct_value data) {
    ct_run *run = cli->run;
    size_t length = (size_t)(source->name - source->path);
    char *folder = ct_allocate(run, length + 1);
    ct_text text = folder ? ct_read_file(run, source->path, ct_run_limits(run)->source, "source")
                          : (ct_text){0};
    if (!text.bytes)
        return ct_bare(CT_FAILED);
    *(char *)mempcpy(folder, source->path, length > 1 ? length - 1 : length) = '\0';
    if (!cli_open_folders(cli, length ? folder : "."))
        return ct_bare(CT_FAILED);
    ct_value result =
        ct_check(run, source->path, text, &cli->options, data, ct_run_setup(run)->state);
    if (!ct_failed(result))
        ct_set(run, result, "name", ct_mended_string(run, source->name, strlen(source->name)));
    return result;
}

Status cli_check(Cli *cli) {
    ct_run *run = cli->run;
    bool has_data = cli->option[OPTION_DATA] || cli->option[OPTION_DEFINE], failed = false;
    ct_value data = has_data ? cli_load_data(cli, cli->option[OPTION_DATA]) : ct_undefined();
    const Source *sources = !ct_failed(data) && cli_declare(cli) ? cli_find_sources(cli) : NULL;
    if (!sources)
        return cli_report(cli);
    ct_value results = ct_list(run);
    for (const Source *source = sources; source; source = source->next) {
        ct_value result = source->name ? check_file(cli, source, data) : ct_undefined();
        if (ct_failed(result))
            cli_report(cli);
        failed |= ct_failed(result) || ct_truth(run, ct_get(run, result, "errors"));
        if (ct_is_mapping(result) && cli->option[OPTION_JSON]) {
            ct_append(run, results, result);
        } else if (ct_is_mapping(result)) {
            print_problems(run, result, "errors", "error");
            print_problems(run, result, "warnings", "warning");
            describe(run, results, result);
        }
    }
    Status printed = cli->option[OPTION_JSON] ? cli_print_json(cli, results)
                                              : cli_print_value(cli, ct_join(run, results, ""));
    return failed ? STATUS_FAILED : printed;
}
