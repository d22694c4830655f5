/* A value that shows a model what a schema wants. */
#ifndef CT_CHAT_SCHEMA_EXAMPLE_H
#define CT_CHAT_SCHEMA_EXAMPLE_H

#include "ext/chat/schema/variants.h"

/* The first variant that is not just null, or else the first. There must be one. */
const Variant *ct_main_variant(Variants variants);
/* The first description that is not empty; undefined if there is none. */
ct_value ct_description_of(Variants variants);

/* An object has all its members, and a string says what belongs in it, or else is `hint`. The
 * result is undefined if the schema allows nothing. */
ct_value ct_example_of(ct_run *run, Schema schema, ct_value hint);

#endif
