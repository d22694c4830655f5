#include "runtime/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/list.h"
#include "runtime/map.h"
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
    char *start = heap_resize(&run->allocator, output->start, capacity + OUTPUT_SLACK);
    if (!start) {
        ct_fail_memory(run);
        return false;
    }
    output->start = start;
    output->top = start + used;
    output->end = start + capacity;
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

Mark *ct_output_marks(ct_run *run) {
    Output *output = &run->output;
    size_t size = output_size(run);
    if ((size - output->marked) * sizeof(Mark) > ct_memory_left(run)) {
        ct_fail_memory_limit(run);
        return NULL;
    }
    if (size >= output->mark_capacity) {
        size_t capacity = (size_t)(output->end - output->start) + 1;
        Mark *marks = heap_resize(&run->allocator, output->marks, capacity * sizeof *marks);
        if (!marks) {
            ct_fail_memory(run);
            return NULL;
        }
        output->marks = marks;
        output->mark_capacity = capacity;
    }
    memset(output->marks + output->marked, 0, (size - output->marked) * sizeof(Mark));
    spend(run, (size - output->marked) / 4);
    output->marked = size;
    return output->marks;
}

bool ct_write_marked(ct_run *run, ct_value string) {
    size_t start = output_size(run), size = size_of(string);
    const Mark *source = ct_arena_marks(run, string.as.bytes);
    if (!source || !write_bytes(run, string.as.bytes, size) || !ct_output_marks(run))
        return false;
    memcpy(run->output.marks + start, source, size * sizeof(Mark));
    return true;
}

bool ct_output_mark(ct_run *run, size_t start, Mark bits) {
    run->has_views |= (bits & MARK_VIEWS) != 0;
    Mark *marks = ct_output_marks(run);
    for (size_t i = start, end = output_size(run); marks && i < end; i++)
        marks[i] |= bits;
    return marks && spend_bytes(run, output_size(run) - start);
}

static bool has_marks(const ct_run *run, size_t start) {
    for (size_t i = start; i < run->output.marked; i++)
        if (run->output.marks[i])
            return true;
    return false;
}

static bool capture_marks(ct_run *run, size_t start, const char *bytes, size_t size) {
    Mark *target = ct_arena_marks(run, bytes);
    /* The marks lie outside the arena, so as much is set aside there to count them. */
    if (!target || !ct_output_marks(run) || !allocate_array(run, size, sizeof(Mark)))
        return false;
    memcpy(target, run->output.marks + start, size * sizeof(Mark));
    return true;
}

ct_value ct_capture(ct_run *run, size_t start, uint64_t flags) {
    size_t size = output_size(run) - start;
    char *bytes = run->failed ? NULL : allocate(run, size);
    if (bytes) {
        copy_bytes(bytes, run->output.start + start, size);
        if (UNLIKELY(has_marks(run, start)) && capture_marks(run, start, bytes, size))
            flags |= STRING_MARKED;
    }
    output_truncate(run, start);
    return run->failed ? failure() : make_string(bytes, size, flags);
}

ct_value ct_marked(ct_run *run, ct_value string, Mark bits) {
    size_t start = output_size(run);
    if (write_string(run, string))
        ct_output_mark(run, start, bits);
    return ct_capture(run, start, string.head & (STRING_SAFE | STRING_ASCII));
}

static Mark missing_from_items(ct_run *run, const ct_value *items, size_t count) {
    Mark missing = 0;
    if (!spend(run, count) || !nest(run))
        return 0;
    for (size_t i = 0; i < count && !run->failed; i++)
        missing |= ct_missing_views(run, items[i]);
    unnest(run);
    return missing;
}

Mark ct_missing_views(ct_run *run, ct_value value) {
    value = current(run, value);
    if (is_immediate(value))
        return (Mark)(value.head >> IMMEDIATE_VIEWS_SHIFT) & MARK_VIEWS;
    if (has_flag(value, CT_OBJECT, OBJECT_MARKED))
        value = value.as.object->type->entries(run, value.as.object->self);
    /* Nothing from outside the run has marks. */
    if ((is_type(value, CT_LIST) && is_frozen(run, value.as.list->birth)) ||
        (is_type(value, CT_MAP) && is_frozen(run, value.as.map->birth)))
        return 0;
    if (is_type(value, CT_LIST))
        return missing_from_items(run, value.as.list->items, value.as.list->count);
    if (is_type(value, CT_MAP) || is_type(value, CT_NAMESPACE))
        return missing_from_items(run, (const ct_value *)value.as.map->entries,
                                  (size_t)value.as.map->count * 2);
    const Mark *marks = is_marked(value) ? ct_arena_marks(run, value.as.bytes) : NULL;
    Mark missing = 0;
    for (size_t i = 0; marks && i < size_of(value); i++)
        missing |= marks[i];
    return marks && spend_bytes(run, size_of(value)) ? missing & MARK_VIEWS : 0;
}

static ct_text select_view(ct_run *run, ct_text text, const Mark *marks, ct_view view) {
    char *bytes = marks ? allocate(run, text.length + 1) : NULL;
    if (!bytes)
        return (ct_text){0};
    size_t size = 0;
    for (size_t i = 0; i < text.length; i++) {
        bytes[size] = text.bytes[i];
        size += !(marks[i] & 1U << view);
    }
    bytes[size] = '\0';
    return (ct_text){bytes, size};
}

ct_text ct_output_view(ct_run *run, ct_view view) {
    return select_view(run, (ct_text){run->output.start, output_size(run)}, ct_output_marks(run),
                       view);
}

ct_value ct_view_of(ct_run *run, ct_value string, ct_view view) {
    if (!is_marked(string))
        return string;
    ct_text text = select_view(run, ct_text_of(string), ct_arena_marks(run, string.as.bytes), view);
    if (!text.bytes)
        return failure();
    return make_string(text.bytes, text.length, string.head & (STRING_SAFE | STRING_ASCII));
}
