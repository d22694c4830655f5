/* Values as text, the way Python prints them. `ct_write_value` and `ct_to_string` are str(),
 * but for lists and mappings outside the `jinja` and `chat` dialects: those are compact JSON. */
#ifndef CT_RUNTIME_PRINT_H
#define CT_RUNTIME_PRINT_H

#include "runtime/output.h"

/* Python's repr(). */
bool ct_write_repr(ct_run *run, ct_value value);
/* A character as the backslash escape that repr() has for it. */
void ct_write_escape(ct_run *run, int32_t code);
/* The value's text with HTML's five special characters escaped, unless it is safe. */
bool ct_write_escaped(ct_run *run, ct_value value);
/* The same as a safe string. */
ct_value ct_escape(ct_run *run, ct_value value);
/* `~` on any values. With `escaping`, one safe string among them has the others escaped. It
 * overwrites `values` with their texts. */
ct_value ct_join_texts(ct_run *run, ct_value *values, size_t count, bool escaping);
/* The two brackets that Python prints around a list, a tuple or a mapping. */
const char *ct_brackets_of(ct_value container);

#endif
