/* The layout of a batch on disk. Its folder holds a file `plan`, and a file named n with the
 * content of the nth change, if that has any. The plan starts with a Progress. Each change follows
 * as its action's letter, `o` if it is in the user's own folder or else `-`, its path, a NUL, its
 * target and a NUL. */
#ifndef CT_HOST_FILES_PLAN_H
#define CT_HOST_FILES_PLAN_H

#include "ext/host/files/batch.h"

#define STAGING ".staging"
#define HISTORY ".history"
#define PLAN "plan"
/* The name in .staging/ of the batch that is being put in place. */
#define ACTIVE "active"
/* An empty file in a batch. While it is there, no store can have committed the batch and none of
 * its changes has been made, so the batch can be deleted if its run dies. */
#define DISPOSABLE "disposable"

enum {
    PLAN_FORMAT = 1
};

typedef struct Progress {
    uint64_t format;
    uint64_t done;        /* how many changes are in place */
    int64_t append_start; /* the file's size before the next change, if that has begun; or -1 */
    BatchName name;
} Progress;

typedef struct Number {
    char text[24];
} Number;

/* The name of the nth change's content. */
Number ct_content_name(uint64_t index);
/* Opens a folder beneath another, making what is missing of the first `length` bytes of `path`. */
int ct_make_folders(int folder, const char *path, size_t length);
/* Waits for an exclusive lock on an open folder. False leaves the reason in errno. */
bool ct_lock(int folder);
/* Closing is not enough to release a lock: a child that was forked meanwhile shares it. */
void ct_unlock(int folder);

void ct_remove_batch(int staging, const char *name);
/* Takes the batches of runs that have died out of .staging/. What fails is tried again next time.
 */
void ct_clear_abandoned_batches(int root, int staging);
/* Makes a batch that was moved to .history/ the active one. False leaves the reason in errno. */
bool ct_restore_batch(int root, int staging, const char *name);

#endif
