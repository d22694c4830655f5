/* Encoding and counting text, through the host's tokenizer. */
#ifndef CT_CHAT_TOKENS_TOKENIZER_H
#define CT_CHAT_TOKENS_TOKENIZER_H

#include "cantrip_chat.h"
#include "runtime/access.h"

typedef VECTOR(uint32_t) Ids;
typedef VECTOR(ct_stretch) Stretches;

enum {
    /* One text may have other ids at each place, and with or without `has_tokens`. */
    STRETCH_KINDS = 2 * (CT_AFTER_WORD + 1)
};

/* One use of a tokenizer by one run. Start it with only `run` and `tokenizer` set. */
typedef struct Encoder {
    ct_run *run;
    ct_tokenizer *tokenizer;
    /* While this is set, text that has not been encoded yet is only put in `waiting`, so that the
     * host gets much of it in one call. */
    bool defers;
    Stretches waiting;
    /* From each text that the host was asked for to the bytes of its ids; to none while it waits.
     * The cache alone would not do, since it may forget an answer before that is used. */
    ct_value asked[STRETCH_KINDS];
} Encoder;

/* ---- tokenizer.c ---- */

/* Whether it came from `ct_batch_tokenizer_new`, and so takes stretches that have tokens. */
bool ct_encodes_batches(const ct_tokenizer *tokenizer);
/* Adds the ids of a stretch. False if the run failed, or if some of the stretch now waits. */
bool ct_encode_stretch(Encoder *encoder, ct_stretch stretch, Ids *ids);
/* Has the host encode all that waits. */
bool ct_encode_waiting(Encoder *encoder);
/* Without a tokenizer this is the estimate. Anything but a string counts as 0. */
int64_t ct_count_tokens(ct_run *run, ct_tokenizer *tokenizer, ct_value text);

/* ---- estimate.c ---- */

/* It errs high. */
int64_t ct_estimate_tokens(ct_value text);

#endif
