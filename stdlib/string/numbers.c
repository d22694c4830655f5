/* The filters and methods that convert and round numbers. */
#include <float.h>
#include <math.h>

#include "runtime/arithmetic.h"
#include "runtime/number.h"
#include "runtime/scan.h"
#include "stdlib/string/methods.h"
#include "stdlib/string/parse.h"
#include "stdlib/string/spec.h"

static ct_value int_filter(ct_run *run, const ct_value *args) {
    ct_value hosted = ct_host_operation(run, "int", args, 1);
    if (!is_undefined(hosted))
        return hosted;
    ct_value value = scalar_of(run, args[0]);
    ct_value integer = ct_read_integer(run, value, is_integer(args[2]) ? args[2].as.integer : -1);
    if (!is_undefined(integer))
        return integer;
    ct_value real = ct_read_real(run, value);
    if (is_type(real, CT_FLOAT) && isfinite(real.as.real))
        return ct_truncate(run, real.as.real);
    return ct_failed(real) ? real : args[1];
}

static ct_value float_filter(ct_run *run, const ct_value *args) {
    ct_value real = ct_read_real(run, scalar_of(run, args[0]));
    return is_undefined(real) ? args[1] : real;
}

static ct_value absolute(ct_run *run, const ct_value *args) {
    ct_value number = args[0];
    if (!is_number(number)) {
        ct_value hosted = ct_host_operation(run, "abs", args, 1);
        return is_undefined(hosted) ? ct_fail_type(run, "the subject of abs", "a number", number)
                                    : hosted;
    }
    return is_whole(number) ? ct_apply_sign(run, number, is_negative(number))
                            : ct_float(fabs(number.as.real));
}

/* Rounds away an integer's last digits, a tie to the even side. `has_fraction` tells that the
 * number was a little further from zero than that. */
static ct_value round_digits(ct_run *run, ct_value integer, uint64_t places, bool has_fraction) {
    ct_value magnitude = ct_digits_of(run, integer, 10, false);
    size_t size = size_of(magnitude) + 1; /* with a leading zero to carry into */
    if (places >= size)
        return run->failed ? failure() : ct_integer(0);
    char *digits = spend(run, size) ? allocate(run, size) : NULL;
    if (!digits)
        return failure();
    digits[0] = '0';
    memcpy(digits + 1, magnitude.as.bytes, size - 1);
    char *cut = digits + size - places;
    bool is_tie = !has_fraction && ct_count_byte(cut + 1, places - 1, '0') == places - 1;
    bool carries = *cut > '5' || (*cut == '5' && (!is_tie || (cut[-1] - '0') % 2));
    memset(cut, '0', places);
    while (carries) {
        carries = *--cut == '9';
        *cut = (char)(carries ? '0' : *cut + 1);
    }
    return ct_parse_digits(run, digits, size, 10, is_negative(integer));
}

/* The float nearest to what was written from `start`. */
static ct_value read_back(ct_run *run, size_t start) {
    ct_value text = ct_capture(run, start, 0);
    if (ct_failed(text) || !spend(run, size_of(text) * 8))
        return failure();
    return ct_float(ct_parse_real(text.as.bytes, size_of(text)));
}

/* Python's round(), which goes by the float's exact value: 2.675 is a little less than it reads. */
static ct_value round_real(ct_run *run, double real, int64_t decimals) {
    if (!isfinite(real) || decimals > DBL_MANT_DIG - DBL_MIN_EXP)
        return ct_float(real);
    if (decimals == 0)
        return ct_float(nearbyint(real));
    if (decimals > 0) {
        size_t start = output_size(run);
        ct_write_fixed(run, real, decimals);
        return read_back(run, start);
    }
    ct_value whole = ct_truncate(run, real);
    if (!ct_failed(whole))
        whole = round_digits(run, whole, -(uint64_t)decimals, real != trunc(real));
    ct_value rounded = ct_read_real(run, whole);
    return run->failed ? failure() : ct_float(copysign(rounded.as.real, real));
}

static ct_value round_to_nearest(ct_run *run, ct_value number, ct_value precision) {
    if (!is_none(precision) && !ct_expect_integer(run, precision, "the precision"))
        return failure();
    if (!is_whole(number))
        return is_none(precision) ? ct_truncate(run, nearbyint(number.as.real))
                                  : round_real(run, number.as.real, precision.as.integer);
    if (is_none(precision) || precision.as.integer >= 0)
        return ct_apply_sign(run, number, false);
    return round_digits(run, number, -(uint64_t)precision.as.integer, false);
}

/* Jinja's `direction(number * 10**precision) / 10**precision`. Where that power is an integer,
 * Python's division is exact, and reading a decimal is too. */
