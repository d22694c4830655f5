/* From the description of a model's output to the terms for its calls. */
#ifndef CT_CHAT_CONSTRAINT_CALLS_H
#define CT_CHAT_CONSTRAINT_CALLS_H

#include "ext/chat/constraint/values.h"
#include "ext/chat/format/pattern.h"

/* A description's pattern, with its holes as they are in memory; "" if there is none. */
static inline ct_value pattern_in(ct_run *run, ct_value mapping, const char *key) {
    return ct_read_holes(run, ct_string_at(run, mapping, key));
}

/* All of a pattern before its first hole. */
static inline ct_value lead_of(ct_value pattern) {
    const char *at = pattern.as.bytes;
    while (at < end_of(pattern) && !is_hole(*at))
        at++;
    return up_to(pattern, at);
}

/* ---- signs.c ----
 *
 * A sign is text at which the reader of a model's output may take prose to end, so that prose must
 * not hold it. Each function here adds to a list of them. */

/* The markers of a pattern; if it has none, its own text. */
void ct_add_signs(ct_run *run, ct_value signs, ct_value pattern);
/* Those that end reasoning, and those that end content but start no call. */
void ct_add_turn_signs(ct_run *run, ct_value signs, ct_value description);
/* Those that start a call. `tools` is as an Offer has it. */
void ct_add_call_signs(ct_run *run, ct_value signs, ct_value calls, ct_value tools);
/* Those that end a raw value whose own closer was left out: a closer of the call, and then the
 * start of one of the signs that end prose. */
void ct_add_foot_signs(ct_run *run, ct_value signs, ct_value calls, ct_value prose_signs);
/* Whether only a tool's name shows that a call has started, in a format with these `calls`. */
bool ct_is_told_by_name(ct_run *run, ct_value calls);

/* ---- calls.c ---- */

/* What stands in the holes of a pattern. An id and a number can be any. */
typedef struct Filling {
    Term *name, *key, *word, *any;
} Filling;

Term *ct_filled_pattern(Grammar *grammar, ct_value pattern, Filling filling);
/* A list of the patterns that a description has for one call, with any `{call}` written out. */
ct_value ct_call_patterns(ct_run *run, ct_value calls);

typedef struct CallTerms {
    ct_value lead; /* the text that a call of any tool starts with */
    Terms heads;   /* for each tool, what follows that, up to its arguments */
    Terms tails;   /* and all from there on */
    Term *rest;    /* the choice of each head with its tail */
    bool is_reordered;
} CallTerms;

/* The calls that a model may write. */
typedef struct AllowedCalls {
    VECTOR(CallTerms) forms;
    bool is_told_by_name;
} AllowedCalls;

/* `tools` maps the name of each tool that may be called to its parameters. */
AllowedCalls ct_allowed_calls(Grammar *grammar, ct_value calls, ct_value tools,
                              ct_value prose_signs);
/* One call, after `before` and then the text of a gap. `before` may be free text. */
Term *ct_call_after(Grammar *grammar, const AllowedCalls *allowed, Term *before, ct_value gap);
/* The same for a call that starts as JSON does, where the answer could be other JSON instead. */
Term *ct_call_beside_json(Grammar *grammar, const AllowedCalls *allowed, Term *before,
                          ct_value gap);

/* ---- notations.c ---- */

/* The quotes of strings, for a format whose `calls` has these `quotes`. */
Quoting ct_own_quoting(ct_run *run, ct_items quotes, bool has_escapes);
/* Python's quoting brings double quotes with it, for strings that hold a single one. */
void ct_set_quoting(Spelling *spelling, Quoting quoting);
/* Adds the description's words for true, false and null. */
void ct_add_words(Grammar *grammar, Spelling *spelling, ct_value values);
/* The notation that the description's sample of an "array" or an "object" shows: JSON, Python's, or
 * one with the format's own quotes. `own` is NULL if it has none. NULL on failure. */
Spelling *ct_spelling_of_sample(Grammar *grammar, ct_value values, const char *kind,
                                const Quoting *own, ct_value avoided);

/* ---- arguments.c ---- */

/* For a format whose `calls` has an `argument`; NULL on failure. */
const MemberStyle *ct_argument_style(Grammar *grammar, ct_value calls, ct_value prose_signs);

#endif
