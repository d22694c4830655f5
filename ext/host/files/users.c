/* Which folder under documents/ is the user's, and which ones belong to other users.
 *
 * A `tel` that is a phone or student number is the name of its folder, as such names are never
 * shared. Any other `tel` could also be a shared folder's name, so its folder is ".user-<tel>".
 * No spell can make that name for someone else, because none writes a name that starts with a dot.
 * If documents/<tel>/ already has an owner file, that folder is the user's instead. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "ext/host/files/paths.h"
#include "ext/host/system.h"

#define USER_PREFIX ".user-"

enum {
    /* Mobile and student numbers have at least this many. */
    PERSONAL_DIGITS = 9,
};

typedef struct FolderName {
    char text[NAME_MAX + 1];
} FolderName;

/* ---- The tel ---- */

/* A string, or undefined. A number in a state file is often left unquoted. */
static ct_value given_tel(ct_run *run) {
    ct_value tel = ct_get(run, ct_get(run, ct_state(run), "user"), "tel");
    if (ct_type_of(tel) == CT_INTEGER || ct_type_of(tel) == CT_BIG_INTEGER)
        tel = ct_to_string(run, tel);
    return ct_is_string(tel) && ct_text_of(tel).length ? tel : ct_undefined();
}

bool ct_has_user(ct_run *run) {
    return ct_is_string(given_tel(run));
}

bool ct_is_user_tel(ct_run *run, ct_text name) {
    ct_value tel = given_tel(run);
    return ct_is_string(tel) && ct_same_text(name, ct_text_of(tel));
}

const char *ct_user_tel(ct_run *run) {
    ct_value tel = given_tel(run);
    if (!ct_is_string(tel))
        return ct_fail(run, "there is no user: the state has no user.tel"), NULL;
    ct_text text = ct_text_of(tel);
    if (text.length > NAME_MAX || text.bytes[0] == '.' || contains_text(text, ct_ctext("/")) ||
        ct_has_control_character(text))
        return ct_fail(run, "the state's user.tel cannot be the name of a folder"), NULL;
    return ct_to_cstring(run, tel);
}

/* ---- The user's folder ---- */

/* `name` is a part of a path, so a slash or a NUL follows it. */
static bool is_personal_number(ct_text name) {
    size_t sign = name.bytes[0] == '+', digits = strspn(name.bytes + sign, "0123456789");
    return digits >= PERSONAL_DIGITS && sign + digits == name.length;
}

/* A folder that cannot be searched counts as having one, so that it is never taken for shared. A
 * symbolic link does not count, because opening a path through it fails anyway. */
static bool has_owner_file(ct_run *run, ct_text name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, DOCUMENTS "/%.*s/" OWNER_FILE, (int)name.length, name.bytes);
    int descriptor = ct_open_in_root(run, path, O_PATH | O_NOFOLLOW);
    ct_close_quietly(descriptor);
    return descriptor >= 0 || (errno != ENOENT && errno != ENOTDIR && errno != ELOOP);
}

/* Whether documents/ has an entry of exactly this name. Opening the name would not tell: on a file
 * system that ignores case, "ALICE" opens the folder of the user "alice". */
static bool has_exact_entry(ct_run *run, const char *name) {
    int descriptor = ct_open_in_root(run, DOCUMENTS, O_RDONLY | O_DIRECTORY);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        ct_close_quietly(descriptor);
        return ct_fail_path(run, "open", DOCUMENTS);
    }
    const struct dirent *entry = readdir(folder);
    while (entry && strcmp(entry->d_name, name) != 0)
        entry = readdir(folder);
    bool found = entry != NULL;
    closedir(folder);
    return found;
}

/* Capitals and non-ASCII bytes are percent-encoded too, so that two users' folders differ even on
 * a file system that ignores case or normalizes Unicode. False if the name would be too long. */
static bool encode_tel(const char *tel, FolderName *name) {
    size_t length = (size_t)snprintf(name->text, sizeof name->text, USER_PREFIX);
    for (; *tel && length < sizeof name->text; tel++) {
        bool is_plain = strchr("abcdefghijklmnopqrstuvwxyz0123456789+-._@", *tel);
        length += (size_t)snprintf(name->text + length, sizeof name->text - length,
                                   is_plain ? "%c" : "%%%02X", (unsigned char)*tel);
    }
    return length < sizeof name->text;
}

const char *ct_user_folder_name(ct_run *run) {
    static const char key;
    FolderName *cached = ct_slot(run, &key, sizeof *cached), name;
    if (!cached || *cached->text)
        return cached ? cached->text : NULL;
    const char *tel = ct_user_tel(run);
    if (!tel)
        return NULL;
    if (is_personal_number(ct_ctext(tel)) ||
        (has_owner_file(run, ct_ctext(tel)) && has_exact_entry(run, tel)))
        snprintf(name.text, sizeof name.text, "%s", tel);
    else if (!encode_tel(tel, &name))
        ct_fail(run, "the state's user.tel is too long for the name of a folder");
    if (ct_has_failed(run))
        return NULL;
    *cached = name;
    return cached->text;
}

const char *ct_expand_tel(ct_run *run, const char *path) {
    ct_text top = path ? ct_top_name(path) : (ct_text){0};
    if (!top.bytes || !ct_is_user_tel(run, top))
        return path;
    const char *rest = top.bytes + top.length;
    return ct_join_path(run, ct_join_path(run, DOCUMENTS, ct_user_folder_name(run)),
                        rest + (*rest == '/'));
}

/* ---- Whose a path is ---- */

ct_text ct_top_name(const char *path) {
    if (strncmp(path, DOCUMENTS "/", sizeof DOCUMENTS) != 0)
        return (ct_text){0};
    return (ct_text){path + sizeof DOCUMENTS, strcspn(path + sizeof DOCUMENTS, "/")};
}

bool ct_is_own(ct_run *run, const char *path) {
    ct_text top = ct_top_name(path);
    const char *own = top.bytes && ct_has_user(run) ? ct_user_folder_name(run) : NULL;
    return own && ct_same_text(top, ct_ctext(own));
}

bool ct_is_other_users(ct_run *run, const char *path) {
    ct_text top = ct_top_name(path);
    return top.bytes && !ct_is_own(run, path) &&
           (is_personal_number(top) || strncmp(top.bytes, USER_PREFIX, strlen(USER_PREFIX)) == 0 ||
            has_owner_file(run, top));
}

bool ct_check_owner(ct_run *run, const char *path) {
    if (ct_is_other_users(run, path))
        ct_fail(run, "%s is closed: that folder is another user's", path);
    return !ct_has_failed(run);
}
