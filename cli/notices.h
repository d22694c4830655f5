/* Notices from many renders. The same one comes from row after row, so each is printed once. */
#ifndef CT_CLI_NOTICES_H
#define CT_CLI_NOTICES_H

#include "cli/rows.h"

/* All zeros is an empty set. Its owner frees `lines.bytes`. */
typedef struct Notices {
    Buffer lines; /* the text of each, with a NUL after it */
    size_t count;
} Notices;

/* Adds the notices among a run's events that the set lacks. `name` is the template's. */
void cli_add_notices(Notices *notices, ct_run *run, const char *name, ct_value events);
/* Prints those of `found` that `printed` lacks to standard error, and adds them to it. */
void cli_print_new_notices(Notices *printed, const Notices *found);

#endif
