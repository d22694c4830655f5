#include "runtime/scan_wide.h"

#if defined(__SSE2__) && !defined(CT_PORTABLE)
#include <immintrin.h>

#include "runtime/scan.h"

#define WIDE __attribute__((target("avx2")))

typedef __m256i Block;

WIDE static inline Block load(const char *bytes) {
    return _mm256_loadu_si256((const Block *)bytes);
}
WIDE static inline bool is_clear(Block block) {
    return _mm256_testz_si256(block, block);
}
WIDE static inline Block by_low_half(const uint8_t table[16], Block block) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)),
                               block & _mm256_set1_epi8(15));
}
WIDE static inline Block by_high_half(const uint8_t table[16], Block block) {
    return by_low_half(table, _mm256_srli_epi16(block, 4));
}

/* Keiser and Lemire's method: each way for two bytes to be wrong has a bit, which survives only if
 * both halves of the first byte and the high half of the second allow it. */
enum {
    CUT = 1,        /* a lead, and no continuation */
    STRAY = 2,      /* a continuation after ASCII */
    LONG_2 = 4,     /* C0 or C1 */
    LONG_3 = 8,     /* E0, then below A0 */
    SURROGATE = 16, /* ED, then A0 or more */
    HIGH = 32,      /* F4 or more, then 90 or more */
    LONG_4 = 64,    /* F0, or above F4, then below 90 */
    SECOND = 128,   /* two continuations, which is right only after a longer lead */
    ANY = CUT | STRAY | SECOND,
    PAST = ANY | HIGH | LONG_4,
    FOLLOWS = STRAY | LONG_2 | SECOND,
};

// clang-format off
static const uint8_t first_high[16] = {
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, SECOND, SECOND, SECOND, SECOND,
    CUT | LONG_2, CUT, CUT | LONG_3 | SURROGATE, CUT | HIGH | LONG_4};
static const uint8_t first_low[16] = {
    ANY | LONG_2 | LONG_3 | LONG_4, ANY | LONG_2, ANY, ANY, ANY | HIGH, PAST, PAST, PAST,
    PAST, PAST, PAST, PAST, PAST, PAST | SURROGATE, PAST, PAST};
static const uint8_t second_high[16] = {
    CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT,
    FOLLOWS | LONG_3 | LONG_4, FOLLOWS | LONG_3 | HIGH,
    FOLLOWS | SURROGATE | HIGH, FOLLOWS | SURROGATE | HIGH, CUT, CUT, CUT, CUT};
// clang-format on

/* Has a bit set wherever the block breaks the rules, given the three bytes before it. */
WIDE static inline Block faults_of(const char *bytes) {
    Block before = load(bytes - 1);
    Block found = by_high_half(first_high, before) & by_low_half(first_low, before) &
                  by_high_half(second_high, load(bytes));
    Block owed = _mm256_subs_epu8(load(bytes - 2), _mm256_set1_epi8(0xe0 - SECOND)) |
                 _mm256_subs_epu8(load(bytes - 3), _mm256_set1_epi8(0xf0 - SECOND));
    return found ^ (owed & _mm256_set1_epi8((char)SECOND));
}

WIDE size_t ct_pass_utf8(const char *bytes, size_t size, size_t at) {
    const size_t start = at, stride = 4 * (size_t)WIDE_BLOCK;
    for (; at + stride <= size; at += stride) {
        Block faults = _mm256_setzero_si256();
        for (size_t i = 0; i < stride; i += WIDE_BLOCK)
            faults |= faults_of(bytes + at + i);
        if (!is_clear(faults))
            break;
    }
    while (at + WIDE_BLOCK <= size && is_clear(faults_of(bytes + at)))
        at += WIDE_BLOCK;
    /* The last byte has not been judged with the one after it. */
    return at - (at > start);
}

/* A bit for each byte of the block that is one of the members. */
WIDE ALWAYS_INLINE uint32_t members_in(Block block, const Block *members, size_t count) {
    Block found = _mm256_setzero_si256();
#pragma GCC unroll 10
    for (size_t i = 0; i < count; i++)
        found |= _mm256_cmpeq_epi8(block, members[i]);
    return (uint32_t)_mm256_movemask_epi8(found);
}

/* `width` is a constant no less than the size of the set, so that the comparisons unroll and their
 * operands stay in registers. */
