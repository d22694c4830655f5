/* `cantrip check`. */
#include <stdio.h>
#include <string.h>

#include "cli/sources.h"

void cli_print_problem(ct_run *run, ct_value problem, const char *label) {
    fprintf(stderr, "%.*s:", CT_STRING_ARGS(ct_get(run, problem, "file")));
    if (ct_integer_at(run, problem, "line"))
        fprintf(stderr, "%d:%d:", (int)ct_integer_at(run, problem, "line"),
                (int)ct_integer_at(run, problem, "column"));
    fprintf(stderr, " %s: %.*s\n%.*s", label, CT_STRING_ARGS(ct_get(run, problem, "message")),
            CT_STRING_ARGS(ct_get(run, problem, "excerpt")));
}

void cli_print_problems(ct_run *run, ct_value result, const char *key) {
    const char *label = strcmp(key, "errors") == 0 ? "error" : "warning";
    ct_items problems = ct_items_at(run, result, key);
    for (size_t i = 0; i < problems.count; i++)
        cli_print_problem(run, problems.values[i], label);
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

ct_value cli_check_source(Project *project, const Source *source, ct_text *text) {
    ct_run *run = project->cli.run;
    bool is_piped = strcmp(source->path, "-") == 0;
    const char *name = is_piped ? "<stdin>" : source->name;
    *text = ct_read_file(run, source->path, ct_run_limits(run)->source, "source");
    if (!text->bytes)
        return ct_bare(CT_FAILED);
    ct_value result = ct_check(run, is_piped ? name : source->path, *text, &project->cli.options,
                               project->data, project->state);
    if (ct_failed(result))
        cli_report(&project->cli);
    else
        ct_set(run, result, "name", ct_mended_string(run, name, strlen(name)));
    return result;
}

/* Keeps a text to be printed at the end. */
static void keep(const Tour *tour, ct_value text) {
    if (!ct_failed(text))
        ct_append(tour->cli->run, *(ct_value *)tour->data,
                  ct_string(tour->cli->run, text.as.bytes, ct_text_of(text).length));
}

/* A JSON or YAML file can be a template, but one with no tags that is named by itself is not. */
static void warn_if_data(const Cli *cli, const Source *source, ct_text text) {
    if (!cli_is_named_as_data(source->path) || memmem(text.bytes, text.length, "{{", 2) ||
        memmem(text.bytes, text.length, "{%", 2))
        return;
    for (int i = 0; i < cli->operand_count; i++)
        if (strcmp(cli->operands[i], source->path) == 0)
            fprintf(stderr,
                    "%s: warning: this looks like data, but was checked as a template; to check "
                    "templates against it, write --data %s\n",
                    source->path, source->path);
}

static bool check_template(const Tour *tour, Project *project, const Source *source) {
    ct_run *run = project->cli.run;
    ct_text text;
    ct_value result = cli_check_source(project, source, &text), lines = ct_list(run);
    if (ct_failed(result))
        return false;
    warn_if_data(tour->cli, source, text);
    if (tour->cli->option[OPTION_JSON]) {
        keep(tour, ct_to_json(run, result));
    } else {
        cli_print_problems(run, result, "errors");
        cli_print_problems(run, result, "warnings");
        describe(run, lines, result);
        keep(tour, ct_join(run, lines, ""));
    }
    return !ct_truth(run, ct_get(run, result, "errors"));
}

/* ---- Bundles ---- */

/* Loads one template as a host would, and gives it its `errors` and `warnings`. Unless the host's
 * own intrinsics were declared, a refusal says only that this program lacks them. */
static void try_loading(const Cli *cli, const ct_bundle *bundle, const char *path, ct_value entry) {
    ct_run *run = cli->run;
    ct_value problems = ct_list(run);
    const char *name = ct_to_cstring(run, ct_get(run, entry, "name"));
    ct_template *compiled = name ? ct_bundle_load(run, bundle, name) : NULL;
    if (!compiled)
        ct_append(run, problems,
                  CT_RECORD_OF(run, "file", ct_mended_string(run, path, strlen(path)), "line",
                               ct_integer(0), "column", ct_integer(0), "message",
                               ct_cstring(run, ct_last_error(run)->message), "excerpt",
                               ct_borrow_cstring("")));
    ct_template_release(compiled);
    bool is_declared = cli->option[OPTION_DECLARE];
    ct_set(run, entry, "errors", is_declared ? problems : ct_list(run));
    ct_set(run, entry, "warnings", is_declared ? ct_list(run) : problems);
}

static bool describe_bundle(const Tour *tour, const Cli *cli, const ct_bundle *bundle,
                            const char *path) {
    ct_run *run = cli->run;
    ct_items entries = ct_items_of(run, ct_describe_bundle(run, bundle));
    const char *label = ct_bundle_label(bundle);
    bool is_json = cli->option[OPTION_JSON], is_right = true;
    if (!is_json && !ct_has_failed(run))
        keep(tour, ct_format(run, "%s\n  %-16s  %s\n", path, "label", label ? label : "(none)"));
    for (size_t i = 0; i < entries.count && !ct_has_failed(run); i++) {
        ct_value entry = entries.values[i], hash = ct_get(run, entry, "hash");
        try_loading(cli, bundle, path, entry);
        is_right &= !ct_truth(run, ct_get(run, entry, "errors"));
        if (is_json) {
            keep(tour, ct_to_json(run, entry));
            continue;
        }
        cli_print_problems(run, entry, "errors");
        cli_print_problems(run, entry, "warnings");
        hash = ct_is_string(hash) ? hash : ct_borrow_cstring("(encrypted)");
        keep(tour, ct_format(run, "  %-16.*s  %.*s\n", CT_STRING_ARGS(hash),
                             CT_STRING_ARGS(ct_get(run, entry, "name"))));
    }
    return is_right;
}

static bool check_bundle(const Tour *tour, const Project *project, const Source *source) {
    ct_bundle_file *file = ct_bundle_file_open(project->cli.run, source->path);
    if (!file) {
        cli_report(&project->cli);
        return false;
    }
    bool is_right = describe_bundle(tour, &project->cli, ct_bundle_of(file), source->path);
    ct_bundle_file_close(file);
    return is_right;
}

/* ---- The command ---- */

static bool check_one(Tour *tour, Project *project, const Source *source) {
    return source->kind == SOURCE_BUNDLE ? check_bundle(tour, project, source)
                                         : check_template(tour, project, source);
}

Status cli_check(Cli *cli) {
    ct_run *run = cli->run;
    Source piped = {.path = cli->operands[0], .name = cli->operands[0]};
    bool is_piped = cli->operand_count == 1 && strcmp(piped.path, "-") == 0;
    ct_value texts = ct_list(run);
    Tour tour = {.cli = cli,
                 .sources = is_piped ? &piped : cli_find_sources(cli),
                 .visit = check_one,
                 .data = &texts};
    if (!tour.sources)
        return cli_report(cli);
    cli_take_tour(&tour);
    ct_value all = ct_join(run, texts, cli->option[OPTION_JSON] ? "," : "");
    Status printed = cli_print_value(
        cli, cli->option[OPTION_JSON] ? ct_format(run, "[%.*s]\n", CT_STRING_ARGS(all)) : all);
    return tour.failed ? STATUS_FAILED : printed;
}
