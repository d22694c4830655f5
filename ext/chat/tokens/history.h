/* A list of messages as optional parts of a budget. */
#ifndef CT_CHAT_TOKENS_HISTORY_H
#define CT_CHAT_TOKENS_HISTORY_H

#include "ext/chat/tokens/budget.h"

typedef struct PlacedMessage {
    ct_value value;
    size_t position; /* how many come before it in the list that it is stored in */
} PlacedMessage;

typedef VECTOR(PlacedMessage) PlacedMessages;

/* Messages that are read from the newest back, so that the oldest need not be read at all. */
typedef struct MessageSource {
    /* Gives the message that has `age` newer ones after it. False if there is none. */
    bool (*read)(ct_run *run, void *self, size_t age, PlacedMessage *message);
    /* Adds the instructions that lie before a position, oldest first. */
    void (*find_instructions)(ct_run *run, void *self, size_t end, PlacedMessages *found);
    void *self;
} MessageSource;

/* The parts of a budget that one list has given. */
typedef struct PartRange {
    size_t first, count;
} PartRange;

/* Whether a message is a system's or a developer's. Those are never dropped. */
bool ct_is_instruction(ct_run *run, ct_value message);
/* `messages` must last while the source is used. */
MessageSource ct_source_of_items(ct_items *messages);

/* Gives the messages that stay in this pass, and adds to a list the `dropped` events for the rest.
 * The first pass adds the list's parts to the budget, inside the part `parent`, and sets `*range`.
 * Each later pass must be given that range. */
PlacedMessages ct_fit_history(ct_run *run, Budget *budget, MessageSource source, size_t parent,
                              PartRange *range, ct_value events);

#endif
