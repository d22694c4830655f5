/* Working out a model's format from its chat template. docs/parsing.md has the description's keys.
 *
 * A probe is a short conversation whose texts are nonsense words. Where those words land in the
 * output are the holes, and all between them is the format's own text. */
#ifndef CT_CHAT_FORMAT_DESCRIBE_H
#define CT_CHAT_FORMAT_DESCRIBE_H

#include "ext/chat/format/pattern.h"

/* The description of a template, as a mapping. `tokens` has the model's special tokens. The run
 * must be one of its own, since this renders with it and lowers its limits. */
ct_value ct_describe(ct_run *run, const ct_template *compiled, ct_value source, ct_value tokens);

/* A probe gets these for the tokens that the model's files do not give. */
#define UNKNOWN_BOS "<bos_token>"
#define UNKNOWN_EOS "<eos_token>"

/* ---- probe.c ---- */

#define PROBE_SYSTEM LITERAL("Zqrule")
#define PROBE_QUESTION LITERAL("Zqask")
#define PROBE_FOLLOWER LITERAL("Zqnext")
#define PROBE_CONTENT LITERAL("Zqsay")
#define PROBE_REASONING LITERAL("Zqmuse")
#define PROBE_NAME LITERAL("zqtoola")
#define PROBE_SECOND_NAME LITERAL("zqtoolb")
#define PROBE_ID LITERAL("zqcallida")
#define PROBE_SECOND_ID LITERAL("zqcallidb")

enum {
    PROBE_ARGUMENT_COUNT = 4,
    PROBE_NUMBER_POSITION = 2 /* this argument is a number, and the others are strings */
};
/* The keys are in sorted order, and a value is as a template prints it. */
ct_value ct_probe_key(int position);
ct_value ct_probe_value(int position);

/* What a probe is made of, as bits. Without any of the first three it has no answer. */
enum {
    WITH_CONTENT = 1 << 0,
    WITH_REASONING = 1 << 1,
    WITH_CALL = 1 << 2,
    WITH_SECOND_CALL = 1 << 3,
    WITH_FOLLOWER = 1 << 4, /* the call's result, or else another question */
    WITH_PROMPT = 1 << 5,
    WITH_BACKSLASH = 1 << 6, /* at the end of the first argument */
    WITHOUT_ARGUMENTS = 1 << 7,
    WITHOUT_TOOLS = 1 << 8,
    WITH_SYSTEM = 1 << 9,
    WITH_PARTS = 1 << 10,
    WITH_NULL_CONTENT = 1 << 11,
    WITH_TEXT_ARGUMENTS = 1 << 12,
    WITH_THINKING_ON = 1 << 13,
    WITH_THINKING_OFF = 1 << 14,
    WITH_RESULT = 1 << 15,    /* the follower is a tool's result, though there was no call */
    WITH_DEVELOPER = 1 << 16, /* as WITH_SYSTEM, under that role */
    WITHOUT_DESCRIPTIONS = 1 << 17,
    WITHOUT_NULLS = 1 << 18, /* `tools` and `documents` are left out where they would be null */
    FIRST_SAMPLE_BIT = 1 << 19,
};

/* A value for the argument that is otherwise a number. */
typedef enum Sample {
    SAMPLE_INTEGER,
    SAMPLE_FRACTION,
    SAMPLE_TRUE,
    SAMPLE_FALSE,
    SAMPLE_NULL,
    SAMPLE_LIST,             /* of two strings */
    SAMPLE_MAPPING,          /* of two strings */
    SAMPLE_MARKUP,           /* a string that XML would need to protect */
    SAMPLE_LISTED_BACKSLASH, /* a list of one string, which ends with a backslash */
} Sample;

#define SAMPLE_ITEM LITERAL("zqitem")
#define SAMPLE_KEY LITERAL("zqinnera")
#define SAMPLE_SECOND_KEY LITERAL("zqinnerb")

static inline unsigned bits_of_sample(Sample sample) {
    return (unsigned)sample * FIRST_SAMPLE_BIT;
}

typedef struct Prober {
    ct_run *run;
    const ct_template *compiled;
    ct_value source, tokens, tools;
    ct_value outputs;     /* of the probes so far, by their bits */
    unsigned manner;      /* the bits that this template needs in every probe */
    unsigned call_manner; /* and in those with a call */
    ct_value header;      /* what follows the question in all of them, before the model's text */
    ct_value turn_opener; /* the token that starts the assistant's turn; "" if none does */
    ct_value reasoning_open, reasoning_close;
    ct_value openers, separators, ends; /* lists */
    ct_value failure;                   /* the message of the last probe that failed */
    /* The pattern of one call, undefined if none is known; and the text that its hole stands for.
     */
    ct_value call, body;
    Hole body_hole;
} Prober;

/* A new list of a probe's messages, which the caller may change before it renders them. */
ct_value ct_probe_messages(const Prober *prober, unsigned bits);
/* The template's whole output for those; undefined if it fails. */
ct_value ct_render_messages(Prober *prober, ct_value messages, unsigned bits);
/* The template's whole output; undefined if it fails. */
ct_value ct_render_probe(Prober *prober, unsigned bits);
/* What follows the question in that; undefined too if the question is not there. */
ct_value ct_probe(Prober *prober, unsigned bits);
/* What the model itself would write of that, less an empty thought; "" if the template fails. */
ct_value ct_probe_answer(Prober *prober, unsigned bits);

/* ---- describe_calls.c ---- */

/* Sets `call_manner`; false if the template writes no call. */
bool ct_find_call_manner(Prober *prober);
/* Sets `call`, and `*is_parallel` if the template writes two. Undefined if what it writes cannot be
 * read back. */
ct_value ct_describe_calls(Prober *prober, bool *is_parallel);
/* The answer of a probe with a call, in which each call has the holes of its pattern. */
ct_value ct_outline_of(Prober *prober, unsigned bits);

/* ---- describe_values.c ---- */

/* Adds to a description of calls that has an `argument`. */
void ct_describe_values(Prober *prober, ct_value calls);

/* ---- describe_turns.c ---- */

/* Adds to `ends` too. */
ct_value ct_describe_turns(Prober *prober, bool has_calls);
/* Adds the source's markers that start so, and are control tokens by their shape. */
void ct_add_source_tokens(const Prober *prober, ct_value list, ct_value start);

/* ---- describe_layout.c ---- */

/* The tokens that end generation. `turn_ends` are all that end an assistant's turn in a prompt. */
ct_value ct_describe_stops(Prober *prober, ct_items turn_ends);
/* `reasoning_bits` are those of a probe whose reasoning the template writes, or 0. */
ct_value ct_describe_layout(Prober *prober, unsigned reasoning_bits, ct_items turn_ends);

/* ---- describe_requests.c ---- */

/* Adds to the mapping of what the template can do. */
void ct_describe_requests(Prober *prober, ct_value can, bool has_calls, unsigned reasoning_bits);

#endif
