#include "ext/host/files/changes.h"

#include <limits.h>
#include <stdlib.h>

#include "ext/host/system.h"

/* The steps charged for each part of a changed path, as the commit may have to make that folder. */
enum {
    STEPS_PER_PART = 5 * DISK_STEPS
};

typedef struct Pending {
    Change change;
    struct Pending *older, **newest;
    const Undo *undo;
    /* These are set on the last change of a batch, once the batch is on disk. */
    BatchName batch;
    int batch_lock; /* a descriptor, or -1 */
} Pending;

/* ---- The commit ---- */

static ct_value prepare(ct_run *run, void *data);
static void discard(ct_run *run, void *data);

static const ct_staging staging = {
    .finisher = FILE_FINISHER, .prepare = prepare, .discard = discard};

static Pending **newest(ct_run *run) {
    return ct_slot(run, &staging, sizeof(Pending *));
}

static void release_batch(void *data) {
    Pending *pending = data;
    ct_close_quietly(pending->batch_lock);
    pending->batch_lock = -1;
}

/* Called for every change. Only the call for the last one does anything: it writes all the changes
 * that are not yet on disk as one batch. */
static ct_value prepare(ct_run *run, void *data) {
    Pending *last = data, *first = last;
    if (last->change.next)
        return ct_undefined();
    while (first->older && !*first->older->batch.text)
        first = first->older;

    /* The record needs an absolute path: a process in another working folder may finish it. */
    char root[PATH_MAX];
    if (!realpath(ct_host_of(run)->root, root))
        return ct_fail_system(run, "open", "the root folder"), ct_bare(CT_FAILED);
    last->batch_lock = ct_batch_prepare(run, root, &first->change, &last->batch);
    /* Deferred too, because this run's finisher is not called if another run gets there first. */
    if (last->batch_lock < 0 || !ct_defer(run, release_batch, last))
        return ct_bare(CT_FAILED);
    ct_value record = ct_map(run);
    ct_set(run, record, "root", ct_cstring(run, root));
    ct_set(run, record, "batch", ct_cstring(run, last->batch.text));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : record;
}

static void discard(ct_run *run, void *data) {
    Pending *pending = data;
    ct_tree_undo(pending->undo);
    if (pending->older)
        pending->older->change.next = NULL;
    *pending->newest = pending->older;
    if (*pending->batch.text)
        ct_batch_discard(ct_host_of(run)->root, pending->batch.text);
    release_batch(pending);
}

ct_value ct_finish_files(ct_run *run, const ct_value *args) {
    const char *root = ct_to_cstring(run, ct_get(run, args[0], "root"));
    const char *batch = ct_to_cstring(run, ct_get(run, args[0], "batch"));
    Pending **own = newest(run);
    if (!root || !batch || !own)
        return ct_bare(CT_FAILED);
    if (!*batch || batch[strspn(batch, "0123456789abcdef-")])
        return ct_fail_as(run, CT_ERROR_DATA, "the store's record of staged files is damaged");
    ct_batch_finish(run, root, batch);
    if (*own && strcmp((*own)->batch.text, batch) == 0)
        release_batch(*own);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_none();
}

/* ---- Staging ---- */

static const char *copy_of(ct_run *run, ct_text text) {
    char *copy = ct_spend(run, text.length / 16) ? ct_allocate(run, text.length + 1) : NULL;
    if (copy)
        *(char *)mempcpy(copy, text.length ? text.bytes : "", text.length) = '\0';
    return copy;
}

static uint64_t count_parts(const char *path) {
    uint64_t count = *path != '\0';
    for (; *path; path++)
        count += *path == '/';
    return count;
}

