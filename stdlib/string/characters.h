/* Python's classes of characters, and its case mappings. */
#ifndef CT_STDLIB_STRING_CHARACTERS_H
#define CT_STDLIB_STRING_CHARACTERS_H

#include "runtime/unicode.h"

typedef enum LetterCase {
    CASE_NONE,
    CASE_LOWER,
    CASE_UPPER,
    CASE_TITLE,
} LetterCase;

LetterCase ct_wide_case_of(int32_t code);
static inline LetterCase case_of(int32_t code) {
    if (code >= 'a' && code <= 'z')
        return CASE_LOWER;
    if (code >= 0x80)
        return ct_wide_case_of(code);
    return code >= 'A' && code <= 'Z' ? CASE_UPPER : CASE_NONE;
}
/* Whether a character, such as an accent or an apostrophe, leaves a word unbroken for casing. */
bool ct_is_case_ignorable(int32_t code);
/* Writes a character in another case, where it may take up to three. Context plays no part. */
bool ct_write_in_case(ct_run *run, int32_t code, LetterCase wanted);

bool ct_is_letter(int32_t code);
bool ct_is_alphanumeric(int32_t code);
/* A regular expression's \w. */
bool ct_is_word_character(int32_t code);
/* Each of these classes holds the one before it: 7, then ², then ½ and 七. */
bool ct_is_decimal(int32_t code);
bool ct_is_digit(int32_t code);
bool ct_is_numeral(int32_t code);
/* The value of a decimal digit of any script; -1 for any other character. */
int ct_decimal_value(int32_t code);

#endif
