#include "runtime/scan_wide.h"

#if defined(__SSE2__) && !defined(CT_PORTABLE)
#include <immintrin.h>
#include <stdint.h>

#define WIDE __attribute__((target("avx2")))

typedef __m256i Block;

WIDE static inline Block load(const char *bytes) {
    return _mm256_loadu_si256((const Block *)bytes);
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

WIDE size_t ct_pass_utf8(const char *bytes, size_t size, size_t at) {
    const size_t start = at;
    for (; at + WIDE_BLOCK <= size; at += WIDE_BLOCK) {
        Block before = load(bytes + at - 1);
        Block found = by_high_half(first_high, before) & by_low_half(first_low, before) &
                      by_high_half(second_high, load(bytes + at));
        Block owed = _mm256_subs_epu8(load(bytes + at - 2), _mm256_set1_epi8(0xe0 - SECOND)) |
                     _mm256_subs_epu8(load(bytes + at - 3), _mm256_set1_epi8(0xf0 - SECOND));
        Block wrong = found ^ (owed & _mm256_set1_epi8((char)SECOND));
        if (!_mm256_testz_si256(wrong, wrong))
            break;
    }
    /* The last byte has not been judged with the one after it. */
    return at - (at > start);
}

/* A bit for each high half of ASCII, filed under the low half: two lookups test for the whole set.
 */
WIDE size_t ct_pass_none_of(const char *bytes, size_t size, size_t at, const char *set) {
    static const uint8_t bit_of[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    __m128i table = _mm_setzero_si128();
    const __m128i positions = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (; *set; set++) {
        if (*set & 0x80)
            return at;
        table |= _mm_cmpeq_epi8(positions, _mm_set1_epi8((char)(*set & 15))) &
                 _mm_set1_epi8((char)bit_of[*set >> 4]);
    }
    Block members = _mm256_broadcastsi128_si256(table);
    while (at + WIDE_BLOCK <= size &&
           _mm256_testz_si256(_mm256_shuffle_epi8(members, load(bytes + at)),
                              by_high_half(bit_of, load(bytes + at))))
        at += WIDE_BLOCK;
    return at;
}
#endif
