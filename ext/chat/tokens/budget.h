/* Fitting a prompt into a number of tokens, by dropping its optional parts. */
#ifndef CT_CHAT_TOKENS_BUDGET_H
#define CT_CHAT_TOKENS_BUDGET_H

#include "ext/chat/tokens/tokenizer.h"

typedef struct OptionalPart {
    double priority;
    size_t parent; /* the position of the part around it, plus one; 0 if there is none */
    ct_value text;
    int64_t tokens; /* of that, once the prompt is known not to fit */
    bool is_turn, is_dropped;
} OptionalPart;

typedef struct Budget Budget;
struct Budget {
    uint64_t limit, step; /* a step of 0 is a quarter of the limit */
    ct_tokenizer *tokenizer;
    VECTOR(OptionalPart) parts; /* in the order of the prompt */
    /* Renders without the parts that are dropped, and gives the count. It may fail the run. */
    int64_t (*measure)(ct_run *run, Budget *budget);
    /* Names what is largest in the last render, such as "line 3 (512 tokens)". */
    ct_value (*name_largest)(ct_run *run, Budget *budget);
    int64_t tokens; /* of the last render */
};

/* Call it after a render with all parts, with `tokens` set. Its last render is the one that fits.
 */
bool ct_fit_budget(ct_run *run, Budget *budget);

/* For `name_largest`: the few largest of a mapping from names to counts, in words. */
ct_value ct_name_largest(ct_run *run, ct_value counts);

/* Whether a message is a system's or a developer's. Those are never dropped. */
bool ct_is_instruction(ct_run *run, ct_value message);
/* A turn lasts up to the next user's message. Instructions before one are a turn of their own. */
size_t ct_end_of_turn(ct_run *run, ct_items messages, size_t start);

#endif
