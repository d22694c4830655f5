/* The parts of values.c that work on one variant of a schema, and have files of their own. */
#ifndef CT_CHAT_CONSTRAINT_VARIANT_H
#define CT_CHAT_CONSTRAINT_VARIANT_H

#include "ext/chat/constraint/values.h"
#include "ext/chat/schema/variants.h"

/* ---- numbers.c ---- */

Term *ct_number_term(Grammar *grammar, Bound lower, Bound upper, bool has_fractions);

/* ---- unenforced.c ---- */

/* Gives the notice that the grammar allows values which this keyword does not. */
void ct_note_keyword(Grammar *grammar, const char *keyword);
/* Does so for each keyword of a schema's variants that no grammar here can enforce. */
void ct_note_unenforced(Grammar *grammar, Variants variants);

#endif
