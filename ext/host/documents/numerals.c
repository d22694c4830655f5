/* Writing a number in the formats that Word has for lists. */
#include <inttypes.h>

#include "ext/host/documents/numbering.h"
#include "ext/host/intrinsics.h"

enum {
    WIDE_SIZE = 3, /* the bytes of each character in the tables here */
    LARGEST_ROMAN = 3999,
    LARGEST_COUNTED = 9999,
    MOST_LETTERS = 30,
};

static void add_wide(ct_run *run, ct_value parts, const char *characters, int64_t index) {
    ct_append(run, parts, ct_borrow(characters + WIDE_SIZE * index, WIDE_SIZE, false));
}

static void write_roman(ct_run *run, ct_value parts, const char *letters, int64_t number) {
    /* Each digit, by the positions of its letters after the letter for one of its unit. */
    static const char *const digits[] = {"",  "0",  "00",  "000",  "01",
                                         "1", "10", "100", "1000", "02"};
    for (int64_t unit = 1000, one = 6; unit > 0; unit /= 10, one -= 2)
        for (const char *at = digits[number / unit % 10]; *at; at++)
            ct_append(run, parts, ct_borrow(letters + one + (*at - '0'), 1, true));
}

/* After z come aa, bb and so on. */
static void write_letters(ct_run *run, ct_value parts, const char *letters, int64_t number) {
    for (int64_t i = 0; i <= (number - 1) / 26; i++)
        ct_append(run, parts, ct_borrow(letters + (number - 1) % 26, 1, true));
}

/* As in 二十一 and 一百〇五. `characters` has the ten digits, and then ten, hundred and thousand.
 */
static void write_counted(ct_run *run, ct_value parts, const char *characters, int64_t number) {
    bool needs_zero = false;
    for (int64_t unit = 1000, place = 3; unit > 0; unit /= 10, place--) {
        int64_t digit = number / unit % 10;
        if (digit == 0) {
            needs_zero = number > unit;
            continue;
        }
        if (needs_zero)
            add_wide(run, parts, characters, 0);
        needs_zero = false;
        if (!(unit == 10 && number < 20))
            add_wide(run, parts, characters, digit);
        if (place > 0)
            add_wide(run, parts, characters, 9 + place);
    }
}

static void write_digits(ct_run *run, ct_value parts, const char *characters, int64_t number) {
    if (number >= 10)
        write_digits(run, parts, characters, number / 10);
    add_wide(run, parts, characters, number % 10);
}

static void write_one_of(ct_run *run, ct_value parts, const char *characters, int64_t number) {
    add_wide(run, parts, characters, number - 1);
}

#define CHINESE "〇一二三四五六七八九十百千"
#define CIRCLED "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"

static const struct Format {
    const char *name;
    void (*write)(ct_run *run, ct_value parts, const char *characters, int64_t number);
    const char *characters;
    int largest;
} formats[] = {
    {"lowerRoman", write_roman, "ivxlcdm", LARGEST_ROMAN},
    {"upperRoman", write_roman, "IVXLCDM", LARGEST_ROMAN},
    {"lowerLetter", write_letters, "abcdefghijklmnopqrstuvwxyz", 26 * MOST_LETTERS},
    {"upperLetter", write_letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ", 26 * MOST_LETTERS},
    {"chineseCounting", write_counted, CHINESE, LARGEST_COUNTED},
    {"chineseCountingThousand", write_counted, CHINESE, LARGEST_COUNTED},
    {"japaneseCounting", write_counted, CHINESE, LARGEST_COUNTED},
    {"taiwaneseCounting", write_counted, CHINESE, LARGEST_COUNTED},
    {"taiwaneseCountingThousand", write_counted, CHINESE, LARGEST_COUNTED},
    {"chineseLegalSimplified", write_counted, "零壹贰叁肆伍陆柒捌玖拾佰仟", LARGEST_COUNTED},
    {"ideographLegalTraditional", write_counted, "零壹貳參肆伍陸柒捌玖拾佰仟", LARGEST_COUNTED},
    {"ideographDigital", write_digits, CHINESE, INT32_MAX},
    {"decimalFullWidth", write_digits, "０１２３４５６７８９", INT32_MAX},
    {"ideographTraditional", write_one_of, "甲乙丙丁戊己庚辛壬癸", 10},
    {"ideographZodiac", write_one_of, "子丑寅卯辰巳午未申酉戌亥", 12},
    {"ideographEnclosedCircle", write_one_of, "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩", 10},
    {"decimalEnclosedCircle", write_one_of, CIRCLED, 20},
    {"decimalEnclosedCircleChinese", write_one_of, CIRCLED, 10},
    {"decimalEnclosedParen", write_one_of, "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇", 20},
    {"decimalEnclosedFullstop", write_one_of, "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛", 20},
};

static const char *ordinal_ending(int64_t number) {
    static const char *const endings[] = {"th", "st", "nd", "rd"};
    bool is_teen = number / 10 % 10 == 1;
    return is_teen || number % 10 > 3 ? "th" : endings[number % 10];
}

ct_value ct_numeral(ct_run *run, const char *format, int64_t number) {
    if (strcmp(format, "none") == 0 || strcmp(format, "bullet") == 0)
        return ct_cstring(run, "");
    if (strcmp(format, "decimalZero") == 0)
        return ct_format(run, "%02" PRId64, number);
    if (strcmp(format, "ordinal") == 0 || strcmp(format, "ordinalText") == 0)
        return ct_format(run, "%" PRId64 "%s", number, ordinal_ending(number));
    for (const struct Format *known = formats; known < formats + COUNT_OF(formats); known++) {
        if (strcmp(known->name, format) == 0 && number > 0 && number <= known->largest) {
            ct_value parts = ct_list(run);
            known->write(run, parts, known->characters, number);
            return ct_join(run, parts, "");
        }
    }
    return ct_format(run, "%" PRId64, number);
}
