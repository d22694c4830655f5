/* System calls, with their failures put in the run. */
#ifndef CT_HOST_SYSTEM_H
#define CT_HOST_SYSTEM_H

#include <errno.h>

#include "cantrip_host.h"
#include "ext/host/guard.h"
#include "ext/host/kernel.h"

/* Makes a system call again while a signal interrupts it. */
#define UNINTERRUPTED(call)                    \
    __extension__({                            \
        long result_;                          \
        do                                     \
            result_ = (call);                  \
        while (result_ < 0 && errno == EINTR); \
        result_;                               \
    })

/* "cannot `verb` `path`: " and errno's reason. It gives false. */
bool ct_fail_system(ct_run *run, const char *verb, const char *path);
/* For a file of over `limit` bytes. `option` is the limit's field in ct_limits. It gives false. */
bool ct_fail_too_large(ct_run *run, const char *path, uint64_t limit, const char *option);
/* Opens a path that must stay beneath `folder`; EXDEV says that it tried to leave. */
int ct_open_beneath(int folder, const char *path, int flags);
/* The same, under further rules: PathRule bits. */
int ct_open_resolving(int folder, const char *path, int flags, unsigned rules);
/* Three strings joined, which the run owns; NULL on failure. They need not be UTF-8. */
const char *ct_add_to_path(ct_run *run, const char *start, const char *middle, const char *end);
/* The absolute path, with no link in it, of a file that need not exist. NULL, with errno set, if
 * its folder does not. */
const char *ct_resolve_path(ct_run *run, const char *path);
/* Leaves errno as it was, and takes -1 for nothing to close. */
void ct_close_quietly(int descriptor);
/* As `ct_read_file`, from a descriptor that stays open. */
ct_text ct_read_descriptor(ct_run *run, int descriptor, const char *path, uint64_t limit,
                           const char *option);
/* A file beneath a folder, reached through no link, within the limit on files. */
ct_text ct_read_beneath(ct_run *run, const char *root, const char *path);
/* False leaves the reason in errno. */
bool ct_write_all(int descriptor, ct_text content);

#endif
