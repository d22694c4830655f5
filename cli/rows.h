/* Reads a JSON Lines file in blocks of whole lines. A JSON array becomes a line for each item. */
#ifndef CT_CLI_ROWS_H
#define CT_CLI_ROWS_H

#include "cli/cli.h"

typedef struct Buffer {
    char *bytes;
    size_t length, capacity;
} Buffer;

/* False without memory. */
bool cli_append(Buffer *buffer, const void *bytes, size_t size);

typedef struct Rows {
    int descriptor;
    uint64_t longest;  /* of a longer line, only enough is kept to show that it is too long */
    int fault;         /* why reading failed: an errno, which is EFBIG for a line without end */
    uint64_t consumed; /* bytes */
    uint64_t lines;    /* handed out so far */
    Buffer rest;       /* the start of the next line */
    bool has_ended;
    struct {
        bool is_open, in_string, is_escaped;
        size_t depth;
    } array;
} Rows;

/* Opens a file, or standard input for "-". Close it even after a false. */
bool cli_open_rows(const Cli *cli, const char *path, Rows *rows);
void cli_close_rows(Rows *rows);

/* Fills `block` with the next lines; it is empty at the end. False on failure. */
bool cli_read_rows(Rows *rows, Buffer *block);
/* Fails the run with the reason for that failure. */
void cli_fail_rows(ct_run *run, const Rows *rows);
/* Takes the next line that is not blank off a block, and counts the lines. False at the end. */
bool cli_next_row(ct_text *block, ct_text *row, uint64_t *line);

#endif
