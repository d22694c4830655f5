#include "host/files/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <unistd.h>

#include "host/system.h"

enum {
    /* It leaves room within PATH_MAX for a place, and for the copy under .history/. */
    LONGEST_NAME = 1024,
    /* Mobile and student numbers have at least this many. */
    PERSONAL_DIGITS = 9,
};

/* ---- Opening ---- */

int ct_open_plain(int folder, const char *path, int flags) {
    return ct_open_resolving(folder, *path ? path : ".", flags, RESOLVE_NO_SYMLINKS);
}

int ct_open_in_root(ct_run *run, const char *path, int flags) {
    ct_spend(run, DISK_STEPS);
    int root = open(ct_host_of(run)->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int descriptor = root < 0 ? -1 : ct_open_plain(root, path, flags);
    ct_close_quietly(root);
    return descriptor;
}

bool ct_fail_path(ct_run *run, const char *verb, const char *path) {
    const char *reason = errno == ELOOP    ? "it is a link or lies behind one, and none is followed"
                         : errno == EXDEV  ? "it is not on the root's file system"
                         : errno == ENOENT ? "it does not exist"
                         : errno == EEXIST ? "it already exists"
                         : errno == EISDIR ? "it is a folder"
                         : errno == ENOTDIR ? "a file is where a folder should be"
                         : errno == ENXIO   ? "it is neither a plain file nor a folder"
                                            : NULL;
    if (!reason)
        return ct_fail_system(run, verb, path);
    ct_fail_as(run, CT_ERROR_DATA, "cannot %s %s: %s", verb, path, reason);
    return false;
}

bool ct_has_root(ct_run *run) {
    return ct_host_of(run)->root != NULL;
}

static bool check_root(ct_run *run) {
    if (!ct_has_root(run))
        return !ct_failed(ct_fail(run, "file spells need a root folder; --root gives one"));
    int root = ct_open_in_root(run, "", O_PATH);
    ct_close_quietly(root);
    return root >= 0 || ct_fail_system(run, "open", "the root folder");
}

/* ---- Names ---- */

bool ct_has_control_character(ct_text name) {
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.bytes[i] < ' ' || name.bytes[i] == '\x7f')
            return true;
    return false;
}

const char *ct_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *ct_join_path(ct_run *run, const char *folder, const char *name) {
    if (!folder || !name)
        return NULL;
    char *path = ct_allocate(run, strlen(folder) + strlen(name) + 2);
    if (path)
        stpcpy(stpcpy(stpcpy(path, folder), *folder && *name ? "/" : ""), name);
    return path;
}

static const char *fault_in_name(ct_text name) {
    if (name.length > LONGEST_NAME)
        return "a path can have at most 1024 bytes";
    return ct_has_control_character(name) ? "a path cannot hold a line break or another control "
                                            "character"
                                          : NULL;
}

/* The name without empty and `.` parts; NULL if it could leave its folder. */
static const char *normalize(ct_run *run, ct_value name) {
    const char *fault = fault_in_name(ct_text_of(name));
    if (fault)
        return ct_fail(run, "%s", fault), NULL;
    const char *given = ct_to_cstring(run, name);
    char *plain = given ? ct_allocate(run, strlen(given) + 1) : NULL, *end = plain;
    if (!plain)
        return NULL;

    fault = *given == '/' ? "is absolute; give a path within the folder" : NULL;
    for (const char *part = given; *(part += strspn(part, "/")); part += strcspn(part, "/")) {
        ct_text text = {part, strcspn(part, "/")};
        if (same_text(text, text_of("..")))
            fault = "holds '..'; give a path within the folder";
        else if (text.length > NAME_MAX)
            fault = "has a part of over 255 bytes";
        else if (!same_text(text, text_of(".")))
            end = mempcpy(end == plain ? end : stpcpy(end, "/"), part, text.length);
    }
    *end = '\0';
    return fault ? (ct_fail(run, "the path '%s' %s", given, fault), NULL) : plain;
}

bool ct_check_writable_name(ct_run *run, const char *path) {
    if (strstr(path, "/."))
        ct_fail(run, "cannot change %s: names that start with a dot are reserved", path);
    for (const char *part = path; *part; part += strspn(part, "/")) {
        ct_text name = {part, strcspn(part, "/")};
        if (same_text(name, text_of("访问权限.txt")))
            ct_fail(run, "cannot change %s: only the host writes an access list", path);
        part += name.length;
    }
    return !ct_has_failed(run);
}

/* ---- Users ---- */

