/* The members of an object, in plain rules.
 *
 * To allow any order, there must be a rule for each set of members that may have been written so
 * far. That is too many for a large object, which may therefore be written only in its schema's
 * order, or sorted by name as some templates have it. */
#include <stdlib.h>

#include "ext/chat/constraint/print.h"

enum {
    MOST_IN_ANY_ORDER = 6
};

static Term *in_any_order(Grammar *grammar, Members members) {
    const Member *listed = members.listed.items;
    size_t count = members.listed.count;
    unsigned required = 0;
    for (size_t i = 0; i < count; i++)
        required |= (unsigned)listed[i].is_required << i;
    /* What may follow each set of members, which has a bit for each. Larger sets are made first. */
    Term *after[1 << MOST_IN_ANY_ORDER] = {0};
    for (unsigned written = 1U << count; written-- > 0;) {
        Term *choices[MOST_IN_ANY_ORDER] = {0};
        for (size_t i = 0; i < count; i++)
            if (!(written >> i & 1))
                choices[i] = SEQUENCE(grammar, listed[i].term, after[written | 1U << i]);
        Term *next = ct_choice(grammar, choices, count);
        if (written == 0)
            return next;
        next = SEQUENCE(grammar, members.separator, next);
        bool may_end = (written & required) == required;
        after[written] = ct_rule(grammar, "rest", may_end ? optional_term(grammar, next) : next);
    }
    return NULL;
}

static Term *in_given_order(Grammar *grammar, Members members) {
    Term *first = NULL, *rest = empty_term(grammar);
    for (size_t i = members.listed.count; i-- > 0;) {
        Member member = members.listed.items[i];
        Term *from_here = SEQUENCE(grammar, member.term, rest);
        first = member.is_required ? from_here
                                   : ct_rule(grammar, "first", CHOICE(grammar, from_here, first));
        Term *later = SEQUENCE(grammar, members.separator, member.term);
        if (!member.is_required)
            later = optional_term(grammar, later);
        rest = ct_rule(grammar, "rest", SEQUENCE(grammar, later, rest));
    }
    return first;
}

static int lower_byte(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : (uint8_t)byte;
}

/* As Jinja's `dictsort` compares, which pays no heed to case. */
static int compare_names(const void *left, const void *right) {
    ct_value one = ((const Member *)left)->name, other = ((const Member *)right)->name;
    size_t shared = size_of(one) < size_of(other) ? size_of(one) : size_of(other);
    for (size_t i = 0; i < shared; i++) {
        int difference = lower_byte(one.as.bytes[i]) - lower_byte(other.as.bytes[i]);
        if (difference)
            return difference;
    }
    return (size_of(one) > shared) - (size_of(other) > shared);
}

static Term *in_sorted_order(Grammar *grammar, Members members) {
    Members sorted = {.separator = members.separator};
    bool was_sorted = true;
    for (size_t i = 0; i < members.listed.count; i++) {
        const Member *member = &members.listed.items[i];
        was_sorted &= i == 0 || compare_names(member - 1, member) <= 0;
        PUSH(grammar->run, sorted.listed, *member);
    }
    if (was_sorted || grammar->run->failed)
        return NULL;
    qsort(sorted.listed.items, sorted.listed.count, sizeof(Member), compare_names);
    return in_given_order(grammar, sorted);
}

Term *ct_spell_out_members(Grammar *grammar, Members members) {
    if (members.listed.count <= MOST_IN_ANY_ORDER)
        return in_any_order(grammar, members);
    return CHOICE(grammar, in_given_order(grammar, members), in_sorted_order(grammar, members));
}
