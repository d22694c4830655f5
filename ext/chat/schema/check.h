/* What the checker offers to the checking of a call's arguments. */
#ifndef CT_CHAT_SCHEMA_CHECK_H
#define CT_CHAT_SCHEMA_CHECK_H

#include "ext/chat/schema/keywords.h"

/* Where a value lies in the arguments. NULL stands for the arguments themselves. */
typedef struct Path {
    ct_value key; /* a member's name, or an item's index */
    const struct Path *outer;
} Path;

/* A sentence such as "the argument 'items[0].name' is required". */
ct_value ct_describe_problem(ct_run *run, const Path *path, ct_value problem);
/* Such a sentence for the first thing that does not fit; undefined if all may. */
ct_value ct_find_problem(ct_run *run, Schema schema, ct_value value);

#endif
