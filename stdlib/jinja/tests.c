/* Jinja's tests: `value is name`. */
#include "runtime/access.h"
#include "runtime/arithmetic.h"
#include "stdlib/library.h"

/* Defines a test whose verdict is one expression over `value` and any further `args`. */
#define TEST(name, verdict)                                          \
    static ct_value test_##name(ct_run *run, const ct_value *args) { \
        ct_value value = args[0];                                    \
        return ct_boolean(verdict);                                  \
    }

static bool leaves(ct_run *run, ct_value dividend, ct_value divisor, int64_t remainder) {
    return ct_equal(run, ct_operate(run, OPERATOR_MODULO, dividend, divisor),
                    ct_integer(remainder));
}

static bool names_row(ct_run *run, ct_value name, ct_intrinsic_kind kind) {
    if (is_string(name))
        return spend(run, size_of(name) / 4) &&
               ct_registry_find_named(run->registry, kind, name, run->options.dialect);
    ct_hash(run, name, 0); /* Jinja looks in a dict, which refuses some values */
    return false;
}

/* Whatever has a length and can be indexed, which an undefined value only lacks in strict mode. */
static bool is_sequence(const ct_run *run, ct_value value) {
    if (is_undefined(value))
        return !run->options.strict || (value.head & UNDEFINED_LENIENT);
    return is_string(value) || ct_is_list(value) || ct_is_mapping(value);
}

/* An object counts if its text is safe, as an imported template's is. */
static bool is_markup(ct_run *run, ct_value value) {
    if (has_protocol(value, CT_RECORD) && value.as.object->type->text)
        return is_safe(value.as.object->type->text(run, value.as.object->self, false));
    return is_safe(value);
}

static bool is_empty(ct_run *run, ct_value value) {
    if (is_string(value))
        return size_of(value) == 0;
    if (ct_is_list(value) || is_mapping_or_view(value))
        return ct_length(run, value) == 0;
    return is_undefined(value) || is_none(value);
}

TEST(defined, !counts_as_undefined(value))
TEST(undefined, counts_as_undefined(value))
TEST(none, is_none(value))
TEST(boolean, is_type(value, CT_BOOLEAN))
TEST(true, is_type(value, CT_BOOLEAN) && value.as.integer)
TEST(false, is_type(value, CT_BOOLEAN) && !value.as.integer)
TEST(integer, is_type(value, CT_INTEGER) || is_type(value, CT_BIG_INTEGER))
TEST(float, is_type(value, CT_FLOAT))
TEST(number, is_number(scalar_of(run, value)))
TEST(string, is_string(scalar_of(run, value)))
TEST(mapping, ct_is_mapping(value))
TEST(sequence, is_sequence(run, value))
TEST(iterable, is_undefined(value) ? permit_undefined(run, value) : ct_is_iterable(value))
TEST(callable, is_undefined(value) || ct_is_callable(value))
TEST(escaped, is_markup(run, value))
TEST(odd, leaves(run, value, ct_integer(2), 1))
TEST(even, leaves(run, value, ct_integer(2), 0))
TEST(divisibleby, leaves(run, value, args[1], 0))
TEST(filter, names_row(run, value, CT_FILTER))
TEST(test, names_row(run, value, CT_TEST))
TEST(sameas, spend_bytes(run, size_of(value)) && ct_identical(value, args[1]))
TEST(in, ct_contains(run, args[1], value))
TEST(eq, ct_equal(run, value, args[1]))
TEST(ne, !ct_equal(run, value, args[1]))
TEST(lt, ct_compare(run, COMPARE_LESS, value, args[1]))
TEST(le, ct_compare(run, COMPARE_LESS_EQUAL, value, args[1]))
TEST(gt, ct_compare(run, COMPARE_GREATER, value, args[1]))
TEST(ge, ct_compare(run, COMPARE_GREATER_EQUAL, value, args[1]))
TEST(empty, is_empty(run, value))
TEST(not_empty, !is_empty(run, value))

