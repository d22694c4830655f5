/* The term for the numbers between two bounds.
 *
 * Numbers of the same length compare as their digits do. So those in a range are found by following
 * the digits of a bound, and leaving it at each place with a digit on the inner side. */
#include <math.h>

#include "ext/chat/constraint/variant.h"
#include "runtime/number.h"
#include "runtime/print.h"

enum {
    LONGEST_WHOLE_PART = 32 /* digits, so that a model cannot go on until the number is infinite */
};

/* The least number that counts as more than 0. The very least would take 324 digits to spell. */
static const double nearly_zero = 1e-20;

/* A number without its sign. */
typedef struct Magnitude {
    ct_value digits;   /* without the point */
    size_t whole_size; /* how many of them come before it */
} Magnitude;

typedef struct Spread {
    Grammar *grammar;
    bool has_fractions;
    size_t whole_size;  /* of the numbers that are being added */
    ct_value low, high; /* the digits of the bounds */
    Terms choices;
} Spread;

/* ---- Numbers of one length ---- */

static Term *digit_between(Grammar *grammar, int first, int last) {
    if (first > last)
        return NULL;
    return ct_character_term(grammar, ct_set_with(grammar->run, (CharacterSet){0}, first, last));
}

static Term *digits(Grammar *grammar, size_t least, size_t most) {
    return ct_repeat(grammar, digit_between(grammar, '0', '9'), least, most);
}

static Term *any_fraction(const Spread *spread) {
    if (!spread->has_fractions)
        return empty_term(spread->grammar);
    return ct_fixed_pattern(spread->grammar, "fraction", "(\\.\\d+)?");
}

/* Any digits that complete a number of which `count` have been written. */
static Term *any_rest(const Spread *spread, size_t count) {
    if (count > spread->whole_size)
        return digits(spread->grammar, 0, UNLIMITED);
    size_t missing = spread->whole_size - count;
    return SEQUENCE(spread->grammar, digits(spread->grammar, missing, missing),
                    any_fraction(spread));
}

static int digit_at(ct_value digits, size_t place) {
    return place < size_of(digits) ? digits.as.bytes[place] : '0';
}

static bool has_only_zeros(ct_value digits, size_t place) {
    while (place < size_of(digits) && digits.as.bytes[place] == '0')
        place++;
    return place >= size_of(digits);
}

/* The first `count` digits of a bound. With `goes_on`, it also has a point that comes next. */
static Term *start_of(const Spread *spread, ct_value digits, size_t count, bool goes_on) {
    ct_run *run = spread->grammar->run;
    size_t start = output_size(run);
    for (size_t place = 0; place < count; place++) {
        write_byte(run, (char)digit_at(digits, place));
        if (place + 1 == spread->whole_size && (place + 1 < count || goes_on))
            write_byte(run, '.');
    }
    return ct_text_term(spread->grammar, ct_capture(run, start, STRING_ASCII));
}

static void add(Spread *spread, Term *term) {
    PUSH(spread->grammar->run, spread->choices, term);
}

/* Adds the numbers that follow a bound up to a place, and have one of these digits there. */
static void add_branch(Spread *spread, ct_value bound, size_t place, int first, int last) {
    Grammar *grammar = spread->grammar;
    if (first <= last)
        add(spread, SEQUENCE(grammar, start_of(spread, bound, place, true),
                             digit_between(grammar, first, last), any_rest(spread, place + 1)));
}

/* Adds those that start as the lower bound does, up to a place, and are not less than it. */
static void follow_low(Spread *spread, size_t place) {
    for (; !has_only_zeros(spread->low, place); place++)
        add_branch(spread, spread->low, place, digit_at(spread->low, place) + 1, '9');
    add(spread, SEQUENCE(spread->grammar, start_of(spread, spread->low, place, false),
                         any_rest(spread, place)));
}

/* Adds the upper bound itself, which may have zeros after it. */
static void add_high(Spread *spread) {
    Grammar *grammar = spread->grammar;
    size_t count = size_of(spread->high);
    Term *zeros = empty_term(grammar);
    if (spread->has_fractions)
        zeros = ct_fixed_pattern(grammar, "zeros", count > spread->whole_size ? "0*" : "(\\.0+)?");
    add(spread, SEQUENCE(grammar, start_of(spread, spread->high, count, false), zeros));
}

/* Adds those that start as the upper bound does, up to a place, and are not more than it. */
static void follow_high(Spread *spread, size_t place) {
    for (; place < size_of(spread->high); place++) {
        if (place >= spread->whole_size)
            add(spread, start_of(spread, spread->high, place, false));
        add_branch(spread, spread->high, place, '0', digit_at(spread->high, place) - 1);
    }
    add_high(spread);
}

/* `high` is undefined for all the numbers of this length that are not less than `low`. */
static void add_length(Spread *spread, size_t whole_size, ct_value low, ct_value high) {
    spread->whole_size = whole_size;
    spread->low = low;
    spread->high = high;
    if (is_undefined(high)) {
        add_branch(spread, low, 0, digit_at(low, 0) + 1, '9');
        follow_low(spread, 1);
        return;
    }
    size_t place = 0;
    for (; place < size_of(high) && digit_at(low, place) == digit_at(high, place); place++)
        if (place + 1 >= whole_size && has_only_zeros(low, place + 1))
            add(spread, start_of(spread, low, place + 1, false));
    if (place == size_of(high)) {
        add_high(spread);
        return;
    }
    follow_low(spread, place + 1);
    add_branch(spread, low, place, digit_at(low, place) + 1, digit_at(high, place) - 1);
    follow_high(spread, place + 1);
}

/* ---- Numbers of any length ---- */

