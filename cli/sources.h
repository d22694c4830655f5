/* Finding the templates in the files and folders that the command line names. */
#ifndef CT_CLI_SOURCES_H
#define CT_CLI_SOURCES_H

#include "cli/cli.h"

typedef struct Source {
    struct Source *next;
    const char *path;
    const char *name; /* its path below the folder given; NULL for a folder */
} Source;

/* All files and folders, in the order of their names, but for hidden ones, editors' backups and
 * bundles. The run owns the list; NULL on failure. */
Source *cli_find_sources(const Cli *cli);

#define PROJECT_FILE "cantrip.json"

/* The command line as a template's project file adds to it, with an engine and a run of its own. */
typedef struct Project {
    Cli cli;
    ct_value data, state;       /* undefined if there is none */
    const char *include_folder; /* unless `cli` has any */
    bool is_borrowed;           /* there was no memory for those two */
} Project;

/* Looks for the file from `folder` upwards. After a false, `project->cli.run` has the error. Close
 * the project in either case. */
bool cli_open_project(const Cli *base, const char *folder, const char *include_folder,
                      Project *project);
void cli_close_project(Project *project);

#endif
