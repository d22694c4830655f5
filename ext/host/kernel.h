/* The system calls that differ between kernels. kernel_linux.c and kernel_macos.c each have all of
 * them. A failure leaves its reason in errno. Every descriptor closes when a program starts. */
#ifndef CT_HOST_KERNEL_H
#define CT_HOST_KERNEL_H

#include <stdbool.h>
#include <sys/types.h>

/* What a path may not pass through, besides leaving its folder. */
typedef enum PathRule {
    PATH_WITHOUT_LINKS = 1,
    PATH_WITHOUT_MOUNTS = 2,
} PathRule;

/* Has the kernel keep a path beneath a folder. ENOSYS says that it cannot. */
int ct_kernel_open_beneath(int folder, const char *path, int flags, unsigned rules);
/* Opens a name, and follows no link. With O_PATH and O_NOFOLLOW, it opens the link itself. */
int ct_kernel_open_name(int folder, const char *name, int flags);
/* Renames, unless the new name is taken. */
bool ct_kernel_rename_new(int from, const char *name, int to, const char *new_name);
/* Sets disk space aside after the end of a file, which is at `end`. The file keeps its size. */
bool ct_kernel_reserve(int file, off_t end, off_t size);
/* Returns once a file or a folder is on the disk itself, so that no later write can overtake it. */
bool ct_kernel_sync(int descriptor);
/* Writes all that is pending on the file system of this descriptor. */
bool ct_kernel_sync_all(int descriptor);

/* An empty file that has no name. */
int ct_kernel_nameless_file(void);
bool ct_kernel_pipe(int ends[2]);
/* A descriptor that is readable once this child has exited. */
int ct_kernel_watch_exit(pid_t child);
/* In a new child: marks its descriptors from `first` to be closed. False if it takes a call for
 * each. */
bool ct_kernel_close_range(int first);
/* In a new child: becomes a program that is found on this process's PATH. Where the kernel can, it
 * kills that program when `parent` dies. A NULL environment is this process's. It returns only on
 * failure. */
void ct_kernel_execute(const char *const *words, const char *const *environment, pid_t parent);

#endif
