#include "runtime/scan.h"

#include "runtime/output.h"
#include "runtime/scan_block.h"
#include "runtime/unicode.h"

/* Each function takes whole blocks with vector code, where there is any, and what is left with a
 * plain loop. That loop alone is the portable path. */
#ifdef VECTORS
#include "runtime/scan_wide.h"

/* How many of a comparison's bytes are true. */
static inline size_t tally(Block truths) {
#ifdef __wasm__
    return (size_t)__builtin_popcount(bits(truths));
#else
    Block sums = _mm_sad_epu8(_mm_sub_epi8(_mm_setzero_si128(), truths), _mm_setzero_si128());
    return (size_t)_mm_cvtsi128_si32(sums) + (size_t)_mm_extract_epi16(sums, 4);
#endif
}
/* As signed bytes, continuations are the lowest: -128 to -65. */
static inline Block continuations(Block block) {
    return _mm_cmplt_epi8(block, _mm_set1_epi8(-64));
}
/* Whether a block breaks UTF-8's rules, given the three bytes before it. */
static inline bool breaks_utf8(const char *bytes) {
    Block block = load(bytes), before = load(bytes - 1);
    Block owed =
        at_least(before, 0xc0) | at_least(load(bytes - 2), 0xe0) | at_least(load(bytes - 3), 0xf0);
    Block from_a0 = at_least(block, 0xa0), from_90 = at_least(block, 0x90);
    Block overlong = equal(block & _mm_set1_epi8(-2), (char)0xc0) |
                     (equal(before, (char)0xe0) & ~from_a0) |
                     (equal(before, (char)0xf0) & ~from_90);
    Block out_of_range = (equal(before, (char)0xed) & from_a0) |
                         (equal(before, (char)0xf4) & from_90) | at_least(block, 0xf5);
    return bits((owed ^ continuations(block)) | overlong | out_of_range) != 0;
}

/* The least width that holds a set; 0 if none does. */
static inline size_t width_for(const char *set) {
    if (!set[0])
        return 0;
    if (!set[1] || !set[2])
        return SMALL_SET;
    if (!set[3] || !set[4] || !set[5])
        return MEDIUM_SET;
    for (size_t size = MEDIUM_SET + 1; size <= LARGEST_SET; size++)
        if (!set[size])
            return LARGEST_SET;
    return 0;
}

/* Scans at least a block. `width` is a constant no less than the size of the set, so that the
 * comparisons unroll and their operands stay in registers. */
ALWAYS_INLINE size_t scan_blocks(const char *bytes, size_t size, const char *set, size_t width) {
    Block members[LARGEST_SET];
#pragma GCC unroll 10
    for (size_t i = 0; i < width; i++, set += set[1] != '\0')
        members[i] = _mm_set1_epi8(*set);
    for (size_t at = 0;; at += BLOCK) {
        bool is_last = at + BLOCK >= size;
        at = is_last ? size - BLOCK : at;
        Block block = load(bytes + at), found = _mm_setzero_si128();
#pragma GCC unroll 10
        for (size_t i = 0; i < width; i++)
            found |= _mm_cmpeq_epi8(block, members[i]);
        if (bits(found) || is_last)
            return at + first(bits(found) | 1U << BLOCK);
    }
}

/* From 4 to 15 bytes as one block: their start, and then as much of their end. */
static inline Block load_short(const char *bytes, size_t size) {
    return size >= 8 ? _mm_set_epi64x((int64_t)load64(bytes + size - 8), (int64_t)load64(bytes))
                     : _mm_set_epi32(0, 0, (int)load32(bytes + size - 4), (int)load32(bytes));
}
/* The offset of the first that was found in such a block, or `size`. */
static inline size_t first_of_short(unsigned found, size_t size) {
    size_t half = size >= 8 ? 8 : 4, at = first(found | 1U << 2 * half);
    return at < half ? at : at + size - 2 * half;
}

static size_t scan_short(const char *bytes, size_t size, const char *set) {
    Block block = load_short(bytes, size), found = _mm_setzero_si128();
    for (; *set; set++)
        found |= equal(block, *set);
    return first_of_short(bits(found), size);
}

