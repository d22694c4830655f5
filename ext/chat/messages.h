/* A template's messages. The marks of the output say which message each stretch is in, so a message
 * keeps its bounds through macros and captures, and no data can start or end one. */
#ifndef CT_CHAT_MESSAGES_H
#define CT_CHAT_MESSAGES_H

#include "cantrip_chat.h"
#include "runtime/run.h"

typedef struct Message {
    /* As OpenAI has them, and `cache`. Without `content`, that is the text of its block. */
    ct_value fields;
    ct_value place;                /* [name, line, column], for errors */
    size_t first_event, end_event; /* those that it gave */
    bool has_ended;
} Message;

/* It is a VECTOR, with one more field. */
typedef struct Messages {
    Message *items;
    size_t count, capacity;
    bool is_english; /* the language of the words that a request may add */
} Messages;

/* Checks a message, whose values must be plain, and gives its number as a value. */
ct_value ct_begin_message(ct_run *run, Messages *messages, Message message);
/* Gives it all that was written from `start`. `events` is how many the run has had so far. */
bool ct_end_message(ct_run *run, Messages *messages, ct_value number, size_t start, size_t events);

/* The messages of the last render, in the order of its output. Each is its fields and its `place`.
 * A `picture` event is a part `{"type": "picture", "path": …}` of its content. */
ct_value ct_gather_messages(ct_run *run, const Messages *blocks, ct_value events);
/* Fails the run at the place of such a message. */
ct_value ct_fail_at_message(ct_run *run, ct_value message, ct_value problem);
/* Content as text: a string, or the text parts of a list. */
ct_value ct_text_of_content(ct_run *run, ct_value content);

#endif
