/* compile.sh puts this before every source file of the module.
 *
 * WebAssembly's usual calling convention copies each struct through memory, and most of the
 * library's functions take ct_values. The module is built with the convention that passes a
 * struct's fields instead, which makes its code a fifth smaller. This file mends the one place
 * where the compiler does not hold to that convention by itself.
 *
 * Results still come back through memory. With the `multivalue` feature they would not, but LLVM 20
 * then mixes up the results of two calls in one expression. */
#ifndef CT_JS_CALLING_H
#define CT_JS_CALLING_H

#include <stdarg.h>
#include <stdint.h>

/* A caller passes a ct_value as its two words, but `va_arg` would look for its address. No other
 * struct is passed among variable arguments. */
#undef va_arg
#define va_arg(list, type)                                        \
    __extension__({                                               \
        union {                                                   \
            uint64_t words[2];                                    \
            type value;                                           \
        } argument;                                               \
        if (sizeof argument.value == sizeof argument.words) {     \
            argument.words[0] = __builtin_va_arg(list, uint64_t); \
            argument.words[1] = __builtin_va_arg(list, uint64_t); \
        } else {                                                  \
            argument.value = __builtin_va_arg(list, type);        \
        }                                                         \
        argument.value;                                           \
    })

#endif
