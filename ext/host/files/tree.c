#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/files/node.h"
#include "ext/host/system.h"

struct Undo {
    Slot *slot;
    const Node *node;
    const Undo *older;
};

static const ct_class slot_class = {.name = "slot", .protocol = CT_RECORD};
static const Node absent = {.kind = KIND_ABSENT};

/* ---- Looking ---- */

static Slot *root_slot(ct_run *run) {
    return ct_slot(run, &slot_class, sizeof(Slot));
}

static Slot *find_slot(ct_run *run, const Node *folder, ct_text name) {
    return ct_is_mapping(folder->entries)
               ? ct_self(ct_item(run, folder->entries, ct_borrow_text(name)), &slot_class)
               : NULL;
}

const Node *ct_pending_entry(ct_run *run, const Node *folder, ct_text name) {
    const Slot *slot = find_slot(run, folder, name);
    return slot ? slot->node : NULL;
}

static Node refused(int reason) {
    errno = reason;
    return (Node){.kind = KIND_REFUSED};
}

static Node node_on_disk(ct_run *run, const char *disk_path) {
    if (!disk_path)
        return refused(ENOMEM);
    struct stat status;
    int descriptor = ct_open_in_root(run, disk_path, O_PATH);
    bool found = descriptor >= 0 && fstat(descriptor, &status) == 0;
    ct_close_quietly(descriptor);
    if (!found)
        return errno == ENOENT ? absent : refused(errno);
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return refused(ENXIO);
    return (Node){.kind = S_ISREG(status.st_mode) ? KIND_FILE : KIND_FOLDER,
                  .disk_path = disk_path};
}

static ct_text first_part(const char *path) {
    return (ct_text){path, strcspn(path, "/")};
}

static const char *after_first_part(const char *path) {
    path += strcspn(path, "/");
    return *path ? path + 1 : path;
}

/* Follows `*path` through the pending nodes as far as they go. Returns the last one, and leaves the
 * rest of the path in `*path`. */
static const Node *descend(ct_run *run, const char **path) {
    static const Node bare_root = {.kind = KIND_FOLDER, .disk_path = ""};
    const Slot *root = root_slot(run);
    const Node *node = root && root->node ? root->node : &bare_root, *next;
    for (; **path && (next = ct_pending_entry(run, node, first_part(*path))); node = next)
        *path = after_first_part(*path);
    return node;
}

Node ct_node_at(ct_run *run, const char *path) {
    const Node *node = descend(run, &path);
    if (!*path)
        return *node;
    if (node->kind == KIND_FILE)
        return refused(ENOTDIR);
    return node->disk_path ? node_on_disk(run, ct_join_path(run, node->disk_path, path)) : absent;
}

Kind ct_kind_at(ct_run *run, const char *path) {
    return ct_node_at(run, path).kind;
}

static bool expect(ct_run *run, const char *path, Kind found, unsigned wanted, const char *verb) {
    if (found & wanted)
        return !ct_has_failed(run);
    if (found != KIND_REFUSED)
        errno = found == KIND_ABSENT    ? ENOENT
                : wanted == KIND_ABSENT ? EEXIST
                : found == KIND_FOLDER  ? EISDIR
                                        : ENOTDIR;
    return ct_fail_path(run, verb, path);
}

bool ct_expect_kind(ct_run *run, const char *path, unsigned wanted, const char *verb) {
    return expect(run, path, ct_kind_at(run, path), wanted, verb);
}

bool ct_file_exists(ct_run *run, const char *path) {
    return path && ct_kind_at(run, path) == KIND_FILE;
}

/* ---- Reading ---- */

static ct_text fail_size(ct_run *run, const char *path) {
    const char *what = ct_to_cstring(run, ct_format(run, "the size of %s passes", path));
    if (what)
        ct_fail_limit(run, what, ct_run_limits(run)->file, "file");
    return (ct_text){0};
}

static ct_text read_from_disk(ct_run *run, const char *path, const char *disk_path) {
    struct stat status;
    ct_text content = {0};
    /* Without O_NONBLOCK, a pipe that has just taken the file's place would wait for a writer. */
    int file = ct_open_in_root(run, disk_path, O_RDONLY | O_NONBLOCK);
    if (file < 0 || fstat(file, &status) != 0 || (errno = ENXIO, !S_ISREG(status.st_mode)))
        ct_fail_path(run, "read", path);
    else if ((uint64_t)status.st_size > ct_run_limits(run)->file)
        fail_size(run, path);
    /* The folder may have become personal since the path was checked. Its owner file is made before
     * any other, so checking again after opening is enough. */
    else if (ct_check_owner(run, disk_path) && ct_spend(run, (uint64_t)status.st_size / 8))
        content = ct_read_descriptor(run, file, path, ct_run_limits(run)->file, "file");
    ct_close_quietly(file);
    return content;
}

