#include "runtime/marks.h"

#include "runtime/mapping_view.h"
#include "runtime/output.h"

/* The ranges of one buffer in the arena. A string that grows has spare room at one end of them. */
typedef struct MarkedBuffer {
    const char *bytes;
    MarkedRange *first, *end, *limit;
    MarkedRange room[];
} MarkedBuffer;

/* The run lists its buffers in the order of their positions in the arena. */
typedef struct BufferEntry {
    size_t position;
    MarkedBuffer *buffer;
} BufferEntry;

static bool same_mark(Mark left, Mark right) {
    return left.flags == right.flags && left.site == right.site && left.message == right.message;
}

/* ---- Finding the ranges of a string ---- */

ALWAYS_INLINE bool list_buffer(ct_run *run, size_t position, MarkedBuffer *buffer) {
    /* An entry from this position on is for memory that the arena has taken back. */
    while (run->marked.count && run->marked.items[run->marked.count - 1].position >= position)
        run->marked.count--;
    return HEAP_PUSH(run, run->marked, (BufferEntry){position, buffer});
}

static MarkedBuffer *add_buffer(ct_run *run, const char *bytes, size_t ranges) {
    size_t position = ct_arena_position_of(run, bytes);
    MarkedBuffer *buffer = allocate(run, sizeof *buffer + ranges * sizeof(MarkedRange));
    if (!buffer || !list_buffer(run, position, buffer))
        return NULL;
    *buffer = (MarkedBuffer){bytes, buffer->room, buffer->room, buffer->room + ranges};
    return buffer;
}

ct_value ct_marked_copy(ct_run *run, ct_value string, size_t count, MarkedRange **ranges) {
    size_t position = arena_position(&run->arena),
           room = (count * sizeof **ranges + 7) & ~(size_t)7;
    MarkedRange *first = allocate(run, room + sizeof(MarkedBuffer) + size_of(string));
    MarkedBuffer *buffer = first ? (MarkedBuffer *)((char *)first + room) : NULL;
    if (!buffer || !list_buffer(run, position, buffer))
        return failure();
    char *bytes = (char *)(buffer + 1);
    *buffer = (MarkedBuffer){bytes, *ranges = first, first + count, first + count};
    copy_bytes(bytes, string.as.bytes, size_of(string));
    string.as.bytes = bytes;
    return with_flags(string, STRING_MARKED | STRING_FOLLOWS_MARKS);
}

ALWAYS_INLINE MarkedBuffer *buffer_of(ct_run *run, ct_value string) {
    if (string.head & STRING_FOLLOWS_MARKS)
        return (MarkedBuffer *)string.as.bytes - 1;
    size_t position = ct_arena_position_of(run, string.as.bytes), low = 0;
    if (position == SIZE_MAX || run->marked.count == 0) {
        ct_fail(run, "a string from one run was used in another");
        return NULL;
    }
    /* Most strings are used soon after they were made. */
    if (run->marked.items[run->marked.count - 1].position <= position)
        low = run->marked.count - 1;
    for (size_t high = run->marked.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(run->marked.items[middle].position <= position ? &low : &high) = middle;
    }
    return run->marked.items[low].buffer;
}

