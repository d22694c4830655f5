/* Running another program, within the run's limits. */
#ifndef CT_HOST_PROCESS_H
#define CT_HOST_PROCESS_H

#include <sys/types.h>

#include "cantrip_host.h"

typedef struct ct_process {
    const char *const *words;       /* the program, found on the PATH, its arguments, and NULL */
    const char *const *environment; /* "NAME=value" and so on, and NULL; NULL for this process's */
    const char *title;              /* what errors call it, such as "the code" */
    const char *package;            /* what to install if there is no such program; may be NULL */
    ct_text input;
    ct_text attachment; /* if it has bytes, the program reads them from descriptor 3 */
    /* Called every few milliseconds while it runs, to fail the run if it must stop; may be NULL. */
    void (*watch)(ct_run *run, const struct ct_process *process, pid_t id);
    bool unprivileged; /* root runs it as nobody, since limits on processes do not bind root */
} ct_process;

/* The run owns the texts. */
typedef struct ct_outcome {
    int status;     /* as a shell gives it: 128 and the signal's number if one ended it */
    ct_text output; /* at most `ct_limits.file` bytes, of any kind */
    ct_text errors; /* the end of its standard error, as UTF-8 */
} ct_outcome;

/* Runs a program to its end, with no other descriptor of ours, and then kills its process group.
 * False if it could not start, passed `ct_limits.seconds` or `ct_limits.file`, or the run was
 * cancelled. The caller sees to `dry_run` and `ct_count_program`. */
bool ct_run_process(ct_run *run, const ct_process *process, ct_outcome *outcome);
/* Fails with the program's title, its status and its last words. */
ct_value ct_fail_process(ct_run *run, const ct_process *process, const ct_outcome *outcome);

/* ---- The limits that programs and requests share ---- */

/* What one has sent so far, with a NUL after it. Start it as `{0}`. */
typedef struct ct_buffer {
    char *bytes;
    size_t size, capacity;
} ct_buffer;

/* Adds a piece, up to `ct_limits.file` in all. */
bool ct_collect(ct_run *run, ct_buffer *buffer, ct_text piece, const char *title);
/* The time, in milliseconds of a steady clock; when `ct_limits.seconds` from now will be over. */
int64_t ct_milliseconds(void);
int64_t ct_deadline(ct_run *run);
/* Fails in words that name the limit on time. */
ct_value ct_fail_late(ct_run *run, const char *title);

#endif
