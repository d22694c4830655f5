/* A batch is all the changes that one run makes to files. It is written under .staging/ before the
 * run commits, and put in place afterwards. If a crash interrupts that, a later run resumes it. */
#ifndef CT_HOST_FILES_BATCH_H
#define CT_HOST_FILES_BATCH_H

#include "cantrip.h"

/* These letters are written to disk, so they must not change. */
typedef enum Action {
    ACTION_SAVE = 's',
    ACTION_APPEND = 'a',
    ACTION_DELETE = 'd',
    ACTION_RENAME = 'r',
} Action;

typedef struct Change {
    Action action;
    bool own;           /* it is in the user's folder */
    const char *path;   /* from the root */
    const char *target; /* of a rename; otherwise "" */
    ct_text content;
    const struct Change *next;
} Change;

static inline bool has_content(const Change *change) {
    return change->action == ACTION_SAVE || change->action == ACTION_APPEND;
}

/* The time in UTC and a random number: "20260804-063025-0123456789abcdef". */
typedef struct BatchName {
    char text[40];
} BatchName;

/* Writes the changes to a new folder under .staging/, and syncs them to disk. Returns a descriptor
 * that locks the folder: until it is closed, other runs do not clear the batch away. On failure it
 * returns -1, and leaves nothing on disk. */
int ct_batch_prepare(ct_run *run, const char *root, const Change *first, BatchName *name);
/* Removes a batch that will not be committed. */
void ct_batch_discard(const char *root, const char *name);
/* Puts a batch in place, unless that was already done. Returns false if it should be tried again
 * later, as on a full disk. A change that conflicts with the files as they now are also fails the
 * run, but is not retried. */
bool ct_batch_finish(ct_run *run, const char *root, const char *name);

#endif
