/* Hashing bytes. It is inline, since most of what is hashed is a short name. Stores hold some
 * of its results, so it must not change. */
#ifndef CT_RUNTIME_HASH_H
#define CT_RUNTIME_HASH_H

#include "runtime/value.h"

/* The upper 64 bits of a product. */
static inline uint64_t high_product(uint64_t left, uint64_t right) {
#ifdef __wasm__
    /* WebAssembly has no wide multiplication, so this multiplies by halves. */
    uint64_t lowest = (left & UINT32_MAX) * (right & UINT32_MAX);
    uint64_t middle = (left >> 32) * (right & UINT32_MAX) + (lowest >> 32);
    uint64_t other_middle = (left & UINT32_MAX) * (right >> 32) + (middle & UINT32_MAX);
    return (left >> 32) * (right >> 32) + (middle >> 32) + (other_middle >> 32);
#else
    __extension__ unsigned __int128 product = (unsigned __int128)left * right;
    return (uint64_t)(product >> 64);
#endif
}

static inline uint64_t fold_product(uint64_t left, uint64_t right) {
    return left * right ^ high_product(left, right);
}

static inline uint64_t hash_bytes(const void *data, size_t size, uint64_t seed) {
    const uint64_t golden = 0x9e3779b97f4a7c15, root = 0x6a09e667f3bcc909; /* any odd, busy bits */
    const uint8_t *bytes = data;
    uint64_t secret = seed ^ golden, state = secret * root + size, low = 0, high = 0;
    for (; size > 16; size -= 16, bytes += 16)
        state = fold_product(load64(bytes) ^ secret, load64(bytes + 8) ^ state);
    if (size >= 8) {
        low = load64(bytes);
        high = load64(bytes + size - 8);
    } else if (size >= 4) {
        low = load32(bytes);
        high = load32(bytes + size - 4);
    } else if (size) {
        low = (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1];
    }
    return fold_product(fold_product(low ^ secret, high ^ state), root);
}

#endif
