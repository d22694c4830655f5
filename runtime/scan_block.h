/* Sixteen bytes at a time, for scan.c and for the one scan that is too short to be a call. */
#ifndef CT_RUNTIME_SCAN_BLOCK_H
#define CT_RUNTIME_SCAN_BLOCK_H

#include "runtime/scan.h"

enum {
    BLOCK = 16
};

#if (defined(__SSE2__) || defined(__wasm_simd128__)) && !defined(CT_PORTABLE)
#ifdef __SSE2__
#include <immintrin.h>
#else
#include "runtime/platform/wasm_vectors.h"
#endif

#define VECTORS 1

typedef __m128i Block;

static inline Block load(const char *bytes) {
    return _mm_loadu_si128((const Block *)bytes);
}
static inline Block equal(Block block, char byte) {
    return _mm_cmpeq_epi8(block, _mm_set1_epi8(byte));
}
static inline unsigned bits(Block block) {
    return (unsigned)_mm_movemask_epi8(block);
}
static inline size_t first(unsigned found) {
    return (size_t)__builtin_ctz(found);
}
static inline Block at_least(Block block, uint8_t byte) {
    return _mm_cmpeq_epi8(_mm_max_epu8(block, _mm_set1_epi8((char)byte)), block);
}

/* A bit for each byte that `ct_scan_json` stops at. */
static inline unsigned json_stops(Block block, unsigned stops) {
    /* With one added and read as signed, DEL and all above it are lower than a space too. */
    Block found = equal(block, '"') | equal(block, '\\') |
                  (stops & JSON_STOP_WIDE ? _mm_cmplt_epi8(_mm_add_epi8(block, _mm_set1_epi8(1)),
                                                           _mm_set1_epi8(' ' + 1))
                                          : equal(block & _mm_set1_epi8(-' '), 0));
    if (stops & JSON_STOP_HTML)
        found |= equal(block | _mm_set1_epi8(2), '>') | equal(block | _mm_set1_epi8(1), '\'');
    return bits(found);
}
#endif

/* `ct_scan_json`, for text that has JSON_PADDING NULs after it. Most strings end in one block. */
ALWAYS_INLINE size_t scan_padded_json(const char *bytes, unsigned stops) {
#ifdef VECTORS
    unsigned found = json_stops(load(bytes), stops);
    return found ? first(found) : BLOCK + ct_scan_padded_json(bytes + BLOCK, stops);
#else
    return ct_scan_padded_json(bytes, stops);
#endif
}

#endif
