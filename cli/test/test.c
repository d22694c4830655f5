/* `cantrip test`: finds the cases beside each template, compares them with their snapshots, and
 * sums up. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/test/test.h"

typedef struct Tests {
    const ct_bundle *bundle; /* NULL to test the sources */
    ct_branches *branches;
    ct_value owners; /* for the path of each file of cases, that of its template */
    size_t passed, failed, written;
} Tests;

/* ---- Files ---- */

static const char *path_from(ct_run *run, ct_text start, const char *ending) {
    char *path = ct_allocate(run, start.length + strlen(ending) + 1);
    if (path)
        stpcpy(mempcpy(path, start.bytes, start.length), ending);
    return path ? path : "";
}

/* A template's path without its extension. */
static ct_text stem_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? (ct_text){path, (size_t)(dot - path)} : ct_ctext(path);
}

/* A case may have any name. In its file's name, what some system forbids is written as in a URL. */
static const char *file_name_of(ct_run *run, const char *name) {
    char *file = ct_allocate(run, 3 * strlen(name) + sizeof "%.txt"), *end = file;
    if (!file)
        return "";
    for (const char *at = name; *at; at++) {
        bool is_forbidden =
            (unsigned char)*at < ' ' || strchr("%/\\:*?\"<>|", *at) || (at == name && *at == '.');
        end += sprintf(end, is_forbidden ? "%%%02X" : "%c", *at);
    }
    stpcpy(end, *name ? ".txt" : "%.txt");
    return file;
}

/* ---- One case ---- */

/* A template's cases, while they run. */
typedef struct Suite {
    Tests *tests;
    const Project *project;
    const ct_template *compiled;
    const char *path;    /* of the template */
    const char *folder;  /* of the snapshots, with a slash at its end */
    ct_value file_names; /* of the cases' snapshots, as the keys of a mapping */
} Suite;

static void print_failure(const Suite *suite, const char *name, ct_value reason) {
    printf("FAILED %s, case '%s': %.*s\n", suite->path, name, CT_STRING_ARGS(reason));
}

static bool write_snapshot(const Suite *suite, const char *path, ct_text text) {
    ct_run *run = suite->project->cli.run;
    if (mkdir(suite->folder, 0777) != 0 && errno != EEXIST)
        ct_fail_as(run, CT_ERROR_IO, "cannot make %s: %s", suite->folder, strerror(errno));
    if (ct_has_failed(run) || !ct_write_file(run, path, text))
        return false;
    printf("wrote %s\n", path);
    suite->tests->written++;
    return true;
}

static bool compare(const Suite *suite, const char *name, const char *path, ct_text new) {
    const Cli *cli = &suite->project->cli;
    ct_run *run = cli->run;
    bool exists = access(path, F_OK) == 0;
    ct_text old = ct_ctext("");
    if (exists)
        old =
            test_normalize_snapshot(run, ct_read_file(run, path, ct_run_limits(run)->data, "data"));
    if (ct_has_failed(run) || ct_same_text(old, new))
        return !ct_has_failed(run);
    if (cli->option[OPTION_UPDATE])
        return write_snapshot(suite, path, new);
    print_failure(suite, name,
                  ct_borrow_cstring(exists ? "it differs from its snapshot"
                                           : "it has no snapshot; --update writes one"));
    test_print_diff(path, old, new);
    return false;
}

static bool passes(const Suite *suite, const char *name, ct_value fields) {
    ct_run *run = suite->project->cli.run;
    const char *file_name = file_name_of(run, name);
    ct_set(run, suite->file_names, file_name, ct_none());
    Outcome outcome;
    fflush(stdout);
    if (!test_run_case(suite->project, suite->compiled, fields, suite->tests->branches, &outcome)) {
        print_failure(suite, name, ct_borrow_cstring("it ends in an error"));
        return false;
    }
    ct_items complaints = ct_items_of(run, outcome.complaints);
    for (size_t i = 0; i < complaints.count; i++)
        print_failure(suite, name, complaints.values[i]);
    /* What breaks an expectation must not become the snapshot. */
    if (complaints.count && suite->project->cli.option[OPTION_UPDATE])
        return false;
    const char *path = path_from(run, ct_ctext(suite->folder), file_name);
    return compare(suite, name, path, ct_text_of(outcome.snapshot)) && complaints.count == 0;
}

