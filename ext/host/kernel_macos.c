#include "ext/host/kernel.h"

#include <crt_externs.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/event.h>
#include <unistd.h>

int ct_kernel_open_beneath(int folder, const char *path, int flags, unsigned rules) {
    errno = ENOSYS;
    return -1;
}

int ct_kernel_open_name(int folder, const char *name, int flags) {
    bool opens_link = flags & O_EVTONLY && flags & O_NOFOLLOW;
    flags = opens_link ? (flags & ~O_NOFOLLOW) | O_SYMLINK : flags | O_NOFOLLOW;
    return openat(folder, name, flags | O_CLOEXEC, 0666);
}

bool ct_kernel_rename_new(int from, const char *name, int to, const char *new_name) {
    return renameatx_np(from, name, to, new_name, RENAME_EXCL) == 0;
}

bool ct_kernel_reserve(int file, off_t end, off_t size) {
    fstore_t space = {.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = size};
    return fcntl(file, F_PREALLOCATE, &space) != -1;
}

/* Here fsync leaves the bytes in the drive's cache, which may write them in any order. Some file
 * systems, such as those on a network, offer nothing better. */
bool ct_kernel_sync(int descriptor) {
    if (fcntl(descriptor, F_FULLFSYNC) != -1)
        return true;
    return (errno == ENOTSUP || errno == ENOTTY || errno == EINVAL) && fsync(descriptor) == 0;
}

bool ct_kernel_sync_all(int descriptor) {
    return fsync_volume_np(descriptor, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT) == 0;
}

int ct_kernel_nameless_file(void) {
    FILE *file = tmpfile();
    int descriptor = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (file)
        fclose(file);
    return descriptor;
}

bool ct_kernel_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

int ct_kernel_watch_exit(pid_t child) {
    int queue = kqueue();
    struct kevent change;
    EV_SET(&change, child, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
    if (queue < 0 || kevent(queue, &change, 1, NULL, 0, NULL) == 0)
        return queue;
    bool has_exited = errno == ESRCH;
    close(queue);
    /* A file is always readable. */
    return has_exited ? ct_kernel_nameless_file() : -1;
}

bool ct_kernel_close_range(int first) {
    return false;
}

void ct_kernel_execute(const char *const *words, const char *const *environment, pid_t parent) {
    const char *path = getenv("PATH");
    if (environment)
        *_NSGetEnviron() = (char **)environment;
    execvP(words[0], path ? path : _PATH_DEFPATH, (char *const *)words);
}
