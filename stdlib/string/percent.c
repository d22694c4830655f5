/* Python's printf-style formatting: the `%` operator and the `format` filter. */
#include "runtime/access.h"
#include "runtime/print.h"
#include "stdlib/string/methods.h"
#include "stdlib/string/parse.h"
#include "stdlib/string/spec.h"

typedef struct Formatter {
    const char *at, *end;
    ct_value format;
    ct_value operand;
    ct_items unused; /* the values that are still to be formatted */
    ct_value keyed;  /* the value that the last key named */
} Formatter;

/* Python lets anything with items stand for a mapping, and does not ask that it be used up. */
static bool takes_keys(ct_value operand) {
    return ct_is_mapping(operand) || is_undefined(operand) ||
           (ct_is_list(operand) && !ct_is_tuple(operand));
}

static bool accept(Formatter *formatter, char byte) {
    bool found = formatter->at < formatter->end && *formatter->at == byte;
    formatter->at += found;
    return found;
}

static ct_value next_value(ct_run *run, Formatter *formatter) {
    if (formatter->unused.count == 0)
        return ct_fail(run, "not enough arguments for the format");
    formatter->unused.count--;
    return *formatter->unused.values++;
}

/* Reads a key after its `(`. Parentheses nest in it. */
static void read_key(ct_run *run, Formatter *formatter) {
    const char *start = formatter->at;
    size_t open = 1;
    for (; open > 0 && formatter->at < formatter->end; formatter->at++)
        open = open + (*formatter->at == '(') - (*formatter->at == ')');
    if (open > 0) {
        ct_fail(run, "a key in the format lacks its ')'");
    } else if (!takes_keys(formatter->operand)) {
        ct_fail_type(run, "the operand of a format with keys", "a mapping", formatter->operand);
    } else {
        ct_value key = make_string(start, (size_t)(formatter->at - 1 - start), 0);
        formatter->keyed = ct_field_item(run, formatter->operand, key);
        formatter->unused = (ct_items){&formatter->keyed, 1};
    }
}

static void read_flags(Formatter *formatter, Spec *spec) {
    for (; formatter->at < formatter->end && is_one_of(*formatter->at, "-+ #0"); formatter->at++) {
        char flag = *formatter->at;
        if (flag == '#')
            spec->alternate = true;
        else if (flag == '-')
            spec->align = '<';
        else if (flag == '0' && spec->align != '<')
            spec->align = '=';
        else if (flag != '0' && spec->sign != '+')
            spec->sign = flag;
    }
}

/* Reads a width or a precision: digits, or `*` for the next value. */
static int64_t read_count(ct_run *run, Formatter *formatter) {
    int64_t count = 0;
    if (accept(formatter, '*')) {
        ct_value value = next_value(run, formatter);
        if (is_safe(formatter->format))
            ct_fail(run, "a safe format cannot take '*'");
        else if (!is_integer(value))
            ct_fail_type(run, "the value for '*'", "an integer", value);
        else
            count = value.as.integer;
    } else {
        while (formatter->at < formatter->end && is_ascii_digit(*formatter->at) &&
               count <= INT32_MAX)
            count = count * 10 + (*formatter->at++ - '0');
    }
    if (count > INT32_MAX || count < -INT32_MAX)
        ct_fail(run, "a width or precision in the format is too large");
    return run->failed ? 0 : count;
}

/* Reads all between the `%` and the type. */
static Spec read_spec(ct_run *run, Formatter *formatter) {
    Spec spec = plain_spec('>');
    if (accept(formatter, '('))
        read_key(run, formatter);
    read_flags(formatter, &spec);
    spec.width = read_count(run, formatter);
    if (spec.width < 0) {
        spec.width = -spec.width;
        spec.align = '<';
    }
    if (accept(formatter, '.')) {
        int64_t precision = read_count(run, formatter);
        spec.precision = precision > 0 ? precision : 0;
    }
    if (formatter->at < formatter->end && is_one_of(*formatter->at, "hlL"))
        formatter->at++;
    return spec;
}

static void refuse(ct_run *run, char type, const char *expected, ct_value value) {
    const char what[] = {'%', type, '\0'};
    ct_fail_type(run, what, expected, value);
}

