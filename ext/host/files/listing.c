/* The names in a folder: those on disk that the run has not changed, and those that it has made. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "ext/host/files/node.h"
#include "ext/host/system.h"

enum {
    ENTRY_STEPS = 200
};

/* Each is a list of names. */
typedef struct Contents {
    ct_value files, folders;
} Contents;

static int compare_names(const void *left_value, const void *right_value) {
    ct_text left = ct_text_of(*(const ct_value *)left_value);
    ct_text right = ct_text_of(*(const ct_value *)right_value);
    int order =
        memcmp(left.bytes, right.bytes, left.length < right.length ? left.length : right.length);
    return order ? order : (left.length > right.length) - (left.length < right.length);
}

ct_value ct_sorted_names(ct_run *run, ct_value names) {
    ct_items items = ct_items_of(run, names);
    ct_value *values = ct_allocate(run, (items.count + 1) * sizeof *values), sorted = ct_list(run);
    if (!values || !ct_spend(run, items.count * ENTRY_STEPS))
        return ct_bare(CT_FAILED);
    for (size_t i = 0; i < items.count; i++)
        values[i] = items.values[i];
    qsort(values, items.count, sizeof *values, compare_names);
    for (size_t i = 0; i < items.count; i++)
        if (i == 0 || compare_names(&values[i - 1], &values[i]) != 0)
            ct_append(run, sorted, values[i]);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : sorted;
}

static void add(ct_run *run, const Contents *contents, Kind kind, ct_value name) {
    if (kind == KIND_FILE || kind == KIND_FOLDER)
        ct_append(run, kind == KIND_FILE ? contents->files : contents->folders, name);
}

static Kind kind_of_entry(DIR *folder, const struct dirent *entry) {
    struct stat status;
    int type = entry->d_type;
    if (type == DT_UNKNOWN &&
        fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    return type == DT_REG ? KIND_FILE : type == DT_DIR ? KIND_FOLDER : KIND_REFUSED;
}

/* Leaves out names that are not UTF-8 or hold a control character, as no spell accepts them. */
static void add_from_disk(ct_run *run, const char *path, const Node *node,
                          const Contents *contents) {
    int descriptor = ct_open_in_root(run, node->disk_path, O_RDONLY | O_DIRECTORY);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder) {
        ct_close_quietly(descriptor);
        if (errno != ENOENT)
            ct_fail_path(run, "list", path);
        return;
    }
    for (const struct dirent *entry; ct_spend(run, ENTRY_STEPS) && (entry = readdir(folder));) {
        ct_text text = ct_ctext(entry->d_name);
        if (text.bytes[0] == '.' || ct_has_control_character(text))
            continue;
        ct_value name = ct_mended_string(run, text.bytes, text.length);
        if (ct_is_string(name) && ct_same_text(ct_text_of(name), text) &&
            !ct_pending_entry(run, node, text))
            add(run, contents, kind_of_entry(folder, entry), name);
    }
    closedir(folder);
}

static Contents contents_of(ct_run *run, const char *path) {
    Contents contents = {ct_list(run), ct_list(run)};
    Node node = ct_node_at(run, path);
    if (node.kind == KIND_REFUSED)
        ct_fail_path(run, "list", path);
    if (node.kind == KIND_FOLDER && node.disk_path)
        add_from_disk(run, path, &node, &contents);
    ct_entries made =
        ct_is_mapping(node.entries) ? ct_entries_of(run, node.entries) : (ct_entries){0};
    for (size_t i = 0; i < made.count && ct_spend(run, ENTRY_STEPS); i++) {
        const Node *entry = ct_pending_entry(run, &node, ct_text_of(made.values[i].key));
        add(run, &contents, entry ? entry->kind : KIND_ABSENT, made.values[i].key);
    }
    return contents;
}

/* Adds a folder's entries to `names`, as their paths without the first `start` bytes. */
static void gather(ct_run *run, const char *path, size_t start, bool deep, ct_value names) {
    bool is_top = strcmp(path, DOCUMENTS) == 0;
    Contents contents = contents_of(run, path);
    ct_items files = ct_items_of(run, contents.files), folders = ct_items_of(run, contents.folders);
    for (size_t i = 0; i < files.count + folders.count && !ct_has_failed(run); i++) {
        bool is_file = i < files.count;
        ct_value name = is_file ? files.values[i] : folders.values[i - files.count];
        const char *inner = ct_join_path(run, path, ct_to_cstring(run, name));
        if (!inner || (is_top && (ct_is_own(run, inner) || ct_is_other_users(run, inner))))
            continue;
        if (is_file || !deep)
            ct_append(run, names, ct_borrow_text(ct_ctext(inner + start)));
        else
            gather(run, inner, start, deep, names);
    }
}

/* It is listed under the user's tel, whatever its name on disk, because spells take that name. */
static void add_user_folder(ct_run *run, ct_value names) {
    const char *folder = ct_path_in_place(run, PLACE_PERSONAL, ct_undefined());
    if (folder && ct_kind_at(run, folder) == KIND_FOLDER)
        ct_append(run, names, ct_cstring(run, ct_user_tel(run)));
}

ct_value ct_list_folder(ct_run *run, const char *path, bool deep) {
    ct_value names = ct_list(run);
    gather(run, path, strlen(path) + 1, deep, names);
    if (strcmp(path, DOCUMENTS) == 0 && ct_has_user(run))
        add_user_folder(run, names);
    /* The folder may have become personal during the listing. Its owner file is made before any
     * other, so checking afterwards is enough. */
    return ct_check_owner(run, path) ? ct_sorted_names(run, names) : ct_bare(CT_FAILED);
}
