/* Reads a JSON Lines file in blocks of whole lines. A JSON array becomes a line for each item. */
#ifndef CT_CLI_ROWS_H
#define CT_CLI_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Buffer {
    char *bytes;
    size_t length, capacity;
} Buffer;

/* Room for `size` more bytes, at the address given; NULL without memory. */
char *cli_reserve(Buffer *buffer, size_t size);

typedef struct Rows {
    int descriptor;
    uint64_t longest;  /* of a longer line, only enough is kept to show that it is too long */
    uint64_t consumed; /* bytes */
    uint64_t lines;    /* handed out so far */
    Buffer rest;       /* the start of the next line */
    bool has_ended;
    struct {
        bool is_open, in_string, is_escaped;
        size_t depth;
    } array;
} Rows;

/* Reads the start of the file. If that is of another format, it sets `*format` to its name.
 * `are_lists` says that a row may be a list of messages. False, with errno set, on failure. */
bool cli_open_rows(Rows *rows, bool are_lists, const char **format);

/* Fills `block` with the next lines; it is empty at the end. False, with errno set, on failure. */
bool cli_read_rows(Rows *rows, Buffer *block);

#endif
