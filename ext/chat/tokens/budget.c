/* The parts are put in the order that they go, so a choice is only how many of them to drop. Each
 * part's own count predicts what dropping it saves, and a render then checks the prediction. */
#include "ext/chat/tokens/budget.h"

#include <stdlib.h>

enum {
    STEPS_IN_BUDGET = 4,
    MOST_PREDICTIONS = 6, /* before every other guess is a plain halving */
    LARGEST_NAMED = 3,
};

static bool has_role(ct_run *run, ct_value message, const char *role) {
    return string_is(scalar_of(run, ct_get(run, message, "role")), role);
}

bool ct_is_instruction(ct_run *run, ct_value message) {
    return has_role(run, message, "system") || has_role(run, message, "developer");
}

/* Anthropic's API gives a call's result in a user's message. */
static bool starts_turn(ct_run *run, ct_value message) {
    ct_items parts = ct_items_at(run, message, "content");
    return has_role(run, message, "user") &&
           !(parts.count && string_is(ct_get(run, parts.values[0], "type"), "tool_result"));
}

size_t ct_end_of_turn(ct_run *run, ct_items messages, size_t start) {
    if (ct_is_instruction(run, messages.values[start]))
        return start + 1;
    size_t end = start + 1;
    while (end < messages.count && !starts_turn(run, messages.values[end]))
        end++;
    return end;
}

typedef struct Search {
    ct_run *run;
    Budget *budget;
    size_t count;
    OptionalPart **order;
    int64_t *savings; /* what dropping the first so many should save */
    size_t dropped;   /* in the last render */
} Search;

/* A number of parts to drop, and the tokens that are then left. */
typedef struct Cut {
    size_t dropped;
    int64_t tokens;
} Cut;

static int compare_parts(const void *left, const void *right) {
    const OptionalPart *first = *(OptionalPart *const *)left,
                       *second = *(OptionalPart *const *)right;
    if (first->priority != second->priority)
        return first->priority < second->priority ? -1 : 1;
    return first < second ? -1 : first > second;
}

/* Dropping a part saves nothing of what went before it, inside it or around it. */
static void predict(Search *search, int64_t *gone_inside) {
    OptionalPart *parts = search->budget->parts.items;
    search->savings[0] = 0;
    for (size_t i = 0; i < search->count; i++) {
        OptionalPart *part = search->order[i];
        int64_t saved = part->tokens - gone_inside[part - parts];
        for (size_t outer = part->parent; outer; outer = parts[outer - 1].parent)
            saved = parts[outer - 1].is_dropped ? 0 : saved;
        for (size_t outer = part->parent; outer; outer = parts[outer - 1].parent)
            gone_inside[outer - 1] += saved;
        part->is_dropped = true;
        search->savings[i + 1] = search->savings[i] + (saved > 0 ? saved : 0);
    }
}

static Cut try_cut(Search *search, size_t dropped) {
    if (dropped != search->dropped && !search->run->failed) {
        for (size_t i = 0; i < search->count; i++)
            search->order[i]->is_dropped = i < dropped;
        search->dropped = dropped;
        search->budget->tokens = search->budget->measure(search->run, search->budget);
    }
    return (Cut){dropped, search->budget->tokens};
}

/* The least cut that leaves at most `target`, between one that leaves more and one that does not.
 */
static Cut narrow(Search *search, Cut low, Cut high, int64_t target) {
    const int64_t *savings = search->savings;
    for (int round = 0; high.dropped - low.dropped > 1 && !search->run->failed; round++) {
        double share = (double)(low.tokens - target) / (double)(low.tokens - high.tokens),
               wanted = (double)savings[low.dropped] +
                        share * (double)(savings[high.dropped] - savings[low.dropped]);
        size_t guess = low.dropped + 1;
        while (guess + 1 < high.dropped && (double)savings[guess] < wanted)
            guess++;
        Cut cut = try_cut(search, round >= MOST_PREDICTIONS && round % 2 == 0
                                      ? (low.dropped + high.dropped) / 2
                                      : guess);
        *(cut.tokens <= target ? &high : &low) = cut;
    }
    return high;
}

