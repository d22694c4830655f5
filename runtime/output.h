/* The output buffer, which is also the one string builder.
 *
 * To build a string, note `output_size`, write, and `ct_capture` from there. Builders nest like a
 * stack, so code that is called in between may build strings of its own. A failed write fails the
 * run, so a row of writes needs no check until a loop must stop. */
#ifndef CT_RUNTIME_OUTPUT_H
#define CT_RUNTIME_OUTPUT_H

#include "runtime/run.h"

enum {
    /* Bytes past the buffer's end that may be written, for whole-block copies and the NUL. */
    OUTPUT_SLACK = 64,
    LONGEST_INTEGER = 20,
};

static inline size_t output_size(const ct_run *run) {
    return (size_t)(run->output.top - run->output.start);
}
static inline size_t output_room(const ct_run *run) {
    return (size_t)(run->output.end - run->output.top);
}
static inline void output_truncate(ct_run *run, size_t size) {
    run->fuel -= (int64_t)((output_size(run) - size) / 16);
    run->output.top = run->output.start + size;
    if (UNLIKELY(run->output.marked > size))
        ct_truncate_ranges(run, size);
}

bool ct_output_reserve(ct_run *run, size_t size);
/* Makes room to put `size` bytes at `run->output.top`. */
static inline bool output_reserve(ct_run *run, size_t size) {
    return LIKELY(size <= output_room(run)) || ct_output_reserve(run, size);
}

ALWAYS_INLINE void copy_ends(char *target, const char *source, size_t size, size_t width) {
    memcpy(target, source, width);
    memcpy(target + size - width, source + size - width, width);
}

/* Most pieces are short, and two overlapping moves copy them faster than a call can. */
ALWAYS_INLINE void copy_bytes(char *target, const char *source, size_t size) {
    if (size > 16) {
        if (size > 32)
            memcpy(target, source, size);
        else
            copy_ends(target, source, size, 16);
    } else if (size >= 8) {
        copy_ends(target, source, size, 8);
    } else if (size >= 4) {
        copy_ends(target, source, size, 4);
    } else if (size) {
        target[0] = source[0];
        target[size / 2] = source[size / 2];
        target[size - 1] = source[size - 1];
    }
}

bool ct_grow_and_write(ct_run *run, const char *bytes, size_t size);
/* The bytes must not lie in the buffer itself, which may move. */
ALWAYS_INLINE bool write_bytes(ct_run *run, const char *bytes, size_t size) {
    char *target = run->output.top;
    if (UNLIKELY(size > (size_t)(run->output.end - target)))
        return ct_grow_and_write(run, bytes, size);
    run->output.top = target + size;
    copy_bytes(target, bytes, size);
    return true;
}
ALWAYS_INLINE bool write_byte(ct_run *run, char byte) {
    if (!output_reserve(run, 1))
        return false;
    char *target = run->output.top;
    run->output.top = target + 1;
    *target = byte;
    return true;
}
ALWAYS_INLINE bool write_text(ct_run *run, const char *text) {
    return write_bytes(run, text, strlen(text));
}

/* Writes a string with its marks. */
ALWAYS_INLINE bool write_string(ct_run *run, ct_value string) {
    if (UNLIKELY(string.head & STRING_MARKED))
        return ct_write_marked(run, string);
    return write_bytes(run, string.as.bytes, size_of(string));
}

bool ct_write_code_point(ct_run *run, int32_t code);
bool ct_write_repeated(ct_run *run, ct_value string, uint64_t count);
bool ct_write_format(ct_run *run, const char *format, ...) CT_PRINTF(2);

/* Takes all that was written from `start` out of the buffer, as a string with these flags. */
ct_value ct_capture(ct_run *run, size_t start, uint64_t flags);

/* Hides all that was written from `start` from the views that `origin`, its source, is hidden from.
 */
static inline void hide_like(ct_run *run, size_t start, ct_value origin) {
    if (UNLIKELY(is_marked(origin)))
        hide_output(run, start, ct_hidden_views(run, origin));
}

#endif
