/* Checks for the tests in C. A test's `main` ends with `return report();`. */
#ifndef CT_TESTS_CHECK_H
#define CT_TESTS_CHECK_H

#include <stdio.h>
#include <string.h>

#include "cantrip.h"

static int checks_passed, checks_failed;

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline bool check(bool holds, const char *what, const char *file, int line) {
    *(holds ? &checks_passed : &checks_failed) += 1;
    if (!holds)
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    return holds;
}

static inline bool text_is(ct_text text, const char *expected) {
    bool same = text.length == strlen(expected) && memcmp(text.bytes, expected, text.length) == 0;
    if (!same)
        fprintf(stderr, "got \"%.*s\", expected \"%s\"\n", (int)text.length, text.bytes, expected);
    return same;
}

static inline bool error_holds(ct_run *run, const char *expected) {
    const char *report = ct_last_error(run)->report;
    if (!strstr(report, expected))
        fprintf(stderr, "expected \"%s\" in: %s", expected, report);
    return strstr(report, expected) != NULL;
}

/* A seeded generator (xorshift), so that a failure can be repeated. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return (uint32_t)((*state >> 24) % bound);
}

static inline int report(void) {
    printf("%d passed, %d failed\n", checks_passed, checks_failed);
    return checks_failed > 0 || checks_passed == 0;
}

#endif
