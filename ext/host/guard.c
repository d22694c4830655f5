#include "ext/host/guard.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/system.h"

/* Locks on files belong to the whole process, and so does this list. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Guard *guards;
static atomic_size_t guard_count;

void ct_lock_guards(void) {
    pthread_mutex_lock(&lock);
}

void ct_unlock_guards(void) {
    pthread_mutex_unlock(&lock);
}

void ct_lift_guard(Guard *guard) {
    ct_lock_guards();
    if (guard->link) {
        *guard->link = guard->next;
        if (guard->next)
            guard->next->link = guard->link;
        guard->link = NULL;
        guard_count--;
    }
    ct_unlock_guards();
}

void ct_guard_file(Guard *guard, const char *path, GuardReason reason) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    ct_lock_guards();
    guard->device = file.st_dev;
    guard->inode = file.st_ino;
    guard->reason = reason;
    if (!guard->link) {
        guard->next = guards;
        guard->link = &guards;
        if (guards)
            guards->link = &guard->next;
        guards = guard;
        guard_count++;
    }
    ct_unlock_guards();
}

static bool is_guard_of(const Guard *guard, const struct stat *file) {
    return guard->inode == file->st_ino && guard->device == file->st_dev;
}

static bool is_unguarded(const struct stat *file) {
    int reason = 0;
    ct_lock_guards();
    for (Guard *guard = guards; guard; guard = guard->next) {
        if (is_guard_of(guard, file)) {
            guard->has_refused = true;
            reason = (int)guard->reason;
        }
    }
    ct_unlock_guards();
    if (reason)
        errno = reason;
    return !reason;
}

bool ct_may_replace(const struct stat *file) {
    int reason = 0;
    ct_lock_guards();
    for (const Guard *guard = guards; guard; guard = guard->next)
        if (is_guard_of(guard, file) && (guard->reason == GUARD_STORE || guard->has_refused))
            reason = (int)guard->reason;
    ct_unlock_guards();
    if (reason)
        errno = reason;
    return !reason;
}

bool ct_may_open(int folder, const char *path) {
    struct stat file;
    return guard_count == 0 || fstatat(folder, path, &file, 0) != 0 || is_unguarded(&file);
}

bool ct_may_read(int descriptor) {
    struct stat file;
    return guard_count == 0 || fstat(descriptor, &file) != 0 || is_unguarded(&file);
}

int ct_open_unguarded(const char *path, int flags) {
    return ct_may_open(AT_FDCWD, path) ? open(path, flags | O_CLOEXEC) : -1;
}

const char *ct_explain_errno(int reason) {
    if (reason == GUARD_STORE)
        return "it belongs to a store that this process has open";
    if (reason == GUARD_OUTPUT)
        return "it is both an input and an output of this command";
    return strerror(reason);
}

bool ct_check_unguarded(ct_run *run, const char *path) {
    return ct_may_open(AT_FDCWD, path) || ct_fail_system(run, "open", path);
}

bool ct_guard_output(ct_run *run, const char *path) {
    Guard *guard = calloc(1, sizeof *guard);
    if (!guard)
        return !ct_failed(ct_fail_as(run, CT_ERROR_MEMORY, "out of memory"));
    ct_guard_file(guard, path, GUARD_OUTPUT);
    if (!guard->link)
        free(guard);
    return true;
}

/* ---- Names of one file ---- */

const char *ct_resolve_path(ct_run *run, const char *path) {
    enum {
        MOST_LINKS = 40
    };
    char resolved[PATH_MAX], target[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
        snprintf(target, sizeof target, "%.*s.", (int)(name - path), path);
        if (!realpath(target, resolved))
            return NULL;
        ssize_t size = readlink(path, target, sizeof target - 1);
        if (size < 0)
            return ct_add_to_path(run, resolved, "/", name);
        target[size] = '\0';
        path = ct_add_to_path(run, *target == '/' ? "" : resolved, "/", target);
        if (!path)
            return NULL;
    }
    errno = ELOOP;
    return NULL;
}

bool ct_is_same_file(ct_run *run, const char *one, const char *other) {
    struct stat first, second;
    if (stat(one, &first) == 0 && stat(other, &second) == 0)
        return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    one = ct_resolve_path(run, one);
    other = ct_resolve_path(run, other);
    return one && other && strcmp(one, other) == 0;
}

bool ct_is_file_of_store(ct_run *run, const char *store, const char *path) {
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    store = ct_resolve_path(run, store);
    for (size_t i = 0; store && i < sizeof endings / sizeof *endings; i++) {
        const char *file = ct_add_to_path(run, store, endings[i], "");
        if (file && ct_is_same_file(run, file, path))
            return true;
    }
    return false;
}
