/* Finding the templates in the files and folders that the command line names, and the project that
 * each belongs to. */
#ifndef CT_CLI_SOURCES_H
#define CT_CLI_SOURCES_H

#include "cli/cli.h"

#define PROJECT_FILE "cantrip.json"

/* ---- sources.c ---- */

typedef enum SourceKind {
    SOURCE_TEMPLATE,
    SOURCE_FOLDER,
    SOURCE_BUNDLE, /* only one that the command line names itself */
    SOURCE_CASES,  /* NAME.tests.json or NAME.tests.yaml */
} SourceKind;

typedef struct Source {
    struct Source *next;
    SourceKind kind;
    const char *path;
    const char *name; /* the end of `path`: what is below the folder given */
} Source;

/* All files and folders, in the order of their names. It leaves out hidden files, editors' backups,
 * project files, snapshots, and the bundles in folders. The run owns the list; NULL on failure. */
Source *cli_find_sources(const Cli *cli);
enum {
    CASE_ENDINGS = 3
};
/* What the name of a file of cases has in place of its template's extension. */
extern const char *const cli_case_endings[CASE_ENDINGS];
/* The first bytes of a regular file, with a NUL after them; none if it cannot be read. */
void cli_read_start(const char *path, char *start, size_t size);
/* Whether a file starts as a bundle does. */
bool cli_is_bundle(ct_text start);

/* ---- project.c ---- */

/* The command line as a template's project file adds to it, with an engine and a run of its own. */
typedef struct Project {
    Cli cli;
    const char *file;           /* the project file; NULL if there is none */
    ct_value data, state;       /* undefined if there is none */
    const char *include_folder; /* unless `cli` has any */
    bool is_borrowed;           /* there was no memory for the engine and the run */
} Project;

/* Looks for the file from `folder` upwards. After a false, `project->cli.run` has the error. Close
 * the project in either case. */
bool cli_open_project(const Cli *base, const char *folder, const char *include_folder,
                      Project *project);
void cli_close_project(Project *project);

/* ---- tour.c ---- */

/* A visit to each of some sources, in its project. */
typedef struct Tour {
    const Cli *cli;
    const Source *sources;
    /* `project->cli.run` is fresh for each source. A false counts as a failure, and an error that
     * is left in that run is reported. */
    bool (*visit)(struct Tour *tour, Project *project, const Source *source);
    void *data;
    /* A mapping whose keys are the names in bundles that were given. While it is set, an include of
     * one finds an empty template. */
    ct_value precompiled;
    ct_value files_read; /* a mapping, whose keys are the projects' files and the includes */
    size_t visited, failed;
} Tour;

/* Visits the templates and the bundles, but not the sample data or other files of a project. */
void cli_take_tour(Tour *tour);

/* ---- check.c ---- */

/* What `ct_check` gives for a source, whose text it also hands back. */
ct_value cli_check_source(Project *project, const Source *source, ct_text *text);
/* Prints the "errors" or the "warnings" of that result to standard error. */
void cli_print_problems(ct_run *run, ct_value result, const char *key);
/* Prints one of them, as an "error" or a "warning". */
void cli_print_problem(ct_run *run, ct_value problem, const char *label);

#endif
