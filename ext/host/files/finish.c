/* Putting a batch in place, exactly once.
 *
 * Only the process that holds the lock on .staging/ applies changes, and it renames its batch to
 * `active` while it does. If the next process to take the lock finds an `active` batch, a crash
 * interrupted it, and that process finishes it first. Every change is safe to repeat, in case the
 * crash came after the change was made but before the plan recorded it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/files/paths.h"
#include "ext/host/files/plan.h"
#include "ext/host/system.h"

typedef struct Batch {
    ct_run *run; /* for errors; NULL while completing another process's batch */
    int root, folder, plan;
    Progress progress;
} Batch;

/* The folder that holds a path, which is made if need be. */
static int make_parent(const Batch *batch, const char *path) {
    return ct_make_folders(batch->root, path, (size_t)(ct_file_name(path) - path));
}

static int open_parent(const Batch *batch, const char *path) {
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)(ct_file_name(path) - path), path);
    return ct_open_without_links(batch->root, parent, O_RDONLY | O_DIRECTORY);
}

/* The folder that will hold the old version of a path: .history/<batch>-<change>/<path>. */
static int make_history(const Batch *batch, const char *path) {
    char kept[PATH_MAX];
    snprintf(kept, sizeof kept, HISTORY "/%s-%" PRIu64 "/%s", batch->progress.name.text,
             batch->progress.done, path);
    return make_parent(batch, kept);
}

static bool exists(int folder, const char *name) {
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
}

/* Every save renames a file out of the batch's folder, so syncing that folder covers them all. */
static bool sync_saves(const Batch *batch) {
    return ct_kernel_sync(batch->folder);
}

static bool save_progress(const Batch *batch) {
    return sync_saves(batch) &&
           pwrite(batch->plan, &batch->progress, sizeof(Progress), 0) == sizeof(Progress) &&
           ct_kernel_sync(batch->plan);
}

/* ---- The changes ---- */

/* For a change in the user's own folder, adds the owner file if it is missing. For any other
 * change, fails if its folder has gained an owner file since the spell ran. */
static bool mark_or_check_owner(const Batch *batch, const Change *change) {
    ct_text name = ct_top_name(change->path);
    char marker[PATH_MAX];
    if (!name.bytes)
        return true;
    snprintf(marker, sizeof marker, DOCUMENTS "/%.*s/" OWNER_FILE, (int)name.length, name.bytes);
    int file = ct_open_without_links(batch->root, marker, O_PATH | O_NOFOLLOW);
    ct_close_quietly(file);
    if (file >= 0 || !change->own)
        return errno = EACCES, change->own || file < 0;

    int folder = make_parent(batch, marker);
    file = folder < 0 ? -1 : ct_open_without_links(folder, OWNER_FILE, O_WRONLY | O_CREAT | O_EXCL);
    bool marked = file >= 0 && ct_kernel_sync(folder);
    ct_close_quietly(file);
    ct_close_quietly(folder);
    return marked;
}

/* Hard-links the old file into .history/. Moving it would leave a moment with no file to read. */
static bool keep_old_version(const Batch *batch, int parent, const char *path) {
    const char *name = ct_file_name(path);
    int history = make_history(batch, path);
    bool kept = history >= 0 && (linkat(parent, name, history, name, 0) == 0 || errno == EEXIST);
    ct_close_quietly(history);
    return kept;
}

static bool copy_from(int source, off_t offset, int target) {
    char buffer[1 << 14];
    ssize_t got;
    while ((got = pread(source, buffer, sizeof buffer, offset)) > 0 &&
           ct_write_all(target, (ct_text){buffer, (size_t)got}))
        offset += got;
    return got == 0 && ct_kernel_sync(target);
}

/* Appends what an interrupted attempt has not yet written. The plan records the file's size before
 * the first attempt, so any growth since then is content that is already there. */
