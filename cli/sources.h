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

#endif
