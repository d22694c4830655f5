#include "runtime/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/hash.h"
#include "runtime/unicode.h"

enum {
    /* No double needs more digits than this to be rounded rightly. */
    SIGNIFICANT_DIGITS = 770,
    /* Python's own limit for reading an integer, since changing base is quadratic. */
    LONGEST_CONVERSION = 4300,
};

/* The powers of ten that a double holds exactly. */
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#define TEN(first)                                                                        \
    first "0" first "1" first "2" first "3" first "4" first "5" first "6" first "7" first \
          "8" first "9"
const char ct_digit_pairs[] =
    TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");
#undef TEN

static inline char *format_magnitude(char *target, uint64_t magnitude);

NEVER_INLINE char *format_large(char *target, uint64_t magnitude) {
    uint32_t low = (uint32_t)(magnitude % 10000);
    return format_pair(format_pair(format_magnitude(target, magnitude / 10000), low / 100),
                       low % 100);
}

static inline char *format_magnitude(char *target, uint64_t magnitude) {
    return magnitude < SMALL_INTEGERS ? format_small(target, (uint32_t)magnitude)
                                      : format_large(target, magnitude);
}

char *ct_format_integer(char *target, int64_t integer) {
    if (integer >= 0)
        return format_magnitude(target, (uint64_t)integer);
    *target = '-';
    return format_magnitude(target + 1, -(uint64_t)integer);
}

/* DIGITS times ten to a power. `digits` has room for the exponent: without a point in the text,
 * strtod reads it the same in every locale. */
static double scale_digits(char *digits, size_t count, int64_t exponent) {
    if (count <= DBL_DIG && llabs(exponent) < (long long)COUNT_OF(powers_of_ten)) {
        uint64_t whole = 0;
        for (size_t i = 0; i < count; i++)
            whole = whole * 10 + (uint64_t)(digits[i] - '0');
        return exponent < 0 ? (double)whole / powers_of_ten[-exponent]
                            : (double)whole * powers_of_ten[exponent];
    }
    digits[count] = 'e';
    *ct_format_integer(digits + count + 1, exponent) = '\0';
    return count ? strtod(digits, NULL) : 0;
}

static int64_t parse_exponent(const char *at, const char *end) {
    bool negative = at < end && *at == '-';
    int64_t exponent = 0;
    for (; at < end; at++)
        if (is_ascii_digit(*at) && exponent < INT64_MAX / 100)
            exponent = exponent * 10 + (*at - '0');
    return negative ? -exponent : exponent;
}

double ct_parse_real(const char *bytes, size_t size) {
    char digits[SIGNIFICANT_DIGITS + 40];
    size_t count = 0;
    int64_t exponent = 0;
    bool in_fraction = false;
    const char *at = bytes, *end = bytes + size;
    for (; at < end && (*at | 0x20) != 'e'; at++) {
        in_fraction |= *at == '.';
        if (!is_ascii_digit(*at))
            continue;
        exponent -= in_fraction;
        if (count == SIGNIFICANT_DIGITS) {
            /* Digits that are dropped can still break a tie. */
            digits[count - 1] |= (char)(*at != '0');
            exponent++;
        } else if (count || *at != '0') {
            digits[count++] = *at;
        }
    }
    double real =
        scale_digits(digits, count, exponent + (at < end ? parse_exponent(at + 1, end) : 0));
    return size && bytes[0] == '-' ? -real : real;
}

/* Rewrites digits of another base as decimal digit values, the lowest first. */
static size_t change_base(char *decimal, const char *digits, size_t size, int base) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (digits[i] == '_')
            continue;
        int carry = digit_value(digits[i]);
        for (size_t j = 0; j < count || carry; j++) {
            carry += j < count ? decimal[j] * base : 0;
            decimal[j] = (char)(carry % 10);
            carry /= 10;
            count += j == count;
        }
    }
    return count;
}

static ct_value big_integer(ct_run *run, const char *digits, size_t size, int base, bool negative) {
    if (base != 10 && size > LONGEST_CONVERSION)
        return ct_fail(run, "an integer in base %d may have at most %d digits", base,
                       LONGEST_CONVERSION);
    size_t start = output_size(run);
    if (negative)
        write_byte(run, '-');
    if (base == 10) {
        size_t first = output_size(run);
        for (size_t i = 0; i < size; i++)
            if (digits[i] != '_' && (digits[i] != '0' || output_size(run) > first))
                write_byte(run, digits[i]);
        spend(run, size);
    } else {
        char *decimal = allocate(run, size * 2);
        if (decimal && spend(run, size * size / 4))
            for (size_t count = change_base(decimal, digits, size, base); count > 0;)
                write_byte(run, (char)('0' + decimal[--count]));
    }
    ct_value text = ct_capture(run, start, 0);
    if (!ct_failed(text))
        text.head += CT_BIG_INTEGER - (uint64_t)CT_STRING;
    return text;
}