/* ---- One template ---- */

static void point_out_strays(const Suite *suite) {
    ct_run *run = suite->project->cli.run;
    struct dirent **entries = NULL;
    int count = scandir(suite->folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        ct_value key = ct_mended_string(run, name, strlen(name));
        if (name[0] != '.' && ct_type_of(ct_item(run, suite->file_names, key)) == CT_UNDEFINED)
            printf("note: no case has the snapshot %s%s, so it can be deleted\n", suite->folder,
                   name);
        free(entries[i]);
    }
    free(entries);
}

static ct_entries read_cases(ct_run *run, const char *path) {
    ct_value cases = ct_read_data(run, path);
    if (ct_failed(cases))
        return (ct_entries){0};
    if (!ct_is_mapping(cases) || !ct_truth(run, cases))
        ct_fail_as(run, CT_ERROR_DATA,
                   "expected a mapping from the names of cases to their fields");
    ct_entries entries = ct_has_failed(run) ? (ct_entries){0} : ct_entries_of(run, cases);
    for (size_t i = 0; i < entries.count && !ct_has_failed(run); i++) {
        const char *name = ct_to_cstring(run, entries.values[i].key);
        if (name)
            test_check_fields(run, name, entries.values[i].value);
    }
    if (!ct_has_failed(run))
        return entries;
    ct_fail_in(run, path, (ct_text){0}, 0);
    return (ct_entries){0};
}

/* The caller releases it. NULL once the error has been reported. */
static ct_template *load_template(const Tests *tests, const Cli *cli, const Source *source) {
    ct_run *run = cli->run;
    ct_template *compiled = NULL;
    if (tests->bundle) {
        ct_set_bundle(cli->engine, tests->bundle);
        ct_set_loader(cli->engine, &(ct_loader){0});
        compiled = ct_get_template(run, source->name, &cli->options);
    } else {
        ct_text text = ct_read_file(run, source->path, ct_run_limits(run)->source, "source");
        if (text.bytes)
            compiled = ct_compile(run, source->path, text.bytes, text.length, &cli->options);
    }
    if (!compiled)
        cli_report(cli);
    return compiled;
}

static bool run_suite(Tests *tests, const Project *project, const Source *source,
                      const char *cases_path) {
    ct_run *run = project->cli.run;
    ct_entries cases = read_cases(run, cases_path);
    ct_template *compiled = cases.count ? load_template(tests, &project->cli, source) : NULL;
    if (!compiled)
        return false;
    Suite suite = {.tests = tests,
                   .project = project,
                   .compiled = compiled,
                   .path = source->path,
                   .folder = path_from(run, stem_of(source->path), ".snapshots/"),
                   .file_names = ct_map(run)};
    for (size_t i = 0; i < cases.count && !ct_has_failed(run); i++) {
        const char *name = ct_to_cstring(run, cases.values[i].key);
        if (name && passes(&suite, name, cases.values[i].value))
            tests->passed++;
        else
            tests->failed++;
    }
    if (!ct_has_failed(run))
        point_out_strays(&suite);
    ct_template_release(compiled);
    return true;
}

/* The file of a template's cases; NULL if it has none, or on failure. */
static const char *find_cases(ct_run *run, const Source *source) {
    const char *found = NULL;
    for (size_t i = 0; i < CASE_ENDINGS; i++) {
        const char *path = path_from(run, stem_of(source->path), cli_case_endings[i]);
        if (access(path, F_OK) != 0)
            continue;
        if (found)
            ct_fail(run, "%s and %s would share their snapshots; keep one of them", found, path);
        found = path;
    }
    return ct_has_failed(run) ? NULL : found;
}