/* Whether fewer bytes than a block has are whole, valid characters. */
static bool is_short_utf8(const char *bytes, size_t size) {
    char padded[3 + BLOCK] = {0};
    copy_bytes(padded + 3, bytes, size);
    return !breaks_utf8(padded + 3);
}

#endif

size_t ct_scan_ascii(const char *bytes, size_t size) {
    size_t at = 0;
#ifdef VECTORS
    for (unsigned found; at + BLOCK <= size; at += BLOCK)
        if ((found = bits(load(bytes + at))))
            return at + first(found);
    if (size >= 4 && at < size) {
        size_t rest = size < BLOCK ? size : BLOCK - 1;
        return size - rest + first_of_short(bits(load_short(bytes + size - rest, rest)), rest);
    }
#endif
    while (at < size && !(bytes[at] & 0x80))
        at++;
    return at;
}

size_t ct_scan_plain_line(const char *bytes, size_t size) {
    size_t at = 0;
#ifdef VECTORS
    for (unsigned found; at + BLOCK <= size; at += BLOCK)
        if ((found = bits(load(bytes + at) | equal(load(bytes + at), '\n'))))
            return at + first(found);
#endif
    while (at < size && !(bytes[at] & 0x80) && bytes[at] != '\n')
        at++;
    return at;
}

/* Checks characters until `*at` reaches `stop`. False leaves it at a bad one. */
static bool check_characters(const char *bytes, size_t size, size_t *at, size_t stop) {
    while (*at < stop) {
        int32_t code;
        utf8proc_ssize_t taken = 1;
        if (bytes[*at] & 0x80)
            taken = utf8proc_iterate((const uint8_t *)bytes + *at, (utf8proc_ssize_t)(size - *at),
                                     &code);
        if (taken < 0)
            return false;
        *at += (size_t)taken;
    }
    return true;
}

size_t ct_scan_utf8(const char *bytes, size_t size) {
    size_t at = ct_scan_ascii(bytes, size);
#ifdef VECTORS
    if (at + 4 + BLOCK <= size && check_characters(bytes, size, &at, 3)) {
        size_t start = at;
        if (has_wide_vectors())
            at = ct_pass_utf8(bytes, size, at);

        while (at + BLOCK <= size && !breaks_utf8(bytes + at))
            at += BLOCK;
        /* The last character may run into the block that was not passed. */
        while (at > start && is_continuation(bytes[--at]))
            continue;
    }
    /* The last character is left out, since a stream may have cut it. */
    size_t last = size;
    while (last > at && is_continuation(bytes[--last]))
        continue;
    if (last - at > 3 && last - at < BLOCK && is_short_utf8(bytes + at, last - at))
        at = last;
#endif
    check_characters(bytes, size, &at, size);
    return at;
}

size_t ct_scan_any(const char *bytes, size_t size, const char *set) {
#ifdef VECTORS
    size_t width = size >= BLOCK ? width_for(set) : 0;
    if (width && size >= WIDE_BLOCK && has_wide_vectors())
        return ct_wide_scan_any(bytes, size, set, width);
    if (width == SMALL_SET)
        return scan_blocks(bytes, size, set, SMALL_SET);
    if (width == MEDIUM_SET)
        return scan_blocks(bytes, size, set, MEDIUM_SET);
    if (width)
        return scan_blocks(bytes, size, set, LARGEST_SET);
    if (size >= 4 && size < BLOCK)
        return scan_short(bytes, size, set);
#endif
    for (size_t at = 0; at < size; at++)
        for (const char *member = set; *member; member++)
            if (bytes[at] == *member)
                return at;
    return size;
}

size_t ct_scan_json(const char *bytes, size_t size, unsigned stops) {
    size_t at = 0;
#ifdef VECTORS
    if (size >= BLOCK) {
        for (unsigned found; at + BLOCK < size; at += BLOCK)
            if ((found = json_stops(load(bytes + at), stops)))
                return at + first(found);
        return size - BLOCK + first(json_stops(load(bytes + size - BLOCK), stops) | 1U << BLOCK);
    }
    if (size >= 4)
        return first_of_short(json_stops(load_short(bytes, size), stops), size);
#endif
    for (; at < size; at++) {
        uint8_t byte = (uint8_t)bytes[at];
        if (byte < ' ' || byte == '"' || byte == '\\' || (byte >= 0x7f && (stops & JSON_STOP_WIDE)))
            break;
        if ((stops & JSON_STOP_HTML) && (byte == '<' || byte == '>' || byte == '&' || byte == '\''))
            break;
    }
    return at;
}

