/* <web_search>: its attributes, in Bocha's terms. */
#include <stdlib.h>
#include <string.h>

#include "ext/host/services/requests.h"
#include "ext/host/services/services.h"

enum {
    DEFAULT_COUNT = 10,
    MOST_HITS = 50
};

/* A 9 in `pattern` stands for any digit. */
static bool has_form(ct_text text, const char *pattern) {
    bool fits = text.length == strlen(pattern);
    for (size_t i = 0; fits && i < text.length; i++)
        fits = pattern[i] == '9' ? text.bytes[i] >= '0' && text.bytes[i] <= '9'
                                 : text.bytes[i] == pattern[i];
    return fits;
}

static const char *read_freshness(ct_run *run, ct_value given) {
    static const char *const periods[][2] = {{"no_limit", "noLimit"},
                                             {"one_day", "oneDay"},
                                             {"one_week", "oneWeek"},
                                             {"one_month", "oneMonth"},
                                             {"one_year", "oneYear"}};
    for (size_t i = 0; i < COUNT_OF(periods); i++)
        if (!ct_is_nonempty_string(given) || ct_is_word(given, periods[i][0]) ||
            ct_is_word(given, periods[i][1]))
            return periods[i][1];
    if (has_form(ct_text_of(given), "9999-99-99") ||
        has_form(ct_text_of(given), "9999-99-99..9999-99-99"))
        return ct_to_cstring(run, given);
    ct_fail(run,
            "freshness must be one_day, one_week, one_month, one_year, no_limit, a date such as "
            "2026-08-04, or two dates joined by '..'; not \"%.*s\"",
            CT_STRING_ARGS(given));
    return NULL;
}

static int read_count(ct_run *run, ct_value given) {
    if (!ct_is_nonempty_string(given))
        return DEFAULT_COUNT;
    const char *digits = ct_to_cstring(run, given);
    long count = digits && !digits[strspn(digits, "0123456789")] ? strtol(digits, NULL, 10) : 0;
    if (count < 1 || count > MOST_HITS)
        ct_fail(run, "count must be a number from 1 to %d, not \"%.*s\"", MOST_HITS,
                CT_STRING_ARGS(given));
    return (int)count;
}

ct_value ct_spell_web_search(ct_run *run, const ct_value *args) {
    if (!ct_is_nonempty_string(args[0]))
        return ct_fail(run, "there is nothing to search for; put the query between the tags");
    const char *query = ct_to_cstring(run, args[0]), *freshness = read_freshness(run, args[1]);
    int count = read_count(run, args[2]);
    return ct_has_failed(run) ? ct_nothing(run) : ct_search_web(run, query, freshness, count);
}
