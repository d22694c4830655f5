#include "runtime/arithmetic.h"

#include <math.h>

#include "runtime/access.h"
#include "runtime/intrinsic.h"
#include "runtime/number.h"
#include "runtime/print.h"
#include "runtime/text.h"

const char *ct_operator_name(Operator operator) {
    static const char names[OPERATOR_COUNT][3] = {"+", "-", "*", "/", "//", "%", "**"};
    return names[operator];
}

static ct_value overflow(ct_run *run) {
    return ct_fail(run, "integer overflow: arithmetic is on 64-bit integers");
}

static ct_value real_power(ct_run *run, double base, double exponent) {
    if (base == 0 && exponent < 0 && isfinite(exponent))
        return ct_fail(run, "zero cannot be raised to a negative power");
    double result = pow(base, exponent);
    if (!isfinite(result) && isfinite(base) && isfinite(exponent))
        return ct_fail(run,
                       isnan(result) ? "the power is not a real number" : "the power is too large");
    return ct_float(result);
}

/* Rounds toward minus infinity, and gives the remainder the divisor's sign. */
static ct_value real_division(Operator operator, double left, double right) {
    double remainder = fmod(left, right), quotient = (left - remainder) / right;
    if (remainder != 0 && (right < 0) != (remainder < 0)) {
        remainder += right;
        quotient -= 1;
    }
    if (operator== OPERATOR_MODULO)
        return ct_float(remainder != 0 ? remainder : copysign(0, right));
    if (quotient == 0)
        return ct_float(copysign(0, left / right));
    return ct_float(floor(quotient) + (quotient - floor(quotient) > 0.5));
}

static ct_value operate_on_reals(ct_run *run, Operator operator, double left, double right) {
    switch (operator) {
    case OPERATOR_ADD:
        return ct_float(left + right);
    case OPERATOR_SUBTRACT:
        return ct_float(left - right);
    case OPERATOR_MULTIPLY:
        return ct_float(left * right);
    case OPERATOR_POWER:
        return real_power(run, left, right);
    default:
        break;
    }
    if (right == 0)
        return ct_fail(run, "division by zero");
    return operator== OPERATOR_DIVIDE ? ct_float(left / right)
                                      : real_division(operator, left, right);
}

