#include "stdlib/string/spec.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "runtime/access.h"
#include "runtime/number.h"
#include "runtime/print.h"
#include "runtime/scan.h"
#include "stdlib/string/methods.h"

/* ---- Padding ---- */

static uint64_t margin_for(const Spec *spec, size_t length) {
    return (uint64_t)spec->width > length ? (uint64_t)spec->width - length : 0;
}

static uint64_t left_margin(const Spec *spec, uint64_t margin) {
    if (spec->align == '<')
        return 0;
    return spec->align == '^' ? margin / 2 : margin;
}

bool ct_write_text_to_spec(ct_run *run, ct_value text, const Spec *spec) {
    if (ct_failed(text))
        return false;
    if (spec->precision >= 0)
        text =
            substring(text, text.as.bytes, string_at(run, text, saturated_size(spec->precision)));
    if (spec->width == 0)
        return write_string(run, text);
    uint64_t margin = margin_for(spec, string_length(run, text)), left = left_margin(spec, margin);
    return ct_write_repeated(run, spec->fill, left) && write_string(run, text) &&
           ct_write_repeated(run, spec->fill, margin - left);
}

/* A number as it is laid out: sign, prefix, digits that may be grouped, and the rest. */
typedef struct Numeral {
    bool negative;
    ct_value prefix, digits, rest;
    size_t fewest_digits;
} Numeral;

/* Writes `count` digits, of which the leading ones are zeros, in groups of `group`. */
static void write_grouped(ct_run *run, ct_value digits, size_t count, size_t group, char between) {
    if (!between) {
        ct_write_repeated(run, LITERAL("0"), count - size_of(digits));
        write_string(run, digits);
    } else if (output_reserve(run, count + count / group) && spend(run, count)) {
        for (size_t left = count; left > 0; left--) {
            if (left < count && left % group == 0)
                write_byte(run, between);
            write_byte(run, (char)(left > size_of(digits) ? '0' : *(end_of(digits) - left)));
        }
    }
}

static bool write_numeral(ct_run *run, const Numeral *numeral, const Spec *spec) {
    if (run->failed)
        return false;
    bool has_sign = numeral->negative || is_one_of(spec->sign, "+ ");
    size_t length = has_sign + size_of(numeral->prefix) + string_length(run, numeral->rest);
    size_t count = size_of(numeral->digits), group = is_one_of(spec->type, "boxX") ? 4 : 3;
    if (count < numeral->fewest_digits)
        count = numeral->fewest_digits;
    if (spec->grouping && count > 0) {
        /* Zeros that pad a number are grouped with its digits. */
        size_t room = margin_for(spec, length), filling = room - (room - 1) / (group + 1);
        if (spec->align == '=' && string_is(spec->fill, "0") && room > 0 && count < filling)
            count = filling;
        length += (count - 1) / group;
    }
    uint64_t margin = margin_for(spec, length + count), left = left_margin(spec, margin);
    ct_write_repeated(run, spec->fill, spec->align == '=' ? 0 : left);
    if (has_sign)
        write_byte(run, (char)(numeral->negative ? '-' : spec->sign));
    write_string(run, numeral->prefix);
    ct_write_repeated(run, spec->fill, spec->align == '=' ? left : 0);
    write_grouped(run, numeral->digits, count, group, spec->grouping);
    write_string(run, numeral->rest);
    return ct_write_repeated(run, spec->fill, margin - left) && !run->failed;
}

/* ---- Integers ---- */

/* Divides decimal digits in place, drops their leading zeros, and gives the remainder. */
static unsigned divide_digits(char **start, const char *end, unsigned divisor) {
    unsigned remainder = 0;
    for (char *at = *start; at < end; at++) {
        remainder = remainder * 10 + (unsigned)(*at - '0');
        *at = (char)('0' + remainder / divisor);
        remainder %= divisor;
    }
    while (*start < end && **start == '0')
        ++*start;
    return remainder;
}

