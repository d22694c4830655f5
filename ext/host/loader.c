/* Finding templates in folders, and opening bundle files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/system.h"

typedef struct Folder {
    int descriptor;
    char *path;
} Folder;

struct ct_folders {
    size_t count;
    Folder folders[];
};

ct_folders *ct_folders_open(ct_run *run, const char *const *paths, size_t count) {
    ct_folders *folders = calloc(1, sizeof *folders + count * sizeof(Folder));
    if (!folders)
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; folders && i < count; i++) {
        Folder *folder = &folders->folders[folders->count++];
        folder->path = strdup(paths[i]);
        folder->descriptor = open(paths[i], O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (!folder->path || folder->descriptor < 0) {
            ct_fail_system(run, "open the folder", paths[i]);
            ct_folders_free(folders);
            return NULL;
        }
    }
    return folders;
}

void ct_folders_free(ct_folders *folders) {
    for (size_t i = 0; folders && i < folders->count; i++) {
        if (folders->folders[i].descriptor >= 0)
            close(folders->folders[i].descriptor);
        free(folders->folders[i].path);
    }
    free(folders);
}

/* Opens the first regular file of that name; -1 with errno set if there is none. */
static int open_template(const ct_folders *folders, const char *name, const Folder **found,
                         struct stat *status) {
    int reason = ENOENT;
    for (size_t i = 0; i < folders->count && (reason == ENOENT || reason == EXDEV); i++) {
        *found = &folders->folders[i];
        /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
        int descriptor =
            ct_open_beneath((*found)->descriptor, name + strspn(name, "/"), O_RDONLY | O_NONBLOCK);
        if (descriptor >= 0 && fstat(descriptor, status) == 0 && S_ISREG(status->st_mode))
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
        else if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG)
            reason = errno;
    }
    errno = reason;
    return -1;
}

static bool load(ct_run *run, void *data, const char *name, ct_source *source) {
    const Folder *folder;
    struct stat status;
    int descriptor = open_template(data, name, &folder, &status);
    if (descriptor < 0) {
        if (errno == EXDEV)
            ct_fail_as(run, CT_ERROR_NOT_FOUND,
                       "the template '%s' is outside the folders for includes; -I adds one", name);
        return errno != ENOENT && ct_fail_system(run, "open", name);
    }
    char *label = ct_allocate(run, strlen(folder->path) + strlen(name) + 2);
    if (label) {
        char *end =
            strcmp(folder->path, ".") == 0 ? label : stpcpy(stpcpy(label, folder->path), "/");
        stpcpy(end, name);
        *source = (ct_source){.text = ct_read_descriptor(run, descriptor, label,
                                                         ct_run_limits(run)->source, "source"),
                              .label = label};
    }
    close(descriptor);
    return !ct_has_failed(run);
}

static uint64_t version(ct_run *run, void *data, const char *name) {
    const Folder *folder;
    struct stat status;
    int descriptor = open_template(data, name, &folder, &status);
    if (descriptor < 0)
        return 0;
    close(descriptor);
    /* The change time moves even when a tool puts the old modification time back. */
    const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size,
                              (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec,
                              (uint64_t)status.st_mtim.tv_sec};
    uint64_t mixed = 1;
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        mixed = (mixed + facts[i]) * 0x9e3779b97f4a7c15;
    return mixed;
}

ct_loader ct_folders_loader(ct_folders *folders) {
    return (ct_loader){load, version, folders};
}

struct ct_bundle_file {
    int descriptor;
    ct_bundle *bundle;
};

static bool read_bundle(void *data, uint64_t offset, void *target, size_t length) {
    const ct_bundle_file *file = data;
    return pread(file->descriptor, target, length, (off_t)offset) == (ssize_t)length;
}

ct_bundle_file *ct_bundle_file_open(ct_run *run, const char *path) {
    struct stat status;
    ct_bundle_file *file = calloc(1, sizeof *file);
    if (!file || (file->descriptor = ct_open_unguarded(path, O_RDONLY)) < 0 ||
        fstat(file->descriptor, &status) != 0)
        ct_fail_system(run, "open", path);
    else if ((file->bundle =
                  ct_bundle_open(run, path, read_bundle, file, (uint64_t)status.st_size)))
        return file;
    ct_bundle_file_close(file);
    return NULL;
}

const ct_bundle *ct_bundle_of(const ct_bundle_file *file) {
    return file->bundle;
}

void ct_bundle_file_close(ct_bundle_file *file) {
    if (!file)
        return;
    ct_bundle_free(file->bundle);
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file);
}