ct_value ct_parse_digits(ct_run *run, const char *digits, size_t size, int base, bool negative) {
    int64_t negated = 0; /* the negative range is the larger one */
    for (size_t i = 0; i < size; i++)
        if (digits[i] != '_' && (__builtin_mul_overflow(negated, base, &negated) ||
                                 __builtin_sub_overflow(negated, digit_value(digits[i]), &negated)))
            return big_integer(run, digits, size, base, negative);
    if (!negative && negated == INT64_MIN)
        return big_integer(run, digits, size, base, negative);
    return ct_integer(negative ? negated : -negated);
}

ct_value ct_parse_integer(ct_run *run, const char *digits, size_t length) {
    size_t sign = length && digits[0] == '-', end = sign;
    while (end < length && is_ascii_digit(digits[end]))
        end++;
    if (end == sign || end < length)
        return ct_fail_as(run, CT_ERROR_DATA, "an integer must be decimal digits");
    return ct_parse_digits(run, digits + sign, length - sign, 10, sign);
}

double ct_real_of(ct_value number) {
    if (is_type(number, CT_BIG_INTEGER))
        return ct_parse_real(number.as.bytes, size_of(number));
    return is_type(number, CT_FLOAT) ? number.as.real : (double)number.as.integer;
}

ct_value ct_truncate(ct_run *run, double real) {
    if (fits_integer(real))
        return ct_integer((int64_t)real);
    if (!isfinite(real))
        return ct_fail(run, "cannot convert %s to an integer", isnan(real) ? "NaN" : "infinity");
    char digits[DBL_MAX_10_EXP + 8];
    spend(run, 200 + (size_t)ilogb(real)); /* printf takes longer for more digits */
    return ct_parse_integer(run, digits, (size_t)snprintf(digits, sizeof digits, "%.0f", real));
}

static Order reversed(Order order) {
    if (order == ORDER_LESS)
        return ORDER_GREATER;
    return order == ORDER_GREATER ? ORDER_LESS : order;
}

static Order order_reals(double left, double right) {
    if (left < right)
        return ORDER_LESS;
    if (left > right)
        return ORDER_GREATER;
    return left == right ? ORDER_SAME : ORDER_NONE;
}

/* `left` is a big integer, and `right` any integer. */
static Order order_big(ct_run *run, ct_value left, ct_value right) {
    bool negative = left.as.bytes[0] == '-';
    Order magnitude = ORDER_GREATER;
    if (is_type(right, CT_BIG_INTEGER) && negative == (right.as.bytes[0] == '-')) {
        magnitude = order_integers((int64_t)size_of(left), (int64_t)size_of(right));
        if (magnitude == ORDER_SAME && spend_bytes(run, size_of(left)))
            magnitude = order_integers(memcmp(left.as.bytes, right.as.bytes, size_of(left)), 0);
    }
    return negative ? reversed(magnitude) : magnitude;
}

Order ct_order_numbers(ct_run *run, ct_value left, ct_value right) {
    if (is_integer(left) && is_integer(right))
        return order_integers(left.as.integer, right.as.integer);
    if (is_type(left, CT_FLOAT) && is_type(right, CT_FLOAT))
        return order_reals(left.as.real, right.as.real);
    if (is_type(left, CT_FLOAT) || (is_integer(left) && is_type(right, CT_BIG_INTEGER)))
        return reversed(ct_order_numbers(run, right, left));
    if (!is_type(right, CT_FLOAT))
        return order_big(run, left, right);
    /* Rounding the integer to a float could make unequal numbers equal. */
    double real = right.as.real;
    if (!isfinite(real))
        return order_reals(0, real);
    ct_value whole = ct_truncate(run, real);
    Order order = ct_failed(whole) ? ORDER_NONE : ct_order_numbers(run, left, whole);
    return order == ORDER_SAME ? order_reals(trunc(real), real) : order;
}

/* Most floats in prompts were typed with a few decimals, and scaling finds those exactly. */
static bool find_short_decimal(double real, Decimal *decimal) {
    for (int places = 0; places < (int)COUNT_OF(powers_of_ten); places++) {
        double scaled = real * powers_of_ten[places];
        if (scaled >= 1e15)
            return false;
        /* A wrong rounding would fail the test below. */
        // NOLINTNEXTLINE(bugprone-incorrect-roundings)
        uint64_t whole = (uint64_t)(int64_t)(scaled + 0.5);
        if ((double)whole / powers_of_ten[places] == real) {
            decimal->count = (int)(format_magnitude(decimal->digits, whole) - decimal->digits);
            decimal->point = decimal->count - places;
            return true;
        }
    }
    return false;
}

/* A float that was computed needs 16 or 17 digits. The float is a whole number over a power of two,
 * so the digits and their error come exactly from one multiplication by a power of five. */
