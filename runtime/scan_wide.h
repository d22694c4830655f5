/* The scans that long text spends most time in, for processors with AVX2. */
#ifndef CT_RUNTIME_SCAN_WIDE_H
#define CT_RUNTIME_SCAN_WIDE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    WIDE_BLOCK = 32,
    /* The widths: how many bytes vector code looks for at once. */
    SMALL_SET = 2,
    MEDIUM_SET = 5,
    LARGEST_SET = 10
};

#ifdef __SSE2__
#define has_wide_vectors() __builtin_cpu_supports("avx2")
#else
#define has_wide_vectors() false
#endif

/* Passes whole blocks of valid UTF-8 from `at`, and gives where the narrower code must go on. The
 * three bytes before `at` must be valid UTF-8, or its start. */
size_t ct_pass_utf8(const char *bytes, size_t size, size_t at);

/* As their namesakes in scan.h, for at least a block of bytes. `width` holds the set. */
size_t ct_wide_scan_any(const char *bytes, size_t size, const char *set, size_t width);
size_t ct_wide_scan_padded_json(const char *bytes, unsigned stops);
size_t ct_wide_scan_code_points(const char *bytes, size_t size, size_t *count);
size_t ct_wide_count_byte(const char *bytes, size_t size, char byte);
size_t ct_wide_count_code_points(const char *bytes, size_t size);

#endif
