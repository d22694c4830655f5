/* `cantrip compile`. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/sources.h"

/* ---- The rule for make ---- */

static void write_escaped(FILE *rule, ct_text path) {
    for (const char *at = path.bytes; at < path.bytes + path.length; at++) {
        if (*at == '$')
            fputc('$', rule);
        else if (strchr(" #:", *at))
            fputc('\\', rule);
        fputc(*at, rule);
    }
}

static void write_paths(FILE *rule, const Tour *tour, const char *before, const char *after) {
    ct_run *run = tour->cli->run;
    for (const Source *source = tour->sources; source; source = source->next) {
        if (source->kind == SOURCE_CASES)
            continue;
        fputs(before, rule);
        write_escaped(rule, ct_ctext(source->path));
        fputs(after, rule);
        ct_set(run, tour->files_read, source->path, ct_boolean(true));
    }
    ct_entries others = ct_entries_of(run, tour->files_read);
    for (size_t i = 0; i < others.count; i++) {
        if (ct_is_given(others.values[i].value))
            continue; /* it is among the sources */
        fputs(before, rule);
        write_escaped(rule, ct_text_of(others.values[i].key));
        fputs(after, rule);
    }
}

/* Folders are listed too, since adding a file changes its folder. Each file also gets an empty
 * rule, so that make does not stop at one that was removed. */
static bool write_depfile(const Tour *tour) {
    const Cli *cli = tour->cli;
    char *text = NULL;
    size_t length = 0;
    FILE *rule = open_memstream(&text, &length);
    if (!rule)
        return !ct_failed(ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory"));
    write_escaped(rule, ct_ctext(cli->option[OPTION_OUTPUT]));
    fputc(':', rule);
    write_paths(rule, tour, " \\\n  ", "");
    write_paths(rule, tour, "\n", ":");
    fputc('\n', rule);
    if (fclose(rule) != 0)
        ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory");
    bool written = !ct_has_failed(cli->run) &&
                   ct_write_file(cli->run, cli->option[OPTION_DEPFILE], (ct_text){text, length});
    free(text);
    return written;
}

/* ---- The bundle ---- */

/* Takes in the templates of the bundles that were given, and gives a mapping with their names. */
static ct_value add_bundles(const Cli *cli, const Source *sources, ct_packer *packer) {
    ct_run *run = cli->run;
    ct_value all_names = ct_map(run);
    for (const Source *source = sources; source && !ct_has_failed(run); source = source->next) {
        if (source->kind != SOURCE_BUNDLE)
            continue;
        ct_bundle_file *file = ct_bundle_file_open(run, source->path);
        ct_value names = file ? ct_packer_merge(packer, ct_bundle_of(file)) : ct_bare(CT_FAILED);
        ct_bundle_file_close(file);
        if (ct_failed(names))
            return names;
        ct_items items = ct_items_of(run, names);
        for (size_t i = 0; i < items.count; i++)
            ct_put(run, all_names, items.values[i], ct_none());
    }
    return all_names;
}

static bool add_source(Tour *tour, Project *project, const Source *source) {
    if (source->kind == SOURCE_BUNDLE)
        return true;
    ct_run *run = project->cli.run;
    ct_text text;
    ct_value result = cli_check_source(project, source, &text);
    if (ct_failed(result))
        return false;
    cli_print_problems(run, result, "errors");
    if (ct_truth(run, ct_get(run, result, "errors")))
        return false;
    ct_template *compiled =
        ct_compile(run, source->path, text.bytes, text.length, &project->cli.options);
    if (!compiled) {
        cli_report(&project->cli);
        return false;
    }
    /* The packer has the real ones, in place of the empty templates that `check` was shown. */
    ct_value precompiled = tour->precompiled;
    tour->precompiled = ct_undefined();
    bool is_added = ct_packer_add(run, tour->data, source->name, compiled);
    tour->precompiled = precompiled;
    ct_template_release(compiled);
    return is_added;
}

Status cli_compile(Cli *cli) {
    ct_run *run = cli->run;
    const char *label = cli->option[OPTION_LABEL];
    if (!cli->option[OPTION_OUTPUT])
        return cli_usage(cli, "compile needs -o, to name the bundle");
    /* An unset shell variable must not ship a release without its name. */
    if (label && !*label)
        return cli_usage(cli, "--label cannot be empty");
    ct_packer *packer = ct_packer_new(run);
    Tour tour = {.cli = cli, .sources = cli_find_sources(cli), .visit = add_source, .data = packer};
    if (!packer || !tour.sources ||
        ct_failed(tour.precompiled = add_bundles(cli, tour.sources, packer)))
        return cli_report(cli);
    cli_take_tour(&tour);
    if (tour.failed)
        ct_fail(run, "%zu of %zu templates did not compile, so nothing was written", tour.failed,
                tour.visited);
    else if (tour.visited == 0)
        ct_fail(run, "there are no templates in %s", cli->operands[0]);
    ct_text bundle = ct_packer_finish(packer, label);
    if (!bundle.bytes || (cli->option[OPTION_DEPFILE] && !write_depfile(&tour)))
        return cli_report(cli);
    return cli_print(cli, bundle);
}
