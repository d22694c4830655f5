/* JSON, read and written as Python's json module does. `ct_parse_json` is the reader for files. */
#ifndef CT_RUNTIME_JSON_H
#define CT_RUNTIME_JSON_H

#include "runtime/json_nesting.h"
#include "runtime/value.h"

typedef struct JsonStyle {
    ct_value indent; /* a string for each level; any other value keeps all on one line */
    ct_value item_separator, key_separator;
    bool sort_keys;
    bool ascii;     /* escape all that is not ASCII */
    bool html_safe; /* escape < > & ' */
    bool lenient;   /* what has no form in JSON is written as its text, and undefined as null */
} JsonStyle;

bool ct_write_json(ct_run *run, ct_value value, const JsonStyle *style);
bool ct_write_compact_json(ct_run *run, ct_value value);

/* Reads valid UTF-8. On failure, `*stop` is the offset of the fault. */
ct_value ct_read_json(ct_run *run, ct_text text, size_t *stop);
/* Reads the escape whose backslash is at the cursor, and steps past it; -1 if it is bad. Half of a
 * surrogate pair is U+FFFD. */
int32_t ct_read_json_escape(const char **cursor);

#endif