static bool stage(ct_run *run, Change change) {
    Pending **slot = newest(run), *pending = ct_allocate(run, sizeof *pending);
    change.own = ct_is_own(run, change.path);
    change.path = copy_of(run, ct_ctext(change.path));
    change.target = copy_of(run, ct_ctext(change.target ? change.target : ""));
    change.content.bytes = copy_of(run, change.content);
    if (!slot || !pending || !change.path || !change.target || !change.content.bytes ||
        !ct_spend(run, STEPS_PER_PART * (count_parts(change.path) + count_parts(change.target))))
        return false;

    *pending = (Pending){.change = change, .older = *slot, .newest = slot, .batch_lock = -1};
    if (pending->older)
        pending->older->change.next = &pending->change;
    *slot = pending;
    return ct_stage_work(run, &staging, pending) &&
           ct_tree_apply(run, &pending->change, &pending->undo);
}

static bool add_file_event(ct_run *run, const char *action, const char *path) {
    return ct_event(run, "file", "action", ct_cstring(run, action), "path", ct_cstring(run, path),
                    NULL);
}

static bool may_change(ct_run *run, const char *path, unsigned kinds, const char *verb) {
    return path && ct_check_writable_name(run, path) && ct_expect_kind(run, path, kinds, verb) &&
           ct_check_access(run, path);
}

static bool write_content(ct_run *run, Action action, const char *path, ct_text content) {
    if (!path)
        return false;
    /* Saving to documents/<tel> would otherwise put a file where the user's folder belongs. */
    if (ct_is_own(run, path) && ct_file_name(path) == ct_top_name(path).bytes)
        return !ct_failed(ct_fail(run, "cannot write %s: it is the user's folder", path));
    return may_change(run, path, KIND_FILE | KIND_ABSENT, "write") &&
           stage(run, (Change){.action = action, .path = path, .content = content});
}

/* The last entry of a node's `files` must be the file saved most recently. So a path is added again
 * unless it is already last. */
static bool add_to_node(ct_run *run, const char *path) {
    ct_value node = ct_current_node(run), name = ct_cstring(run, path);
    const char *key = ct_to_cstring(run, node);
    ct_value files =
        ct_get(run, ct_get(run, ct_get(run, ct_state(run), "nodes"), key ? key : ""), "files");
    if (ct_is_list(files) && ct_equal(run, ct_item(run, files, ct_integer(-1)), name))
        return true;
    return !ct_has_failed(run) && ct_change(run, CT_APPEND, name, "nodes.*.files", node);
}

bool ct_file_save(ct_run *run, const char *path, ct_text content) {
    return write_content(run, ACTION_SAVE, path, content) && add_file_event(run, "save", path) &&
           add_to_node(run, path);
}

ct_text *ct_file_last_saved(ct_run *run) {
    return &(*newest(run))->change.content;
}

bool ct_file_append(ct_run *run, const char *path, ct_text content) {
    return write_content(run, ACTION_APPEND, path, content) && add_file_event(run, "append", path);
}

bool ct_file_copy(ct_run *run, const char *source, const char *path) {
    ct_text content = path ? ct_file_read(run, source) : (ct_text){0};
    return content.bytes && write_content(run, ACTION_SAVE, path, content) &&
           add_file_event(run, "copy", path);
}

bool ct_file_delete(ct_run *run, const char *path, Kind kind) {
    return may_change(run, path, kind, "delete") &&
           stage(run, (Change){.action = ACTION_DELETE, .path = path}) &&
           add_file_event(run, "delete", path);
}

bool ct_file_rename(ct_run *run, const char *path, const char *target) {
    if (!path || !target)
        return false;
    if (strncmp(target, path, strlen(path)) == 0 && target[strlen(path)] == '/')
        return !ct_failed(ct_fail(run, "cannot move %s into itself", path));
    return may_change(run, path, KIND_FILE | KIND_FOLDER, "rename") &&
           may_change(run, target, KIND_ABSENT, "make") &&
           stage(run, (Change){.action = ACTION_RENAME, .path = path, .target = target}) &&
           ct_event(run, "file", "action", ct_cstring(run, "rename"), "path",
                    ct_cstring(run, target), "from", ct_cstring(run, path), NULL);
}