static const ct_intrinsic rows[] = {
    {ROW(CT_TEST, "defined", "value", test_defined, "The variable, attribute or item exists.")},
    {ROW(CT_TEST, "undefined", "value", test_undefined, "The opposite of `defined`.")},
    {ROW(CT_TEST, "none", "value", test_none, "It is none.")},
    {ROW(CT_TEST, "boolean", "value", test_boolean, "It is true or false itself.")},
    {ROW(CT_TEST, "true", "value", test_true, "It is true itself.")},
    {ROW(CT_TEST, "false", "value", test_false, "It is false itself.")},
    {ROW(CT_TEST, "integer", "value", test_integer, "It is an integer, and no boolean.")},
    {ROW(CT_TEST, "float", "value", test_float, "It is a float.")},
    {ROW(CT_TEST, "number", "value", test_number, "It is an integer, a float or a boolean.")},
    {ROW(CT_TEST, "string", "value", test_string, "It is a string.")},
    {ROW(CT_TEST, "mapping", "value", test_mapping, "It is a mapping.")},
    {ROW(CT_TEST, "sequence", "value", test_sequence,
         "It has a length and items, as strings and mappings do too.")},
    {ROW(CT_TEST, "iterable", "value", test_iterable, "A loop can go through it.")},
    {ROW(CT_TEST, "callable", "obj, /", test_callable, "It can be called, or is undefined.")},
    {ROW(CT_TEST, "escaped", "value", test_escaped, "It is exempt from autoescaping.")},
    {ROW(CT_TEST, "odd", "value", test_odd, "Dividing it by 2 leaves 1.")},
    {ROW(CT_TEST, "even", "value", test_even, "Dividing it by 2 leaves nothing.")},
    {ROW(CT_TEST, "divisibleby", "value, num", test_divisibleby,
         "Dividing it by `num` leaves nothing.")},
    {ROW(CT_TEST, "filter", "value", test_filter, "A filter has this name.")},
    {ROW(CT_TEST, "test", "value", test_test, "A test has this name.")},
    {ROW(CT_TEST, "sameas", "value, other", test_sameas, "Both are the very same value.")},
    {ROW(CT_TEST, "in", "value, seq", test_in, "`value in seq`.")},
    {ROW(CT_TEST, "eq", "a, b, /", test_eq, "`a == b`.")},
    {ROW(CT_TEST, "==", "a, b, /", test_eq, "The same as `eq`.")},
    {ROW(CT_TEST, "equalto", "a, b, /", test_eq, "The same as `eq`.")},
    {ROW(CT_TEST, "ne", "a, b, /", test_ne, "`a != b`.")},
    {ROW(CT_TEST, "!=", "a, b, /", test_ne, "The same as `ne`.")},
    {ROW(CT_TEST, "lt", "a, b, /", test_lt, "`a < b`.")},
    {ROW(CT_TEST, "<", "a, b, /", test_lt, "The same as `lt`.")},
    {ROW(CT_TEST, "lessthan", "a, b, /", test_lt, "The same as `lt`.")},
    {ROW(CT_TEST, "le", "a, b, /", test_le, "`a <= b`.")},
    {ROW(CT_TEST, "<=", "a, b, /", test_le, "The same as `le`.")},
    {ROW(CT_TEST, "gt", "a, b, /", test_gt, "`a > b`.")},
    {ROW(CT_TEST, ">", "a, b, /", test_gt, "The same as `gt`.")},
    {ROW(CT_TEST, "greaterthan", "a, b, /", test_gt, "The same as `gt`.")},
    {ROW(CT_TEST, "ge", "a, b, /", test_ge, "`a >= b`.")},
    {ROW(CT_TEST, ">=", "a, b, /", test_ge, "The same as `ge`.")},
    {ROW(CT_TEST, "empty", "value", test_empty,
         "It is undefined or none, or a string, list or mapping with nothing in it."),
     .dialects = IN_DIALECT(CT_DIALECT_AGENT) | IN_DIALECT(CT_DIALECT_SPELL)},
    {ROW(CT_TEST, "not_empty", "value", test_not_empty, "The opposite of `empty`."),
     .dialects = IN_DIALECT(CT_DIALECT_AGENT) | IN_DIALECT(CT_DIALECT_SPELL)},
};
DEFINE_TABLE(ct_test_table, rows);
