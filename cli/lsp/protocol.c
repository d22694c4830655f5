/* The protocol's own forms of positions and of files' names. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/lsp/lsp.h"

enum {
    LANDMARK_BYTES = 256
};

/* The place of one byte, counted from 0. A query has one for every LANDMARK_BYTES of its text, so
 * that no position costs a pass over all of it. */
typedef struct Landmark {
    uint32_t line, column, units;
} Landmark;

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

static int units_of(char byte) {
    return starts_character(byte) + ((unsigned char)byte >= 0xf0);
}

static void step_over(Landmark *place, char byte) {
    if (byte == '\n') {
        *place = (Landmark){.line = place->line + 1};
        return;
    }
    place->column += starts_character(byte);
    place->units += (uint32_t)units_of(byte);
}

/* NULL without memory. */
static const Landmark *landmarks_of(Query *query) {
    if (query->landmarks)
        return query->landmarks;
    size_t length = query->text.length;
    Landmark *all = ct_allocate(query->run, (length / LANDMARK_BYTES + 1) * sizeof *all);
    Landmark place = {.units = query->has_mark};
    for (size_t at = 0; all && at <= length; step_over(&place, query->text.bytes[at++]))
        if (at % LANDMARK_BYTES == 0)
            all[at / LANDMARK_BYTES] = place;
    return query->landmarks = all;
}

/* A position past the end of its line, or of the text, is that end. */
static size_t offset_of(ct_text text, int64_t line, int64_t units) {
    const char *at = text.bytes, *end = at + text.length;
    for (const char *newline; line > 0 && at < end; line--)
        at = (newline = memchr(at, '\n', (size_t)(end - at))) ? newline + 1 : end;
    while (at < end && *at != '\n' && (units > 0 || !starts_character(*at)))
        units -= units_of(*at++);
    return (size_t)(at - text.bytes);
}

size_t lsp_offset_in_text(ct_run *run, ct_text text, ct_value position) {
    return offset_of(text, ct_integer_at(run, position, "line"),
                     ct_integer_at(run, position, "character"));
}

size_t lsp_offset_of_position(const Query *query, ct_value position) {
    int64_t line = ct_integer_at(query->run, position, "line");
    int64_t units = ct_integer_at(query->run, position, "character");
    return offset_of(query->text, line, units - (line == 0 && query->has_mark));
}

static bool is_before(Landmark place, int64_t line, int64_t column) {
    return place.line < line || (place.line == line && place.column < column);
}

size_t lsp_offset_of_place(Query *query, int64_t line, int64_t column) {
    const Landmark *landmarks = landmarks_of(query);
    if (!landmarks)
        return 0;
    line--;
    column--;
    size_t low = 0;
    for (size_t high = query->text.length / LANDMARK_BYTES; low < high;) {
        size_t middle = high - (high - low) / 2;
        if (is_before(landmarks[middle], line, column))
            low = middle;
        else
            high = middle - 1;
    }
    Landmark place = landmarks[low];
    size_t at = low * LANDMARK_BYTES;
    for (; at < query->text.length; at++) {
        char byte = query->text.bytes[at];
        if ((starts_character(byte) && !is_before(place, line, column)) ||
            (byte == '\n' && place.line == line))
            break;
        step_over(&place, byte);
    }
    return at;
}

static ct_value position_of(Query *query, size_t offset) {
    const Landmark *landmarks = landmarks_of(query);
    if (!landmarks)
        return ct_bare(CT_FAILED);
    offset = offset < query->text.length ? offset : query->text.length;
    Landmark place = landmarks[offset / LANDMARK_BYTES];
    for (size_t at = offset - offset % LANDMARK_BYTES; at < offset; at++)
        step_over(&place, query->text.bytes[at]);
    return CT_RECORD_OF(query->run, "line", ct_integer(place.line), "character",
                        ct_integer(place.units));
}

ct_value lsp_range(Query *query, size_t start, size_t end) {
    return CT_RECORD_OF(query->run, "start", position_of(query, start), "end",
                        position_of(query, end));
}

const char *lsp_path_of(ct_run *run, ct_value uri) {
    const char *text = ct_is_string(uri) ? ct_to_cstring(run, uri) : NULL;
    if (!text || strncasecmp(text, "file:/", strlen("file:/")) != 0)
        return NULL;
    text += strlen("file:");
    if (text[1] == '/')
        text += 2 + strcspn(text + 2, "/"); /* the name of a host, which is usually empty */
    char *path = ct_allocate(run, strlen(text) + 1), *end = path;
    for (const char *at = text; path && *at; at++) {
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
    const char *at = text.bytes, *limit = text.bytes + text.length;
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
