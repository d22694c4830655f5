/* Changing the case of text. */
#include "stdlib/string/case.h"

#include "runtime/scan.h"
#include "stdlib/string/methods.h"

enum {
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
    CHARACTER_STEPS = 3,
};

/* Flips the case of the 26 letters from `first`, in eight ASCII bytes at once. */
static uint64_t flip_letters(uint64_t word, char first) {
    const uint64_t each = 0x0101010101010101;
    uint64_t from_first = word + each * (uint64_t)(0x80 - first);
    uint64_t past_last = from_first - each * 26;
    return word ^ (from_first & ~past_last & each * 0x80) >> 2;
}

static void write_ascii(ct_run *run, const char *bytes, size_t size, LetterCase wanted) {
    if (!output_reserve(run, size) || !spend(run, 1 + size / 16))
        return;
    char *target = run->output.top, first = wanted == CASE_LOWER ? 'A' : 'a';
    size_t done = 0;
    for (uint64_t word; done + sizeof word <= size; done += sizeof word) {
        word = flip_letters(load64(bytes + done), first);
        memcpy(target + done, &word, sizeof word);
    }
    for (; done < size; done++)
        target[done] = (char)flip_letters((uint8_t)bytes[done], first);
    run->output.top = target + size;
}

/* Whether the nearest character that counts, from `at` towards `limit`, has a case. */
static bool meets_cased(const char *at, const char *limit) {
    while (at != limit) {
        int32_t code = at < limit ? utf8_next(&at) : utf8_previous(&at);
        if (!ct_is_case_ignorable(code))
            return case_of(code) != CASE_NONE;
    }
    return false;
}

/* Writes the character of `text` at `*cursor`, and steps past it. */
static bool write_character(ct_run *run, ct_value text, const char **cursor, LetterCase wanted) {
    const char *start = *cursor;
    int32_t code = utf8_next(cursor);
    if (code == CAPITAL_SIGMA && wanted == CASE_LOWER && meets_cased(start, text.as.bytes) &&
        !meets_cased(*cursor, end_of(text)))
        code = FINAL_SIGMA;
    return ct_write_in_case(run, code, wanted) && spend(run, CHARACTER_STEPS);
}

/* Writes the characters from `at` on that need no table, and gives the first that does. Those are
 * ASCII, and Chinese and Japanese from U+3000 to U+9FFF, which have no case. */
static const char *write_simple(ct_run *run, const char *at, const char *end, LetterCase wanted) {
    if (!output_reserve(run, (size_t)(end - at)))
        return end;
    const char *start = at, first = wanted == CASE_LOWER ? 'A' : 'a';
    char *target = run->output.top;
    while (at < end) {
        uint8_t byte = (uint8_t)*at;
        if (byte < 0x80) {
            *target++ = (char)(byte ^ ((uint8_t)(byte - first) < 26) << 5);
            at++;
        } else if (byte >= 0xe3 && byte <= 0xe9) {
            target = mempcpy(target, at, 3);
            at += 3;
        } else {
            break;
        }
    }
    run->output.top = target;
    spend(run, (size_t)(at - start) / 2);
    return at;
}

static bool write_folded(ct_run *run, int32_t code) {
    int32_t folded[4];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(code, folded, COUNT_OF(folded), UTF8PROC_CASEFOLD, NULL);
    for (utf8proc_ssize_t i = 0; i < count; i++)
        ct_write_code_point(run, folded[i]);
    return spend(run, CHARACTER_STEPS);
}

/* Writes `text` from `at` on in lower or upper case; or with CASE_NONE, folded for comparing. */
static void write_rest(ct_run *run, ct_value text, const char *at, LetterCase wanted) {
    const char *end = end_of(text);
    LetterCase ascii_case = wanted == CASE_NONE ? CASE_LOWER : wanted;
    size_t size = (size_t)(end - at),
           ascii = text.head & STRING_ASCII ? size : ct_scan_ascii(at, size);
    write_ascii(run, at, ascii, ascii_case);
    for (at += ascii; at < end && !run->failed;) {
        at = write_simple(run, at, end, ascii_case);
        while (at < end && (uint8_t)*at >= 0x80 && !run->failed) {
            if (wanted == CASE_NONE)
                write_folded(run, utf8_next(&at));
            else
                write_character(run, text, &at, wanted);
        }
    }
}

