/* Follows the brackets and strings of JSON that comes a byte at a time, to find where it ends. */
#ifndef CT_RUNTIME_JSON_NESTING_H
#define CT_RUNTIME_JSON_NESTING_H

#include <stdbool.h>
#include <stddef.h>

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
