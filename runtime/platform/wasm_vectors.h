/* The few SSE2 operations that runtime/scan.c is written in, as WebAssembly's own. */
#ifndef CT_PLATFORM_WASM_VECTORS_H
#define CT_PLATFORM_WASM_VECTORS_H

#include <wasm_simd128.h>

#define __m128i v128_t
#define _mm_loadu_si128 wasm_v128_load
#define _mm_setzero_si128() wasm_i8x16_splat(0)
#define _mm_set1_epi8 wasm_i8x16_splat
#define _mm_set_epi32(fourth, third, second, first) wasm_i32x4_make(first, second, third, fourth)
#define _mm_set_epi64x(high, low) wasm_i64x2_make(low, high)
#define _mm_add_epi8 wasm_i8x16_add
#define _mm_cmpeq_epi8 wasm_i8x16_eq
#define _mm_cmplt_epi8 wasm_i8x16_lt
#define _mm_max_epu8 wasm_u8x16_max
#define _mm_movemask_epi8 wasm_i8x16_bitmask

#endif