ct_value ct_lower(ct_run *run, ct_value string) {
    size_t start = output_size(run);
    write_rest(run, string, string.as.bytes, CASE_LOWER);
    if (run->failed || output_size(run) - start != size_of(string) ||
        !same_bytes(run->output.start + start, string.as.bytes, size_of(string)))
        return ct_capture(run, start, string.head & (STRING_SAFE | STRING_ASCII));
    output_truncate(run, start);
    return string;
}

static ct_value convert(ct_run *run, ct_value value, LetterCase initial, LetterCase rest) {
    ct_value text = text_of(run, value);
    if (ct_failed(text))
        return text;
    const char *at = text.as.bytes;
    if (initial != rest && size_of(text) > 0)
        write_character(run, text, &at, initial);
    write_rest(run, text, at, rest);
    return written_from(text, text);
}

static ct_value lower(ct_run *run, const ct_value *args) {
    return convert(run, args[0], CASE_LOWER, CASE_LOWER);
}

static ct_value upper(ct_run *run, const ct_value *args) {
    return convert(run, args[0], CASE_UPPER, CASE_UPPER);
}

static ct_value capitalize(ct_run *run, const ct_value *args) {
    return convert(run, args[0], CASE_TITLE, CASE_LOWER);
}

static LetterCase case_at(const char *at) {
    return case_of(utf8_next(&at));
}

static ct_value swapcase(ct_run *run, const ct_value *args) {
    ct_value text = args[0];
    for (const char *at = text.as.bytes; at < end_of(text) && spend(run, 2) && !run->failed;) {
        LetterCase found = case_at(at);
        if (found == CASE_LOWER || found == CASE_UPPER)
            write_character(run, text, &at, found == CASE_LOWER ? CASE_UPPER : CASE_LOWER);
        else
            ct_write_code_point(run, utf8_next(&at));
    }
    return written_from(text, text);
}

static ct_value title_method(ct_run *run, const ct_value *args) {
    ct_value text = args[0];
    bool in_word = false;
    for (const char *at = text.as.bytes; at < end_of(text) && !run->failed;) {
        LetterCase wanted = in_word ? CASE_LOWER : CASE_TITLE;
        in_word = case_at(at) != CASE_NONE;
        write_character(run, text, &at, wanted);
    }
    return written_from(text, text);
}

static bool precedes_word(int32_t code) {
    return is_space(code) || code == '-' || code == '(' || code == '{' || code == '[' ||
           code == '<';
}

/* Unlike the method, this leaves the letter after an apostrophe or a digit small. */
static ct_value title_filter(ct_run *run, const ct_value *args) {
    ct_value text = text_of(run, args[0]);
    if (ct_failed(text))
        return text;
    for (const char *at = text.as.bytes, *end = end_of(text); at < end && !run->failed;) {
        int32_t initial = utf8_next(&at);
        ct_write_in_case(run, initial, CASE_UPPER);
        const char *rest = at, *next = at;
        while (!precedes_word(initial) && at < end && !precedes_word(utf8_next(&next)))
            at = next;
        write_rest(run, substring(text, rest, at), rest, CASE_LOWER);
        spend(run, CHARACTER_STEPS + (size_t)(at - rest) / 2);
    }
    return with_flags(ct_written(), text.head & STRING_ASCII);
}

static ct_value casefold(ct_run *run, const ct_value *args) {
    return convert(run, args[0], CASE_NONE, CASE_NONE);
}

static const ct_intrinsic rows[] = {
    {METHOD("lower", "text, /", lower, "The text in lower case.")},
    {METHOD("upper", "text, /", upper, "The text in upper case.")},
    {METHOD("capitalize", "text, /", capitalize, "A capital first, and the rest in lower case.")},
    {METHOD("title", "text, /", title_method, "Starts each run of letters with a capital.")},
    {METHOD("swapcase", "text, /", swapcase, "Exchanges upper and lower case.")},
    {METHOD("casefold", "text, /", casefold, "A form for comparing without regard to case.")},
    {FILTER("lower", "s", lower, "The text in lower case.")},
    {FILTER("upper", "s", upper, "The text in upper case.")},
    {FILTER("capitalize", "s", capitalize, "A capital first, and the rest in lower case.")},
    {FILTER("title", "s", title_filter, "Starts each word with a capital.")},
};
DEFINE_TABLE(ct_case_table, rows);
