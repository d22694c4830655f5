/* What Cantrip uses of Linux's C libraries that macOS lacks, or has under another name. On macOS,
 * the build puts this before every source file. */
#ifndef CT_PLATFORM_MACOS_H
#define CT_PLATFORM_MACOS_H

#define __STDC_WANT_LIB_EXT1__ 1 /* for memset_s */

#include <fcntl.h>
#include <string.h>
#include <sys/random.h> /* getentropy */
#include <time.h>
#include <unistd.h>
#include <xlocale.h> /* strftime_l, if it comes after time.h */

static inline void *mempcpy(void *target, const void *source, size_t size) {
    return (char *)memcpy(target, source, size) + size;
}

static inline void *memrchr(const void *bytes, int wanted, size_t size) {
    while (size-- > 0)
        if (((const unsigned char *)bytes)[size] == (unsigned char)wanted)
            return (char *)bytes + size;
    return NULL;
}

static inline void explicit_bzero(void *bytes, size_t size) {
    memset_s(bytes, size, 0, size);
}

extern char **environ;

#define fdatasync fsync
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
/* A descriptor that only names a file. Opening a pipe must not wait. */
#define O_PATH (O_EVTONLY | O_NONBLOCK)

#endif
