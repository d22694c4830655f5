/* The rules for paths under the root, and the one way to open them. */
#ifndef CT_HOST_FILES_PATHS_H
#define CT_HOST_FILES_PATHS_H

#include <string.h>

#include "ext/host/files/files.h"

#define DOCUMENTS "documents"
/* It marks a folder directly under documents/ as one user's own. */
#define OWNER_FILE ".owner"
/* The key of the state that holds the folder which <save_doc_to> chose. */
#define CHOSEN_FOLDER "save_folder"

/* The steps charged for one file system call, which takes a few microseconds. */
enum {
    DISK_STEPS = 1000
};

/* Opens a path beneath `folder`. The kernel refuses every symbolic link on the way, since even one
 * that stays under the root could lead to another user's files. */
int ct_open_without_links(int folder, const char *path, int flags);
/* The same from the root, where "" is the root itself. -1 leaves the reason in errno. */
int ct_open_in_root(ct_run *run, const char *path, int flags);
/* As `ct_fail_system`, with clearer messages for the common values of errno. */
bool ct_fail_path(ct_run *run, const char *verb, const char *path);

/* `folder/name`, or one of them if the other is "". NULL on failure, or if either is NULL. */
const char *ct_join_path(ct_run *run, const char *folder, const char *name);
/* Whether a spell's argument starts with "documents/", which makes it a path from the root. */
bool ct_is_from_root(ct_value name);
/* As `ct_file_path`, but the result may be the place itself, as when `name` is empty or undefined.
 */
const char *ct_path_in_place(ct_run *run, Place place, ct_value name);
/* Fails for the names that only the host may write: dot files and access lists. */
bool ct_check_writable_name(ct_run *run, const char *path);
/* Such names are refused, because lists give one name a line. */
bool ct_has_control_character(ct_text name);

/* ---- users.c ---- */

/* The user's `tel`, checked to be one plain name. NULL on failure, as when there is no user. */
const char *ct_user_tel(ct_run *run);
bool ct_is_user_tel(ct_run *run, ct_text name);
/* The name of the user's folder in documents/, which may differ from the `tel`. NULL on failure. */
const char *ct_user_folder_name(ct_run *run);
/* Turns "documents/<tel>/a" into the path of "a" in the user's folder. Other paths stay as they
 * are. NULL on failure, or if `path` is NULL. */
const char *ct_expand_tel(ct_run *run, const char *path);
/* The name that follows "documents/" in a path. Its bytes are NULL for a path that lies elsewhere.
 */
ct_text ct_top_name(const char *path);
/* Whether a path is the user's folder or lies in it. */
bool ct_is_own(ct_run *run, const char *path);
/* Whether a path is another user's folder or lies in one. */
bool ct_is_other_users(ct_run *run, const char *path);
/* Fails if `ct_is_other_users`. */
bool ct_check_owner(ct_run *run, const char *path);

/* ---- Text ---- */

static inline bool contains_text(ct_text text, ct_text part) {
    return !part.length || memmem(text.bytes, text.length, part.bytes, part.length);
}

#endif