WIDE ALWAYS_INLINE size_t scan_blocks(const char *bytes, size_t size, const char *set,
                                      size_t width) {
    Block members[LARGEST_SET];
#pragma GCC unroll 10
    for (size_t i = 0; i < width; i++, set += set[1] != '\0')
        members[i] = _mm256_set1_epi8(*set);
    size_t last = size - WIDE_BLOCK;
    for (size_t at = 0; at < last; at += WIDE_BLOCK) {
        uint32_t found = members_in(load(bytes + at), members, width);
        if (found)
            return at + (size_t)__builtin_ctz(found);
    }
    uint32_t found = members_in(load(bytes + last), members, width);
    return found ? last + (size_t)__builtin_ctz(found) : size;
}

WIDE size_t ct_wide_scan_any(const char *bytes, size_t size, const char *set, size_t width) {
    if (width == SMALL_SET)
        return scan_blocks(bytes, size, set, SMALL_SET);
    if (width == MEDIUM_SET)
        return scan_blocks(bytes, size, set, MEDIUM_SET);
    return scan_blocks(bytes, size, set, LARGEST_SET);
}

/* A bit for each byte that starts a code point. As signed bytes, continuations are the lowest. */
WIDE static inline uint32_t starts_in(const char *bytes) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(load(bytes), _mm256_set1_epi8(-65)));
}

WIDE size_t ct_wide_scan_code_points(const char *bytes, size_t size, size_t *count) {
    size_t left = *count, at = 0, last = size - WIDE_BLOCK;
    for (size_t found;
         at < last && (found = (size_t)__builtin_popcount(starts_in(bytes + at))) <= left;
         at += WIDE_BLOCK)
        left -= found;
    /* The last block overlaps the one before. */
    uint32_t starts = at < last ? starts_in(bytes + at) : starts_in(bytes + last) >> (at - last);
    for (; left > 0 && starts; left--)
        starts &= starts - 1;
    *count = left;
    return starts ? at + (size_t)__builtin_ctz(starts) : size;
}

WIDE size_t ct_wide_scan_padded_json(const char *bytes, unsigned stops) {
    /* The signs to stop at, each at the place of its low half. `<` and the backslash share one. */
    static const uint8_t signs[2][16] = {
        {[2] = '"', [12] = '\\'}, {[2] = '"', [6] = '&', [7] = '\'', [12] = '\\', [14] = '>'}};
    const Block table = _mm256_broadcastsi128_si256(
        _mm_loadu_si128((const __m128i *)signs[(stops & JSON_STOP_HTML) != 0]));
    const Block other_sign = _mm256_set1_epi8(stops & JSON_STOP_HTML ? '<' : '"');
    /* With this added and read as signed, the bytes that are out of range are the lowest. */
    const char shift = stops & JSON_STOP_WIDE ? 1 : -128;
    const Block shifts = _mm256_set1_epi8(shift), lowest = _mm256_set1_epi8((char)(' ' + shift));
    for (size_t at = 0;; at += WIDE_BLOCK) {
        Block block = load(bytes + at);
        uint32_t found = (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, block), block) |
            _mm256_cmpeq_epi8(block, other_sign) |
            _mm256_cmpgt_epi8(lowest, _mm256_add_epi8(block, shifts)));
        if (found)
            return at + (size_t)__builtin_ctz(found);
    }
}

/* Counts the bytes that are `wanted` in the bits of `mask`. */
WIDE ALWAYS_INLINE size_t count_masked(const char *bytes, size_t size, char mask, char wanted) {
    const Block masks = _mm256_set1_epi8(mask), member = _mm256_set1_epi8(wanted);
    size_t count = 0, at = 0, last = size - WIDE_BLOCK;
    for (; at < last; at += WIDE_BLOCK)
        count += (size_t)__builtin_popcount(members_in(load(bytes + at) & masks, &member, 1));
    /* The last block overlaps the one before. */
    return count + (size_t)__builtin_popcount(members_in(load(bytes + last) & masks, &member, 1) >>
                                              (at - last));
}

WIDE size_t ct_wide_count_byte(const char *bytes, size_t size, char byte) {
    return count_masked(bytes, size, (char)0xff, byte);
}

WIDE size_t ct_wide_count_code_points(const char *bytes, size_t size) {
    return size - count_masked(bytes, size, (char)0xc0, (char)0x80);
}
#endif
