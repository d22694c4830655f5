/* WebAssembly's C library looks for a byte one word at a time. The build has the library call this
 * instead. */
#ifdef __wasm_simd128__
#include <string.h>
#include <wasm_simd128.h>

void *js_memchr(const void *start, int byte, size_t size) {
    const unsigned char *at = start, *end = at + size;
    v128_t wanted = wasm_i8x16_splat((int8_t)byte);
    for (; size >= sizeof wanted; size -= sizeof wanted, at += sizeof wanted) {
        unsigned found = wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(at), wanted));
        if (found)
            return (void *)(at + __builtin_ctz(found));
    }
    for (; at != end; at++)
        if (*at == (unsigned char)byte)
            return (void *)at;
    return NULL;
}
#endif
