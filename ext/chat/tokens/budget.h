/* Fitting a prompt into a number of tokens, by dropping its optional parts.
 *
 * The owner of a Budget renders the prompt once, and that first pass lists the optional parts.
 * `ct_fit_budget` then chooses which of them to drop, and has the prompt rendered again. */
#ifndef CT_CHAT_TOKENS_BUDGET_H
#define CT_CHAT_TOKENS_BUDGET_H

#include "ext/chat/tokens/tokenizer.h"

enum {
    /* What a picture counts. Providers scale a large one down until it costs about this. */
    PICTURE_TOKENS = 1600,
    /* The place of a cut depends on this many steps of the messages before it: see budget.c. */
    STEPS_LOOKED_BACK = 4,
};

typedef enum PartKind {
    PART_BLOCK, /* `{% optional %}` */
    PART_TURN,  /* a user's message, and all up to the next one */
    PART_ROUND, /* in the last turn: an assistant's calls, and their results */
} PartKind;

typedef struct OptionalPart {
    PartKind kind;
    double priority;
    size_t parent; /* the position of the part around it, plus one; 0 if there is none */
    int64_t tokens;
    ct_value text; /* of a block; its count is added to `tokens` only if something must go */
    bool is_dropped;

    /* The rest is for turns and rounds. */
    size_t history;    /* the same for all parts of one list of messages */
    size_t start, end; /* the positions of its first message and of the next part's */
    size_t messages;
    /* It stands for all the oldest messages, which are too far back to fit and were not read. */
    bool is_unread;
} OptionalPart;

typedef struct Budget Budget;
struct Budget {
    /* The owner sets these, and then calls `ct_start_budget`. */
    int64_t limit, step; /* a step of 0 is a quarter of the limit */
    ct_tokenizer *tokenizer;
    /* Whether a message adds exactly `ct_count_message` to the prompt's count. That is not so in a
     * model's chat template, which has markers of its own and may leave some text out. */
    bool is_additive;
    bool is_chinese; /* the language in which the model is told of a cut */
    /* Renders without the parts that are dropped, and gives the count. It may fail the run. */
    int64_t (*measure)(ct_run *run, Budget *budget);
    /* Names what is largest in the last render, such as "line 3 (512 tokens)". */
    ct_value (*name_largest)(ct_run *run, Budget *budget);

    bool is_first_pass;
    VECTOR(OptionalPart) parts; /* in the order of the prompt */
    int64_t reach;              /* the first pass reads this many times as far back as is usual */
    size_t result_size;         /* a tool's result is cut to this many bytes; 0 for no cut */
    size_t longest_result;      /* in bytes, of those that no part holds */
    int64_t tokens;             /* of the last render */
};

/* ---- budget.c ---- */

void ct_start_budget(Budget *budget);
/* Call it after the first pass, with `tokens` set. Its last render is the one that fits. */
bool ct_fit_budget(ct_run *run, Budget *budget);
/* For `name_largest`: the few largest of a mapping from names to counts, in words. */
ct_value ct_name_largest(ct_run *run, ct_value counts);

/* ---- count.c ---- */

/* The tokens of a message: its line in the output of `{% messages %}`, and the rest that it has. */
int64_t ct_count_message(ct_run *run, const Budget *budget, ct_value message);
/* That rest alone: calls, reasoning, pictures, files and the provider's own blocks. */
int64_t ct_count_beside_text(ct_run *run, const Budget *budget, ct_value message);
int64_t ct_count_pictures(ct_run *run, ct_value message);

#endif
