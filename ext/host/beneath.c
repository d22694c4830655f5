/* Opening a path that must stay beneath a folder. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/system.h"

enum {
    MOST_TRIES = 1000,
    MOST_LINKS = 40
};

/* Where the kernel has no openat2, a path is followed one name at a time. The kernel is never asked
 * to follow a link or `..`, so a rename meanwhile cannot lead outside. */
typedef struct Walk {
    int folders[PATH_MAX / 2]; /* those entered; the first is the caller's */
    size_t depth;
    int links;
    char rest[PATH_MAX];
} Walk;

static int refuse(int reason) {
    errno = reason;
    return -1;
}

/* Replaces a link's name with its target. Gives 1 for a link, 0 for none, and -1 on failure. */
static int follow(Walk *walk, const char *name, const char *after, unsigned rules) {
    char target[PATH_MAX];
    ssize_t size = readlinkat(walk->folders[walk->depth], name, target, sizeof target);
    if (size < 0)
        return 0;
    if (rules & PATH_WITHOUT_LINKS || ++walk->links > MOST_LINKS)
        return refuse(ELOOP);
    if ((size_t)size + strlen(after) >= sizeof walk->rest)
        return refuse(ENAMETOOLONG);
    memmove(walk->rest + size, after, strlen(after) + 1);
    memcpy(walk->rest, target, (size_t)size);
    return 1;
}

/* Enters a folder, or leaves one for `..`. */
static int enter(Walk *walk, const char *name) {
    if (strcmp(name, ".") == 0)
        return 0;
    if (strcmp(name, "..") == 0)
        return walk->depth ? close(walk->folders[walk->depth--]) : refuse(EXDEV);
    if (walk->depth + 1 == sizeof walk->folders / sizeof *walk->folders)
        return refuse(ENAMETOOLONG);
    int folder =
        openat(walk->folders[walk->depth], name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return folder < 0 ? -1 : (walk->folders[++walk->depth] = folder);
}

static int walk_path(Walk *walk, int flags, unsigned rules) {
    while (*walk->rest != '/') {
        char name[PATH_MAX];
        size_t size = strcspn(walk->rest, "/");
        const char *after = walk->rest + size;
        snprintf(name, sizeof name, "%.*s", size ? (int)size : 1, size ? walk->rest : ".");
        bool is_last = !*after && strcmp(name, "..") != 0;
        int followed =
            is_last && flags & (O_NOFOLLOW | O_EXCL) ? 0 : follow(walk, name, after, rules);
        if (followed > 0)
            continue;
        if (followed == 0 && is_last)
            return ct_kernel_open_name(walk->folders[walk->depth], name, flags);
        if (followed < 0 || enter(walk, name) < 0)
            return -1;
        after += strspn(after, "/");
        memmove(walk->rest, after, strlen(after) + 1);
    }
    return refuse(EXDEV);
}

static bool share_device(int one, int other) {
    struct stat first, second;
    return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev;
}

static int open_by_names(int folder, const char *path, int flags, unsigned rules) {
    Walk walk = {.folders = {folder}};
    if (!*path || snprintf(walk.rest, sizeof walk.rest, "%s", path) >= PATH_MAX)
        return refuse(*path ? ENAMETOOLONG : ENOENT);
    int descriptor = walk_path(&walk, flags, rules);
    while (walk.depth)
        ct_close_quietly(walk.folders[walk.depth--]);
    if (descriptor < 0 || !(rules & PATH_WITHOUT_MOUNTS) || share_device(folder, descriptor))
        return descriptor;
    close(descriptor);
    return refuse(EXDEV);
}

int ct_open_resolving(int folder, const char *path, int flags, unsigned rules) {
    if (!(flags & O_DIRECTORY) && !ct_may_open(folder, path))
        return -1;
    /* A path with `..` gives EAGAIN if anything on the machine was renamed meanwhile. So does a
     * leased file under O_NONBLOCK, so the tries have an end. */
    int descriptor, tries = 0;
    do
        descriptor = ct_kernel_open_beneath(folder, path, flags, rules);
    while (descriptor < 0 && errno == EAGAIN && ++tries < MOST_TRIES);
    return descriptor < 0 && errno == ENOSYS ? open_by_names(folder, path, flags, rules)
                                             : descriptor;
}

int ct_open_beneath(int folder, const char *path, int flags) {
    return ct_open_resolving(folder, path, flags, 0);
}
