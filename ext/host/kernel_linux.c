#include "ext/host/kernel.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int ct_kernel_open_beneath(int folder, const char *path, int flags, unsigned rules) {
    struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC),
                           .mode = flags & O_CREAT ? 0666 : 0,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS |
                                      (rules & PATH_WITHOUT_LINKS ? RESOLVE_NO_SYMLINKS : 0) |
                                      (rules & PATH_WITHOUT_MOUNTS ? RESOLVE_NO_XDEV : 0)};
    return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

int ct_kernel_open_name(int folder, const char *name, int flags) {
    return openat(folder, name, flags | O_NOFOLLOW | O_CLOEXEC, 0666);
}

bool ct_kernel_rename_new(int from, const char *name, int to, const char *new_name) {
    return syscall(SYS_renameat2, from, name, to, new_name, RENAME_NOREPLACE) == 0;
}

bool ct_kernel_reserve(int file, off_t end, off_t size) {
    return fallocate(file, FALLOC_FL_KEEP_SIZE, end, size) == 0;
}

bool ct_kernel_sync(int descriptor) {
    return fsync(descriptor) == 0;
}

bool ct_kernel_sync_all(int descriptor) {
    return syncfs(descriptor) == 0;
}

int ct_kernel_nameless_file(void) {
    return memfd_create("input", MFD_CLOEXEC);
}

bool ct_kernel_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC) == 0;
}

int ct_kernel_watch_exit(pid_t child) {
    return (int)syscall(SYS_pidfd_open, child, 0);
}

/* It came with Linux 5.11. */
bool ct_kernel_close_range(int first) {
    return syscall(SYS_close_range, first, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
}

void ct_kernel_execute(const char *const *words, const char *const *environment, pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        execvpe(words[0], (char *const *)words, environment ? (char *const *)environment : environ);
}
