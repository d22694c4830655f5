/* The views of stored text.
 *
 * The state holds plain strings, so that any program can read them. Their views are recorded beside
 * them: the key `$views:task` mirrors `task`, as mappings all the way down. Where `task` has a
 * string, the mirror has a list: a checksum, and then `start, end, hidden` for each hidden range.
 * Where it has a number that was made from hidden text, the mirror has those Views.
 *
 * Text without a record, as in a state written by hand, is searched for the tags that hide text. So
 * a string gets a record if part of it is hidden, and also if it merely holds such a tag. */
#ifndef CT_AGENT_STATE_VIEWS_H
#define CT_AGENT_STATE_VIEWS_H

#include "runtime/access.h"

/* The key that mirrors a top-level key; undefined if that one keeps no views. */
ct_value ct_views_key(ct_value key);
/* The top-level key that this one mirrors; undefined if it is no mirror. */
ct_value ct_viewed_key(ct_value key);

/* Takes the views off a value from `ct_plain_with_views`, and gives their record. That is undefined
 * if none is needed. */
ct_value ct_take_views(ct_run *run, ct_value *value);
/* A stored string or number, with its views again. */
ct_value ct_restore_views(ct_run *run, ct_value value, ct_value record);
/* A plain value, with the `<hidden>` and `<前序任务输出>` parts of its strings out of `display`. */
ct_value ct_conceal(ct_run *run, ct_value value);

#endif
