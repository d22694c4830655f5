/* The rules for paths under the root, and the one way to open them. */
#ifndef CT_HOST_FILES_PATHS_H
#define CT_HOST_FILES_PATHS_H

#include <string.h>

#include "host/files/files.h"

#define DOCUMENTS "documents"
/* It marks a folder directly under documents/ as one user's own. */
#define OWNER_FILE ".owner"
/* The key of the state that holds the folder which <save_doc_to> chose. */
#define CHOSEN_FOLDER "save_folder"

/* Steps for a look at the disk, which takes a few microseconds. */
enum {
    DISK_STEPS = 1000
};

/* Opens a path that the kernel keeps beneath `folder`, following no link at all: one that stayed
 * under the root could still lead to another user's files. */
int ct_open_plain(int folder, const char *path, int flags);
/* The same from the root, where "" is the root itself. -1 leaves the reason in errno. */
int ct_open_in_root(ct_run *run, const char *path, int flags);
/* As `ct_fail_system`, in words that fit the root's rules. */
bool ct_fail_path(ct_run *run, const char *verb, const char *path);

/* `folder/name`, or one of them if the other is "". NULL on failure, or if either is NULL. */
const char *ct_join_path(ct_run *run, const char *folder, const char *name);
/* The user's `tel`, checked to be one plain name. */
const char *ct_user_tel(ct_run *run);
/* The path of a place, or of the folder `name` in it if that is a string. */
const char *ct_folder_of_spell(ct_run *run, Place place, ct_value name);

/* The name that follows "documents/" in a path; it has no bytes in a path that lies elsewhere. */
ct_text ct_top_name(const char *path);
/* Whether that name is the user's `tel`. */
bool ct_is_own(ct_run *run, const char *path);
/* Whether that name is another user's folder. */
bool ct_is_foreign(ct_run *run, const char *path);
/* Fails if it is. */
bool ct_check_owner(ct_run *run, const char *path);
/* Fails for the names that only the host may write. */
bool ct_check_writable_name(ct_run *run, const char *path);
/* Such a name could not be one line of a list. */
bool ct_has_control_character(ct_text name);

static inline ct_text text_of(const char *string) {
    return (ct_text){string, strlen(string)};
}

static inline bool same_text(ct_text left, ct_text right) {
    return left.length == right.length &&
           (!left.length || !memcmp(left.bytes, right.bytes, left.length));
}

static inline bool holds_text(ct_text text, ct_text part) {
    return !part.length || memmem(text.bytes, text.length, part.bytes, part.length);
}

static inline bool is_given(ct_value value) {
    return ct_type_of(value) == CT_STRING;
}

/* A string for checked text that outlives it, such as a path. */
static inline ct_value borrowed(ct_text text) {
    return ct_borrow(text.bytes, text.length, false);
}

#endif