static ct_text add_pieces(ct_run *run, const char *path, ct_text older, const Piece *pieces) {
    size_t length = older.length, count = 0;
    for (const Piece *piece = pieces; piece; piece = piece->older, count++)
        length += piece->text.length;
    if (length > ct_run_limits(run)->file)
        return fail_size(run, path);
    char *bytes = ct_spend(run, count + length / 16) ? ct_allocate(run, length + 1) : NULL;
    if (!bytes)
        return (ct_text){0};
    memcpy(bytes, older.bytes, older.length);
    char *start = bytes + length;
    for (const Piece *piece = pieces; piece; piece = piece->older)
        memcpy(start -= piece->text.length, piece->text.bytes, piece->text.length);
    return (ct_text){bytes, length};
}

ct_text ct_file_read(ct_run *run, const char *path) {
    Node node = path ? ct_node_at(run, path) : absent;
    if (!path || !expect(run, path, node.kind, KIND_FILE, "read"))
        return (ct_text){0};
    ct_text older = node.disk_path ? read_from_disk(run, path, node.disk_path) : ct_ctext("");
    return older.bytes && node.pieces ? add_pieces(run, path, older, node.pieces) : older;
}

/* ---- Changing ---- */

/* Checks the write permission of the path, if it exists, and of the nearest folder above it that
 * exists. */
static bool is_writable(int root, char *disk_path) {
    for (bool above = false;; above = true) {
        const char *name = *disk_path ? disk_path : ".";
        int found = ct_open_resolving(root, name, O_PATH, PATH_WITHOUT_LINKS | PATH_WITHOUT_MOUNTS);
        ct_close_quietly(found);
        /* Either call can find the path missing, as a parallel run may remove it in between. */
        bool is_allowed = found >= 0 && faccessat(root, name, W_OK, AT_EACCESS) == 0;
        if (!is_allowed && errno != ENOENT)
            return false;
        if ((is_allowed && above) || !*disk_path)
            return true;
        char *slash = strrchr(disk_path, '/');
        *(slash ? slash : disk_path) = '\0';
    }
}

bool ct_check_access(ct_run *run, const char *path) {
    const char *rest = path;
    const Node *node = descend(run, &rest);
    if (!node->disk_path)
        return !ct_has_failed(run);
    char *disk_path = (char *)ct_join_path(run, node->disk_path, rest);
    int root = disk_path ? ct_open_in_root(run, "", O_PATH) : -1;
    bool writable = root >= 0 && is_writable(root, disk_path);
    ct_close_quietly(root);
    return writable || ct_fail_path(run, "change", path);
}

static bool set_slot(ct_run *run, Slot *slot, Node node, const Undo **undo) {
    Undo *step = slot ? ct_allocate(run, sizeof *step) : NULL;
    Node *copy = step ? ct_allocate(run, sizeof *copy) : NULL;
    if (!copy || ct_has_failed(run))
        return false;
    *step = (Undo){slot, slot->node, *undo};
    *undo = step;
    *copy = node;
    slot->node = copy;
    return true;
}

/* Makes sure that a slot holds a folder that can take entries. `disk_path` is where it is on disk.
 */
static const Node *open_folder(ct_run *run, Slot *slot, const char *disk_path, const Undo **undo) {
    if (!slot)
        return NULL;
    if (slot->node && ct_is_mapping(slot->node->entries))
        return slot->node;
    Node folder = {KIND_FOLDER, slot->node ? slot->node->disk_path : disk_path, NULL, ct_map(run)};
    return set_slot(run, slot, folder, undo) ? slot->node : NULL;
}

static Slot *make_slot(ct_run *run, const Node *folder, ct_text name) {
    Slot *slot = find_slot(run, folder, name);
    if (slot || !(slot = ct_allocate(run, sizeof *slot)))
        return slot;
    slot->node = NULL;
    return ct_put(run, folder->entries, ct_borrow_text(name), ct_object(run, &slot_class, slot))
               ? slot
               : NULL;
}

static bool put(ct_run *run, const char *path, Node node, const Undo **undo) {
    const Node *folder = open_folder(run, root_slot(run), "", undo);
    for (; folder && strchr(path, '/'); path = after_first_part(path)) {
        Slot *slot = make_slot(run, folder, first_part(path));
        const char *disk_path = NULL;
        if (slot && !slot->node && folder->disk_path)
            disk_path = ct_join_path(run, folder->disk_path,
                                     ct_to_cstring(run, ct_borrow_text(first_part(path))));
        folder = open_folder(run, slot, disk_path, undo);
    }
    return folder && set_slot(run, make_slot(run, folder, ct_ctext(path)), node, undo);
}

bool ct_tree_apply(ct_run *run, const Change *change, const Undo **undo) {
    if (!has_content(change))
        return (change->action == ACTION_DELETE ||
                put(run, change->target, ct_node_at(run, change->path), undo)) &&
               put(run, change->path, absent, undo);
    Node file = change->action == ACTION_APPEND ? ct_node_at(run, change->path) : absent;
    Piece *piece = ct_allocate(run, sizeof *piece);
    if (piece)
        *piece = (Piece){change->content, file.pieces};
    return piece &&
           put(run, change->path, (Node){KIND_FILE, file.disk_path, piece, ct_undefined()}, undo);
}

void ct_tree_undo(const Undo *undo) {
    for (; undo; undo = undo->older)
        undo->slot->node = undo->node;
}
