/* Showing other processes that a run which has claimed its id still lives.
 *
 * The run locks a file of its own beside the store, and removes it when it ends. The system drops
 * the lock if the process dies. That also works between containers, where a process id means
 * nothing. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "ext/host/store/store.h"

typedef struct ClaimFile {
    const char *path;
    int descriptor;
} ClaimFile;

/* The name comes from the store, so it must not be able to lead anywhere else. */
static const char *path_of_claim(ct_run *run, const ct_store *store, const char *claim) {
    if (claim[strspn(claim, "0123456789abcdef")] != '\0')
        ct_fail_as(run, CT_ERROR_DATA, "%s is damaged: a claim has a wrong name",
                   ct_store_path(store));
    if (ct_has_failed(run))
        return NULL;
    return ct_to_cstring(run, ct_format(run, "%s-run-%s", ct_store_path(store), claim));
}

void ct_drop_claim_file(ct_store *store, void *held) {
    const ClaimFile *file = held;
    unlink(file->path);
    close(file->descriptor);
}

void *ct_hold_claim_file(ct_run *run, ct_store *store, const char *claim) {
    const char *path = path_of_claim(run, store, claim);
    ClaimFile *file = path ? ct_allocate(run, sizeof *file) : NULL;
    if (!file)
        return NULL;
    *file = (ClaimFile){path, open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
    if (file->descriptor >= 0 && flock(file->descriptor, LOCK_EX | LOCK_NB) == 0)
        return file;
    ct_fail_as(run, CT_ERROR_STORE, "cannot claim the run's id with the file %s: %s", path,
               strerror(errno));
    if (file->descriptor >= 0)
        ct_drop_claim_file(store, file);
    return NULL;
}

bool ct_is_claim_file_held(ct_run *run, ct_store *store, const char *claim) {
    const char *path = path_of_claim(run, store, claim);
    if (!path)
        return false;
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        if (errno != ENOENT)
            ct_fail_as(run, CT_ERROR_STORE,
                       "cannot tell whether the run with this id lives: %s: %s", path,
                       strerror(errno));
        return false;
    }
    bool is_held = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
    if (!is_held)
        unlink(path);
    close(descriptor);
    return is_held;
}
