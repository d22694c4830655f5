/* Writing a batch under .staging/, so that little can fail once the run has committed. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ext/host/files/paths.h"
#include "ext/host/files/plan.h"
#include "ext/host/system.h"

enum {
    MOST_SEPARATE_SYNCS = 64
};

Number ct_content_name(uint64_t index) {
    Number number;
    snprintf(number.text, sizeof number.text, "%" PRIu64, index);
    return number;
}

/* .history/ and .staging/ hold every user's files, so other accounts, such as that of a web server
 * that serves the root, must not get into them. */
static mode_t folder_mode(const char *name) {
    return strcmp(name, HISTORY) == 0 || strcmp(name, STAGING) == 0 ? 0770 : 0777;
}

int ct_make_folders(int folder, const char *path, size_t length) {
    int current = ct_open_without_links(folder, "", O_RDONLY | O_DIRECTORY);
    for (size_t at = 0; current >= 0 && at < length; at += strcspn(path + at, "/") + 1) {
        char name[NAME_MAX + 1];
        size_t size = strcspn(path + at, "/");
        *(char *)mempcpy(name, path + at, size < NAME_MAX ? size : NAME_MAX) = '\0';
        int next = ct_open_without_links(current, name, O_RDONLY | O_DIRECTORY);
        if (next < 0 && errno == ENOENT &&
            (mkdirat(current, name, folder_mode(name)) == 0 || errno == EEXIST))
            next = ct_open_without_links(current, name, O_RDONLY | O_DIRECTORY);
        ct_close_quietly(current);
        current = next;
    }
    return current;
}

