/* How an answer is stored, so that it can go back to its API as it came.
 *
 * The stored message has OpenAI's shape: the text is its `content`, and the calls are its
 * `tool_calls`. Any API can be sent those. All else that the answer had is in `provider`, which
 * only the API that gave the answer is sent:
 *
 *   api         the name of that API
 *   blocks      its blocks or items, in their order
 *   size        of the content in bytes, which shows whether somebody has edited it since
 *   fields      the further fields of a Chat Completions message
 *   finish      why the answer ended, unless it is complete
 *
 * Nothing is stored twice. In place of its text, a block has "$text", which is a range of bytes in
 * the content. In place of its call, it has "$call", which is the id of one of the `tool_calls`.
 *
 * Version 0.2.0 stored `items` and `ids` in place of `blocks`. The items were those that are
 * neither text nor a call, and the ids those of Responses' message and calls. */
#ifndef CT_CHAT_API_KEPT_H
#define CT_CHAT_API_KEPT_H

#include "ext/chat/answer.h"
#include "ext/chat/api/api.h"

/* ---- Storing ---- */

/* For a reader: these say where a block's text and its call are. */
void ct_refer_to_text(ct_run *run, ct_value block, TextRange range);
void ct_refer_to_call(ct_run *run, ct_value block, size_t position);

/* A call as it stands among a message's `tool_calls`. */
ct_value ct_stored_call(ct_run *run, const ToolCall *call);
/* The assistant's message for an answer. `text` is what the model wrote, and `content` is what the
 * agent language made of that. `calls` has one from `ct_stored_call` for each of the answer's. */
ct_value ct_answer_message(ct_run *run, const Answer *answer, ct_value text, ct_value content,
                           ct_value calls);

/* ---- Sending back ---- */

/* One part of an assistant's message. With neither field, it stands for the message's content. */
typedef struct Piece {
    ct_value block; /* the API's own, as a new mapping with its text put back; or undefined */
    ct_value call;  /* one of the message's `tool_calls`; or undefined */
} Piece;

typedef VECTOR(Piece) Pieces;

/* A message's `provider`, if it is from this API; or else undefined. */
static inline ct_value provider_of(ct_run *run, ct_value message, ct_api api) {
    ct_value provider = ct_get(run, message, "provider");
    return field_is(run, provider, "api", ct_api_names[api]) ? provider : ct_undefined();
}
/* All that an assistant's message has for this API, in order. */
Pieces ct_pieces_of(ct_run *run, ct_value message, ct_api api);

#endif