static ct_value integer_power(ct_run *run, int64_t base, int64_t exponent) {
    int64_t result = 1;
    for (; exponent > 0; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return overflow(run);
    return ct_integer(result);
}

/* Integers past 53 bits would be rounded twice if they became floats first. */
static double exact_quotient(int64_t left, int64_t right) {
    uint64_t dividend = left < 0 ? -(uint64_t)left : (uint64_t)left;
    uint64_t divisor = right < 0 ? -(uint64_t)right : (uint64_t)right;
    if (dividend == 0 || (dividend | divisor) >> 53 == 0)
        return (double)left / (double)right;
    /* This is long division, until the quotient has more bits than a double keeps. Its last bit is
     * then set if anything remains, so that it rounds the right way. */
    uint64_t quotient = dividend / divisor, remainder = dividend % divisor;
    int shift = 0;
    for (; quotient >> 62 == 0; shift++) {
        bool goes_in = remainder * 2 >= divisor;
        quotient = quotient * 2 + goes_in;
        remainder = remainder * 2 - (goes_in ? divisor : 0);
    }
    double magnitude = ldexp((double)(quotient | (remainder != 0)), -shift);
    return (left < 0) != (right < 0) ? -magnitude : magnitude;
}

static ct_value operate_on_integers(ct_run *run, Operator operator, int64_t left, int64_t right) {
    int64_t result;
    switch (operator) {
    case OPERATOR_ADD:
        return __builtin_add_overflow(left, right, &result) ? overflow(run) : ct_integer(result);
    case OPERATOR_SUBTRACT:
        return __builtin_sub_overflow(left, right, &result) ? overflow(run) : ct_integer(result);
    case OPERATOR_MULTIPLY:
        return __builtin_mul_overflow(left, right, &result) ? overflow(run) : ct_integer(result);
    case OPERATOR_POWER:
        return right < 0 ? real_power(run, (double)left, (double)right)
                         : integer_power(run, left, right);
    default:
        break;
    }
    if (right == 0)
        return ct_fail(run, "division by zero");
    if (operator== OPERATOR_DIVIDE)
        return ct_float(exact_quotient(left, right));
    if (right == -1)
        return operator== OPERATOR_MODULO ? ct_integer(0)
                                          : operate_on_integers(run, OPERATOR_SUBTRACT, 0, left);
    bool rounds_down = left % right != 0 && (left < 0) != (right < 0);
    if (operator== OPERATOR_MODULO)
        return ct_integer(left % right + (rounds_down ? right : 0));
    return ct_integer(left / right - rounds_down);
}

static ct_value add_strings(ct_run *run, ct_value left, ct_value right) {
    ct_value pieces[] = {left, right};
    if (!is_safe(left) && !is_safe(right))
        return ct_concatenate(run, pieces, 2);
    pieces[0] = ct_escape(run, left);
    pieces[1] = ct_escape(run, right);
    return run->failed ? failure() : ct_safe(ct_concatenate(run, pieces, 2));
}

static bool is_concrete_list(ct_value value) {
    return ct_is_list(value) && !ct_is_range(value);
}

static ct_value repeat(ct_run *run, ct_value sequence, int64_t times) {
    size_t count = times > 0 ? saturated_size(times) : 0, total;
    if (is_string(sequence)) {
        size_t start = output_size(run);
        ct_write_repeated(run, sequence, count);
        return ct_capture(run, start, sequence.head & (STRING_SAFE | STRING_ASCII));
    }
    ct_items items = ct_items_of(run, sequence);
    List *list =
        list_new(run, __builtin_mul_overflow(items.count, count, &total) ? SIZE_MAX : total);
    if (run->failed)
        return failure();
    for (size_t done = 0; done < total; done += items.count)
        memcpy(list->items + done, items.values, items.count * sizeof(ct_value));
    return list_value(list, ct_is_tuple(sequence) ? FLAVOR_TUPLE : FLAVOR_LIST);
}

ct_value ct_operate(ct_run *run, Operator operator, ct_value left, ct_value right) {
    if (is_integer(left) && is_integer(right))
        return operate_on_integers(run, operator, left.as.integer, right.as.integer);
    if (operator== OPERATOR_ADD && is_string(left) && is_string(right))
        return add_strings(run, left, right);
    if (is_number(left) && is_number(right)) {
        if (!is_type(left, CT_FLOAT) && !is_type(right, CT_FLOAT))
            return overflow(run);
        return operate_on_reals(run, operator, ct_real_of(left), ct_real_of(right));
    }
    ct_value hosted =
        ct_host_operation(run, ct_operator_name(operator), (ct_value[]){left, right}, 2);
    if (!is_undefined(hosted))
        return hosted;
    /* A record that stands for a float may be more exact than one, so it gets no arithmetic. */
    ct_value first = scalar_of(run, left), second = scalar_of(run, right);
    if (operator!= OPERATOR_MODULO &&((first.head != left.head && !is_type(first, CT_FLOAT)) ||
                                      (second.head != right.head && !is_type(second, CT_FLOAT))))
        return ct_operate(run, operator, is_type(first, CT_FLOAT) ? left : first,
                          is_type(second, CT_FLOAT) ? right : second);
    if (operator== OPERATOR_ADD && is_concrete_list(left) && is_concrete_list(right) &&
        ct_is_tuple(left) == ct_is_tuple(right)) {
        left = ct_as_list(run, left);
        right = ct_as_list(run, right);
        return run->failed ? failure() : ct_list_join(run, left, right);
    }
    if (operator== OPERATOR_MULTIPLY) {
        ct_value sequence = is_integer(left) ? right : left,
                 times = is_integer(left) ? left : right;
        if (is_integer(times) && (is_string(sequence) || is_concrete_list(sequence)))
            return repeat(run, sequence, times.as.integer);
    }
    if (operator== OPERATOR_MODULO && is_string(left)) {
        ct_value values[] = {left, right};
        return ct_call_intrinsic(run, CT_STRING_METHOD, "%", &(ct_arguments){values, 2, NULL, 0});
    }
    /* The engine has no sets, but a language may take one view from another. */
    if (has_language(run) && (is_mapping_view(left) || is_mapping_view(right)))
        return ct_operate(run, operator, ct_foreign_form(run, left), ct_foreign_form(run, right));
    if (is_undefined(left) || is_undefined(right))
        return ct_fail_undefined(run, is_undefined(left) ? left : right);
    bool joins = operator== OPERATOR_ADD &&(is_string(left) || is_string(right));
    return ct_fail(run, "'%s' cannot combine %s with %s%s", ct_operator_name(operator),
                   ct_type_name(left), ct_type_name(right),
                   joins ? "; '~' joins any values as text" : "");
}

ct_value ct_apply_sign(ct_run *run, ct_value number, bool negate) {
    if (is_integer(number))
        return operate_on_integers(run, negate ? OPERATOR_SUBTRACT : OPERATOR_ADD, 0,
                                   number.as.integer);
    if (!is_number(number)) {
        ct_value hosted = ct_host_operation(run, negate ? "neg" : "pos", &number, 1);
        return is_undefined(hosted) ? ct_fail_type(run, "the operand of a sign", "a number", number)
                                    : hosted;
    }
    if (!negate)
        return number;
    if (is_type(number, CT_FLOAT))
        return ct_float(-number.as.real);
    size_t sign = number.as.bytes[0] == '-';
    return ct_parse_digits(run, number.as.bytes + sign, size_of(number) - sign, 10, !sign);
}
