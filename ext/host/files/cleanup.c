/* Removing batches from .staging/, including those that crashed runs left there.
 *
 * A run holds a lock on its batch's folder for as long as it needs it, so a folder that can be
 * locked has been abandoned. If no store can have committed it, it is deleted. Otherwise only its
 * store knows, and any number of stores may share a root. Such a batch is moved to .history/, from
 * where `ct_restore_batch` takes it back if a store does ask for it to be finished. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "ext/host/files/paths.h"
#include "ext/host/files/plan.h"
#include "ext/host/system.h"

/* Added to a batch's name in .history/. */
#define UNFINISHED "-unfinished"

static DIR *open_entries(int parent, const char *name) {
    int folder = ct_open_without_links(parent, name, O_RDONLY | O_DIRECTORY);
    DIR *entries = folder < 0 ? NULL : fdopendir(folder);
    if (!entries)
        ct_close_quietly(folder);
    return entries;
}

void ct_remove_batch(int staging, const char *name) {
    DIR *entries = open_entries(staging, name);
    if (!entries)
        return;
    /* The plan is removed first, so that a half-removed batch is never applied. */
    unlinkat(dirfd(entries), PLAN, 0);
    for (const struct dirent *entry; (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    closedir(entries);
    unlinkat(staging, name, AT_REMOVEDIR);
}

void ct_batch_discard(const char *root_path, const char *name) {
    int root = open(root_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int staging = root < 0 ? -1 : ct_open_without_links(root, STAGING, O_PATH | O_DIRECTORY);
    if (staging >= 0)
        ct_remove_batch(staging, name);
    ct_close_quietly(staging);
    ct_close_quietly(root);
}

static void move_to_history(int root, int staging, const char *name) {
    char kept[NAME_MAX + sizeof UNFINISHED];
    snprintf(kept, sizeof kept, "%s" UNFINISHED, name);
    int history = ct_make_folders(root, HISTORY, strlen(HISTORY));
    if (history >= 0)
        renameat(staging, name, history, kept);
    ct_close_quietly(history);
}

bool ct_restore_batch(int root, int staging, const char *name) {
    char kept[NAME_MAX + sizeof UNFINISHED];
    snprintf(kept, sizeof kept, "%s" UNFINISHED, name);
    int history = ct_open_without_links(root, HISTORY, O_PATH | O_DIRECTORY);
    bool restored = history >= 0 && renameat(history, kept, staging, ACTIVE) == 0;
    ct_close_quietly(history);
    return restored;
}

static bool may_be_committed(int batch) {
    return faccessat(batch, DISPOSABLE, F_OK, 0) != 0 &&
           (faccessat(batch, PLAN, F_OK, 0) == 0 || errno != ENOENT);
}

static void clear_if_abandoned(int root, int staging, const char *name) {
    int batch = ct_open_without_links(staging, name, O_RDONLY | O_DIRECTORY);
    if (batch >= 0 && flock(batch, LOCK_EX | LOCK_NB) == 0) {
        if (may_be_committed(batch))
            move_to_history(root, staging, name);
        else
            ct_remove_batch(staging, name);
        ct_unlock(batch);
    }
    ct_close_quietly(batch);
}

void ct_clear_abandoned_batches(int root, int staging) {
    DIR *entries = open_entries(staging, "");
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.' && strcmp(entry->d_name, ACTIVE) != 0)
            clear_if_abandoned(root, staging, entry->d_name);
    closedir(entries);
}
