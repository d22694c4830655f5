/* Numbers as text, and their order. Nothing here depends on the locale. */
#ifndef CT_RUNTIME_NUMBER_H
#define CT_RUNTIME_NUMBER_H

#include "runtime/output.h"

/* Bits, so that a comparison is a mask. */
typedef enum Order {
    ORDER_NONE = 0, /* NaN has no order */
    ORDER_LESS = 1,
    ORDER_SAME = 2,
    ORDER_GREATER = 4,
} Order;

static inline Order order_integers(int64_t left, int64_t right) {
    return (Order)(1 << ((left > right) + (left >= right)));
}

/* For the comparisons up to `>=`, but not for `!=` on a NaN. */
static inline bool order_satisfies(Order order, Comparison comparison) {
    static const uint8_t accepted[COMPARISON_COUNT] = {ORDER_SAME,    ORDER_LESS | ORDER_GREATER,
                                                       ORDER_LESS,    ORDER_LESS | ORDER_SAME,
                                                       ORDER_GREATER, ORDER_GREATER | ORDER_SAME};
    return order & accepted[comparison];
}

/* Exact, across integers, big integers and floats. */
Order ct_order_numbers(ct_run *run, ct_value left, ct_value right);

static inline bool fits_integer(double real) {
    return real >= -0x1p63 && real < 0x1p63;
}
/* Any number as the nearest float. */
double ct_real_of(ct_value number);
/* Python's int(): drops the fraction. It fails for NaN and infinity. */
ct_value ct_truncate(ct_run *run, double real);
/* Reads a well-formed decimal number: a sign, digits, a point, an exponent. Skips `_`. */
double ct_parse_real(const char *bytes, size_t size);
/* Reads well-formed digits of any base up to 36, skipping `_`. The result may be a big integer. */
ct_value ct_parse_digits(ct_run *run, const char *digits, size_t size, int base, bool negative);

/* Puts at most LONGEST_INTEGER bytes at `target`, and gives their end.  */
char *ct_format_integer(char *target, int64_t integer);
ALWAYS_INLINE bool write_integer(ct_run *run, int64_t integer) {
    if (!output_reserve(run, LONGEST_INTEGER))
        return false;
    run->output.top = ct_format_integer(run->output.top, integer);
    return true;
}

/* The fewest digits that read back as `real`, which is finite and not negative. It equals
 * 0.DIGITS times ten to the power `point`. */
typedef struct Decimal {
    char digits[32];
    int count, point;
} Decimal;

Decimal ct_shortest_decimal(ct_run *run, double real);
/* Python's repr(). */
bool ct_write_real(ct_run *run, double real);

#endif
