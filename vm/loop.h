/* A running loop. It is also the `loop` object, so letting that escape costs nothing. */
#ifndef CT_VM_LOOP_H
#define CT_VM_LOOP_H

#include "vm/frame.h"

typedef struct Loop {
    Object object;
    const List *list; /* `source`, where it is a list: the case that the interpreter handles */
    const Map *map;   /* `source`, where it is a Map and the items are its pairs */
    int64_t index;    /* of the current item; -1 before the first */
    Checkpoint checkpoint;
    struct Loop *outer;
    int32_t base; /* the body's registers come after this one */

    ct_value source;  /* a list, a mapping or a sequence; for a lazy one, the items so far */
    Cursor lazy;      /* the rest of a lazy source */
    int64_t dropped;  /* how many of a lazy source's first items are no longer in `source` */
    bool drops_items; /* it is lazy, and the run has a keeper */
    ct_value (*step)(ct_run *run, void *self, int64_t index); /* of `source`; may be NULL */
    bool walks;                                               /* `source` is a mapping */
    EntryPart part;                                           /* of each of its entries */
    EntryWalk walk;
    const Map *copy; /* of a host's mapping, once a neighbour of an item has been asked for */
    bool has_whole_pass;
    Birth birth;
    int64_t depth;
    const Frame *body; /* of a recursive loop */
    ct_value last_changed;
} Loop;

/* A pass gives its memory back once there is this much: a little garbage costs less than the
 * work of freeing it. */
enum {
    LOOP_SLACK = 1024
};

/* NULL on failure. */
Loop *ct_loop_begin(ct_run *run, Frame *frame, const Instruction *begin, Loop *outer);
/* Ends a pass, and gives its memory back if nothing older points to it. */
void ct_loop_release(ct_run *run, Frame *frame, Loop *loop);
ct_value ct_loop_next_of_any(ct_run *run, Frame *frame, Loop *loop);
/* Moves on to the next item. CT_DONE at the end. */
ALWAYS_INLINE ct_value loop_next(ct_run *run, Frame *frame, Loop *loop) {
    if (!loop->step || may_have_stand_in(run, loop->source.as.object->self))
        return ct_loop_next_of_any(run, frame, loop);
    ct_value item = loop->step(run, loop->source.as.object->self, loop->index + 1);
    loop->index += !is_type(item, CT_DONE);
    return item;
}
/* The same for an item that must be a pair. False at the end, and on failure. */
bool ct_loop_next_pair(ct_run *run, Frame *frame, Loop *loop, ct_entry *pair);
ct_value ct_loop_field(ct_run *run, Loop *loop, LoopField field);
/* The items of `iterable` that a loop's filter passes. */
ct_value ct_filter_items(ct_run *run, ct_value iterable, const Function *filter,
                         const Frame *outer);
bool ct_unpack(ct_run *run, ct_value iterable, ct_value *targets, size_t count);

#endif