static ct_value round_toward(ct_run *run, ct_value number, ct_value precision,
                             double (*direction)(double)) {
    if (!is_number(precision))
        return ct_fail_type(run, "round's precision", "a number", precision);
    bool is_exact = is_integer(precision) && precision.as.integer >= 0;
    ct_value real = ct_read_real(run, number);
    if (ct_failed(real) || (is_exact && is_whole(number)))
        return real;
    size_t start = output_size(run);
    ct_value scale = ct_float(pow(10, ct_real_of(precision)));
    if (is_exact && write_text(run, "1e") && write_integer(run, precision.as.integer))
        scale = read_back(run, start);
    double scaled = direction(real.as.real * scale.as.real) + 0.0; /* an integer has no -0 */
    if (run->failed || !isfinite(scaled) || scale.as.real == 0)
        return ct_fail(run, "round: the number or the precision is out of range");
    if (!is_exact)
        return ct_float(scaled / scale.as.real);
    ct_write_format(run, "%.0fe-%d", scaled, (int)precision.as.integer);
    return read_back(run, start);
}

static ct_value round_filter(ct_run *run, const ct_value *args) {
    ct_value number = args[0], precision = args[1], method = args[2];
    ct_value hosted =
        string_is(method, "common") ? ct_host_operation(run, "round", args, 2) : ct_undefined();
    if (!is_undefined(hosted))
        return hosted;
    if (!is_number(number = scalar_of(run, number)))
        return ct_fail_type(run, "what is rounded", "a number", number);
    if (string_is(method, "common"))
        return round_to_nearest(run, number, precision);
    if (string_is(method, "ceil") || string_is(method, "floor"))
        return round_toward(run, number, precision, string_is(method, "ceil") ? ceil : floor);
    return ct_fail(run, "round: the method must be 'common', 'ceil' or 'floor'");
}

static ct_value file_size(ct_run *run, const ct_value *args) {
    ct_value size = ct_read_real(run, args[0]);
    if (!is_number(size))
        return ct_fail_type(run, "a file size", "a number", args[0]);
    bool binary = ct_truth(run, args[1]);
    double bytes = size.as.real, base = binary ? 1024 : 1000;
    if (bytes < base) {
        ct_write_value(run, ct_truncate(run, bytes));
        write_text(run, bytes == 1 ? " Byte" : " Bytes");
        return with_flags(ct_written(), STRING_ASCII);
    }
    const char *prefix = binary ? "KMGTPEZY" : "kMGTPEZY";
    /* Jinja2's limits are integers. The double that stands for 1e24 is a little below that one. */
    double limit = base * base;
    for (; prefix[1] && !(bytes < limit || (bytes == limit && limit == 1e24)); prefix++)
        limit *= base;
    ct_write_fixed(run, base * bytes / limit, 1);
    ct_write_format(run, " %c%s", *prefix, binary ? "iB" : "B");
    return with_flags(ct_written(), STRING_ASCII);
}

static ct_value no_such_method(ct_run *run, ct_value number) {
    return ct_fail_as(run, CT_ERROR_UNDEFINED, "%s has no method '%s'", ct_type_name(number),
                      run->callee->row->name);
}

static ct_value has_no_fraction(ct_run *run, const ct_value *args) {
    if (is_whole(args[0]))
        return no_such_method(run, args[0]);
    return ct_boolean(isfinite(args[0].as.real) && args[0].as.real == trunc(args[0].as.real));
}

static ct_value bits_of(ct_run *run, ct_value number) {
    return is_whole(number) ? ct_digits_of(run, number, 2, false) : no_such_method(run, number);
}

static ct_value bit_length(ct_run *run, const ct_value *args) {
    ct_value bits = bits_of(run, args[0]);
    if (ct_failed(bits))
        return bits;
    return ct_integer(string_is(bits, "0") ? 0 : (int64_t)size_of(bits));
}

static ct_value bit_count(ct_run *run, const ct_value *args) {
    ct_value bits = bits_of(run, args[0]);
    return ct_failed(bits) ? bits
                           : ct_integer((int64_t)ct_count_byte(bits.as.bytes, size_of(bits), '1'));
}

static ct_value conjugate(ct_run *run, const ct_value *args) {
    return ct_apply_sign(run, args[0], false);
}

#define NUMBER_METHOD(name, ...) ROW(CT_NUMBER_METHOD, name, "number, /", __VA_ARGS__)

static const ct_intrinsic rows[] = {
    {FILTER("int", "value, default=0, base=10", int_filter,
            "The value as an integer, or else the default.")},
    {FILTER("float", "value, default=0.0", float_filter,
            "The value as a float, or else the default.")},
    {FILTER("abs", "x, /", absolute, "The number without its sign.")},
    {FILTER("round", "value, precision=0, method='common'", round_filter,
            "Rounds to so many decimals: to the nearest, or by 'ceil' or 'floor'.")},
    {FILTER("filesizeformat", "value, binary=false", file_size,
            "A number of bytes for people to read, such as 1.5 MB.")},
    {NUMBER_METHOD("is_integer", has_no_fraction, "Whether a float is a whole number.")},
    {NUMBER_METHOD("bit_length", bit_length, "The number of binary digits in an integer.")},
    {NUMBER_METHOD("bit_count", bit_count, "The number of binary ones in an integer.")},
    {NUMBER_METHOD("conjugate", conjugate, "The number itself.")},
};
DEFINE_TABLE(ct_number_table, rows);