/* A string, or undefined. A number in a state file is often left unquoted. */
static ct_value given_tel(ct_run *run) {
    ct_value tel = ct_get(run, ct_get(run, ct_state(run), "user"), "tel");
    if (ct_type_of(tel) == CT_INTEGER || ct_type_of(tel) == CT_BIG_INTEGER)
        tel = ct_to_string(run, tel);
    return is_given(tel) && ct_text_of(tel).length ? tel : ct_undefined();
}

bool ct_has_user(ct_run *run) {
    return is_given(given_tel(run));
}

const char *ct_user_tel(ct_run *run) {
    ct_value tel = given_tel(run);
    if (!is_given(tel))
        return ct_fail(run, "there is no user: the state has no user.tel"), NULL;
    ct_text text = ct_text_of(tel);
    if (text.length > NAME_MAX || text.bytes[0] == '.' || holds_text(text, text_of("/")) ||
        ct_has_control_character(text))
        return ct_fail(run, "the state's user.tel cannot be the name of a folder"), NULL;
    return ct_to_cstring(run, tel);
}

ct_text ct_top_name(const char *path) {
    if (strncmp(path, DOCUMENTS "/", sizeof DOCUMENTS) != 0)
        return (ct_text){0};
    return (ct_text){path + sizeof DOCUMENTS, strcspn(path + sizeof DOCUMENTS, "/")};
}

bool ct_is_own(ct_run *run, const char *path) {
    ct_value tel = given_tel(run);
    return is_given(tel) && same_text(ct_top_name(path), ct_text_of(tel));
}

bool ct_is_foreign(ct_run *run, const char *path) {
    ct_text name = ct_top_name(path);
    if (!name.bytes || ct_is_own(run, path))
        return false;
    if (name.length >= PERSONAL_DIGITS && strspn(name.bytes, "0123456789") == name.length)
        return true;
    char marker[PATH_MAX];
    snprintf(marker, sizeof marker, DOCUMENTS "/%.*s/" OWNER_FILE, (int)name.length, name.bytes);
    int descriptor = ct_open_in_root(run, marker, O_PATH | O_NOFOLLOW);
    ct_close_quietly(descriptor);
    /* What cannot be looked into is closed. A link is refused when the path is opened. */
    return descriptor >= 0 || (errno != ENOENT && errno != ENOTDIR && errno != ELOOP);
}

bool ct_check_owner(ct_run *run, const char *path) {
    if (ct_is_foreign(run, path))
        ct_fail(run, "%s is closed: that folder is another user's", path);
    return !ct_has_failed(run);
}

/* ---- Places ---- */

static const char *place_path(ct_run *run, Place place) {
    if (place == PLACE_PERSONAL)
        return ct_join_path(run, DOCUMENTS, ct_user_tel(run));
    if (place == PLACE_CHOSEN)
        return ct_folder_of_spell(run, PLACE_SHARED, ct_get(run, ct_state(run), CHOSEN_FOLDER));
    return place == PLACE_SKILLS ? "skills/skills" : place == PLACE_UPLOADS ? "uploads" : DOCUMENTS;
}

static const char *path_in(ct_run *run, Place place, const char *name) {
    const char *path = name && check_root(run) ? place_path(run, place) : NULL;
    path = ct_join_path(run, path, name);
    return path && ct_check_owner(run, path) ? path : NULL;
}

const char *ct_folder_of_spell(ct_run *run, Place place, ct_value name) {
    return path_in(run, place, is_given(name) ? normalize(run, name) : "");
}

const char *ct_file_path(ct_run *run, Place place, ct_value name) {
    const char *plain = is_given(name) ? normalize(run, name) : "";
    if (plain && !*plain)
        return ct_fail(run, "the name is empty; give that of a file or a subfolder"), NULL;
    return path_in(run, place, plain);
}

ct_value ct_uploads(ct_run *run) {
    ct_value listed = ct_get(run, ct_state(run), "uploads"), paths = ct_list(run);
    ct_items names =
        check_root(run) && ct_is_list(listed) ? ct_items_of(run, listed) : (ct_items){0};
    for (size_t i = 0; i < names.count && !ct_has_failed(run); i++) {
        if (!is_given(names.values[i]))
            return ct_fail(run, "each of the state's uploads must be a path, not %s",
                           ct_type_name(names.values[i]));
        const char *path = ct_file_path(run, PLACE_UPLOADS, names.values[i]);
        if (path)
            ct_append(run, paths, borrowed(text_of(path)));
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : paths;
}
