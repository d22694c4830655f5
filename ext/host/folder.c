#include "ext/host/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/system.h"

static const char *joined(ct_run *run, const char *directory, const char *name) {
    if (!directory || !name)
        return directory ? directory : name;
    char *path = ct_allocate(run, strlen(directory) + strlen(name) + 2);
    if (path)
        stpcpy(stpcpy(stpcpy(path, directory), "/"), name);
    return path ? path : "";
}

Folder ct_subfolder(ct_run *run, Folder folder, const char *name) {
    return (Folder){folder.root, joined(run, folder.below, name), folder.is_confined};
}

const char *ct_folder_path(ct_run *run, Folder folder, const char *name) {
    return joined(run, folder.root, joined(run, folder.below, name));
}

static int open_in(ct_run *run, Folder folder, const char *name, int flags) {
    const char *below = joined(run, folder.below, name);
    errno = ENOENT;
    if (!folder.root || !folder.is_confined || !below)
        return folder.root ? ct_open_unguarded(ct_folder_path(run, folder, name), flags) : -1;
    int root = open(folder.root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int descriptor = root < 0 ? -1 : ct_open_beneath(root, below, flags);
    ct_close_quietly(root);
    return descriptor;
}

/* A missing file is ignored, a link to outside the folder gives a notice, and the rest fail. */
static void report_open_failure(ct_run *run, Folder folder, const char *name) {
    int reason = errno;
    const char *path = ct_folder_path(run, folder, name);
    errno = reason;
    if (reason == EXDEV)
        ct_notice(run, "%s is left out: it is a link to outside %s", path, folder.root);
    else if (reason != ENOENT && reason != ENOTDIR)
        ct_fail_system(run, "open", path);
}

Kind ct_folder_kind(ct_run *run, Folder folder, const char *name) {
    struct stat status = {0};
    int descriptor = open_in(run, folder, name, O_PATH);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        report_open_failure(run, folder, name);
    ct_close_quietly(descriptor);
    return S_ISREG(status.st_mode) ? KIND_FILE : S_ISDIR(status.st_mode) ? KIND_FOLDER : KIND_NONE;
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(((const ct_value *)left)->as.bytes, ((const ct_value *)right)->as.bytes);
}

static void add_name(ct_run *run, Folder folder, ct_value names, const char *name) {
    size_t size = strlen(name);
    ct_value text = ct_mended_string(run, name, size + 1);
    if (ct_text_of(text).length == size + 1 && memcmp(text.as.bytes, name, size) == 0)
        ct_append(run, names, ct_borrow(text.as.bytes, size, false));
    else if (!ct_failed(text))
        ct_notice(run, "%s is ignored: its name is not UTF-8",
                  ct_folder_path(run, folder, text.as.bytes));
}

ct_items ct_folder_names(ct_run *run, Folder folder) {
    int descriptor = open_in(run, folder, NULL, O_RDONLY | O_DIRECTORY);
    DIR *directory = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!directory) {
        report_open_failure(run, folder, NULL);
        ct_close_quietly(descriptor);
        return (ct_items){0};
    }
    ct_value names = ct_list(run);
    for (const struct dirent *entry; ct_spend(run, 200) && (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            add_name(run, folder, names, entry->d_name);
    closedir(directory);
    ct_items items = ct_items_of(run, names);
    if (items.count)
        qsort((ct_value *)items.values, items.count, sizeof(ct_value), by_bytes);
    return items;
}

ct_value ct_folder_read(ct_run *run, Folder folder, const char *name) {
    const char *path = ct_folder_path(run, folder, name);
    int descriptor = open_in(run, folder, name, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0) {
        ct_fail_system(run, "open", path);
        return ct_bare(CT_FAILED);
    }
    ct_text text = ct_read_descriptor(run, descriptor, path, ct_run_limits(run)->source, "source");
    close(descriptor);
    if (!text.bytes || !ct_check_encoding(run, path, &text))
        return ct_bare(CT_FAILED);
    char *bytes = (char *)text.bytes;
    size_t size = 0;
    for (size_t i = 0; i < text.length; i++)
        if (bytes[i] != '\r' || i + 1 == text.length || bytes[i + 1] != '\n')
            bytes[size++] = bytes[i] == '\r' ? '\n' : bytes[i];
    return ct_borrow(bytes, size, false);
}
