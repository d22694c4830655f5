#include "cli/rows.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Large enough that threads seldom meet at a lock, and small enough to stay in the cache. */
    BLOCK_SIZE = 256 << 10,
    /* How far past its limit the end of a line is looked for, so that later rows can be read. */
    MOST_SKIPPED = 256 << 20,
};

/* Room for `size` more bytes, at the address given; NULL without memory. */
static char *reserve(Buffer *buffer, size_t size) {
    if (buffer->length + size >= buffer->capacity) {
        size_t capacity = buffer->length * 2 + size + 1;
        char *grown = realloc(buffer->bytes, capacity);
        if (!grown)
            return NULL;
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->length;
}

bool cli_append(Buffer *buffer, const void *bytes, size_t size) {
    char *end = reserve(buffer, size);
    if (!end)
        return false;
    memcpy(end, bytes, size);
    buffer->length += size;
    return true;
}

static bool move_bytes(Buffer *source, size_t start, Buffer *target) {
    target->length = 0;
    if (!reserve(target, source->length - start))
        return false;
    target->length = source->length - start;
    if (target->length)
        memcpy(target->bytes, source->bytes + start, target->length);
    source->length = start;
    return true;
}

/* ---- Arrays ---- */

/* The depth of brackets that a byte is at; 0 for one in a string. A bracket is inside itself. */
static size_t depth_of(Rows *rows, char byte) {
    if (rows->array.in_string) {
        rows->array.in_string = rows->array.is_escaped || byte != '"';
        rows->array.is_escaped = !rows->array.is_escaped && byte == '\\';
        return 0;
    }
    rows->array.in_string = byte == '"';
    rows->array.depth += byte == '[' || byte == '{';
    return (byte == ']' || byte == '}') && rows->array.depth ? rows->array.depth--
                                                             : rows->array.depth;
}

/* Rewrites part of an array in place, so that each item has a line of its own. */
static void split_items(Rows *rows, char *bytes, size_t size) {
    for (char *at = bytes; at < bytes + size && rows->array.is_open; at++) {
        size_t depth = depth_of(rows, *at);
        rows->array.is_open = depth != 1 || *at != ']';
        if (*at == '\n')
            *at = '\r';
        else if (depth == 1 && (*at == ',' || *at == '[' || *at == ']'))
            *at = *at == '[' ? ' ' : '\n';
    }
}

/* Whether the array's first item has a role, so that the array is one conversation. */
static bool starts_with_message(Rows rows, const char *at) {
    for (; *at && (rows.array.depth != 2 || rows.array.in_string || *at != '}'); at++)
        if (depth_of(&rows, *at) == 2 && strncmp(at, "\"role\"", 6) == 0)
            return true;
    return false;
}

/* ---- Reading ---- */

/* Adds one read to a buffer, with a NUL after it. Gives how many bytes, or -1. */
static ssize_t read_more(Rows *rows, Buffer *buffer) {
    char *room = reserve(buffer, BLOCK_SIZE + 2);
    ssize_t got = -1;
    while (room && (got = read(rows->descriptor, room, BLOCK_SIZE)) < 0 && errno == EINTR)
        continue;
    if (got < 0)
        return -1;
    rows->has_ended = got == 0;
    rows->consumed += (uint64_t)got;
    split_items(rows, room, (size_t)got);
    /* An array that never ends must not pass for whole, so it gets a last row that is bad. */
    if (rows->has_ended && rows->array.is_open && rows->array.depth == 1)
        got = stpcpy(room, "\n[") - room;
    room[got] = '\0';
    buffer->length += (size_t)got;
    return got;
}

static const char *format_of(const char *start, const char *first) {
    static const char *const signatures[][2] = {
        {"\x1f\x8b", "compressed with gzip"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd"},
        {"PAR1", "a Parquet file"},
        {"PK\x03\x04", "a ZIP file or a workbook"},
    };
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (strncmp(start, signatures[i][0], strlen(signatures[i][0])) == 0)
            return signatures[i][1];
    bool has_json =
        !*first || *first == '{' || *first == '[' || strstr(first, "\n{") || strstr(first, "\n[");
    const char *newline = strchr(first, '\n');
    bool is_table = newline && (first + strcspn(first, ",;\t") < newline || newline[1]);
    return is_table && !has_json ? "CSV or other text" : NULL;
}

/* Reads the start of the file. If that is of another format, it sets `*format` to its name.
 * `are_lists` says that a row may be a list of messages. False, with errno set, on failure. */
static bool read_start(Rows *rows, bool are_lists, const char **format) {
    Buffer *start = &rows->rest;
    char *first = NULL;
    while (!rows->has_ended && (!first || !strpbrk(first, "}]")) && start->length < BLOCK_SIZE) {
        if (read_more(rows, start) < 0)
            return false;
        first = start->bytes + strspn(start->bytes, "\xef\xbb\xbf \t\r\n");
    }
    if (!first)
        return true;
    *format = format_of(start->bytes, first);
    char second = *first == '[' ? first[1 + strspn(first + 1, " \t\r\n")] : '\0';
    rows->array.is_open =
        second == ']' ||
        (are_lists ? second == '[' || (second == '{' && !starts_with_message(*rows, first))
                   : second == '{');
    split_items(rows, start->bytes, start->length);
    /* Reading the end again lets an array that is still open be reported. */
    rows->has_ended &= !rows->array.is_open;
    return true;
}

/* Cut at its newline bytes, a file of another kind would give a wrong error for every row. */
bool cli_open_rows(const Cli *cli, const char *path, Rows *rows) {
    const char *format = NULL;
    *rows = (Rows){.descriptor = ct_open_input(cli->run, path),
                   .longest = ct_run_limits(cli->run)->data};
    if (rows->descriptor < 0)
        return false;
    if (!read_start(rows, cli->chat != NULL, &format))
        ct_fail_as(cli->run, CT_ERROR_IO, "cannot read the rows: %s", strerror(errno));
    else if (format)
        ct_fail_as(cli->run, CT_ERROR_DATA,
                   "%s is %s; the rows must be JSON Lines, or one JSON array", path, format);
    else if (rows->rest.length >= 4 && memchr(rows->rest.bytes, '\0', 4))
        ct_check_encoding(cli->run, path, &(ct_text){rows->rest.bytes, 4});
    return !ct_has_failed(cli->run);
}

void cli_close_rows(Rows *rows) {
    if (rows->descriptor >= 0)
        close(rows->descriptor);
    free(rows->rest.bytes);
}

static bool is_blank(const char *start, const char *end) {
    if (end - start >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (start < end && (*start == ' ' || *start == '\t' || *start == '\r'))
        start++;
    return start == end;
}

bool cli_next_row(ct_text *block, ct_text *row, uint64_t *line) {
    while (block->length > 0) {
        const char *newline = memchr(block->bytes, '\n', block->length);
        *row = (ct_text){block->bytes, newline ? (size_t)(newline - block->bytes) : block->length};
        size_t taken = row->length + (newline != NULL);
        *block = (ct_text){block->bytes + taken, block->length - taken};
        ++*line;
        if (!is_blank(row->bytes, row->bytes + row->length))
            return true;
    }
    return false;
}

/* False, with errno set, on failure. */
static bool read_lines(Rows *rows, Buffer *block) {
    if (!move_bytes(&rows->rest, 0, block))
        return false;
    const char *newline = memrchr(block->bytes, '\n', block->length);
    for (uint64_t skipped = 0; !newline && !rows->has_ended;) {
        if (block->length > rows->longest) {
            skipped += block->length - (rows->longest + 1);
            block->length = rows->longest + 1;
        }
        if (skipped > MOST_SKIPPED) {
            errno = EFBIG;
            return false;
        }
        ssize_t got = read_more(rows, block);
        if (got < 0)
            return false;
        newline = memrchr(block->bytes + block->length - got, '\n', (size_t)got);
    }
    if (newline && !move_bytes(block, (size_t)(newline + 1 - block->bytes), &rows->rest))
        return false;
    for (const char *at = block->bytes, *end = at + block->length;
         (at = memchr(at, '\n', (size_t)(end - at))); at++)
        rows->lines++;
    return true;
}

bool cli_read_rows(Rows *rows, Buffer *block) {
    if (!rows->fault && !read_lines(rows, block))
        rows->fault = errno;
    return !rows->fault;
}

void cli_fail_rows(ct_run *run, const Rows *rows) {
    if (rows->fault == EFBIG)
        ct_fail_as(run, CT_ERROR_LIMIT,
                   "row %" PRIu64 " is far over the limit of %" PRIu64
                   " bytes (--max-data), and has not ended",
                   rows->lines + 1, rows->longest);
    else
        ct_fail_as(run, CT_ERROR_IO, "cannot read the rows: %s", strerror(rows->fault));
}
