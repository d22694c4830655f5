/* Text that arrives in pieces, which may be cut in the middle of a character. */
#ifndef CT_RUNTIME_INCOMING_H
#define CT_RUNTIME_INCOMING_H

#include "runtime/run.h"

/* Bytes that grow at their end, with a NUL after them. When they move, the old copy stays in the
 * arena, so what points into it remains good. Start it as `{0}`. */
typedef VECTOR(char) GrowingText;

void ct_grow_text(ct_run *run, GrowingText *text, const char *bytes, size_t size);
static inline ct_value grown_string(const GrowingText *text) {
    return make_string(text->items ? text->items : "", text->count, 0);
}

typedef struct Incoming {
    GrowingText text;   /* valid UTF-8, with U+FFFD for each bad byte and no byte-order mark */
    char unfinished[4]; /* the start of a character that the last piece cut */
    size_t unfinished_size;
    bool has_begun; /* so that a byte-order mark is no longer one */
} Incoming;

void ct_receive(ct_run *run, Incoming *incoming, const char *bytes, size_t size);
void ct_receive_end(ct_run *run, Incoming *incoming);

#endif