static Magnitude magnitude_of(ct_run *run, ct_value number) {
    if (!is_type(number, CT_FLOAT)) {
        ct_value text = ct_to_string(run, number);
        if (size_of(text) && *text.as.bytes == '-')
            text = substring(text, text.as.bytes + 1, end_of(text));
        return (Magnitude){text, size_of(text)};
    }
    Decimal decimal = ct_shortest_decimal(run, fabs(number.as.real));
    size_t start = output_size(run);
    for (int place = decimal.point; place < 1; place++)
        write_byte(run, '0');
    write_bytes(run, decimal.digits, (size_t)decimal.count);
    for (int place = decimal.count; place < decimal.point; place++)
        write_byte(run, '0');
    return (Magnitude){ct_capture(run, start, STRING_ASCII),
                       decimal.point > 1 ? (size_t)decimal.point : 1};
}

/* Python and JavaScript write very small and very large numbers with an exponent. */
static void add_exponents(Spread *spread, double low, double high) {
    Grammar *grammar = spread->grammar;
    if (low <= nearly_zero && high >= 1e-4)
        add(spread, ct_fixed_pattern(grammar, "tiny", "[1-9](\\.\\d+)?e-(0?[5-9]|[1-9]\\d)"));
    if (low <= 1e16 && high >= 1e100)
        add(spread, ct_fixed_pattern(grammar, "huge", "[1-9](\\.\\d+)?e\\+?(1[6-9]|[2-9]\\d)"));
}

/* The numbers without a sign, between the magnitudes of two. `far` may be undefined. */
static Term *magnitudes_between(Grammar *grammar, ct_value near, ct_value far, bool has_fractions) {
    ct_run *run = grammar->run;
    Spread spread = {.grammar = grammar, .has_fractions = has_fractions};
    Magnitude low = magnitude_of(run, near), high = {.whole_size = SIZE_MAX};
    if (!is_undefined(far))
        high = magnitude_of(run, far);
    if (run->failed)
        return NULL;
    bool is_one_length = low.whole_size == high.whole_size;
    add_length(&spread, low.whole_size, low.digits, is_one_length ? high.digits : ct_undefined());
    bool reaches_high = high.whole_size <= LONGEST_WHOLE_PART;
    size_t longest = reaches_high ? high.whole_size - 1 : LONGEST_WHOLE_PART;
    if (longest > low.whole_size)
        add(&spread, SEQUENCE(grammar, digit_between(grammar, '1', '9'),
                              digits(grammar, low.whole_size, longest - 1), any_fraction(&spread)));
    if (reaches_high && !is_one_length)
        add_length(&spread, high.whole_size, LITERAL("1"), high.digits);
    if (has_fractions)
        add_exponents(&spread, fabs(ct_real_of(near)),
                      is_undefined(far) ? INFINITY : fabs(ct_real_of(far)));
    return ct_choice(grammar, spread.choices.items, spread.choices.count);
}

/* ---- Bounds ---- */

/* The outermost number that a bound allows. `inward` is 1 for a lower bound, or else -1. */
static ct_value outermost(ct_run *run, Bound bound, int inward, bool has_fractions) {
    if (is_undefined(bound.number))
        return bound.number;
    bool is_small = is_type(bound.number, CT_INTEGER) && bound.number.as.integer > INT64_MIN &&
                    bound.number.as.integer < INT64_MAX;
    if (is_small && !has_fractions)
        return ct_integer(bound.number.as.integer + (bound.is_exclusive ? inward : 0));
    double real = ct_real_of(bound.number);
    if (!isfinite(real))
        return ct_undefined();
    /* Floats this large are too far apart to tell on which side of the bound one is. */
    bool moves_in = bound.is_exclusive || fabs(real) > 0x1p53;
    if (moves_in && real == 0)
        real = inward * nearly_zero;
    else if (moves_in)
        real = nextafter(real, inward > 0 ? INFINITY : -INFINITY);
    if (!has_fractions)
        return ct_truncate(run, inward > 0 ? ceil(real) : floor(real));
    return real == 0 ? ct_integer(0) : ct_float(real);
}

static Term *numbers_between(Grammar *grammar, ct_value low, ct_value high, bool has_fractions) {
    ct_value zero = ct_integer(0);
    double lowest = is_undefined(low) ? -INFINITY : ct_real_of(low);
    double highest = is_undefined(high) ? INFINITY : ct_real_of(high);
    if (!is_undefined(low) && !is_undefined(high) &&
        ct_order_numbers(grammar->run, low, high) == ORDER_GREATER)
        return NULL;
    Term *minus = ct_one_character(grammar, '-'), *positive = NULL, *negative = NULL;
    if (highest >= 0)
        positive = magnitudes_between(grammar, lowest > 0 ? low : zero, high, has_fractions);
    if (is_undefined(low) && is_undefined(high))
        return SEQUENCE(grammar, optional_term(grammar, minus), positive);
    if (lowest < 0)
        negative = magnitudes_between(grammar, highest < 0 ? high : zero, low, has_fractions);
    return CHOICE(grammar, positive, SEQUENCE(grammar, minus, negative));
}

Term *ct_number_term(Grammar *grammar, Bound lower, Bound upper, bool has_fractions) {
    ct_run *run = grammar->run;
    const char *name = has_fractions ? "number" : "integer";
    ct_value low = outermost(run, lower, 1, has_fractions);
    ct_value high = outermost(run, upper, -1, has_fractions);
    ct_value key = ct_to_json(run, RECORD(run, "low", low, "high", high, name, ct_none()));
    Term *term;
    if (ct_recall_term(grammar, key, &term))
        return term;
    term = ct_lexeme(grammar, name, numbers_between(grammar, low, high, has_fractions));
    return ct_remember_term(grammar, key, term);
}
