/* Encoding and counting plain text, through the host's tokenizer. */
#ifndef CT_CHAT_TOKENS_TOKENIZER_H
#define CT_CHAT_TOKENS_TOKENIZER_H

#include "cantrip_chat.h"
#include "runtime/access.h"

typedef VECTOR(uint32_t) Ids;

/* Adds the ids of a text, from the cache if it is there. */
bool ct_encode_text(ct_run *run, ct_tokenizer *tokenizer, ct_value text, bool is_start, Ids *ids);
/* Past the cache. Without a tokenizer it is an estimate, which errs high. */
int64_t ct_count_tokens(ct_run *run, ct_tokenizer *tokenizer, ct_value text);

#endif
