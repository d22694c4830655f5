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

enum {
    SMALL_INTEGERS = 10000 /* those below it are formatted without a call */
};
/* "00", "01" and so on up to "99". */
extern __attribute__((visibility("hidden"))) const char ct_digit_pairs[];

ALWAYS_INLINE char *format_pair(char *target, uint32_t pair) {
    memcpy(target, ct_digit_pairs + (size_t)pair * 2, 2);
    return target + 2;
}

/* For a number under 100, with no zero before it. */
ALWAYS_INLINE char *format_leading_pair(char *target, uint32_t pair) {
    if (pair >= 10)
        return format_pair(target, pair);
    *target = (char)('0' + pair);
    return target + 1;
}

/* The count of digits comes from branches, and not from the digits, so that what is written next
 * need not wait for a division. */
ALWAYS_INLINE char *format_small(char *target, uint32_t small) {
    return small < 100 ? format_leading_pair(target, small)
                       : format_pair(format_leading_pair(target, small / 100), small % 100);
}

/* Puts at most LONGEST_INTEGER bytes at `target`, and gives their end.  */
char *ct_format_integer(char *target, int64_t integer);
ALWAYS_INLINE char *put_integer(char *target, int64_t integer) {
    return LIKELY((uint64_t)integer < SMALL_INTEGERS) ? format_small(target, (uint32_t)integer)
                                                      : ct_format_integer(target, integer);
}
ALWAYS_INLINE bool write_integer(ct_run *run, int64_t integer) {
    if (!output_reserve(run, LONGEST_INTEGER))
        return false;
    run->output.top = put_integer(run->output.top, integer);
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
