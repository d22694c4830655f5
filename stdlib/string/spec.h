/* Writing one value to a format specification. `%` and str.format differ in how they spell one. */
#ifndef CT_STDLIB_STRING_SPEC_H
#define CT_STDLIB_STRING_SPEC_H

#include "runtime/output.h"

typedef struct Spec {
    ct_value fill;
    int64_t width, precision; /* the precision is -1 if there is none */
    char align;               /* one of < > ^ = */
    char sign;                /* + or space for a number that is not negative; else nothing */
    char grouping;            /* , or _ or NUL */
    char type;                /* a letter such as d or f, or %, or NUL */
    bool alternate;           /* # */
    bool drops_zero_sign;     /* z */
} Spec;

static inline Spec plain_spec(char align) {
    return (Spec){.fill = LITERAL(" "), .precision = -1, .align = align};
}

/* Whether `letter` is one of `letters`; NUL never is. */
static inline bool is_one_of(int32_t letter, const char *letters) {
    return letter > 0 && letter < 0x80 && strchr(letters, letter);
}

/* Here the precision is the most characters of a text, and the fewest digits of an integer. */
bool ct_write_text_to_spec(ct_run *run, ct_value text, const Spec *spec);
bool ct_write_integer_to_spec(ct_run *run, ct_value integer, const Spec *spec);
bool ct_write_real_to_spec(ct_run *run, double real, const Spec *spec);
/* Writes a float with so many decimals. */
bool ct_write_fixed(ct_run *run, double real, int64_t decimals);

/* The digits of an integer's magnitude, in base 2, 8, 10 or 16. */
ct_value ct_digits_of(ct_run *run, ct_value integer, unsigned base, bool capitals);
static inline bool is_whole(ct_value value) {
    return is_integer(value) || is_type(value, CT_BIG_INTEGER);
}
static inline bool is_negative(ct_value integer) {
    return is_integer(integer) ? integer.as.integer < 0 : integer.as.bytes[0] == '-';
}

/* Python's str(), repr() or ascii(), for the letter s, r or a. */
ct_value ct_convert_field(ct_run *run, ct_value value, char letter);
/* Python's `container[key]`: a missing item fails the run. */
ct_value ct_field_item(ct_run *run, ct_value container, ct_value key);

#endif
