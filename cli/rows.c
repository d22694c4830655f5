#include "cli/rows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Large enough that threads seldom meet at a lock, and small enough to stay in the cache. */
enum {
    BLOCK_SIZE = 256 << 10
};

char *cli_reserve(Buffer *buffer, size_t size) {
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

static bool move_bytes(Buffer *source, size_t start, Buffer *target) {
    target->length = 0;
    if (!cli_reserve(target, source->length - start))
        return false;
    target->length = source->length - start;
    if (target->length)
        memcpy(target->bytes, source->bytes + start, target->length);
    source->length = start;
    return true;
}

bool cli_read_rows(Rows *rows, Buffer *block) {
    if (!move_bytes(&rows->rest, 0, block))
        return false;
    for (const char *newline = NULL; !newline && !rows->has_ended;) {
        if (block->length > rows->longest)
            block->length = rows->longest + 1;
        char *room = cli_reserve(block, BLOCK_SIZE);
        ssize_t got = room ? read(rows->descriptor, room, BLOCK_SIZE) : -1;
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return false;
        rows->has_ended = got == 0;
        rows->consumed += (uint64_t)got;
        block->length += (size_t)got;
        if ((newline = memrchr(room, '\n', (size_t)got)) &&
            !move_bytes(block, (size_t)(newline + 1 - block->bytes), &rows->rest))
            return false;
    }
    for (const char *at = block->bytes, *end = at + block->length;
         (at = memchr(at, '\n', (size_t)(end - at))); at++)
        rows->lines++;
    return true;
}
