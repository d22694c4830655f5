/* The parts are put in the order that they go, so a choice is only how many of them to drop. Each
 * part's own count predicts what dropping it saves, and a render then checks the prediction. */
#include "ext/chat/tokens/budget.h"

#include <stdlib.h>

enum {
    STEPS_IN_BUDGET = 4,
    MOST_CORRECTIONS = 3, /* of a prediction that should be exact, before a search is made */
    MOST_PREDICTIONS = 6, /* in a search, before every other guess is a plain halving */
    REACH_GROWTH = 4,
    SHORTEST_RESULT = 80, /* in bytes */
    SPARE_PERCENT = 2,    /* of the budget, which may stay unused when results are cut */
    LARGEST_NAMED = 3,
};

typedef struct Search {
    ct_run *run;
    Budget *budget;
    size_t count;
    OptionalPart **order;
    int64_t *savings; /* what dropping the first so many should save */
    int64_t whole;    /* the count that the prompt should have with all its parts */
    size_t fewest;    /* so many must go, for all the unread messages to be among them */
    size_t dropped;   /* in the last render; SIZE_MAX if those were not the first in the order */
    bool needs_unread;
} Search;

/* A number of parts to drop, and the tokens that are then left. */
typedef struct Cut {
    size_t dropped;
    int64_t tokens;
} Cut;

/* ---- The order and the predictions ---- */

/* Rounds go last of all, whatever the priorities of the blocks. */
static int compare_parts(const void *left, const void *right) {
    const OptionalPart *first = *(OptionalPart *const *)left;
    const OptionalPart *second = *(OptionalPart *const *)right;
    if ((first->kind == PART_ROUND) != (second->kind == PART_ROUND))
        return first->kind == PART_ROUND ? 1 : -1;
    if (first->priority != second->priority)
        return first->priority < second->priority ? -1 : 1;
    return (first > second) - (first < second);
}

static OptionalPart *parent_of(const Budget *budget, const OptionalPart *part) {
    return part->parent ? &budget->parts.items[part->parent - 1] : NULL;
}

/* The first pass has left out the messages of a list that could not fit. They count all the same,
 * in the whole prompt and in each block around them. */
static void count_parts(Search *search) {
    const Budget *budget = search->budget;
    search->whole = budget->tokens;
    for (size_t i = 0; i < search->count; i++) {
        OptionalPart *part = search->order[i] = &budget->parts.items[i];
        part->tokens += ct_count_tokens(search->run, budget->tokenizer, part->text);
        if (!part->is_dropped)
            continue;
        search->whole += part->tokens;
        for (OptionalPart *outer = parent_of(budget, part); outer; outer = parent_of(budget, outer))
            outer->tokens += part->tokens;
    }
}

static size_t count_dropped(const Search *search) {
    size_t count = 0;
    while (count < search->count && search->order[count]->is_dropped)
        count++;
    for (size_t i = count; i < search->count; i++)
        if (search->order[i]->is_dropped)
            return SIZE_MAX;
    return count;
}

/* What is known of a part while `predict` drops one after another. */
typedef struct Progress {
    int64_t gone_inside;
    size_t dropped_at; /* its place in the order, from 1; 0 until that has come */
} Progress;

/* Dropping a part saves nothing of what went before it, inside it or around it. */
static void predict(Search *search, Progress *progress) {
    const Budget *budget = search->budget;
    const OptionalPart *parts = budget->parts.items;
    search->savings[0] = 0;
    for (size_t i = 0; i < search->count; i++) {
        const OptionalPart *part = search->order[i];
        size_t gone_at = progress[part - parts].dropped_at = i + 1;
        for (size_t outer = part->parent; outer; outer = parts[outer - 1].parent)
            if (progress[outer - 1].dropped_at && progress[outer - 1].dropped_at < gone_at)
                gone_at = progress[outer - 1].dropped_at;
        int64_t saved = gone_at <= i ? 0 : part->tokens - progress[part - parts].gone_inside;
        for (size_t outer = part->parent; outer; outer = parts[outer - 1].parent)
            progress[outer - 1].gone_inside += saved;
        search->savings[i + 1] = search->savings[i] + (saved > 0 ? saved : 0);
        if (part->is_unread && gone_at > search->fewest)
            search->fewest = gone_at;
    }
}

static bool start_search(ct_run *run, Budget *budget, Search *search) {
    size_t count = budget->parts.count;
    *search = (Search){.run = run,
                       .budget = budget,
                       .count = count,
                       .order = allocate_array(run, count + 1, sizeof(OptionalPart *)),
                       .savings = allocate_array(run, count + 1, sizeof(int64_t))};
    Progress *progress = allocate_array(run, count + 1, sizeof *progress);
    if (run->failed)
        return false;
    memset(progress, 0, count * sizeof *progress);
    count_parts(search);
    qsort(search->order, count, sizeof(OptionalPart *), compare_parts);
    search->dropped = count_dropped(search);
    predict(search, progress);
    return !run->failed;
}

