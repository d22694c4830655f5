/* Scanning bytes in vector-wide steps. Building with CT_PORTABLE leaves the vector code out. */
#ifndef CT_RUNTIME_SCAN_H
#define CT_RUNTIME_SCAN_H

#include "runtime/value.h"

/* These give the offset of the first such byte, or `size` if there is none. */

/* A byte of 0x80 or more. */
size_t ct_scan_ascii(const char *bytes, size_t size);
/* Such a byte, or a newline. */
size_t ct_scan_plain_line(const char *bytes, size_t size);
/* The start of an invalid or unfinished UTF-8 sequence. */
size_t ct_scan_utf8(const char *bytes, size_t size);
/* One of the bytes of `set`, which is a C string. */
size_t ct_scan_any(const char *bytes, size_t size, const char *set);

enum {
    JSON_STOP_WIDE = 1, /* also DEL and all that is not ASCII */
    JSON_STOP_HTML = 2, /* also < > & ' */
};
enum {
    JSON_PADDING = 32 /* the widest block that a scan loads */
};
/* A quote, a backslash or a control character: what a JSON string must escape. */
size_t ct_scan_json(const char *bytes, size_t size, unsigned stops);
/* The same, for text that has JSON_PADDING NULs after it. */
size_t ct_scan_padded_json(const char *bytes, unsigned stops);
/* Such a byte that needs a `\u` escape. All before it is copied to `*cursor`, escaped, which must
 * have room for twice the size. */
size_t ct_copy_json(char **cursor, const char *bytes, size_t size, unsigned stops);
/* The start of code point number `*count`. That is reduced by the code points passed. */
size_t ct_scan_code_points(const char *bytes, size_t size, size_t *count);

size_t ct_count_code_points(const char *bytes, size_t size);
size_t ct_count_byte(const char *bytes, size_t size, char byte);
/* The first occurrence of `needle`, or NULL, in linear time. */
const char *ct_find(const char *bytes, size_t size, const char *needle, size_t needle_size);

#endif
