/* Reading a chat API's answer. decoder.c cuts it into events, a reader for each API looks into
 * those, and answer.c builds the Answer from what the readers find. */
#ifndef CT_CHAT_API_DECODER_H
#define CT_CHAT_API_DECODER_H

#include "ext/chat/answer.h"
#include "ext/chat/api/api.h"
#include "runtime/incoming.h"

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

/* One of Anthropic's blocks, or one of Responses' items. */
typedef struct OpenBlock {
    ct_value index; /* by which the stream refers to it; none if it gave no number */
    ct_value block; /* as far as it has come, without its text and without its call */
    TextRange text; /* in the answer's text */
    int call;       /* its position among the answer's calls; -1 if it is no call */
    bool has_ended, has_thinking;
} OpenBlock;

/* What the name of a server-sent event says of it. */
typedef enum EventName {
    EVENT_OF_ANSWER, /* it has no name, or one that an API uses */
    EVENT_OF_ERROR,
    EVENT_UNKNOWN,
} EventName;

/* Reads one answer. An event is parsed in `scratch`, and what is kept is copied to `run`. */
struct ct_completion {
    ct_run *run, *scratch;
    Answer *answer;
    VECTOR(OpenCall) open; /* one for each of the answer's calls */
    VECTOR(OpenBlock) blocks;
    bool has_ended, has_thinking;
    bool has_thinking_break; /* a blank line comes before the next thinking */

    /* Where the answer goes if no reply takes it. */
    Answer own_answer;
    GrowingText text, thinking;

    /* For decoder.c alone. */
    Bytes held;    /* all of a JSON answer, or the unfinished line of a stream */
    Bytes event;   /* its data so far */
    Bytes waiting; /* an event whose text ends in half a character */
    uint64_t line;
    EventName event_name;
    bool is_known, is_stream, follows_return;
};
typedef struct ct_completion Decoder;

/* With NULL for `answer`, it keeps the answer itself. */
Decoder *ct_decoder_new(ct_run *run, Answer *answer);

/* ---- The readers ---- */

/* Each takes one event of a stream, or a whole answer. */
void ct_openai_read(Decoder *decoder, ct_value object);
void ct_responses_read(Decoder *decoder, ct_value object);
void ct_anthropic_read(Decoder *decoder, ct_value object);
/* Each comes after the last event, and settles what goes back to the API. */
void ct_openai_finish(Decoder *decoder);
void ct_responses_finish(Decoder *decoder);
void ct_anthropic_finish(Decoder *decoder);

/* ---- answer.c: these take values of `scratch` ---- */

/* A lasting copy. */
ct_value ct_decoder_keep(Decoder *decoder, ct_value value);
/* A lasting copy of a mapping, with only the fields that the API takes back. */
ct_value ct_keep_block(Decoder *decoder, ct_value block);
/* Adds a piece to the string that a lasting mapping has under a key. */
void ct_extend_field(Decoder *decoder, ct_value mapping, ct_value key, ct_value piece);

void ct_decode_text(Decoder *decoder, ct_value text);
void ct_decode_thinking(Decoder *decoder, ct_value text);
/* Thinking that comes next is a new paragraph. */
void ct_decode_thinking_break(Decoder *decoder);
void ct_decode_refusal(Decoder *decoder, ct_value text);
void ct_decode_citations(Decoder *decoder, ct_items citations);

/* Starts a block; NULL on failure. The address is good until the next one starts. */
OpenBlock *ct_decode_block(Decoder *decoder, ct_value index, ct_value block);
/* Adds text to the answer, and to a block. */
void ct_decode_text_of(Decoder *decoder, OpenBlock *open, ct_value text);

/* Starts a call, and gives its position; -1 on failure. */
int ct_decode_call(Decoder *decoder, ct_value index, ct_value id, ct_value name);
/* The position of the last call with this index; -1 if there is none. */
int ct_find_open_call(const Decoder *decoder, ct_value index);
/* Adds to a call's arguments: JSON text, or a whole mapping. */
void ct_decode_arguments(Decoder *decoder, int position, ct_value piece);

typedef struct Usage {
    ct_value input, output, cached, cache_write;
} Usage;

/* A count that is no integer stays as it was. */
void ct_decode_usage(Decoder *decoder, Usage usage);
void ct_decode_finish(Decoder *decoder, ct_value reason);
void ct_decode_error(Decoder *decoder, ct_value error);

#endif
