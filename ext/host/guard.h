/* Files that nothing in this process may open.
 *
 * There are two kinds. Closing any descriptor of an open store's file drops all the locks that
 * SQLite holds on it, and another process may then delete committed work. And a file that a command
 * is going to replace must not be one of its inputs. A file is known by its device and inode, so a
 * link to it is guarded too. */
#ifndef CT_HOST_GUARD_H
#define CT_HOST_GUARD_H

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Each is also the errno with which opening the file fails. `open` gives neither by itself. */
typedef enum GuardReason {
    GUARD_STORE = EDEADLK,
    GUARD_OUTPUT = EALREADY,
} GuardReason;

/* Start it as `{0}`. It must not move while it guards a file. */
typedef struct Guard {
    dev_t device;
    ino_t inode;
    GuardReason reason;
    bool has_refused;           /* something has tried to open the file */
    struct Guard *next, **link; /* `link` points to this guard, or is NULL if it guards nothing */
} Guard;

/* Guards the regular file at `path`, if there is one, in place of any that it guarded before. */
void ct_guard_file(Guard *guard, const char *path, GuardReason reason);
void ct_lift_guard(Guard *guard);

/* False, with the reason in errno, if that file is guarded. `folder` may be AT_FDCWD. */
bool ct_may_open(int folder, const char *path);
/* The same for a file that is open already, such as standard input. */
bool ct_may_read(int descriptor);
/* False, with the reason in errno, for a store's file, and for an output that turned out to be an
 * input. The command may have gone on after it failed to read that, as `batch` does after a row. */
bool ct_may_replace(const struct stat *file);
/* As `open`, for a file that is not guarded. The descriptor closes when a program starts. */
int ct_open_unguarded(const char *path, int flags);
/* As `strerror`, with words for the two reasons. */
const char *ct_explain_errno(int reason);

/* These bracket a fork, so that the child does not inherit a list that is being changed. */
void ct_lock_guards(void);
void ct_unlock_guards(void);

#endif
