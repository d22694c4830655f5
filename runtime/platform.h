/* What the core uses of the C library that macOS lacks, or declares elsewhere. */
#ifndef CT_RUNTIME_PLATFORM_H
#define CT_RUNTIME_PLATFORM_H

#include <string.h>

#ifdef __APPLE__

#include <sys/random.h> /* getentropy */
#include <time.h>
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

#endif
#endif
