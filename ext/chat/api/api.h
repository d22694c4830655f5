/* The three chat APIs. Each has a file that writes its requests and reads its answers.
 *
 * Messages are kept in OpenAI's shape. What only one API understands, such as signed thinking, is
 * in a message's `provider`: a mapping with that API's name as `api`, and its own `items`. Any
 * other API leaves it out. */
#ifndef CT_CHAT_API_API_H
#define CT_CHAT_API_API_H

#include "cantrip_chat.h"
#include "ext/chat/answer.h"
#include "ext/chat/messages.h"
#include "runtime/access.h"
#include "runtime/json.h"

/* ---- Requests ---- */

/* Each takes messages whose content is a string, none, or a list of OpenAI's parts. */
ct_value ct_openai_request(ct_run *run, ct_items messages, ct_items tools);
ct_value ct_responses_request(ct_run *run, ct_items messages, ct_items tools);
ct_value ct_anthropic_request(ct_run *run, ct_items messages, ct_items tools);

static inline bool field_is(ct_run *run, ct_value mapping, const char *key, const char *word) {
    return string_is(ct_get(run, mapping, key), word);
}
/* A message's `provider`, if it is from this API; or else undefined. */
static inline ct_value provider_of(ct_run *run, ct_value message, const char *api) {
    ct_value provider = ct_get(run, message, "provider");
    return field_is(run, provider, "api", api) ? provider : ct_undefined();
}
/* For RECORD, which leaves out what is undefined: undefined for none, and for what is empty. */
static inline ct_value unless_empty(ct_run *run, ct_value value) {
    return is_given(value) && ct_truth(run, value) ? value : ct_undefined();
}
/* Fails the run for a part, such as a picture, that this API does not take in this message. */
ct_value ct_refuse_part(ct_run *run, ct_value message, ct_value part, const char *api);

/* ---- Answers ---- */

typedef struct Bytes {
    char *bytes;
    size_t length, capacity;
} Bytes;

/* A call that is still arriving. */
typedef struct OpenCall {
    ct_value index;      /* by which the stream refers to it */
    JsonNesting nesting; /* of its arguments so far */
    ct_value latest;     /* the last piece of them, while each piece has repeated all before it */
    bool is_whole;       /* they have come to their end */
    bool is_doubtful;    /* it may be only the name of the call before it, repeated */
} OpenCall;

/* Reads one answer. An event is parsed in `scratch`, and what is kept is copied to `run`. */
struct ct_completion {
    ct_run *run, *scratch;
    Answer *answer;
    VECTOR(OpenCall) open; /* one for each of the answer's calls */
    ct_value block;        /* Anthropic's block that is arriving, if it is to be sent back */
    bool has_ended, has_text, has_thinking;

    /* For decoder.c alone. */
    Bytes held;    /* all of a JSON answer, or the unfinished line of a stream */
    Bytes event;   /* its data so far */
    Bytes waiting; /* an event whose text ends in half a character */
    uint64_t line;
    bool is_known, is_stream, is_error_event, follows_return;
};
typedef struct ct_completion Decoder;

Decoder *ct_decoder_new(ct_run *run, Answer *answer);

/* Each takes one event of a stream, or a whole answer. */
void ct_openai_read(Decoder *decoder, ct_value object);
void ct_responses_read(Decoder *decoder, ct_value object);
void ct_anthropic_read(Decoder *decoder, ct_value object);

/* What those three do with what they find, which is a value of `scratch`. */

/* A lasting copy. */
ct_value ct_decoder_keep(Decoder *decoder, ct_value value);
void ct_decode_text(Decoder *decoder, ct_value text);
void ct_decode_thinking(Decoder *decoder, ct_value text);
/* Thinking that comes next is a new paragraph. */
void ct_decode_thinking_break(Decoder *decoder);
void ct_decode_refusal(Decoder *decoder, ct_value text);
/* Starts a call, and gives its position; -1 on failure. */
int ct_decode_call(Decoder *decoder, ct_value index, ct_value id, ct_value name);
/* The position of the last call with this index; -1 if there is none. */
int ct_find_open_call(const Decoder *decoder, ct_value index);
/* Adds to a call's arguments: JSON text, or a whole mapping. */
void ct_decode_arguments(Decoder *decoder, int position, ct_value piece);
/* Adds a value of `run` to the provider's `items`. */
void ct_decode_item(Decoder *decoder, const char *api, ct_value item);
/* Any that is no integer stays as it was. */
void ct_decode_usage(Decoder *decoder, ct_value input, ct_value output, ct_value cached);
void ct_decode_finish(Decoder *decoder, ct_value reason);
void ct_decode_error(Decoder *decoder, ct_value error);

#endif
