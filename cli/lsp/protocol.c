/* The protocol's own forms of positions and of files' names. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/lsp/lsp.h"

static int units_of(char byte, bool is_utf16) {
    return (byte & 0xc0) == 0x80 ? 0 : is_utf16 && (unsigned char)byte >= 0xf0 ? 2 : 1;
}

/* A place past the end of its line, or of the text, is that end. */
static size_t offset_of(ct_text text, int64_t line, int64_t units, bool is_utf16) {
    const char *at = text.bytes, *end = at + text.length;
    for (const char *newline; line > 0 && at < end; line--)
        at = (newline = memchr(at, '\n', (size_t)(end - at))) ? newline + 1 : end;
    while (at < end && *at != '\n' && (units > 0 || units_of(*at, is_utf16) == 0))
        units -= units_of(*at++, is_utf16);
    return (size_t)(at - text.bytes);
}

size_t lsp_offset_of_position(ct_run *run, ct_text text, ct_value position) {
    return offset_of(text, ct_integer_at(run, position, "line"),
                     ct_integer_at(run, position, "character"), true);
}

size_t lsp_offset_of_place(ct_text text, int64_t line, int64_t column) {
    return offset_of(text, line - 1, column - 1, false);
}

static ct_value position_of(ct_run *run, ct_text text, size_t offset) {
    const char *at = text.bytes, *end = at + (offset < text.length ? offset : text.length);
    int64_t line = 0, units = 0;
    for (const char *newline; (newline = memchr(at, '\n', (size_t)(end - at))); line++)
        at = newline + 1;
    while (at < end)
        units += units_of(*at++, true);
    return CT_RECORD_OF(run, "line", ct_integer(line), "character", ct_integer(units));
}

ct_value lsp_range(ct_run *run, ct_text text, size_t start, size_t end) {
    return CT_RECORD_OF(run, "start", position_of(run, text, start), "end",
                        position_of(run, text, end));
}

const char *lsp_path_of(ct_run *run, ct_value uri) {
    char *text = ct_type_of(uri) == CT_STRING ? (char *)ct_to_cstring(run, uri) : NULL;
    char *path = text && strncmp(text, "file://", 7) == 0 ? ct_allocate(run, strlen(text)) : NULL,
         *end = path;
    for (const char *at = path ? text + 7 + strcspn(text + 7, "/") : ""; *at; at++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *end++ = (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    if (path)
        *end = '\0';
    return path;
}

ct_value lsp_uri_of(ct_run *run, const char *path) {
    char *uri = ct_allocate(run, 3 * strlen(path) + sizeof "file://"),
         *end = uri ? stpcpy(uri, "file://") : NULL;
    for (const unsigned char *at = (const unsigned char *)path; end && *at; at++)
        end += sprintf(end, *at < 0x80 && (isalnum(*at) || strchr("/-._~", *at)) ? "%c" : "%%%02X",
                       *at);
    return uri ? ct_borrow_cstring(uri) : ct_bare(CT_FAILED);
}

ct_text lsp_plain_text(ct_run *run, ct_text text) {
    char *copy = ct_allocate(run, text.length + 1), *end = copy;
    if (!copy)
        return (ct_text){"", 0};
    const char *at = text.bytes +
                     (text.length >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0),
               *limit = text.bytes + text.length;
    for (const char *stop; at < limit; at = stop + 1) {
        stop = memchr(at, '\r', (size_t)(limit - at));
        stop = stop ? stop : limit;
        end = (char *)memcpy(end, at, (size_t)(stop - at)) + (stop - at);
        if (stop < limit && (stop + 1 == limit || stop[1] != '\n'))
            *end++ = '\n';
    }
    *end = '\0';
    return (ct_text){copy, (size_t)(end - copy)};
}