static bool find_long_decimal(double real, Decimal *decimal) {
    const uint64_t leading_bit = 1ULL << (DBL_MANT_DIG - 1);
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(real, &exponent) * 0x1p53);
    /* Below a power of two the floats are closer together, which this does not allow for. */
    if (real < 1e-6 || mantissa == leading_bit)
        return false;
    uint64_t fives = 5;
    int places = 1;
    for (; real * powers_of_ten[places] < 1e15; places++)
        fives *= 5;
    for (int last = places + 1; places <= last; places++, fives *= 5) {
        int shift = DBL_MANT_DIG - exponent - places;
        uint64_t low = mantissa * fives, one = 1ULL << shift, rest = low & (one - 1);
        uint64_t whole = high_product(mantissa, fives) << (64 - shift) | low >> shift;
        if (rest * 2 == one)
            return false;
        bool rounds_up = rest * 2 > one;
        /* Half the way to the next float is `fives / 2` in these units. */
        if ((rounds_up ? one - rest : rest) * 2 > fives)
            continue;
        char *end = format_magnitude(decimal->digits, whole + rounds_up);
        decimal->count = (int)(end - decimal->digits);
        decimal->point = decimal->count - places;
        return true;
    }
    return false;
}

/* The same as `find_short_decimal`, for a large float whose digits after the fifteenth are zeros.
 */
static bool find_round_decimal(double real, Decimal *decimal) {
    int zeros = 1;
    while (zeros < (int)COUNT_OF(powers_of_ten) - 1 && real >= 1e15 * powers_of_ten[zeros])
        zeros++;
    double whole = rint(real / powers_of_ten[zeros]);
    if (whole >= 1e15 || whole * powers_of_ten[zeros] != real)
        return false;
    decimal->count = (int)(format_magnitude(decimal->digits, (uint64_t)whole) - decimal->digits);
    decimal->point = decimal->count + zeros;
    return true;
}

static bool reads_back(const Decimal *decimal, double real) {
    char digits[sizeof decimal->digits + 32];
    memcpy(digits, decimal->digits, sizeof decimal->digits);
    return scale_digits(digits, (size_t)decimal->count, decimal->point - decimal->count) == real;
}

static bool try_digits(double real, int count, Decimal *decimal) {
    char text[48];
    snprintf(text, sizeof text, "%.*e", count - 1, real);
    const char *at = text;
    for (decimal->count = 0; *at != 'e'; at++)
        if (is_ascii_digit(*at))
            decimal->digits[decimal->count++] = *at;
    decimal->point = (int)parse_exponent(at + 1, at + strlen(at)) + 1;
    if (reads_back(decimal, real))
        return true;
    /* The gap above a power of two is twice the one below, so the next decimal up may fit. */
    int exponent;
    char *last = &decimal->digits[count - 1];
    if (count != DBL_DIG + 1 || frexp(real, &exponent) != 0.5 || *last == '9')
        return false;
    ++*last;
    return reads_back(decimal, real);
}

Decimal ct_shortest_decimal(ct_run *run, double real) {
    Decimal decimal = {0};
    spend(run, 8);
    bool is_found = real < 1e15
                        ? find_short_decimal(real, &decimal) || find_long_decimal(real, &decimal)
                        : find_round_decimal(real, &decimal);
    if (!is_found)
        for (int count = real < DBL_MIN ? 1 : DBL_DIG; !try_digits(real, count, &decimal); count++)
            spend(run, 200);
    while (decimal.count > 1 && decimal.digits[decimal.count - 1] == '0')
        decimal.count--;
    return decimal;
}

static bool write_scientific(ct_run *run, const Decimal *decimal) {
    int exponent = decimal->point - 1;
    write_byte(run, decimal->digits[0]);
    write_bytes(run, ".", decimal->count > 1);
    write_bytes(run, decimal->digits + 1, (size_t)decimal->count - 1);
    write_bytes(run, exponent < 0 ? "e-0" : "e+0", abs(exponent) < 10 ? 3 : 2);
    return write_integer(run, abs(exponent)) && !run->failed;
}

bool ct_write_real(ct_run *run, double real) {
    if (isnan(real))
        return write_text(run, "nan");
    if (signbit(real))
        write_byte(run, '-');
    if (isinf(real))
        return write_text(run, "inf");
    Decimal decimal = ct_shortest_decimal(run, fabs(real));
    int count = decimal.count, point = decimal.point;
    if (point < -3 || point > 16)
        return write_scientific(run, &decimal);
    char text[40], *end = text;
    for (int at = point > 0 ? 0 : point - 1; at < count || at <= point; at++) {
        if (at == point)
            *end++ = '.';
        *end++ = (char)(at >= 0 && at < count ? decimal.digits[at] : '0');
    }
    write_bytes(run, text, (size_t)(end - text));
    return !run->failed;
}