/* ---- Steps ---- */

static bool are_siblings(const OptionalPart *first, const OptionalPart *second) {
    return first->kind == second->kind && first->history == second->history;
}

/* Steps are counted from a part that is called the anchor. The first message would do, but then
 * every turn would have to count the whole conversation. So the anchor is found among the few steps
 * before `last`: it is the part whose position passes the highest power of two. Positions never
 * change, so the anchor stays the same until the cut has moved on by several steps. */
static size_t find_anchor(Search *search, size_t last) {
    OptionalPart *const *order = search->order;
    size_t anchor = last, best_rank = 0;
    int64_t behind = 0;
    for (size_t at = last; behind <= STEPS_LOOKED_BACK * search->budget->step; at--) {
        if (at == 0 || !are_siblings(order[at - 1], order[at])) {
            search->needs_unread |= order[at]->is_unread;
            return at;
        }
        size_t rank = order[at - 1]->start ^ order[at - 1]->end;
        if (rank > best_rank) {
            best_rank = rank;
            anchor = at;
        }
        search->needs_unread |= order[at - 1]->is_unread;
        behind += order[at - 1]->tokens;
    }
    return anchor;
}

/* Turns and rounds go until a whole number of steps has gone. As the conversation grows, that
 * number stays the same for many turns, and so does the first message that is kept. */
static size_t round_to_step(Search *search, size_t dropped) {
    OptionalPart *const *order = search->order;
    if (dropped == 0 || order[dropped - 1]->kind == PART_BLOCK)
        return dropped;
    int64_t gone = 0, step = search->budget->step;
    for (size_t at = find_anchor(search, dropped - 1); at < dropped - 1; at++)
        gone += order[at]->tokens;
    int64_t next_step = (gone / step + 1) * step;
    gone += order[dropped - 1]->tokens;
    while (gone < next_step && dropped < search->count &&
           are_siblings(order[dropped - 1], order[dropped]))
        gone += order[dropped++]->tokens;
    return dropped;
}

/* ---- Choosing the cut ---- */

static Cut try_cut(Search *search, size_t dropped) {
    if (dropped != search->dropped && !search->run->failed) {
        for (size_t i = 0; i < search->count; i++)
            search->order[i]->is_dropped = i < dropped;
        search->dropped = dropped;
        search->budget->tokens = search->budget->measure(search->run, search->budget);
    }
    return (Cut){dropped, search->budget->tokens};
}

/* The counts of messages are exact in an additive prompt, so a cut among them needs no search. Only
 * the blocks that go before them may save another amount, and one render shows by how much. */
static bool cut_as_predicted(Search *search) {
    for (int i = 0; i < MOST_CORRECTIONS && !search->run->failed; i++) {
        size_t dropped = search->fewest;
        while (dropped <= search->count &&
               search->whole - search->savings[dropped] > search->budget->limit)
            dropped++;
        if (dropped == 0 || dropped > search->count ||
            search->order[dropped - 1]->kind == PART_BLOCK)
            return false;
        Cut cut = try_cut(search, round_to_step(search, dropped));
        int64_t error = cut.tokens - (search->whole - search->savings[cut.dropped]);
        if (error == 0)
            return true;
        search->whole += error;
    }
    return false;
}

/* The least cut that fits, between one that does not and one that does. */
static Cut narrow(Search *search, Cut low, Cut high) {
    const int64_t *savings = search->savings;
    int64_t limit = search->budget->limit;
    for (int round = 0; high.dropped - low.dropped > 1 && !search->run->failed; round++) {
        double share = (double)(low.tokens - limit) / (double)(low.tokens - high.tokens);
        double wanted = (double)savings[low.dropped] +
                        share * (double)(savings[high.dropped] - savings[low.dropped]);
        size_t guess = low.dropped + 1;
        while (guess + 1 < high.dropped && (double)savings[guess] < wanted)
            guess++;
        if (round >= MOST_PREDICTIONS && round % 2 == 0)
            guess = (low.dropped + high.dropped) / 2;
        Cut cut = try_cut(search, guess);
        if (cut.tokens <= limit)
            high = cut;
        else
            low = cut;
    }
    return high;
}

