/* How a batch lies on disk. Its folder holds a `plan`, and for the nth change that has content, a
 * file named n. The plan is a Progress and then, for each change, its action's letter, `o` if it is
 * in the user's own folder or else `-`, its path, a NUL, its target and a NUL. */
#ifndef CT_HOST_FILES_PLAN_H
#define CT_HOST_FILES_PLAN_H

#include "host/files/batch.h"

#define STAGING ".staging"
#define HISTORY ".history"
#define PLAN "plan"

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
void ct_remove_batch(int staging, const char *name);

#endif
