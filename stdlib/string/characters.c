#include "stdlib/string/characters.h"

#include <stdlib.h>

#include "runtime/output.h"
#include "stdlib/string/unicode_tables.h"

enum {
    CAPITAL_I_WITH_DOT = 0x130
};

static int compare_with_range(const void *key, const void *element) {
    const int32_t *code = key;
    const CodeRange *range = element;
    return (*code > range->last) - (*code < range->first);
}

static int compare_with_expansion(const void *key, const void *element) {
    return *(const int32_t *)key - ((const Expansion *)element)->code;
}

#define LOOK_UP(code, table, compare) \
    bsearch(&(code), table, COUNT_OF(table), sizeof((table)[0]), compare)
#define IS_AMONG(code, ranges) (LOOK_UP(code, ranges, compare_with_range) != NULL)

/* Chinese and Japanese text lies here, and needs no table. */
static bool is_caseless_block(int32_t code) {
    return code >= 0x2e00 && code < 0xa640;
}

LetterCase ct_wide_case_of(int32_t code) {
    if (is_caseless_block(code))
        return CASE_NONE;
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LL:
        return CASE_LOWER;
    case UTF8PROC_CATEGORY_LU:
        return CASE_UPPER;
    case UTF8PROC_CATEGORY_LT:
        return CASE_TITLE;
    default:
        if (IS_AMONG(code, other_lowercase))
            return CASE_LOWER;
        return IS_AMONG(code, other_uppercase) ? CASE_UPPER : CASE_NONE;
    }
}

bool ct_is_case_ignorable(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
           category == UTF8PROC_CATEGORY_SK || IS_AMONG(code, other_case_ignorable);
}

bool ct_write_in_case(ct_run *run, int32_t code, LetterCase wanted) {
    if (code < 0x80) {
        int32_t letter = wanted == CASE_LOWER ? code | 0x20 : code & ~0x20;
        return write_byte(run, (char)(is_ascii_letter(code) ? letter : code));
    }
    if (is_caseless_block(code))
        return ct_write_code_point(run, code);
    if (wanted == CASE_LOWER)
        return code == CAPITAL_I_WITH_DOT ? write_text(run, "i\u0307")
                                          : ct_write_code_point(run, utf8proc_tolower(code));
    /* Cyrillic and most small Greek letters lie in a gap of the table. */
    bool may_expand = code <= 0x3b0 || code >= 0x587;
    const Expansion *expansion =
        may_expand ? LOOK_UP(code, expansions, compare_with_expansion) : NULL;
    if (expansion)
        return write_text(run, wanted == CASE_UPPER ? expansion->upper : expansion->title);
    return ct_write_code_point(run, wanted == CASE_UPPER ? utf8proc_toupper(code)
                                                         : utf8proc_totitle(code));
}

bool ct_is_letter(int32_t code) {
    if (code < 0x80)
        return is_ascii_letter(code);
    utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

static bool is_in_number_category(int32_t code) {
    if (code < 0x80)
        return is_ascii_digit(code);
    utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO;
}

bool ct_is_alphanumeric(int32_t code) {
    return ct_is_letter(code) || is_in_number_category(code);
}

bool ct_is_word_character(int32_t code) {
    return ct_is_alphanumeric(code) || code == '_';
}

bool ct_is_decimal(int32_t code) {
    return code < 0x80 ? is_ascii_digit(code) : utf8proc_category(code) == UTF8PROC_CATEGORY_ND;
}

bool ct_is_digit(int32_t code) {
    return ct_is_decimal(code) || IS_AMONG(code, other_digits);
}

bool ct_is_numeral(int32_t code) {
    return is_in_number_category(code) || IS_AMONG(code, other_numerals);
}

/* Unicode keeps each script's digits in one run from 0 to 9, though runs may touch. */
int ct_decimal_value(int32_t code) {
    int count = 0;
    while (ct_is_decimal(code - count))
        count++;
    return count ? (count - 1) % 10 : -1;
}