/* Sample data often has its template's name. It is the template only if no other file can be. */
static bool is_beside_its_template(const Tour *tour, const Source *source) {
    for (const Source *other = tour->sources; other; other = other->next)
        if (other->kind == SOURCE_TEMPLATE && !cli_is_named_as_data(other->path) &&
            ct_same_text(stem_of(other->path), stem_of(source->path)))
            return true;
    return false;
}

static bool test_source(Tour *tour, Project *project, const Source *source) {
    Tests *tests = tour->data;
    ct_run *run = project->cli.run, *owner = tour->cli->run;
    if (source->kind == SOURCE_BUNDLE)
        return !ct_failed(ct_fail(run, "%s is a bundle; give its sources' folder, and --bundle %s",
                                  source->path, source->path));
    const char *cases_path = find_cases(run, source);
    if (!cases_path || (cli_is_named_as_data(source->path) && is_beside_its_template(tour, source)))
        return true;
    ct_value other = ct_get(owner, tests->owners, cases_path);
    if (ct_is_string(other))
        return ct_string_is(other, source->path) ||
               !ct_failed(ct_fail(run, "%s could be for %.*s or for %s; rename one of those",
                                  cases_path, CT_STRING_ARGS(other), source->path));
    ct_set(owner, tests->owners, cases_path, ct_cstring(owner, source->path));
    return run_suite(tests, project, source, cases_path);
}

/* ---- All ---- */

/* Cases that were left behind by a template's new name must not pass by never being run. */
static size_t count_orphans(const Tour *tour) {
    const Tests *tests = tour->data;
    size_t count = 0;
    for (const Source *source = tour->sources; source; source = source->next) {
        if (source->kind != SOURCE_CASES ||
            ct_is_string(ct_get(tour->cli->run, tests->owners, source->path)))
            continue;
        fprintf(stderr,
                "%s: error: these cases were not run, since their template is not beside them\n",
                source->path);
        count++;
    }
    return count;
}

static void print_summary(ct_run *run, const Tests *tests) {
    printf("%zu passed, %zu failed", tests->passed, tests->failed);
    if (tests->written)
        printf(", %zu written", tests->written);
    putchar('\n');
    ct_items untaken = ct_items_of(run, ct_untaken_branches(tests->branches));
    if (untaken.count)
        puts("Branches that no case took:");
    for (size_t i = 0; i < untaken.count; i++) {
        ct_value branch = untaken.values[i];
        if (i > 0 && ct_equal(run, branch, untaken.values[i - 1]))
            continue;
        int line = (int)ct_integer_at(run, branch, "line");
        int last_line = (int)ct_integer_at(run, branch, "last_line");
        printf("  %.*s:%d", CT_STRING_ARGS(ct_get(run, branch, "template")), line);
        if (last_line > line)
            printf("-%d", last_line);
        putchar('\n');
    }
}

Status cli_test(Cli *cli) {
    ct_run *run = cli->run;
    /* A snapshot must be the same in every time zone. */
    setenv("TZ", "UTC0", 1);
    tzset();
    Tests tests = {.branches = ct_branches_new(run), .owners = ct_map(run)};
    Tour tour = {
        .cli = cli, .sources = cli_find_sources(cli), .visit = test_source, .data = &tests};
    if (!tests.branches || !tour.sources)
        return cli_report(cli);
    if (cli->option[OPTION_BUNDLE]) {
        if (!(cli->bundle = ct_bundle_file_open(run, cli->option[OPTION_BUNDLE])))
            return cli_report(cli);
        tests.bundle = ct_bundle_of(cli->bundle);
    }
    cli_take_tour(&tour);
    size_t broken = tour.failed ? tour.failed : count_orphans(&tour);
    if (!broken && tests.passed + tests.failed == 0)
        ct_fail(run, "no template in %s has cases; those of NAME.jinja go in NAME.tests.json",
                cli->operands[0]);
    if (tests.passed + tests.failed && !ct_has_failed(run))
        print_summary(run, &tests);
    if (ct_has_failed(run))
        return cli_report(cli);
    return broken || tests.failed ? STATUS_FAILED : STATUS_DONE;
}