static bool append_remainder(Batch *batch, int content, int file) {
    struct stat status;
    int64_t *start = &batch->progress.append_start;
    if (fstat(file, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return errno = ENXIO, false;
    if (*start < 0 || *start > status.st_size)
        *start = status.st_size;
    if (save_progress(batch) && copy_from(content, status.st_size - *start, file))
        return true;

    /* Undo the partial write, because other runs may append before the next attempt. */
    int reason = errno;
    if (ftruncate(file, *start) == 0) {
        *start = -1;
        save_progress(batch);
    }
    return errno = reason, false;
}

static bool append_to(Batch *batch, const char *content_name, int parent, const char *name) {
    int content = ct_open_without_links(batch->folder, content_name, O_RDONLY);
    int file =
        content < 0 ? -1 : ct_open_without_links(parent, name, O_WRONLY | O_APPEND | O_NONBLOCK);
    bool appended = file >= 0 && append_remainder(batch, content, file);
    ct_close_quietly(file);
    ct_close_quietly(content);
    return appended;
}

/* Saves or appends. An append to a missing file is done as a save, by renaming the staged file. */
static bool place_content(Batch *batch, const Change *change) {
    Number content = ct_content_name(batch->progress.done);
    if (!exists(batch->folder, content.text))
        return true;
    const char *name = ct_file_name(change->path);
    int parent = make_parent(batch, change->path);
    bool placed = parent >= 0, replaces = placed && exists(parent, name);
    if (replaces && change->action == ACTION_APPEND)
        placed = append_to(batch, content.text, parent, name);
    else
        placed = placed && (!replaces || keep_old_version(batch, parent, change->path)) &&
                 renameat(batch->folder, content.text, parent, name) == 0;
    ct_close_quietly(parent);
    return placed;
}

/* Renames, or deletes by moving to .history/. If the source is gone, an earlier attempt or a
 * parallel run has moved it. A delete then succeeds, and a rename succeeds only if its target
 * exists. */
static bool move(const Batch *batch, const Change *change) {
    bool deletes = change->action == ACTION_DELETE, moved;
    const char *name = ct_file_name(change->path);
    int from = open_parent(batch, change->path), to;
    if (from < 0 ? errno == ENOENT : !exists(from, name)) {
        to = deletes ? -1 : ct_open_without_links(batch->root, change->target, O_PATH);
        moved = deletes || to >= 0;
    } else {
        to = from < 0  ? -1
             : deletes ? make_history(batch, change->path)
                       : make_parent(batch, change->target);
        moved =
            to >= 0 &&
            ct_kernel_rename_new(from, name, to, deletes ? name : ct_file_name(change->target)) &&
            ct_kernel_sync(to);
    }
    ct_close_quietly(to);
    ct_close_quietly(from);
    return moved;
}

static bool apply(Batch *batch, const Change *change) {
    return mark_or_check_owner(batch, change) &&
           (has_content(change) ? place_content(batch, change) : move(batch, change));
}

/* ---- The plan ---- */

/* Whether the error is a conflict with the existing files, so that retrying would not help. */
static bool is_conflict(int reason) {
    return reason == ENOENT || reason == EEXIST || reason == ENOTDIR || reason == EISDIR ||
           reason == ELOOP || reason == ENXIO || reason == EACCES || reason == EPERM ||
           reason == EXDEV || reason == EINVAL;
}

static bool report(const Batch *batch, const char *path) {
    return batch->run && ct_fail_path(batch->run, "change", path);
}

/* Moves the content of a change that cannot be made to .history/, so that it is not lost. */
static void keep_unplaced_content(const Batch *batch, const Change *change) {
    Number content = ct_content_name(batch->progress.done);
    int history = exists(batch->folder, content.text) ? make_history(batch, change->path) : -1;
    if (history >= 0)
        ct_kernel_rename_new(batch->folder, content.text, history, ct_file_name(change->path));
    ct_close_quietly(history);
}

/* Four NULs follow `entries`, so that a plan which was cut short is never read past. */
static bool apply_plan(Batch *batch, ct_text entries) {
    const char *at = entries.bytes;
    for (uint64_t index = 0; at < entries.bytes + entries.length; index++) {
        Change change = {.action = (Action)at[0], .own = at[1] == 'o', .path = at + 2};
        change.target = strchr(change.path, '\0') + 1;
        at = strchr(change.target, '\0') + 1;
        if (index < batch->progress.done)
            continue;
        if (!apply(batch, &change)) {
            bool is_permanent = is_conflict(errno);
            report(batch, change.path);
            if (!is_permanent)
                return false;
            keep_unplaced_content(batch, &change);
        }
        batch->progress.done++;
        batch->progress.append_start = -1;
        /* A save needs no record of progress: its staged file is gone once it is done. */
        if (change.action != ACTION_SAVE && !save_progress(batch))
            return report(batch, change.path);
    }
    return sync_saves(batch) || report(batch, STAGING "/" ACTIVE);
}

static bool read_and_apply_plan(Batch *batch) {
    struct stat status;
    unlinkat(batch->folder, DISPOSABLE, 0);
    if (fstat(batch->plan, &status) != 0 ||
        pread(batch->plan, &batch->progress, sizeof(Progress), 0) != sizeof(Progress) ||
        batch->progress.format != PLAN_FORMAT) {
        batch->progress = (Progress){0};
        return errno = EBADMSG, report(batch, STAGING "/" ACTIVE);
    }
    batch->progress.name.text[sizeof(BatchName) - 1] = '\0';
    size_t size = (size_t)status.st_size - sizeof(Progress);
    char *entries = calloc(size + 4, 1);
    bool applied = entries && pread(batch->plan, entries, size, sizeof(Progress)) == (ssize_t)size
                       ? apply_plan(batch, (ct_text){entries, size})
                       : report(batch, STAGING "/" ACTIVE);
    free(entries);
    return applied;
}

/* Finishes the active batch, if there is one. If that fails, the batch gets its own name back, so
 * that it does not block other batches. */
static bool complete_active(ct_run *run, int root, int staging) {
    Batch batch = {.run = run, .root = root};
    batch.folder = ct_open_without_links(staging, ACTIVE, O_RDONLY | O_DIRECTORY);
    batch.plan = batch.folder < 0 ? -1 : ct_open_without_links(batch.folder, PLAN, O_RDWR);
    bool complete = batch.plan >= 0 ? read_and_apply_plan(&batch)
                                    : errno == ENOENT || report(&batch, STAGING "/" ACTIVE);
    ct_close_quietly(batch.plan);
    ct_close_quietly(batch.folder);
    if (complete)
        ct_remove_batch(staging, ACTIVE);
    else
        renameat(staging, ACTIVE, staging, batch.progress.name.text);
    return complete;
}

static bool finish_locked(ct_run *run, int root, int staging, const char *name) {
    complete_active(NULL, root, staging);
    bool is_active = renameat(staging, name, staging, ACTIVE) == 0 ||
                     (errno == ENOENT && ct_restore_batch(root, staging, name));
    /* A batch that is in neither place has been finished already. */
    if (!is_active)
        return errno == ENOENT || ct_fail_path(run, "change", STAGING "/" ACTIVE);
    return complete_active(run, root, staging);
}

bool ct_batch_finish(ct_run *run, const char *root_path, const char *name) {
    int root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int staging = root < 0 ? -1 : ct_open_without_links(root, STAGING, O_RDONLY | O_DIRECTORY);
    bool finished =
        staging >= 0 && ct_lock(staging)
            ? finish_locked(run, root, staging, name)
            : (root >= 0 && errno == ENOENT) || ct_fail_path(run, "open", "the root's " STAGING);
    if (staging >= 0)
        ct_unlock(staging);
    ct_close_quietly(staging);
    ct_close_quietly(root);
    return finished;
}