/* The first of some ranges that ends after `offset`. */
static inline MarkedRange *range_at(MarkedRange *first, MarkedRange *end, size_t offset) {
    if (first < end && first->end > offset)
        return first;
    while (first < end) {
        MarkedRange *middle = first + (end - first) / 2;
        if (middle->end <= offset)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

ALWAYS_INLINE RangeReader read_ranges(ct_run *run, ct_value string) {
    const char *start = string.as.bytes;
    MarkedBuffer *buffer = is_marked(string) && size_of(string) ? buffer_of(run, string) : NULL;
    if (!buffer)
        return (RangeReader){.at = start, .end = end_of(string)};
    return (RangeReader){start, end_of(string), buffer->bytes,
                         range_at(buffer->first, buffer->end, (size_t)(start - buffer->bytes)),
                         buffer->end};
}

RangeReader ct_read_ranges(ct_run *run, ct_value string) {
    return read_ranges(run, string);
}

RangeReader ct_read_output_ranges(ct_run *run, size_t start) {
    Output *output = &run->output;
    MarkedRange *first = output->ranges.items, *end = first ? first + output->ranges.count : NULL;
    return (RangeReader){output->start + start, output->top, output->start,
                         range_at(first, end, start), end};
}

RangeReader ct_read_result(ct_run *run) {
    RangeReader reader = ct_read_output_ranges(run, 0);
    reader.end = reader.at + run->last.size;
    return reader;
}

/* ---- The output's ranges ---- */

/* Gives a mark to the output from the end of its last range up to `end`. */
ALWAYS_INLINE bool cover_output(ct_run *run, size_t end, Mark mark) {
    Output *output = &run->output;
    size_t count = output->ranges.count;
    if (end <= output->marked)
        return true;
    if (count && same_mark(output->ranges.items[count - 1].mark, mark))
        output->ranges.items[count - 1].end = (uint32_t)end;
    else if (!HEAP_PUSH(run, output->ranges, (MarkedRange){(uint32_t)end, mark}))
        return false;
    output->marked = end;
    return true;
}

/* Makes a range start at `offset`, which the ranges cover, and gives its index. */
static size_t split_output_at(ct_run *run, size_t offset) {
    Output *output = &run->output;
    size_t index = (size_t)(ct_read_output_ranges(run, offset).range - output->ranges.items);
    size_t start = index ? output->ranges.items[index - 1].end : 0;
    if (start == offset || !HEAP_PUSH(run, output->ranges, (MarkedRange){0}))
        return index;
    MarkedRange *range = &output->ranges.items[index];
    memmove(range + 1, range, (output->ranges.count - index - 1) * sizeof *range);
    range->end = (uint32_t)offset;
    return index + 1;
}

bool ct_mark_output(ct_run *run, size_t start, Mark added) {
    Output *output = &run->output;
    run->has_views |= (added.flags & HIDDEN_FROM_ALL) != 0;
    size_t first = start < output->marked ? split_output_at(run, start) : output->ranges.count;
    for (size_t i = first; i < output->ranges.count; i++) {
        Mark *mark = &output->ranges.items[i].mark;
        mark->flags |= added.flags;
        mark->site = mark->site ? mark->site : added.site;
        mark->message = mark->message ? mark->message : added.message;
    }
    return spend(run, output->ranges.count - first) && cover_output(run, start, (Mark){0}) &&
           cover_output(run, output_size(run), added);
}

bool ct_stamp_output(ct_run *run, uint32_t site) {
    Output *output = &run->output;
    size_t first = output->ranges.count;
    while (first > 0 && output->ranges.items[first - 1].end > output->stamped)
        first--;
    /* Bytes that have a site never share a range with bytes that have none. */
    for (size_t i = first; i < output->ranges.count; i++)
        if (!output->ranges.items[i].mark.site)
            output->ranges.items[i].mark.site = site;
    output->stamped = output_size(run);
    return cover_output(run, output->stamped, (Mark){.site = site});
}

bool ct_write_marked(ct_run *run, ct_value string) {
    size_t offset = output_size(run);
    if (!cover_output(run, offset, (Mark){0}) ||
        !write_bytes(run, string.as.bytes, size_of(string)))
        return false;
    if (string.head & STRING_FOLLOWS_MARKS) {
        const MarkedBuffer *buffer = buffer_of(run, string);
        for (const MarkedRange *range = buffer->first; range < buffer->end && spend(run, 2);
             range++)
            cover_output(run, offset + range->end, range->mark);
        return !run->failed;
    }
    ct_value piece;
    Mark mark;
    for (RangeReader reader = read_ranges(run, string);
         ct_next_range(&reader, &piece, &mark) && spend(run, 2);)
        cover_output(run, offset += size_of(piece), mark);
    return !run->failed;
}

void ct_truncate_ranges(ct_run *run, size_t size) {
    Output *output = &run->output;
    MarkedRange *ranges = output->ranges.items;
    size_t count = output->ranges.count;
    while (count > 0 && (count > 1 ? ranges[count - 2].end : 0) >= size)
        count--;
    if (count > 0)
        ranges[count - 1].end = (uint32_t)size;
    output->ranges.count = count;
    output->marked = size;
    output->stamped = output->stamped < size ? output->stamped : size;
}

/* ---- Copying ranges to a new string ---- */

static inline size_t count_ranges(RangeReader reader) {
    size_t count = 0;
    ct_value piece;
    for (Mark mark; ct_next_range(&reader, &piece, &mark);)
        count++;
    return count;
}

/* Puts the ranges of some text at `target`, for a copy of it that is `offset` into its buffer. */
static inline MarkedRange *put_ranges(MarkedRange *target, RangeReader reader, size_t offset) {
    ct_value piece;
    for (Mark mark; ct_next_range(&reader, &piece, &mark);)
        *target++ = (MarkedRange){(uint32_t)(offset += size_of(piece)), mark};
    return target;
}

uint64_t ct_capture_ranges(ct_run *run, size_t start, const char *copy) {
    RangeReader reader = ct_read_output_ranges(run, start);
    if (reader.range != reader.end_of_ranges && reader.range + 1 == reader.end_of_ranges &&
        same_mark(reader.range->mark, (Mark){0}))
        return 0;
    MarkedBuffer *buffer = add_buffer(run, copy, count_ranges(reader));
    if (buffer)
        buffer->end = put_ranges(buffer->first, reader, 0);
    for (const MarkedRange *range = reader.range; range < reader.end_of_ranges; range++)
        run->has_hidden_values |= (range->mark.flags & HIDDEN_FROM_ALL) != 0;
    return STRING_MARKED;
}

static size_t count_new_ranges(ct_run *run, const Concatenation *joined, bool in_place) {
    size_t count = 0;
    for (size_t i = 0; i < joined->count; i++)
        if (!in_place || i != joined->anchor)
            count += count_ranges(read_ranges(run, joined->pieces[i]));
    spend(run, count);
    return count;
}

bool ct_ranges_fit(ct_run *run, const Concatenation *joined) {
    ct_value anchor = joined->pieces[joined->anchor];
    const MarkedBuffer *buffer = is_marked(anchor) ? buffer_of(run, anchor) : NULL;
    if (!buffer)
        return false;
    ptrdiff_t room = joined->anchor ? buffer->first - buffer->room : buffer->limit - buffer->end;
    return count_new_ranges(run, joined, true) <= (size_t)room;
}

bool ct_join_ranges(ct_run *run, const Concatenation *joined, const char *bytes, ct_value result) {
    size_t count = count_new_ranges(run, joined, joined->in_place);
    MarkedBuffer *buffer =
        joined->in_place ? buffer_of(run, result) : add_buffer(run, bytes, count * 2);
    if (!buffer)
        return false;
    if (joined->anchor && !joined->in_place)
        buffer->first = buffer->end = buffer->limit;
    MarkedRange *start = joined->anchor ? buffer->first - count : buffer->end, *target = start;
    size_t offset = (size_t)(result.as.bytes - buffer->bytes);
    for (size_t i = 0; i < joined->count; offset += size_of(joined->pieces[i++]))
        if (!joined->in_place || i != joined->anchor)
            target = put_ranges(target, read_ranges(run, joined->pieces[i]), offset);
    if (joined->anchor)
        buffer->first = start;
    else
        buffer->end = target;
    return true;
}

/* ---- Views ---- */

bool ct_write_hidden(ct_run *run, ct_value string, Views views) {
    size_t start = output_size(run);
    return write_string(run, string) && (!views || hide_output(run, start, views));
}

ct_value ct_hidden_copy(ct_run *run, ct_value string, Views views) {
    size_t start = output_size(run);
    ct_write_hidden(run, string, views);
    return ct_capture(run, start, string.head & (STRING_SAFE | STRING_ASCII));
}

static Views hidden_views_of_items(ct_run *run, const ct_value *items, size_t count) {
    Views hidden = 0;
    if (!spend(run, count) || !nest(run))
        return 0;
    for (size_t i = 0; i < count && !run->failed; i++)
        hidden |= ct_hidden_views(run, items[i]);
    unnest(run);
    return hidden;
}

Views ct_hidden_views(ct_run *run, ct_value value) {
    value = current(run, value);
    if (is_immediate(value))
        return (Views)(value.head >> IMMEDIATE_VIEWS_SHIFT) & HIDDEN_FROM_ALL;
    if (is_mapping_view(value) && is_type(current(run, viewed_mapping(value)), CT_MAP))
        value = ct_list_view(run, value);
    /* A frozen container is from outside the run, and so has no marks. */
    if (is_type(value, CT_LIST) && !is_frozen(run, value.as.list->birth))
        return hidden_views_of_items(run, value.as.list->items, value.as.list->count);
    if ((is_type(value, CT_MAP) || is_type(value, CT_NAMESPACE)) &&
        !is_frozen(run, value.as.map->birth))
        return hidden_views_of_items(run, (const ct_value *)value.as.map->entries,
                                     (size_t)value.as.map->count * 2);
    if (!is_marked(value))
        return 0;
    Views hidden = 0;
    ct_value piece;
    Mark mark;
    for (RangeReader reader = ct_read_ranges(run, value);
         ct_next_range(&reader, &piece, &mark) && spend(run, 1);)
        hidden |= mark.flags & HIDDEN_FROM_ALL;
    return hidden;
}

ct_value ct_select_view(ct_run *run, RangeReader reader, ct_view view, bool keeps_views) {
    const Views kept = keeps_views ? HIDDEN_FROM_HISTORY | HIDDEN_FROM_DISPLAY : 0;
    size_t size = 0, count = 0;
    Views hidden = 0;
    ct_value piece;
    Mark mark;
    for (RangeReader ahead = reader; ct_next_range(&ahead, &piece, &mark); count++) {
        size += mark.flags & 1U << view ? 0 : size_of(piece);
        hidden |= mark.flags & 1U << view ? 0 : mark.flags & kept;
    }
    char *bytes = spend(run, count) ? allocate(run, size + 1) : NULL, *end = bytes;
    MarkedBuffer *buffer = bytes && hidden ? add_buffer(run, bytes, count) : NULL;
    if (!bytes || (hidden && !buffer))
        return failure();
    while (ct_next_range(&reader, &piece, &mark)) {
        if (mark.flags & 1U << view)
            continue;
        end = mempcpy(end, piece.as.bytes, size_of(piece));
        if (buffer)
            *buffer->end++ = (MarkedRange){(uint32_t)(end - bytes), {.flags = mark.flags & kept}};
    }
    *end = '\0';
    run->has_hidden_values |= hidden != 0;
    return make_string(bytes, size, buffer ? STRING_MARKED : 0);
}

ct_value ct_view_of(ct_run *run, ct_value string, ct_view view) {
    if (!is_marked(string))
        return string;
    ct_value selected = ct_select_view(run, ct_read_ranges(run, string), view, false);
    return ct_failed(selected) ? selected
                               : with_flags(selected, string.head & (STRING_SAFE | STRING_ASCII));
}
