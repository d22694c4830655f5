/* The two scans that long text spends most time in, for processors with AVX2. Each passes whole
 * blocks that hold nothing of interest, from `at`, and gives where the narrower code must go on. */
#ifndef CT_RUNTIME_SCAN_WIDE_H
#define CT_RUNTIME_SCAN_WIDE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    WIDE_BLOCK = 32
};

static inline bool has_wide_vectors(void) {
    return __builtin_cpu_supports("avx2");
}

/* The three bytes before `at` must be valid UTF-8, or its start. */
size_t ct_pass_utf8(const char *bytes, size_t size, size_t at);
/* `set` is a C string. */
size_t ct_pass_none_of(const char *bytes, size_t size, size_t at, const char *set);

#endif