size_t ct_scan_padded_json(const char *bytes, unsigned stops) {
#ifdef VECTORS
    if (has_wide_vectors())
        return ct_wide_scan_padded_json(bytes, stops);
#endif
    size_t at = 0;
    for (size_t plain = BLOCK; plain == BLOCK; at += plain)
        plain = ct_scan_json(bytes + at, BLOCK, stops);
    return at;
}

/* Puts the escape for a byte, if it has one of two letters. */
static inline bool put_short_escape(char **target, uint8_t byte) {
    static const char letters[UINT8_MAX + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
        ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    if (!letters[byte])
        return false;
    *(*target)++ = '\\';
    *(*target)++ = letters[byte];
    return true;
}

size_t ct_copy_json(char **cursor, const char *bytes, size_t size, unsigned stops) {
    char *target = *cursor;
    size_t at = 0;
#ifdef VECTORS
    /* Each stretch is copied as a whole block, and what follows writes over the excess. */
    for (size_t block = 0; block + 2 * (size_t)BLOCK <= size; at = block += BLOCK) {
        for (unsigned found = json_stops(load(bytes + block), stops); found; found &= found - 1) {
            size_t special = block + first(found);
            memcpy(target, bytes + at, BLOCK);
            target += special - at;
            if (!put_short_escape(&target, (uint8_t)bytes[special])) {
                *cursor = target;
                return special;
            }
            at = special + 1;
        }
        memcpy(target, bytes + at, BLOCK);
        target += block + BLOCK - at;
    }
#endif
    for (;; at++) {
        size_t plain = ct_scan_json(bytes + at, size - at, stops);
        copy_bytes(target, bytes + at, plain);
        target += plain;
        at += plain;
        if (at == size || !put_short_escape(&target, (uint8_t)bytes[at]))
            break;
    }
    *cursor = target;
    return at;
}

size_t ct_scan_code_points(const char *bytes, size_t size, size_t *count) {
    size_t at = 0, left = *count;
#ifdef VECTORS
    if (size >= WIDE_BLOCK && has_wide_vectors())
        return ct_wide_scan_code_points(bytes, size, count);
    for (; at + BLOCK <= size; at += BLOCK) {
        size_t starts = BLOCK - tally(continuations(load(bytes + at)));
        if (starts > left)
            break;
        left -= starts;
    }
#endif
    for (; at < size; at++) {
        if (is_continuation(bytes[at]))
            continue;
        if (left == 0)
            break;
        left--;
    }
    *count = left;
    return at;
}

size_t ct_count_code_points(const char *bytes, size_t size) {
#ifdef VECTORS
    if (size >= WIDE_BLOCK && has_wide_vectors())
        return ct_wide_count_code_points(bytes, size);
#endif
    size_t left = size;
    ct_scan_code_points(bytes, size, &left);
    return size - left;
}

size_t ct_count_byte(const char *bytes, size_t size, char byte) {
    size_t at = 0, count = 0;
#ifdef VECTORS
    if (size >= WIDE_BLOCK && has_wide_vectors())
        return ct_wide_count_byte(bytes, size, byte);
    for (; at + BLOCK <= size; at += BLOCK)
        count += tally(equal(load(bytes + at), byte));
#endif
    for (; at < size; at++)
        count += bytes[at] == byte;
    return count;
}

const char *ct_find(const char *bytes, size_t size, const char *needle, size_t needle_size) {
    if (needle_size == 0 || needle_size > size)
        return needle_size ? NULL : bytes;
    /* Tags start or end with a rare byte, which memchr finds with no set-up. Where both prove
     * common, memmem takes over and keeps the time linear. */
    const char *last = bytes + size - needle_size;
    for (int tries = 0; tries < 12; tries++) {
        size_t offset = tries < 8 ? 0 : needle_size - 1;
        const char *found = memchr(bytes + offset, needle[offset], (size_t)(last + 1 - bytes));
        if (!found || same_bytes(found -= offset, needle, needle_size))
            return found;
        bytes = found + 1;
    }
    return memmem(bytes, (size_t)(last + needle_size - bytes), needle, needle_size);
}