bool ct_lock(int folder) {
    while (flock(folder, LOCK_EX) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

void ct_unlock(int folder) {
    flock(folder, LOCK_UN);
}

static bool choose_name(BatchName *name) {
    uint64_t unique;
    struct tm moment;
    time_t now = time(NULL);
    *name = (BatchName){0};
    if (getentropy(&unique, sizeof unique) != 0 || !gmtime_r(&now, &moment))
        return false;
    size_t length = strftime(name->text, sizeof name->text, "%Y%m%d-%H%M%S", &moment);
    snprintf(name->text + length, sizeof name->text - length, "-%016" PRIx64, unique);
    return true;
}

/* The next change, skipping further appends to the same file: those are merged into one. */
static const Change *next_unmerged(const Change *change) {
    const Change *next = change->next;
    while (next && change->action == ACTION_APPEND && next->action == ACTION_APPEND &&
           strcmp(change->path, next->path) == 0)
        next = next->next;
    return next;
}

/* An append is written after the commit, so its disk space is reserved now, while a full disk can
 * still fail the run. */
static bool reserve_space(int root, const char *path, off_t size) {
    struct stat old;
    struct rlimit limit;
    int file = ct_open_without_links(root, path, O_WRONLY | O_NONBLOCK);
    bool fits = true;
    if (file >= 0 && size > 0 && fstat(file, &old) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0) {
        errno = EFBIG;
        fits = (rlim_t)(old.st_size + size) <= limit.rlim_cur &&
               (ct_kernel_reserve(file, old.st_size, size) ||
                (errno != ENOSPC && errno != EDQUOT && errno != EFBIG));
    }
    ct_close_quietly(file);
    return fits;
}

static bool inherit_permissions(int root, const char *path, int file) {
    struct stat old;
    int replaced = ct_open_without_links(root, path, O_PATH);
    bool found = replaced >= 0 && fstat(replaced, &old) == 0 && S_ISREG(old.st_mode);
    ct_close_quietly(replaced);
    return !found || fchmod(file, old.st_mode & 0777) == 0;
}

static bool write_content(int root, int batch, uint64_t index, const Change *change) {
    int file =
        ct_open_without_links(batch, ct_content_name(index).text, O_WRONLY | O_CREAT | O_EXCL);
    bool written = file >= 0;
    off_t size = 0;
    for (const Change *part = change, *end = next_unmerged(change); part != end;
         part = part->next) {
        written = written && ct_write_all(file, part->content);
        size += (off_t)part->content.length;
    }
    written = written &&
              (change->action == ACTION_APPEND ? reserve_space(root, change->path, size)
                                               : inherit_permissions(root, change->path, file));
    ct_close_quietly(file);
    return written;
}

/* With many files, syncing the whole file system once is faster than syncing each. */
static bool sync_contents(int batch, uint64_t count) {
    if (count > MOST_SEPARATE_SYNCS)
        return ct_kernel_sync_all(batch);
    bool synced = true;
    for (uint64_t index = 0; synced && index < count; index++) {
        int file = ct_open_without_links(batch, ct_content_name(index).text, O_RDONLY);
        synced = file < 0 ? errno == ENOENT : ct_kernel_sync(file);
        ct_close_quietly(file);
    }
    return synced;
}

static bool write_entry(int plan, const Change *change) {
    const char letters[] = {(char)change->action, change->own ? 'o' : '-'};
    return ct_write_all(plan, (ct_text){letters, sizeof letters}) &&
           ct_write_all(plan, (ct_text){change->path, strlen(change->path) + 1}) &&
           ct_write_all(plan, (ct_text){change->target, strlen(change->target) + 1});
}

/* On failure, `*change` points to the change that failed. */
static bool write_batch(int root, int batch, const BatchName *name, const Change **change) {
    const Progress progress = {.format = PLAN_FORMAT, .append_start = -1, .name = *name};
    int plan = ct_open_without_links(batch, PLAN, O_WRONLY | O_CREAT | O_EXCL);
    bool written =
        plan >= 0 && ct_write_all(plan, (ct_text){(const char *)&progress, sizeof progress});
    uint64_t index = 0;
    for (const Change *next = *change; written && next; index++, next = next_unmerged(next)) {
        *change = next;
        written = write_entry(plan, next) &&
                  (!has_content(next) || write_content(root, batch, index, next));
    }
    written = written && sync_contents(batch, index) && ct_kernel_sync(plan);
    ct_close_quietly(plan);
    return written;
}

/* Makes a batch's folder and locks it. In the moment between the two, another run may take the
 * folder for abandoned and remove it. A new one is then made. */
static int make_locked_folder(int staging, BatchName *name) {
    while (choose_name(name) && mkdirat(staging, name->text, 0777) == 0) {
        int batch = ct_open_without_links(staging, name->text, O_RDONLY | O_DIRECTORY);
        if (batch >= 0 && ct_lock(batch) && faccessat(staging, name->text, F_OK, 0) == 0)
            return batch;
        ct_close_quietly(batch);
        if (errno != ENOENT)
            break;
    }
    return -1;
}

static bool mark_disposable(int batch) {
    int file = ct_open_without_links(batch, DISPOSABLE, O_WRONLY | O_CREAT | O_EXCL);
    ct_close_quietly(file);
    return file >= 0;
}

int ct_batch_prepare(ct_run *run, const char *root_path, const Change *first, BatchName *name) {
    int root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int staging = root < 0 ? -1 : ct_make_folders(root, STAGING, strlen(STAGING));
    if (staging >= 0)
        ct_clear_abandoned_batches(root, staging);
    int batch = staging < 0 ? -1 : make_locked_folder(staging, name);
    /* A store may commit the batch as soon as this returns, so it must not stay disposable. */
    bool written = batch >= 0 && mark_disposable(batch) && write_batch(root, batch, name, &first) &&
                   (!ct_run_setup(run)->store || unlinkat(batch, DISPOSABLE, 0) == 0) &&
                   ct_kernel_sync(batch);
    if (!written) {
        ct_fail_path(run, "write", first->path);
        if (batch >= 0)
            ct_remove_batch(staging, name->text);
        ct_close_quietly(batch);
    }
    ct_close_quietly(staging);
    ct_close_quietly(root);
    return written ? batch : -1;
}