/* Turns go until a whole number of steps has gone. As the conversation grows, that number stays the
 * same for many turns, and so does the first turn that is kept. */
static Cut round_to_step(Search *search, Cut whole, Cut cut, Cut all) {
    const Budget *budget = search->budget;
    size_t first = cut.dropped - 1, end = cut.dropped;
    while (first > 0 && search->order[first - 1]->is_turn)
        first--;
    while (end < search->count && search->order[end]->is_turn)
        end++;
    int64_t step =
        (int64_t)(budget->step ? budget->step
                               : (budget->limit + STEPS_IN_BUDGET - 1) / STEPS_IN_BUDGET);
    int64_t before = first ? try_cut(search, first).tokens : whole.tokens,
            surplus = before - (int64_t)budget->limit;
    int64_t target = before - (surplus + step - 1) / step * step;
    if (cut.tokens <= target || end == cut.dropped)
        return cut;
    Cut last = end == all.dropped ? all : try_cut(search, end);
    return last.tokens <= target                   ? narrow(search, cut, last, target)
           : last.tokens <= (int64_t)budget->limit ? last
                                                   : cut;
}

static bool refuse(ct_run *run, Budget *budget) {
    long long tokens = budget->tokens;
    ct_value largest = budget->name_largest(run, budget);
    ct_fail_as(run, CT_ERROR_LIMIT,
               "what must stay in the prompt has %s%lld tokens, and the budget is %llu; the "
               "largest parts are %.*s",
               budget->tokenizer ? "" : "an estimated ", tokens, (unsigned long long)budget->limit,
               STRING_ARGS(largest));
    return false;
}

bool ct_fit_budget(ct_run *run, Budget *budget) {
    int64_t limit = (int64_t)budget->limit;
    if (budget->tokens <= limit || run->failed)
        return !run->failed;
    size_t count = budget->parts.count;
    Search search = {run,
                     budget,
                     count,
                     allocate_array(run, count + 1, sizeof(OptionalPart *)),
                     allocate_array(run, count + 1, sizeof(int64_t)),
                     0};
    int64_t *gone_inside = allocate_array(run, count + 1, sizeof(int64_t));
    for (size_t i = 0; i < count && !run->failed; i++) {
        search.order[i] = &budget->parts.items[i];
        search.order[i]->tokens = ct_count_tokens(run, budget->tokenizer, search.order[i]->text);
        gone_inside[i] = 0;
    }
    if (run->failed)
        return false;
    qsort(search.order, count, sizeof(OptionalPart *), compare_parts);
    predict(&search, gone_inside);
    Cut whole = {0, budget->tokens}, all = try_cut(&search, count);
    if (all.tokens > limit && !run->failed)
        return refuse(run, budget);
    Cut cut = narrow(&search, whole, all, limit);
    if (!run->failed && search.order[cut.dropped - 1]->is_turn)
        cut = round_to_step(&search, whole, cut, all);
    /* Only a template that gives other text each time can fail this. */
    return try_cut(&search, cut.dropped).tokens <= limit || run->failed ? !run->failed
                                                                        : refuse(run, budget);
}

ct_value ct_name_largest(ct_run *run, ct_value counts) {
    ct_value names = ct_list(run);
    for (int i = 0; i < LARGEST_NAMED && !run->failed; i++) {
        ct_entry *largest = NULL;
        for (ct_entry *entry = counts.as.map->entries;
             entry < counts.as.map->entries + counts.as.map->count; entry++)
            largest = entry->value.as.integer > (largest ? largest->value.as.integer : 0) ? entry
                                                                                          : largest;
        if (!largest)
            break;
        ct_append(run, names,
                  ct_format(run, "%.*s (%lld)", STRING_ARGS(largest->key),
                            (long long)largest->value.as.integer));
        largest->value.as.integer = 0;
    }
    return run->failed ? LITERAL("") : ct_join(run, names, ", ");
}
