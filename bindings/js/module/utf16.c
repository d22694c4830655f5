/* Turning UTF-8 into JavaScript's UTF-16. Engines decode text beyond ASCII several times as slowly.
 */
#include "bindings/js/module/module.h"

enum {
    BLOCK = 16
};
typedef uint8_t Bytes __attribute__((vector_size(BLOCK)));
typedef uint16_t Units __attribute__((vector_size(2 * BLOCK)));

static bool is_ascii_block(const void *bytes) {
    uint64_t halves[2];
    memcpy(halves, bytes, sizeof halves);
    return !((halves[0] | halves[1]) & 0x8080808080808080);
}

bool js_is_ascii(ct_text text) {
    Bytes all = {0};
    size_t at = 0;
    for (Bytes block; at + BLOCK <= text.length; at += BLOCK) {
        memcpy(&block, text.bytes + at, BLOCK);
        all |= block;
    }
    uint8_t rest = 0;
    while (at < text.length)
        rest |= (uint8_t)text.bytes[at++];
    return rest < 0x80 && is_ascii_block(&all);
}

/* The library's strings are valid, so this checks only that it stays inside the text. */
size_t js_to_utf16(ct_text text, uint16_t *units) {
    const uint8_t *at = (const uint8_t *)text.bytes, *end = at + text.length;
    uint16_t *target = units;
    while (at < end) {
        uint32_t lead = *at;
        if (lead >= 0xe0 && lead < 0xf0 && end - at >= 3) {
            *target++ = (uint16_t)(lead << 12 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f));
            at += 3;
        } else if (lead < 0x80 && end - at >= BLOCK && is_ascii_block(at)) {
            Bytes bytes;
            memcpy(&bytes, at, sizeof bytes);
            Units widened = __builtin_convertvector(bytes, Units);
            memcpy(target, &widened, sizeof widened);
            target += BLOCK;
            at += BLOCK;
        } else if (lead >= 0xc0 && lead < 0xe0 && end - at >= 2) {
            *target++ = (uint16_t)((lead & 0x1f) << 6 | (at[1] & 0x3f));
            at += 2;
        } else if (lead >= 0xf0 && end - at >= 4) {
            uint32_t code =
                (lead & 7) << 18 | (at[1] & 0x3f) << 12 | (at[2] & 0x3f) << 6 | (at[3] & 0x3f);
            *target++ = (uint16_t)(0xd800 + ((code - 0x10000) >> 10));
            *target++ = (uint16_t)(0xdc00 + (code & 0x3ff));
            at += 4;
        } else {
            *target++ = *at++;
        }
    }
    return (size_t)(target - units);
}
