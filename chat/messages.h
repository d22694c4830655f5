/* `{% message %}` blocks. The marks of the output say which message each stretch is in, so a
 * message keeps its bounds through macros and captures, and no data can start or end one. */
#ifndef CT_CHAT_MESSAGES_H
#define CT_CHAT_MESSAGES_H

#include "cantrip_chat.h"
#include "runtime/run.h"

typedef struct Message {
    ct_value role;
    size_t first_event, end_event; /* those that it gave */
    bool has_ended;
} Message;

typedef VECTOR(Message) Messages;

/* Gives the message's number, as a value. `events` is how many the run has had so far. */
ct_value ct_begin_message(ct_run *run, Messages *messages, ct_value role, size_t events);
/* Gives it all that was written from `start`. */
bool ct_end_message(ct_run *run, Messages *messages, ct_value number, size_t start, size_t events);
ct_value ct_gather_messages(ct_run *run, const Messages *blocks, ct_value events,
                            ct_image_url *image_url);

#endif
