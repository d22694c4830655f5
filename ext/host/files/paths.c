#include "ext/host/files/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "ext/host/system.h"

#define ACCESS_LIST "访问权限.txt"

enum {
    /* It leaves room within PATH_MAX for a place, and for the copy under .history/. */
    LONGEST_NAME = 1024,
};

/* ---- Opening ---- */

int ct_open_without_links(int folder, const char *path, int flags) {
    return ct_open_resolving(folder, *path ? path : ".", flags, PATH_WITHOUT_LINKS);
}

int ct_open_in_root(ct_run *run, const char *path, int flags) {
    ct_spend(run, DISK_STEPS);
    int root = open(ct_host_of(run)->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int descriptor = root < 0 ? -1 : ct_open_without_links(root, path, flags);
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
        return !ct_failed(ct_fail_setting(run, CT_ERROR_RUNTIME, "root",
                                          "file spells need a root folder; {setting} gives one"));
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
        if (ct_same_text(text, ct_ctext("..")))
            fault = "holds '..'; give a path within the folder";
        else if (text.length > NAME_MAX)
            fault = "has a part of over 255 bytes";
        else if (!ct_same_text(text, ct_ctext(".")))
            end = mempcpy(end == plain ? end : stpcpy(end, "/"), part, text.length);
    }
    *end = '\0';
    return fault ? (ct_fail(run, "the path '%s' %s", given, fault), NULL) : plain;
}

bool ct_check_writable_name(ct_run *run, const char *path) {
    /* The name of the user's own folder may start with a dot. */
    ct_text top = ct_top_name(path);
    const char *checked = ct_is_own(run, path) ? top.bytes + top.length : path;
    if (strstr(checked, "/."))
        ct_fail(run, "cannot change %s: names that start with a dot are reserved", path);
    for (const char *part = checked; *part; part += strspn(part, "/")) {
        ct_text name = {part, strcspn(part, "/")};
        if (name.length == strlen(ACCESS_LIST) && !strncasecmp(part, ACCESS_LIST, name.length))
            ct_fail(run, "cannot change %s: only the host writes an access list", path);
        part += name.length;
    }
    return !ct_has_failed(run);
}

/* ---- Places ---- */

/* Whether a normalized path is that folder, or lies below it. */
static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

bool ct_is_from_root(ct_value name) {
    return ct_is_string(name) && ct_text_starts_with(ct_text_of(name), DOCUMENTS "/");
}

static const char *place_path(ct_run *run, Place place) {
    if (place == PLACE_PERSONAL)
        return ct_join_path(run, DOCUMENTS, ct_user_folder_name(run));
    if (place == PLACE_CHOSEN)
        return ct_path_in_place(run, PLACE_SHARED, ct_get(run, ct_state(run), CHOSEN_FOLDER));
    return place == PLACE_SKILLS ? "skills/skills" : place == PLACE_UPLOADS ? "uploads" : DOCUMENTS;
}

/* Reads a normalized name that is within documents/ as a path from the root. A doubled
 * "documents/documents/" counts once, unless the second one is the user's tel. */
static const char *path_from_root(ct_run *run, const char *name) {
    for (ct_text top = ct_top_name(name);
         ct_same_text(top, ct_ctext(DOCUMENTS)) && !ct_is_user_tel(run, top);
         top = ct_top_name(name))
        name = top.bytes;
    return ct_expand_tel(run, name);
}

/* For the spells that reach all of documents/. */
static const char *shared_path(ct_run *run, Place place, ct_value name, const char *plain) {
    /* This is what "documents/<my_tel>/a" becomes without a user. It must not be saved as shared.
     */
    if (ct_is_from_root(name) && ct_text_starts_with(ct_text_of(name), DOCUMENTS "//") &&
        !ct_user_tel(run))
        return NULL;
    if (is_within(plain, DOCUMENTS))
        return path_from_root(run, plain);
    const char *folder = place_path(run, place), *path = ct_join_path(run, folder, plain);
    return folder && strcmp(folder, DOCUMENTS) == 0 ? ct_expand_tel(run, path) : path;
}

/* For the spells that stay in one folder. A path from the root must lead into that folder. */
static const char *confined_path(ct_run *run, Place place, ct_value name, const char *plain) {
    const char *folder = place_path(run, place);
    if (!folder || place == PLACE_UPLOADS || !ct_is_from_root(name))
        return ct_join_path(run, folder, plain);
    const char *path = path_from_root(run, plain);
    if (!path || is_within(path, folder))
        return path;
    ct_fail(run, "%s is outside %s, the folder of this spell; for a subfolder of it, write ./%s",
            path, folder, plain);
    return NULL;
}

static bool is_shared(Place place) {
    return place == PLACE_SHARED || place == PLACE_CHOSEN;
}

const char *ct_path_in_place(ct_run *run, Place place, ct_value name) {
    const char *plain = ct_is_string(name) ? normalize(run, name) : "";
    if (!plain || !check_root(run))
        return NULL;
    const char *path = is_shared(place) ? shared_path(run, place, name, plain)
                                        : confined_path(run, place, name, plain);
    return path && ct_check_owner(run, path) ? path : NULL;
}

const char *ct_file_path(ct_run *run, Place place, ct_value name) {
    const char *plain = ct_is_string(name) ? normalize(run, name) : "";
    if (plain && !*plain)
        return ct_fail(run, "the name is empty; give that of a file or a subfolder"), NULL;
    const char *path = plain ? ct_path_in_place(run, place, name) : NULL;
    const char *top = path ? place_path(run, is_shared(place) ? PLACE_SHARED : place) : NULL;
    if (top && strcmp(path, top) == 0)
        return ct_fail(run, "%s is the whole folder; name a file or a subfolder in it", path), NULL;
    return top ? path : NULL;
}

ct_value ct_uploads(ct_run *run) {
    ct_value listed = ct_get(run, ct_state(run), "uploads"), paths = ct_list(run);
    ct_items names =
        check_root(run) && ct_is_list(listed) ? ct_items_of(run, listed) : (ct_items){0};
    for (size_t i = 0; i < names.count && !ct_has_failed(run); i++) {
        if (!ct_is_string(names.values[i]))
            return ct_fail(run, "each of the state's uploads must be a path, not %s",
                           ct_type_name(names.values[i]));
        const char *path = ct_file_path(run, PLACE_UPLOADS, names.values[i]);
        if (path)
            ct_append(run, paths, ct_borrow_text(ct_ctext(path)));
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : paths;
}
