/* `cantrip check`. */
#include <stdio.h>
#include <string.h>

#include "cli/sources.h"

static void print_problems(ct_run *run, ct_value result, const char *key, const char *label) {
    ct_items problems = ct_items_of(run, ct_get(run, result, key));
    for (const ct_value *problem = problems.values;
         problem && problem < problems.values + problems.count; problem++) {
        fprintf(stderr, "%.*s:", CT_STRING_ARGS(ct_get(run, *problem, "file")));
        if (ct_get(run, *problem, "line").as.integer)
            fprintf(stderr, "%d:%d:", (int)ct_get(run, *problem, "line").as.integer,
                    (int)ct_get(run, *problem, "column").as.integer);
        fprintf(stderr, " %s: %.*s\n%.*s", label, CT_STRING_ARGS(ct_get(run, *problem, "message")),
                CT_STRING_ARGS(ct_get(run, *problem, "excerpt")));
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

static void describe(ct_run *run, ct_value lines, ct_value result) {
    static const char *const keys[] = {"inputs",   "nodes", "reads",    "writes",        "spells",
                                       "commands", "needs", "includes", "optional_parts"};
    ct_append(run, lines, ct_format(run, "%.*s\n", CT_STRING_ARGS(ct_get(run, result, "name"))));
    ct_items optional =
        ct_items_of(run, ct_get(run, result, "optional")); /* in the inputs' order */
    for (size_t key = 0; key < sizeof keys / sizeof *keys; key++) {
        ct_items items = ct_items_of(run, ct_get(run, result, keys[key]));
        const char *label = strcmp(keys[key], "optional_parts") == 0 ? "may drop" : keys[key];
        for (size_t i = 0; i < items.count; i++) {
            bool is_optional =
                key == 0 && optional.count && ct_equal(run, *optional.values, items.values[i]);
            optional = is_optional ? (ct_items){optional.values + 1, optional.count - 1} : optional;
            if (key == 0 && !is_optional && is_implied(items, i))
                continue;
            ct_append(run, lines,
                      ct_format(run, "  %-9s %.*s%s\n", label, CT_STRING_ARGS(items.values[i]),
                                is_optional ? " (optional)" : ""));
            label = "";
        }
    }
}

/* The folder that the first `length` bytes of a path name. */
static const char *folder_of(ct_run *run, const char *path, size_t length) {
    char *folder = length ? ct_allocate(run, length + 1) : NULL;
    if (folder)
        sprintf(folder, "%.*s", (int)(length > 1 ? length - 1 : length), path);
    return folder ? folder : ".";
}

static ct_value check_file(Project *project, const Source *source) {
    ct_run *run = project->cli.run;
    const char *name = strcmp(source->path, "-") == 0 ? "<stdin>" : source->name;
    ct_text text = ct_read_file(run, source->path, ct_run_limits(run)->source, "source");
    ct_value result = text.bytes ? ct_check(run, name == source->name ? source->path : name, text,
                                            &project->cli.options, project->data, project->state)
                                 : ct_bare(CT_FAILED);
    if (!ct_failed(result))
        ct_set(run, result, "name", ct_mended_string(run, name, strlen(name)));
    return result;
}

/* Adds what is to be printed to `texts`; false if the template has an error. Includes are found
 * from the folder that was given, as they are in a bundle. */
static bool report_on(const Cli *cli, const Source *source, ct_value texts) {
    const char *slash = strrchr(source->path, '/');
    Project project;
    bool is_open = cli_open_project(
        cli, folder_of(cli->run, source->path, slash ? (size_t)(slash + 1 - source->path) : 0),
        folder_of(cli->run, source->path, (size_t)(source->name - source->path)), &project);
    ct_run *run = project.cli.run;
    ct_value result = is_open ? check_file(&project, source) : ct_bare(CT_FAILED),
             lines = ct_list(run);
    bool is_right = !ct_failed(result) && !ct_truth(run, ct_get(run, result, "errors"));
    if (!ct_failed(result) && !cli->option[OPTION_JSON]) {
        print_problems(run, result, "errors", "error");
        print_problems(run, result, "warnings", "warning");
        describe(run, lines, result);
    }
    ct_value text = ct_failed(result)          ? result
                    : cli->option[OPTION_JSON] ? ct_to_json(run, result)
                                               : ct_join(run, lines, "");
    if (ct_failed(text))
        cli_report(&project.cli);
    else
        ct_append(cli->run, texts, ct_string(cli->run, text.as.bytes, ct_text_of(text).length));
    cli_close_project(&project);
    return is_right && !ct_failed(text);
}

static bool is_template(const Source *source) {
    const char *slash = strrchr(source->path, '/');
    return source->name && strcmp(slash ? slash + 1 : source->path, PROJECT_FILE) != 0;
}

Status cli_check(Cli *cli) {
    ct_run *run = cli->run;
    Source piped = {.path = cli->operands[0], .name = cli->operands[0]};
    const Source *sources =
        cli->operand_count == 1 && strcmp(piped.path, "-") == 0 ? &piped : cli_find_sources(cli);
    if (!sources)
        return cli_report(cli);
    ct_value texts = ct_list(run);
    bool is_right = true;
    for (const Source *source = sources; source; source = source->next)
        is_right &= !is_template(source) || report_on(cli, source, texts);
    ct_value all = ct_join(run, texts, cli->option[OPTION_JSON] ? "," : "");
    Status printed = cli_print_value(
        cli, cli->option[OPTION_JSON] ? ct_format(run, "[%.*s]\n", CT_STRING_ARGS(all)) : all);
    return is_right ? printed : STATUS_FAILED;
}
