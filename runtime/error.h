/* Errors: recording the first one, placing it in its source, and suggesting what was meant. */
#ifndef CT_RUNTIME_ERROR_H
#define CT_RUNTIME_ERROR_H

#include "runtime/value.h"

/* Both count from 1; the column is in code points. */
typedef struct Place {
    uint32_t line, column;
} Place;

/* The buffers are fixed so that running out of memory can be reported too. */
typedef struct Failure {
    ct_error error;
    ct_value unknown; /* the variable that was undefined, until the VM has looked for a like one */
    unsigned callers; /* how many were added, shown or not */
    bool quotes_nothing; /* the message may be shown even for an encrypted template */
    char setting[32];    /* that the error concerns; "" for none */
    char misspelt[128], suggestion[128]; /* of "did you mean"; "" for none */
    char message[2048];
    char name[1024];
    char details[4096]; /* the source line, the caret and the callers */
    char report[7300];
} Failure;

/* Gives the failure its place, if it has none. `source` may be empty. */
void ct_error_place(ct_run *run, const char *name, ct_text source, Place place);
/* Adds a line such as "note: included from here". */
void ct_error_caller(ct_run *run, const char *name, Place place, const char *how);
/* Takes out of the failure all that could quote an encrypted template. */
void ct_error_conceal(ct_run *run);
/* Adds to the message of the failure. */
void ct_error_append(ct_run *run, const char *format, ...) CT_PRINTF(2);
/* The place of `end`, given that of `start`. */
Place ct_advance_place(Place place, const char *start, const char *end);

enum {
    MOST_DIAGNOSTICS = 1000 /* in one list */
};

/* Moves the run's failure to a list of diagnostics, as a mapping with this `code`, and recovers.
 * False if `diagnostics` is undefined, or the run cannot go on. */
bool ct_diagnose(ct_run *run, ct_value diagnostics, const char *code);

/* The text of a problem, followed by which setting raises the limit on nesting. */
const char *ct_nesting_problem(ct_run *run, const char *problem);

ct_value ct_fail_memory(ct_run *run);
/* The error for using an undefined value. */
ct_value ct_fail_undefined(ct_run *run, ct_value undefined);
/* "`what` must be `expected`, not TYPE"; or the error for an undefined value. */
ct_value ct_fail_type(ct_run *run, const char *what, const char *expected, ct_value found);

/* Finds the closest of the names that are offered to it. Start it as `{.wanted = name}`. */
typedef struct Suggestion {
    ct_value wanted, best;
    size_t distance;
    const char *advice; /* to give in place of a name: see habits.h */
} Suggestion;

void ct_suggest(Suggestion *suggestion, ct_value candidate);
void ct_suggest_keys(ct_run *run, Suggestion *suggestion, ct_value mapping);
/* Adds "did you mean" to the failure, if any candidate was close; or else the advice. */
void ct_error_suggest(ct_run *run, const Suggestion *suggestion);

#endif