/* If no cut fits, the last render is the one without any of the parts. */
static void cut_by_search(Search *search) {
    int64_t limit = search->budget->limit;
    bool has_first = search->dropped == search->fewest;
    Cut cut = {search->fewest, search->budget->tokens};
    Cut all = try_cut(search, search->count);
    if (all.tokens > limit)
        return;
    if (!has_first)
        cut = try_cut(search, search->fewest);
    if (cut.tokens > limit)
        cut = narrow(search, cut, all);
    if (try_cut(search, round_to_step(search, cut.dropped)).tokens > limit)
        try_cut(search, cut.dropped);
}

/* ---- Cutting results ---- */

/* A size for the results of tools, and the tokens that the prompt then has. */
typedef struct Trial {
    size_t size;
    int64_t tokens;
} Trial;

static Trial try_size(ct_run *run, Budget *budget, size_t size) {
    if (size != budget->result_size && !run->failed) {
        budget->result_size = size;
        budget->tokens = budget->measure(run, budget);
    }
    return (Trial){size, budget->tokens};
}

/* Finds a size that nearly fills the budget. All results are held to the same one, so the longest
 * is cut first, and others only once it is as short as they are. */
static void cut_results(ct_run *run, Budget *budget) {
    int64_t spare = budget->limit * SPARE_PERCENT / 100, aim = budget->limit - spare / 2;
    Trial high = {budget->longest_result, budget->tokens};
    Trial low = try_size(run, budget, SHORTEST_RESULT);
    for (int round = 0; low.tokens < budget->limit - spare && high.size - low.size > 1; round++) {
        double share = (double)(aim - low.tokens) / (double)(high.tokens - low.tokens);
        if (round >= MOST_PREDICTIONS && round % 2 == 0)
            share = 0.5;
        size_t size = low.size + 1 + (size_t)(share * (double)(high.size - low.size - 2));
        Trial trial = try_size(run, budget, size);
        if (run->failed)
            return;
        if (trial.tokens <= budget->limit)
            low = trial;
        else
            high = trial;
    }
    try_size(run, budget, low.size);
}

/* ---- The whole ---- */

static bool refuse(ct_run *run, Budget *budget) {
    long long tokens = budget->tokens;
    ct_value largest = budget->name_largest(run, budget);
    ct_fail_as(run, CT_ERROR_LIMIT,
               "what must stay in the prompt has %s%lld tokens, and the budget is %lld; the "
               "largest parts are %.*s",
               budget->tokenizer ? "" : "an estimated ", tokens, (long long)budget->limit,
               STRING_ARGS(largest));
    return false;
}

static bool is_anything_dropped(const Budget *budget) {
    for (size_t i = 0; i < budget->parts.count; i++)
        if (budget->parts.items[i].is_dropped)
            return true;
    return false;
}

/* False if the messages took less room than their counts said, so that more must be read. */
static bool drop_parts(ct_run *run, Budget *budget) {
    Search search;
    budget->is_first_pass = false;
    if (budget->tokens <= budget->limit && !is_anything_dropped(budget))
        return true;
    if (!start_search(run, budget, &search))
        return true;
    if (!budget->is_additive || !cut_as_predicted(&search))
        cut_by_search(&search);
    return !search.needs_unread;
}

void ct_start_budget(Budget *budget) {
    if (budget->step == 0)
        budget->step = (budget->limit + STEPS_IN_BUDGET - 1) / STEPS_IN_BUDGET;
    budget->is_first_pass = true;
    budget->reach = 1;
}

bool ct_fit_budget(ct_run *run, Budget *budget) {
    while (!run->failed && !drop_parts(run, budget)) {
        budget->reach *= REACH_GROWTH;
        budget->parts.count = 0;
        budget->is_first_pass = true;
        budget->tokens = run->failed ? 0 : budget->measure(run, budget);
    }
    if (!run->failed && budget->tokens > budget->limit && budget->longest_result > SHORTEST_RESULT)
        cut_results(run, budget);
    if (!run->failed && budget->tokens > budget->limit)
        return refuse(run, budget);
    return !run->failed;
}

ct_value ct_name_largest(ct_run *run, ct_value counts) {
    ct_value names = ct_list(run);
    for (int i = 0; i < LARGEST_NAMED && !run->failed; i++) {
        ct_entry *largest = NULL, *entries = counts.as.map->entries;
        for (ct_entry *entry = entries; entry < entries + counts.as.map->count; entry++)
            if (entry->value.as.integer > (largest ? largest->value.as.integer : 0))
                largest = entry;
        if (!largest)
            break;
        ct_append(run, names,
                  ct_format(run, "%.*s (%lld)", STRING_ARGS(largest->key),
                            (long long)largest->value.as.integer));
        largest->value.as.integer = 0;
    }
    return run->failed ? LITERAL("") : ct_join(run, names, ", ");
}