ct_value ct_digits_of(ct_run *run, ct_value integer, unsigned base, bool capitals) {
    ct_value text =
        ct_to_string(run, is_integer(integer) ? ct_integer(integer.as.integer) : integer);
    if (ct_failed(text))
        return text;
    size_t sign = is_negative(integer), size = size_of(text) - sign;
    if (base == 10)
        return make_string(text.as.bytes + sign, size, STRING_ASCII);
    /* The decimal digits come first, and each gives at most four in the new base. */
    char *decimal = allocate_array(run, size, 5);
    if (!decimal)
        return failure();
    memcpy(decimal, text.as.bytes + sign, size);
    char *decimal_end = decimal + size, *end = decimal + size * 5, *first = end;
    const char *alphabet = capitals ? "0123456789ABCDEF" : "0123456789abcdef";
    while (decimal < decimal_end && spend(run, (size_t)(decimal_end - decimal) * 2))
        *--first = alphabet[divide_digits(&decimal, decimal_end, base)];
    return run->failed ? failure() : make_string(first, (size_t)(end - first), STRING_ASCII);
}

bool ct_write_integer_to_spec(ct_run *run, ct_value integer, const Spec *spec) {
    if (spec->type == 'c') {
        char bytes[4];
        if (!is_integer(integer) || !is_character(integer.as.integer))
            return !ct_failed(ct_fail(run, "the format 'c' needs the code point of a character"));
        size_t size = utf8_encode((int32_t)integer.as.integer, bytes);
        return ct_write_text_to_spec(run, make_string(bytes, size, 0), spec);
    }
    unsigned base = 10;
    if (spec->type == 'b')
        base = 2;
    else if (spec->type == 'o')
        base = 8;
    else if (is_one_of(spec->type, "xX"))
        base = 16;
    const char prefix[] = {'0', spec->type};
    Numeral numeral = {
        .negative = is_negative(integer),
        .prefix = make_string(prefix, spec->alternate && base != 10 ? sizeof prefix : 0, 0),
        .digits = ct_digits_of(run, integer, base, spec->type == 'X'),
        .rest = LITERAL(""),
        .fewest_digits = spec->precision > 0 ? saturated_size(spec->precision) : 0,
    };
    return write_numeral(run, &numeral, spec);
}

/* ---- Floats ---- */

enum {
    /* Every decimal of a double after so many is zero. */
    MOST_DECIMALS = DBL_MANT_DIG - DBL_MIN_EXP,
    USUAL_PRECISION = 6,
    /* The range of `point` that Python prints with no exponent, if no precision says otherwise. */
    LOWEST_PLAIN_POINT = -3,
    HIGHEST_PLAIN_POINT = 16,
};

/* A magnitude of 0.DIGITS times ten to the power `point`, and how to show it. */
typedef struct Rounded {
    char digits[DBL_MAX_10_EXP + MOST_DECIMALS + 32];
    int count, point; /* the digits end in no zero, so zero itself has none */
    int64_t decimals; /* the fewest to show */
    bool has_exponent;
} Rounded;

/* Takes only the digits of what printf makes, since its decimal point follows the locale. */
static void round_to(ct_run *run, double magnitude, int64_t decimals, bool fixed,
                     Rounded *rounded) {
    int precision = decimals < MOST_DECIMALS ? (int)decimals : MOST_DECIMALS;
    char *digits = rounded->digits;
    snprintf(digits, sizeof rounded->digits, fixed ? "%.*f" : "%.*e", precision, magnitude);
    const char *at = digits;
    int count = 0;
    for (; *at && *at != 'e'; at++)
        if (is_ascii_digit(*at))
            digits[count++] = *at;
    rounded->point = fixed ? count - precision : (int)ct_parse_real(at + 1, strlen(at + 1)) + 1;
    spend(run, 50 + (size_t)count * 8);
    while (count > 0 && digits[count - 1] == '0')
        count--;
    rounded->count = count;
}

/* The types g and none, which use an exponent only for a very large or small number. */
static void round_general(ct_run *run, double magnitude, const Spec *spec, Rounded *rounded) {
    int64_t highest = HIGHEST_PLAIN_POINT, significant = 0;
    if (!spec->type && spec->precision < 0 && magnitude > 0) {
        Decimal shortest = ct_shortest_decimal(run, magnitude);
        memcpy(rounded->digits, shortest.digits, sizeof shortest.digits);
        rounded->count = shortest.count;
        rounded->point = shortest.point;
    } else if (!spec->type && spec->precision < 0) {
        round_to(run, 0, 0, false, rounded);
    } else {
        significant = spec->precision < 0 ? USUAL_PRECISION : spec->precision + !spec->precision;
        round_to(run, magnitude, significant - 1, false, rounded);
        highest = significant - !spec->type;
    }
    rounded->has_exponent = rounded->point < LOWEST_PLAIN_POINT || rounded->point > highest;
    rounded->decimals = !spec->type && !rounded->has_exponent;
    int64_t all_decimals = significant - (rounded->has_exponent ? 1 : rounded->point);
    if (spec->alternate && significant > 0 && all_decimals > rounded->decimals)
        rounded->decimals = all_decimals;
}

