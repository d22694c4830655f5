#include "ext/host/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool ct_fail_system(ct_run *run, const char *verb, const char *path) {
    ct_fail_as(run, CT_ERROR_DATA, "cannot %s %s: %s", verb, path, ct_explain_errno(errno));
    return false;
}

bool ct_fail_too_large(ct_run *run, const char *path, uint64_t limit, const char *option) {
    /* The message has the name too, since an include's or a spell's place replaces the file's. */
    char what[512];
    snprintf(what, sizeof what, "the size of %.400s passes", path);
    ct_fail_limit(run, what, limit, option);
    ct_fail_in(run, path, (ct_text){0}, 0);
    return false;
}

const char *ct_add_to_path(ct_run *run, const char *start, const char *middle, const char *end) {
    char *path = ct_allocate(run, strlen(start) + strlen(middle) + strlen(end) + 1);
    if (path)
        stpcpy(stpcpy(stpcpy(path, start), middle), end);
    return path;
}

void ct_close_quietly(int descriptor) {
    int reason = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = reason;
}

ct_text ct_read_descriptor(ct_run *run, int descriptor, const char *path, uint64_t limit,
                           const char *option) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return ct_fail_system(run, "read", path), (ct_text){0};
    /* A pipe has no size. One byte more than a file's size lets the first read find its end. */
    size_t size = 0, capacity = status.st_size > 0 ? (size_t)status.st_size + 1 : 1 << 16;
    char *bytes = (uint64_t)status.st_size <= limit ? ct_allocate(run, capacity) : NULL;
    while (bytes && size <= limit) {
        ssize_t got = read(descriptor, bytes + size, capacity - size);
        if (got == 0)
            return (ct_text){bytes, size};
        if (got < 0 && errno != EINTR)
            return ct_fail_system(run, "read", path), (ct_text){0};
        size += got > 0 ? (size_t)got : 0;
        if (size == capacity && size <= limit) {
            capacity = capacity <= limit / 2 ? capacity * 2 : limit + 1;
            char *grown = ct_allocate(run, capacity);
            bytes = grown ? memcpy(grown, bytes, size) : NULL;
        }
    }
    ct_fail_too_large(run, path, limit, option);
    return (ct_text){0};
}

static const char *name_of_input(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

int ct_open_input(ct_run *run, const char *path) {
    int descriptor = -1;
    if (strcmp(path, "-") != 0)
        descriptor = ct_open_unguarded(path, O_RDONLY);
    else if (ct_may_read(STDIN_FILENO))
        descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0)
        ct_fail_system(run, "open", name_of_input(path));
    return descriptor;
}

ct_text ct_read_file(ct_run *run, const char *path, uint64_t limit, const char *option) {
    int descriptor = ct_open_input(run, path);
    if (descriptor < 0)
        return (ct_text){0};
    ct_text content = ct_read_descriptor(run, descriptor, name_of_input(path), limit, option);
    close(descriptor);
    return content;
}

bool ct_write_all(int descriptor, ct_text content) {
    for (size_t done = 0; done < content.length;) {
        ssize_t wrote = write(descriptor, content.bytes + done, content.length - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

typedef struct Producer {
    bool (*produce)(void *data, int descriptor);
    void *data;
} Producer;

static bool write_and_close(int descriptor, Producer content, bool sync) {
    bool written =
        content.produce(content.data, descriptor) && (!sync || ct_kernel_sync(descriptor));
    int reason = errno;
    if (close(descriptor) != 0)
        return false;
    errno = reason;
    return written;
}

/* The temporary file that is being written, for a signal's handler to remove. While one thread has
 * its name here, the files of other threads go without. */
static struct {
    atomic_bool is_taken, is_named;
    char path[PATH_MAX];
} unfinished;

static bool note_unfinished(const char *path) {
    if (atomic_exchange(&unfinished.is_taken, true))
        return false;
    snprintf(unfinished.path, sizeof unfinished.path, "%s", path);
    unfinished.is_named = true;
    return true;
}

static void forget_unfinished(void) {
    unfinished.is_named = false;
    unfinished.is_taken = false;
}

void ct_discard_unfinished_file(void) {
    if (unfinished.is_named)
        unlink(unfinished.path);
}

/* `old` is the file being replaced, whose permissions carry over; NULL if there is none. */
static bool replace(const char *path, Producer content, const struct stat *old) {
    char *staged;
    uint32_t unique;
    if (getentropy(&unique, sizeof unique) != 0 ||
        asprintf(&staged, "%s.%08x.tmp", path, unique) < 0)
        return false;
    bool is_noted = note_unfinished(staged);
    int descriptor =
        open(staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? old->st_mode & 0777 : 0666);
    if (descriptor >= 0 && old)
        fchmod(descriptor, old->st_mode & 0777); /* the umask may have taken some away */
    bool replaced = descriptor >= 0 && write_and_close(descriptor, content, true) &&
                    (!old || ct_may_replace(old)) && rename(staged, path) == 0;
    int reason = errno;
    if (!replaced && descriptor >= 0)
        unlink(staged);
    if (is_noted)
        forget_unfinished();
    free(staged);
    errno = reason;
    return replaced;
}

static bool is_open_as(int descriptor, const struct stat *file) {
    struct stat open;
    return fstat(descriptor, &open) == 0 && open.st_dev == file->st_dev &&
           open.st_ino == file->st_ino;
}

bool ct_produce_file(ct_run *run, const char *path, bool (*produce)(void *data, int descriptor),
                     void *data) {
    Producer content = {produce, data};
    struct stat old;
    bool written;
    if (stat(path, &old) != 0) {
        written = replace(path, content, NULL);
    } else if (!ct_may_replace(&old)) {
        written = false;
    } else if (is_open_as(STDOUT_FILENO, &old) || is_open_as(STDERR_FILENO, &old)) {
        /* `-o /dev/stdout >> log` must not replace the log. */
        written = produce(data, is_open_as(STDOUT_FILENO, &old) ? STDOUT_FILENO : STDERR_FILENO);
    } else if (S_ISREG(old.st_mode)) {
        char *target = realpath(path, NULL); /* a link stays a link */
        written = target && replace(target, content, &old);
        free(target);
    } else {
        /* A device or a pipe is written to, not replaced. */
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        written = descriptor >= 0 && write_and_close(descriptor, content, false);
    }
    return written || ct_fail_system(run, "write", path);
}

static bool write_content(void *content, int descriptor) {
    return ct_write_all(descriptor, *(const ct_text *)content);
}

bool ct_write_file(ct_run *run, const char *path, ct_text content) {
    return ct_produce_file(run, path, write_content, &content);
}

ct_text ct_read_beneath(ct_run *run, const char *root, const char *path) {
    int folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int descriptor =
        folder < 0 ? -1
                   : ct_open_resolving(folder, path, O_RDONLY | O_NONBLOCK, PATH_WITHOUT_LINKS);
    ct_text content = {0};
    if (descriptor < 0)
        ct_fail_system(run, "open", path);
    else
        content = ct_read_descriptor(run, descriptor, path, ct_run_limits(run)->file, "file");
    ct_close_quietly(descriptor);
    ct_close_quietly(folder);
    return content;
}
