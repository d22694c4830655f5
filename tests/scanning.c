/* The vector code against the plainest loops, and numbers against libc, on seeded input. */
#include <inttypes.h>
#include <stdlib.h>

#include "runtime/number.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"
#include "tests/check.h"

static size_t first_of(const char *bytes, size_t size, const char *set, int lowest, int highest) {
    size_t at = 0;
    while (at < size && (uint8_t)bytes[at] >= lowest && (uint8_t)bytes[at] <= highest &&
           !(bytes[at] && strchr(set, bytes[at])))
        at++;
    return at;
}

static size_t valid_prefix(const char *bytes, size_t size) {
    size_t at = 0;
    int32_t code;
    for (utf8proc_ssize_t taken;
         at < size && (taken = utf8proc_iterate((const uint8_t *)bytes + at,
                                                (utf8proc_ssize_t)(size - at), &code)) > 0;)
        at += (size_t)taken;
    return at;
}

static void check_json_copy(const char *bytes, size_t size, unsigned stops) {
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    char expected[1024], *end = expected, *copy = malloc(2 * size + 1), *cursor = copy;
    size_t at = 0;
    for (; at < size; at++) {
        const char *special = memchr(specials, bytes[at], sizeof specials - 1);
        if (!special && ct_scan_json(bytes + at, 1, stops) == 0)
            break;
        if (special)
            *end++ = '\\';
        *end++ = *(special ? letters + (special - specials) : bytes + at);
    }
    CHECK(ct_copy_json(&cursor, bytes, size, stops) == at);
    CHECK(cursor - copy == end - expected && memcmp(copy, expected, (size_t)(end - expected)) == 0);
    free(copy);
}

static void check_scans(const char *bytes, size_t size) {
    size_t starts = 0, newlines = 0, tenth = size, left = 10;
    for (size_t i = 0; i < size; i++) {
        tenth = !is_continuation(bytes[i]) && starts++ == 10 ? i : tenth;
        newlines += bytes[i] == '\n';
    }
    CHECK(ct_scan_ascii(bytes, size) == first_of(bytes, size, "", 0, 0x7f));
    CHECK(ct_scan_utf8(bytes, size) == valid_prefix(bytes, size));
    CHECK(ct_scan_plain_line(bytes, size) == first_of(bytes, size, "\n", 0, 0x7f));
    for (const char *set = "!#%()*+,\xe4-<&\n"; *set; set++)
        CHECK(ct_scan_any(bytes, size, set) == first_of(bytes, size, set, 0, 0xff));
    CHECK(ct_scan_json(bytes, size, 0) == first_of(bytes, size, "\"\\", ' ', 0xff));
    CHECK(ct_scan_json(bytes, size, JSON_STOP_WIDE | JSON_STOP_HTML) ==
          first_of(bytes, size, "\"\\<>&'", ' ', 0x7e));
    char padded[512 + JSON_PADDING] = {0};
    for (unsigned stops = 0; stops <= (JSON_STOP_WIDE | JSON_STOP_HTML); stops++)
        CHECK(ct_scan_padded_json(memcpy(padded, bytes, size), stops) ==
              ct_scan_json(bytes, size, stops));
    check_json_copy(bytes, size, 0);
    check_json_copy(bytes, size, JSON_STOP_WIDE | JSON_STOP_HTML);
    CHECK(ct_count_code_points(bytes, size) == starts &&
          ct_scan_code_points(bytes, size, &left) == tenth);
    CHECK(ct_count_byte(bytes, size, '\n') == newlines);
    CHECK(ct_find(bytes, size, "aa<", 3) == memmem(bytes, size, "aa<", 3));
}

static void test_scans(uint64_t *chance) {
    static const char *const usual[] = {
        "a", "aaaaaaaa", "é", "中", "😀", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"};
    static const char *const rare[] = {"<",
                                       ">",
                                       "&",
                                       "'",
                                       "\"",
                                       "\\",
                                       "\n",
                                       "\x1f",
                                       "\x7f",
                                       "\x80",
                                       "\xc1\x80",
                                       "\xe0\x9f\x80",
                                       "\xed\xa0\x80",
                                       "\xf0\x8f\x80\x80",
                                       "\xf4\x90\x80\x80",
                                       "\xf5\x80\x80\x80",
                                       "\xe4\xb8",
                                       "\xf0\x9f"};
    for (int i = 0; i < 20000; i++) {
        char text[512], *end = text;
        uint32_t kinds = 1 + random_below(chance, COUNT_OF(usual));
        for (uint32_t count = random_below(chance, 60); count > 0; count--)
            end =
                stpcpy(end, random_below(chance, 30) ? usual[random_below(chance, kinds)]
                                                     : rare[random_below(chance, COUNT_OF(rare))]);
        /* A block of its own, so that the sanitizer sees a read past either end. */
        size_t size = (size_t)(end - text);
        char *exact = malloc(size + !size);
        check_scans(memcpy(exact, text, size), size);
        free(exact);
    }
}

/* Each pair of bytes, with each length of tail, inside the widest block and across its edge. */
static void test_pairs(void) {
    char text[96];
    for (unsigned pair = 0; pair < 1U << 19; pair++) {
        char *at = (char *)memset(text, 'a', sizeof text) + (pair >> 18 ? 34 : 20);
        memcpy(text, (char[]){'\xc3', '\xa9'}, 2);
        memset(at + 2, 0x80, pair >> 16 & 3);
        at[0] = (char)(pair >> 8);
        at[1] = (char)pair;
        CHECK(ct_scan_utf8(text, sizeof text) == valid_prefix(text, sizeof text));
    }
}

static void test_numbers(ct_run *run, uint64_t *chance) {
    for (int i = 0; i < 20000; i++) {
        uint32_t shift = random_below(chance, 64);
        int64_t integer = (int64_t)*chance >> shift;
        char ours[40], theirs[40];
        *ct_format_integer(ours, integer) = '\0';
        snprintf(theirs, sizeof theirs, "%" PRId64, integer);
        CHECK(strcmp(ours, theirs) == 0);

        double real = (double)integer / 1000;
        if (i % 2 && (*chance >> 52 & 0x7ff) != 0x7ff)
            memcpy(&real, chance, sizeof real);
        const char *text = ct_to_cstring(run, ct_float(real));
        CHECK(strtod(text, NULL) == real && ct_parse_real(text, strlen(text)) == real);
        int digits = ct_shortest_decimal(run, real < 0 ? -real : real).count;
        snprintf(theirs, sizeof theirs, "%.*e", digits > 1 ? digits - 2 : 0, real);
        CHECK(digits == 1 || strtod(theirs, NULL) != real);
    }
}

int main(void) {
    uint64_t chance = 0x5ca9;
    ct_engine *engine = ct_engine_new(NULL);
    ct_run *run = ct_run_new(engine);
    test_scans(&chance);
    test_pairs();
    test_numbers(run, &chance);
    ct_run_free(run);
    ct_engine_free(engine);
    return report();
}
