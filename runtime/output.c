#include "runtime/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/scan.h"
#include "runtime/unicode.h"

enum {
    FIRST_CAPACITY = 4096
};

bool ct_output_reserve(ct_run *run, size_t size) {
    Output *output = &run->output;
    size_t used = output_size(run), left = ct_memory_left(run);
    if (size > left || used + size > UINT32_MAX) {
        ct_fail_memory_limit(run);
        return false;
    }
    size_t room = used + size + FIRST_CAPACITY;
    size_t capacity = used + (room < left ? room : left);
    /* Between renders the host may hold the last result, so that must stay where it is. */
    bool is_lent = !run->active && output->start && run->last.views[CT_TEXT].bytes == output->start;
    char *start =
        heap_resize(&run->allocator, is_lent ? NULL : output->start, capacity + OUTPUT_SLACK);
    if (!start) {
        ct_fail_memory(run);
        return false;
    }
    if (is_lent) {
        heap_free(&run->allocator, output->retired);
        output->retired = output->start;
        memcpy(start, output->start, used);
    }
    run->has_grown = true;
    output->start = start;
    output->top = start + used;
    output->end = start + capacity;
    return true;
}

bool ct_grow_and_write(ct_run *run, const char *bytes, size_t size) {
    if (!ct_output_reserve(run, size))
        return false;
    run->output.top = mempcpy(run->output.top, bytes, size);
    return true;
}

bool ct_write(ct_run *run, const char *bytes, size_t length) {
    if (ct_scan_utf8(bytes, length) == length)
        return write_bytes(run, bytes, length);
    ct_fail_as(run, CT_ERROR_DATA, "the text is not valid UTF-8");
    return false;
}

bool ct_write_code_point(ct_run *run, int32_t code) {
    if (!output_reserve(run, 4))
        return false;
    run->output.top += utf8_encode(code, run->output.top);
    return true;
}

bool ct_write_repeated(ct_run *run, ct_value string, uint64_t count) {
    size_t size = size_of(string), total;
    if (__builtin_mul_overflow(size, count, &total))
        total = SIZE_MAX;
    if (total == 0 || !output_reserve(run, total))
        return total == 0;
    if (is_marked(string)) {
        while (count > 0 && ct_write_marked(run, string))
            count--;
        return count == 0;
    }
    char *start = run->output.top;
    memcpy(start, string.as.bytes, size);
    for (size_t done = size; done < total; done *= 2)
        memcpy(start + done, start, done < total - done ? done : total - done);
    run->output.top += total;
    return true;
}

static bool write_list(ct_run *run, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(run->output.top, output_room(run) + 1, format, arguments);
    bool fits = size <= output_room(run);
    if (!fits && (fits = ct_output_reserve(run, size)))
        vsnprintf(run->output.top, size + 1, format, again);
    va_end(again);
    if (fits)
        run->output.top += size;
    return spend(run, 32) && fits;
}

bool ct_write_format(ct_run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool written = write_list(run, format, arguments);
    va_end(arguments);
    return written;
}

ct_value ct_format(ct_run *run, const char *format, ...) {
    size_t start = output_size(run);
    va_list arguments;
    va_start(arguments, format);
    write_list(run, format, arguments);
    va_end(arguments);
    ct_value string = ct_string(run, run->output.start + start, output_size(run) - start);
    output_truncate(run, start);
    return string;
}

ct_value ct_capture(ct_run *run, size_t start, uint64_t flags) {
    size_t size = output_size(run) - start;
    char *bytes = run->failed ? NULL : allocate(run, size);
    if (bytes) {
        copy_bytes(bytes, run->output.start + start, size);
        if (UNLIKELY(run->output.marked > start))
            flags |= ct_capture_ranges(run, start, bytes);
    }
    output_truncate(run, start);
    return run->failed ? failure() : make_string(bytes, size, flags);
}
