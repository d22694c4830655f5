/* `cantrip test`: what its parts share. */
#ifndef CT_CLI_TEST_TEST_H
#define CT_CLI_TEST_TEST_H

#include "cli/sources.h"

/* ---- case.c ---- */

/* What running a case gave. The project's run owns it. */
typedef struct Outcome {
    ct_value snapshot;   /* the text of its snapshot */
    ct_value complaints; /* a list, with a sentence for each expectation that it does not meet */
} Outcome;

/* Renders the case on a run of its own, and processes its reply. After a false, the error has been
 * reported. */
bool test_run_case(const Project *project, const ct_template *compiled, ct_value fields,
                   ct_branches *branches, Outcome *outcome);
/* Fails the run unless a case has only known fields, each of the right type. */
bool test_check_fields(ct_run *run, const char *name, ct_value fields);

/* ---- snapshot.c: each adds sections to a list of lines ---- */

/* The messages and the tools of what `ct_prompt` gives. */
void test_write_prompt(ct_run *run, ct_value lines, ct_value prompt);
void test_write_text(ct_run *run, ct_value lines, const char *title, ct_value text);
/* A list or a mapping as an outline; nothing if it is empty. */
void test_write_value(ct_run *run, ct_value lines, const char *title, ct_value value);
void test_write_events(ct_run *run, ct_value lines, const char *title, ct_value events);
/* Ends the snapshot, and gives its text. */
ct_value test_finish_snapshot(ct_run *run, ct_value lines);
/* A snapshot's file as it was written, whatever an editor or Git has done to its line breaks. */
ct_text test_normalize_snapshot(ct_run *run, ct_text file);

/* ---- diff.c ---- */

/* Prints how two texts differ to standard output, through the system's `diff`. */
void test_print_diff(const char *path, ct_text old, ct_text new);

#endif
