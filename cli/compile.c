/* `cantrip compile`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/sources.h"

static void write_escaped(FILE *rule, const char *path) {
    for (; *path; path++)
        fprintf(rule, "%s%c", *path == '$' ? "$" : strchr(" #:", *path) ? "\\" : "", *path);
}

/* Folders are listed too, since adding a file changes its folder. Each source also gets an empty
 * rule, so that make does not stop at one that was removed. */
static bool write_depfile(const Cli *cli, const Source *sources) {
    char *text = NULL;
    size_t length = 0;
    FILE *rule = open_memstream(&text, &length);
    if (!rule)
        return !ct_failed(ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory"));
    write_escaped(rule, cli->option[OPTION_OUTPUT]);
    fputc(':', rule);
    for (int pass = 0; pass < 2; pass++) {
        for (const Source *source = sources; source; source = source->next) {
            fputs(pass ? "\n" : " \\\n  ", rule);
            write_escaped(rule, source->path);
            fputs(pass ? ":" : "", rule);
        }
    }
    fputc('\n', rule);
    if (fclose(rule) != 0)
        ct_fail_as(cli->run, CT_ERROR_MEMORY, "out of memory");
    bool written = !ct_has_failed(cli->run) &&
                   ct_write_file(cli->run, cli->option[OPTION_DEPFILE], (ct_text){text, length});
    free(text);
    return written;
}

static void release(void *compiled) {
    ct_template_release(compiled);
}

/* The run releases the template. NULL once its error has been reported. */
static const ct_template *compile_file(const Cli *cli, const char *path) {
    ct_run *run = cli->run;
    ct_text source = ct_read_file(run, path, ct_run_limits(run)->source, "source");
    ct_template *compiled =
        source.bytes ? ct_compile(run, path, source.bytes, source.length, &cli->options) : NULL;
    if (compiled && ct_defer(run, release, compiled))
        return compiled;
    cli_report(cli);
    return NULL;
}

Status cli_compile(Cli *cli) {
    ct_run *run = cli->run;
    if (!cli->option[OPTION_OUTPUT])
        return cli_usage(cli, "compile needs -o, to name the bundle");
    Source *sources = cli_declare(cli) ? cli_find_sources(cli) : NULL;
    size_t most = 0, count = 0, broken = 0;
    for (const Source *source = sources; source; source = source->next)
        most++;
    const char **names = ct_allocate(run, most * sizeof(char *));
    const ct_template **templates = ct_allocate(run, most * sizeof(ct_template *));
    if (!sources || !names || !templates)
        return cli_report(cli);
    for (const Source *source = sources; source; source = source->next) {
        if (!source->name)
            continue;
        names[count] = source->name;
        broken += !(templates[count++] = compile_file(cli, source->path));
    }
    if (broken)
        ct_fail(run, "%zu of %zu templates did not compile, so nothing was written", broken, count);
    else if (count == 0)
        ct_fail(run, "there are no templates in %s", cli->operands[0]);
    ct_text bundle =
        ct_has_failed(run) ? (ct_text){0} : ct_bundle_pack(run, names, templates, count);
    if (!bundle.bytes || (cli->option[OPTION_DEPFILE] && !write_depfile(cli, sources)))
        return cli_report(cli);
    return cli_print(cli, bundle);
}
