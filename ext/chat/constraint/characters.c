/* Sets of characters. */
#include "ext/chat/constraint/terms.h"
#include "runtime/unicode.h"

CharacterSet ct_all_characters(ct_run *run) {
    return ct_set_with(run, (CharacterSet){0}, 1, LAST_CODE_POINT);
}

CharacterSet ct_set_of_ranges(ct_run *run, const char *ranges) {
    CharacterSet set = {0};
    for (; *ranges; ranges += 2)
        set = ct_set_with(run, set, ranges[0], ranges[1]);
    return set;
}

CharacterSet ct_set_with(ct_run *run, CharacterSet set, int32_t first, int32_t last) {
    CharacterSet larger = {0};
    size_t at = 0;
    spend(run, set.count);
    for (; at < set.count && set.items[at].last + 1 < first; at++)
        PUSH(run, larger, set.items[at]);
    for (; at < set.count && set.items[at].first <= last + 1; at++) {
        if (set.items[at].first < first)
            first = set.items[at].first;
        if (set.items[at].last > last)
            last = set.items[at].last;
    }
    PUSH(run, larger, (CodeRange){first, last});
    for (; at < set.count; at++)
        PUSH(run, larger, set.items[at]);
    return larger;
}

CharacterSet ct_set_without(ct_run *run, CharacterSet set, int32_t first, int32_t last) {
    CharacterSet smaller = {0};
    spend(run, set.count);
    for (size_t i = 0; i < set.count; i++) {
        CodeRange range = set.items[i];
        if (range.last < first || range.first > last) {
            PUSH(run, smaller, range);
            continue;
        }
        if (range.first < first)
            PUSH(run, smaller, (CodeRange){range.first, first - 1});
        if (range.last > last)
            PUSH(run, smaller, (CodeRange){last + 1, range.last});
    }
    return smaller;
}

CharacterSet ct_set_complement(ct_run *run, CharacterSet set) {
    CharacterSet others = {0};
    int32_t next = 0;
    for (size_t i = 0; i < set.count; i++) {
        if (set.items[i].first > next)
            PUSH(run, others, (CodeRange){next, set.items[i].first - 1});
        next = set.items[i].last + 1;
    }
    if (next <= LAST_CODE_POINT)
        PUSH(run, others, (CodeRange){next, LAST_CODE_POINT});
    return others;
}

bool ct_set_has(CharacterSet set, int32_t code) {
    for (size_t i = 0; i < set.count; i++)
        if (code >= set.items[i].first && code <= set.items[i].last)
            return true;
    return false;
}

/* The first that is no letter, digit or space, since text misses that least; or else the first. */
static int32_t rarest_character(ct_value sign) {
    for (const char *at = sign.as.bytes; at < end_of(sign);) {
        int32_t code = utf8_next(&at);
        if (!is_ascii_alphanumeric(code) && code != ' ')
            return code;
    }
    return (uint8_t)*sign.as.bytes;
}

CharacterSet ct_set_without_signs(ct_run *run, CharacterSet set, ct_value signs) {
    ct_items items = ct_items_of(run, signs);
    for (size_t i = 0; i < items.count; i++) {
        int32_t code = rarest_character(items.values[i]);
        if (ct_set_has(set, code))
            set = ct_set_without(run, set, code, code);
    }
    return set;
}
