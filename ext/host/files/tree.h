/* The tree as a run sees it: the disk, with the run's pending changes laid over it. */
#ifndef CT_HOST_FILES_TREE_H
#define CT_HOST_FILES_TREE_H

#include "ext/host/files/batch.h"
#include "ext/host/files/paths.h"

/* Each is one bit, so that several make a set. */
typedef enum Kind {
    KIND_ABSENT = 1,
    KIND_FILE = 2,
    KIND_FOLDER = 4,
    KIND_REFUSED = 8, /* a link, a device, or what cannot be reached: errno says which */
} Kind;

Kind ct_kind_at(ct_run *run, const char *path);
/* Fails, with `verb` in the message, unless the path is of a kind in the set `wanted`. Name every
 * kind that will do: a parallel run can make or remove the path between two calls. */
bool ct_expect_kind(ct_run *run, const char *path, unsigned wanted, const char *verb);
/* Fails unless the system will let the path be written: made, replaced or moved. */
bool ct_check_access(ct_run *run, const char *path);

/* A folder's names, as a sorted list: of its files and subfolders, or if `deep` the paths from it
 * of all files below. It leaves out dot files, links and other users' folders. */
ct_value ct_list_folder(ct_run *run, const char *path, bool deep);
/* A sorted copy of a list of strings, with none twice. */
ct_value ct_sorted_names(ct_run *run, ct_value names);

typedef struct Undo Undo;

/* Makes a change visible in the tree. The change must last until the render ends. `*undo` receives
 * the steps that undo it, even on failure. */
bool ct_tree_apply(ct_run *run, const Change *change, const Undo **undo);
/* Changes must be undone newest first. */
void ct_tree_undo(const Undo *undo);

#endif