/* Writes the digits from `from` to `to`, with zeros for those that lie outside. */
static void write_digits(ct_run *run, const Rounded *rounded, int64_t from, int64_t to) {
    for (; from < to && from < rounded->count; from++)
        write_byte(run, (char)(from < 0 ? '0' : rounded->digits[from]));
    ct_write_repeated(run, LITERAL("0"), (uint64_t)(to - from));
}

/* Writes the magnitude, and gives how many digits stand before its point. */
static size_t write_magnitude(ct_run *run, double magnitude, const Spec *spec, bool *is_zero) {
    Rounded rounded;
    if (is_one_of(spec->type, "eEfF%")) {
        rounded.has_exponent = is_one_of(spec->type, "eE");
        rounded.decimals = spec->precision < 0 ? USUAL_PRECISION : spec->precision;
        round_to(run, magnitude, rounded.decimals, !rounded.has_exponent, &rounded);
    } else {
        round_general(run, magnitude, spec, &rounded);
    }
    int point = rounded.has_exponent ? 1 : rounded.point, whole = point > 0 ? point : 1;
    int64_t end =
        point + rounded.decimals > rounded.count ? point + rounded.decimals : rounded.count;
    write_digits(run, &rounded, point - whole, point);
    if (end > point || spec->alternate)
        write_byte(run, '.');
    write_digits(run, &rounded, point, end);
    if (rounded.has_exponent)
        ct_write_format(run, "%c%+03d", is_one_of(spec->type, "EG") ? 'E' : 'e', rounded.point - 1);
    *is_zero = rounded.count == 0;
    return (size_t)whole;
}

bool ct_write_real_to_spec(ct_run *run, double real, const Spec *spec) {
    double magnitude = fabs(real) * (spec->type == '%' ? 100 : 1);
    size_t start = output_size(run), whole = 0;
    bool is_zero = false;
    if (isfinite(magnitude))
        whole = write_magnitude(run, magnitude, spec, &is_zero);
    else if (is_one_of(spec->type, "EFG"))
        write_text(run, isnan(real) ? "NAN" : "INF");
    else
        write_text(run, isnan(real) ? "nan" : "inf");
    if (spec->type == '%')
        write_byte(run, '%');
    ct_value text = ct_capture(run, start, STRING_ASCII);
    if (ct_failed(text))
        return false;
    Numeral numeral = {
        .negative = signbit(real) && !isnan(real) && !(is_zero && spec->drops_zero_sign),
        .prefix = LITERAL(""),
        .digits = substring(text, text.as.bytes, text.as.bytes + whole),
        .rest = substring(text, text.as.bytes + whole, end_of(text)),
    };
    return write_numeral(run, &numeral, spec);
}

bool ct_write_fixed(ct_run *run, double real, int64_t decimals) {
    Spec spec = plain_spec('>');
    spec.type = 'f';
    spec.precision = decimals;
    return ct_write_real_to_spec(run, real, &spec);
}

/* ---- Fields ---- */

ct_value ct_convert_field(ct_run *run, ct_value value, char letter) {
    if (letter == 's')
        return without_flags(ct_to_string(run, value), STRING_SAFE);
    size_t start = output_size(run);
    ct_write_repr(run, value);
    ct_value text = ct_capture(run, start, 0);
    if (letter == 'r' || ct_failed(text))
        return text;
    for (const char *at = text.as.bytes, *end = end_of(text); at < end && !run->failed;) {
        const char *plain = at;
        at += ct_scan_ascii(at, (size_t)(end - at));
        write_string(run, substring(text, plain, at));
        if (at < end)
            ct_write_escape(run, utf8_next(&at));
    }
    return ct_capture(run, start, STRING_ASCII);
}

ct_value ct_field_item(ct_run *run, ct_value container, ct_value key) {
    if (is_undefined(container))
        return ct_fail_undefined(run, container);
    ct_value item = ct_item(run, container, key);
    if (!is_undefined(item) || (ct_is_mapping(container) && ct_contains(run, container, key)))
        return item;
    ct_value name = ct_convert_field(run, key, 'r');
    if (ct_failed(name))
        return name;
    return ct_fail(run, "the format asks for %.*s, which was not given", STRING_ARGS(name));
}