/* A safe format hands its values over through int() and float(), which read strings too. */
static void write_number(ct_run *run, ct_value value, Spec *spec, bool escaping) {
    bool is_real = is_one_of(spec->type, "eEfFgG"), is_decimal = is_one_of(spec->type, "diu");
    ct_value number = ct_undefined();
    value = scalar_of(run, value);
    if (is_real || is_decimal ? is_number(value) || escaping : is_whole(value))
        number = is_real ? ct_read_real(run, value) : ct_read_integer(run, value, 10);
    if (spec->align == '=')
        spec->fill = LITERAL("0");
    if (!is_number(number))
        refuse(run, spec->type, is_real || is_decimal ? "a number" : "an integer", value);
    else if (is_real)
        ct_write_real_to_spec(run, number.as.real, spec);
    else
        ct_write_integer_to_spec(run, number, spec);
}

static void write_character(ct_run *run, ct_value value, Spec *spec) {
    spec->precision = -1;
    if (is_whole(value))
        ct_write_integer_to_spec(run, value, spec);
    else if (is_string(value) && string_length(run, value) == 1)
        ct_write_text_to_spec(run, value, spec);
    else
        refuse(run, 'c', "an integer or one character", value);
}

static void write_field(ct_run *run, Formatter *formatter) {
    Spec spec = read_spec(run, formatter);
    if (formatter->at == formatter->end) {
        ct_fail(run, "the format ends within a '%%' field; write '%%%%' for a percent sign");
        return;
    }
    const char *letter = formatter->at;
    if (!is_one_of(utf8_next(&formatter->at), "sracdiuoxXeEfFgG"))
        ct_fail(run, "the format has the unknown type '%.*s'; write '%%%%' for a percent sign",
                (int)(formatter->at - letter), letter);
    spec.type = *letter;
    bool escaping = is_safe(formatter->format);
    if (escaping && is_one_of(spec.type, "coxX"))
        ct_fail(run, "a safe format cannot take '%%%c'", spec.type);
    ct_value value = next_value(run, formatter);
    if (run->failed)
        return;
    if (spec.type == 'c') {
        write_character(run, value, &spec);
    } else if (is_one_of(spec.type, "sra")) {
        if (spec.type != 's')
            value = ct_convert_field(run, value, spec.type);
        ct_write_text_to_spec(run, escaping ? ct_escape(run, value) : ct_to_string(run, value),
                              &spec);
    } else {
        write_number(run, value, &spec, escaping);
    }
}

static ct_value interpolate(ct_run *run, const ct_value *args) {
    ct_value format = args[0];
    Formatter formatter = {
        .at = format.as.bytes,
        .end = end_of(format),
        .format = format,
        .operand = args[1],
        .unused = ct_is_tuple(args[1]) ? ct_items_of(run, args[1]) : (ct_items){&args[1], 1},
    };
    while (!run->failed) {
        const char *percent = ct_search(run, formatter.at, formatter.end, LITERAL("%"));
        write_string(run, substring(format, formatter.at, percent ? percent : formatter.end));
        if (!percent)
            break;
        formatter.at = percent + 1;
        if (accept(&formatter, '%'))
            write_string(run, substring(format, percent, percent + 1));
        else
            write_field(run, &formatter);
        spend(run, 8 + (size_t)(formatter.at - percent));
    }
    if (formatter.unused.count > 0 && !takes_keys(formatter.operand))
        return ct_fail(run, "not all arguments were used by the format");
    return with_flags(ct_written(), format.head & STRING_SAFE);
}

static ct_value format_filter(ct_run *run, const ct_value *args) {
    bool has_keywords = ct_length(run, args[2]) > 0;
    if (has_keywords && ct_length(run, args[1]) > 0)
        return ct_fail(run, "format takes positional or keyword arguments, but not both");
    ct_value operands[] = {text_of(run, args[0]), has_keywords ? args[2] : args[1]};
    return run->failed ? failure() : interpolate(run, operands);
}

static ct_value string_filter(ct_run *run, const ct_value *args) {
    return text_of(run, args[0]);
}

static const ct_intrinsic rows[] = {
    {METHOD("%", "text, values, /", interpolate, "Fills the fields of a printf-style format.")},
    {FILTER("format", "value, *args, **kwargs", format_filter,
            "Fills the fields of a printf-style format.")},
    {FILTER("string", "value", string_filter, "The value as text."), .traits = CT_KEEPS_VIEWS},
};
DEFINE_TABLE(ct_percent_table, rows);
