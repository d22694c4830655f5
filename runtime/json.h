/* JSON, read and written as Python's json module does. `ct_parse_json` is the reader for files. */
#ifndef CT_RUNTIME_JSON_H
#define CT_RUNTIME_JSON_H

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

/* Follows the brackets and strings of JSON that comes a byte at a time, to find where it ends. */
typedef struct JsonNesting {
    size_t depth;
    bool in_string, is_escaped;
} JsonNesting;

/* Whether this byte closes the outermost list or object. */
static inline bool closes_json(JsonNesting *nesting, char byte) {
    if (nesting->in_string) {
        nesting->in_string = nesting->is_escaped || byte != '"';
        nesting->is_escaped = !nesting->is_escaped && byte == '\\';
        return false;
    }
    nesting->in_string = byte == '"';
    nesting->depth += byte == '{' || byte == '[';
    return (byte == '}' || byte == ']') && nesting->depth && --nesting->depth == 0;
}

#endif
