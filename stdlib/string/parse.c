#include "stdlib/string/parse.h"

#include <math.h>

#include "runtime/number.h"
#include "stdlib/string/characters.h"

enum {
    /* Python refuses more digits than this in a base that is no power of two. */
    MOST_DIGITS = 4300
};

/* The text of a number as a C string in lower-case ASCII, without the space around it. Digits of
 * other scripts become ASCII ones. NULL on failure. */
static const char *normalize(ct_run *run, ct_value text) {
    char *start = spend(run, size_of(text)) ? allocate(run, size_of(text) + 1) : NULL, *end = start;
    if (!start)
        return NULL;
    for (const char *at = text.as.bytes; at < end_of(text);) {
        int32_t code = utf8_next(&at);
        if (is_space(code) && (code < 0x1c || code >= ' '))
            code = ' ';
        else if (code >= 0x80 || code == 0)
            code = ct_is_decimal(code) && spend(run, 16) ? '0' + ct_decimal_value(code) : '?';
        else if (code >= 'A' && code <= 'Z')
            code |= 0x20;
        *end++ = (char)code;
    }
    while (end > start && end[-1] == ' ')
        end--;
    *end = '\0';
    return start + strspn(start, " ");
}

static const char *skip_sign(const char *at) {
    return at + (*at == '-' || *at == '+');
}

/* Steps over digits, with single underscores between them, and gives how many there were. */
static size_t skip_digits(const char **cursor, int base) {
    size_t count = 0;
    for (; digit_value(**cursor) < base; count++) {
        ++*cursor;
        if (**cursor == '_' && digit_value((*cursor)[1]) < base)
            ++*cursor;
    }
    return count;
}

static int base_of_prefix(const char *at) {
    if (at[0] != '0')
        return 0;
    if (at[1] == 'x')
        return 16;
    if (at[1] == 'o')
        return 8;
    return at[1] == 'b' ? 2 : 0;
}

static ct_value parse_integer(ct_run *run, const char *text, int base) {
    const char *digits = skip_sign(text);
    int announced = base_of_prefix(digits);
    if (announced && (base == 0 || base == announced)) {
        base = announced;
        digits += digits[2] == '_' ? 3 : 2;
    } else if (base == 0) {
        /* 010 could be meant as octal, so only zero itself may start with a zero. */
        base = *digits == '0' ? 1 : 10;
    }
    const char *end = digits;
    size_t count = skip_digits(&end, base);
    if (count == 0 || *end || (count > MOST_DIGITS && (base & (base - 1))))
        return ct_undefined();
    return ct_parse_digits(run, digits, (size_t)(end - digits), base, *text == '-');
}

static ct_value parse_real(const char *text) {
    const char *at = skip_sign(text);
    if (strcmp(at, "inf") == 0 || strcmp(at, "infinity") == 0)
        return ct_float(*text == '-' ? -INFINITY : INFINITY);
    if (strcmp(at, "nan") == 0)
        return ct_float(NAN);
    size_t count = skip_digits(&at, 10);
    if (*at == '.') {
        at++;
        count += skip_digits(&at, 10);
    }
    if (count > 0 && *at == 'e') {
        at = skip_sign(at + 1);
        count = skip_digits(&at, 10);
    }
    return count == 0 || *at ? ct_undefined() : ct_float(ct_parse_real(text, (size_t)(at - text)));
}

ct_value ct_read_integer(ct_run *run, ct_value value, int64_t base) {
    switch (ct_type_of(value)) {
    case CT_UNDEFINED:
        return ct_fail_undefined(run, value);
    case CT_BOOLEAN:
    case CT_INTEGER:
        return ct_integer(value.as.integer);
    case CT_BIG_INTEGER:
        return value;
    case CT_FLOAT:
        return isnan(value.as.real) ? ct_undefined() : ct_truncate(run, value.as.real);
    default:
        break;
    }
    if (!is_string(value) || base < 0 || base == 1 || base > 36)
        return ct_undefined();
    const char *text = normalize(run, value);
    return text ? parse_integer(run, text, (int)base) : failure();
}

ct_value ct_read_real(ct_run *run, ct_value value) {
    if (is_string(value)) {
        const char *text = normalize(run, value);
        return text ? parse_real(text) : failure();
    }
    if (!is_number(value))
        return is_undefined(value) ? ct_fail_undefined(run, value) : ct_undefined();
    double real = ct_real_of(value);
    if (is_type(value, CT_BIG_INTEGER) && (!spend(run, size_of(value)) || isinf(real)))
        return ct_fail(run, "the integer is too large for a float");
    return ct_float(real);
}
