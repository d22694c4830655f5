/* Questions about all the characters of a text. */
#include "runtime/scan.h"
#include "stdlib/string/characters.h"
#include "stdlib/string/methods.h"

enum {
    CHARACTER_STEPS = 2
};

/* Whether the text from `at` on holds only characters of a class. */
static bool rest_is(ct_run *run, ct_value text, const char *at, bool (*in_class)(int32_t)) {
    bool has_passed[UINT8_MAX + 1] = {false}; /* the ASCII characters that were asked about */
    const char *start = at, *end = end_of(text);
    bool holds = true;
    while (holds) {
        while (at < end && has_passed[(uint8_t)*at])
            at++;
        if (at == end)
            break;
        has_passed[(uint8_t)*at] = !(*at & 0x80);
        holds = in_class(utf8_next(&at));
    }
    return spend(run, (size_t)(at - start) * CHARACTER_STEPS) && holds;
}

static ct_value consists_of(ct_run *run, ct_value text, bool (*in_class)(int32_t)) {
    return ct_boolean(size_of(text) > 0 && rest_is(run, text, text.as.bytes, in_class));
}

static ct_value all_letters(ct_run *run, const ct_value *args) {
    return consists_of(run, args[0], ct_is_letter);
}

static ct_value all_alphanumeric(ct_run *run, const ct_value *args) {
    return consists_of(run, args[0], ct_is_alphanumeric);
}

static ct_value all_decimal(ct_run *run, const ct_value *args) {
    return consists_of(run, args[0], ct_is_decimal);
}

static ct_value all_digits(ct_run *run, const ct_value *args) {
    return consists_of(run, args[0], ct_is_digit);
}

static ct_value all_numerals(ct_run *run, const ct_value *args) {
    return consists_of(run, args[0], ct_is_numeral);
}

static ct_value all_space(ct_run *run, const ct_value *args) {
    return consists_of(run, args[0], is_space);
}

static ct_value all_printable(ct_run *run, const ct_value *args) {
    return ct_boolean(rest_is(run, args[0], args[0].as.bytes, ct_is_printable));
}

static ct_value all_ascii(ct_run *run, const ct_value *args) {
    size_t size = size_of(args[0]);
    return ct_boolean((args[0].head & STRING_ASCII) ||
                      (spend_bytes(run, size) && ct_scan_ascii(args[0].as.bytes, size) == size));
}

static bool continues_name(int32_t code) {
    return ct_is_name_character(code, false);
}

static ct_value is_identifier(ct_run *run, const ct_value *args) {
    const char *at = args[0].as.bytes;
    return ct_boolean(size_of(args[0]) > 0 && ct_is_name_character(utf8_next(&at), true) &&
                      rest_is(run, args[0], at, continues_name));
}

/* Whether there are letters, and each has the case for its place in its word. */
ALWAYS_INLINE ct_value has_cases(ct_run *run, ct_value value, LetterCase initial, LetterCase rest) {
    ct_value text = text_of(run, value);
    if (ct_failed(text))
        return text;
    bool any = false, in_word = false;
    const char *at = text.as.bytes;
    bool holds = true;
    while (holds && at < end_of(text)) {
        LetterCase found = case_of(utf8_next(&at)), wanted = in_word ? rest : initial;
        in_word = found != CASE_NONE;
        any |= in_word;
        holds = !in_word || found == wanted || (found == CASE_UPPER && wanted == CASE_TITLE);
    }
    spend(run, (size_t)(at - text.as.bytes) * CHARACTER_STEPS);
    return ct_boolean(holds && any);
}

static ct_value is_lower(ct_run *run, const ct_value *args) {
    return has_cases(run, args[0], CASE_LOWER, CASE_LOWER);
}

static ct_value is_upper(ct_run *run, const ct_value *args) {
    return has_cases(run, args[0], CASE_UPPER, CASE_UPPER);
}

static ct_value is_title(ct_run *run, const ct_value *args) {
    return has_cases(run, args[0], CASE_TITLE, CASE_LOWER);
}

static const ct_intrinsic rows[] = {
    {METHOD("isalpha", "text, /", all_letters, "Whether it is one or more letters.")},
    {METHOD("isalnum", "text, /", all_alphanumeric, "Whether it is letters and numerals.")},
    {METHOD("isdecimal", "text, /", all_decimal, "Whether it is decimal digits, of any script.")},
    {METHOD("isdigit", "text, /", all_digits, "Whether it is digits, such as 2 or ².")},
    {METHOD("isnumeric", "text, /", all_numerals, "Whether it is numerals, such as 2, ½ or 二.")},
    {METHOD("isspace", "text, /", all_space, "Whether it is white space, and not empty.")},
    {METHOD("isprintable", "text, /", all_printable, "Whether every character can be printed.")},
    {METHOD("isascii", "text, /", all_ascii, "Whether every character is ASCII.")},
    {METHOD("isidentifier", "text, /", is_identifier, "Whether it could name a variable.")},
    {METHOD("islower", "text, /", is_lower, "Whether it has letters, all in lower case.")},
    {METHOD("isupper", "text, /", is_upper, "Whether it has letters, all in upper case.")},
    {METHOD("istitle", "text, /", is_title, "Whether each word has one capital, at its start.")},
    {ROW(CT_TEST, "lower", "value", is_lower, "Whether it has letters, all in lower case.")},
    {ROW(CT_TEST, "upper", "value", is_upper, "Whether it has letters, all in upper case.")},
};
DEFINE_TABLE(ct_predicate_table, rows);
