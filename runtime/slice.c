/* `value[start:stop:step]`. */
#include "runtime/access.h"
#include "runtime/output.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    LONGEST_CHARACTER = 4, /* in bytes */
    NEAR_THE_END = 64      /* in characters */
};

/* Reads a slice's bound into `*bound`, which keeps its default for none. */
static bool read_bound(ct_run *run, ct_value value, int64_t *bound) {
    value = scalar_of(run, value);
    if (is_integer(value))
        *bound = value.as.integer < -INT64_MAX ? -INT64_MAX : value.as.integer;
    else if (is_type(value, CT_BIG_INTEGER))
        *bound = value.as.bytes[0] == '-' ? -INT64_MAX : INT64_MAX;
    else if (!is_none(value))
        ct_fail_type(run, "a slice's bound", "an integer or none", value);
    return !run->failed;
}

static int64_t clamp_bound(int64_t bound, int64_t length, int64_t step) {
    if (bound < 0)
        return bound + length >= 0 ? bound + length : -(int64_t)(step < 0);
    return bound < length ? bound : length - (step < 0);
}

/* The character that is `step` further on, which must be there. */
static inline const char *stepped(const char *at, int64_t step) {
    for (; step > 0; step--)
        at += utf8_size(*at);
    for (; step < 0; step += !is_continuation(*at))
        at--;
    return at;
}

/* The characters of a string without marks, from the last to the first. */
static ct_value reversed_string(ct_run *run, ct_value string) {
    size_t size = size_of(string);
    char *bytes = spend(run, size / 2) ? allocate(run, size) : NULL;
    if (!bytes)
        return failure();
    for (size_t at = 0; at < size; at++)
        bytes[at] = string.as.bytes[size - 1 - at];
    /* That has turned each character around too, so those of several bytes are copied again. */
    for (size_t at = 0; !(string.head & STRING_ASCII) && at < size;) {
        size_t width = utf8_size(string.as.bytes[at]);
        if (width > 1)
            copy_ends(bytes + size - at - width, string.as.bytes + at, width, 2);
        at += width;
    }
    return make_string(bytes, size, string.head & (STRING_SAFE | STRING_ASCII));
}

/* Every `step`th character from `at`, of a string without marks. */
static ct_value picked_characters(ct_run *run, ct_value string, const char *at, int64_t step,
                                  size_t count) {
    bool is_ascii = string.head & STRING_ASCII;
    char *bytes = allocate_array(run, count, is_ascii ? 1 : LONGEST_CHARACTER);
    if (!bytes)
        return failure();
    size_t size = 0;
    for (; is_ascii && size < count; size++)
        bytes[size] = at[(int64_t)size * step];
    for (size_t left = is_ascii ? 0 : count; left > 0; left--) {
        for (size_t i = 0, width = utf8_size(*at); i < width; i++)
            bytes[size++] = at[i];
        if (left > 1)
            at = stepped(at, step);
    }
    return make_string(bytes, size, string.head & (STRING_SAFE | STRING_ASCII));
}

static ct_value slice_string(ct_run *run, ct_value string, int64_t start, int64_t step,
                             int64_t count) {
    if (step == -1 && !is_marked(string) && (size_t)count == string_length(run, string))
        return reversed_string(run, string);
    const char *at = string_at(run, string, count ? (size_t)start : 0);
    if (step == 1)
        return substring(string, at, count ? string_at(run, string, (size_t)(start + count)) : at);
    if (count > 1 && !spend(run, (uint64_t)((count - 1) * (step > 0 ? step : -step))))
        return failure();
    if (!is_marked(string))
        return picked_characters(run, string, at, step, (size_t)count);
    size_t begin = output_size(run);
    for (int64_t left = count; left > 0 && spend(run, 2); left--) {
        write_string(run, substring(string, at, stepped(at, 1)));
        if (left > 1)
            at = stepped(at, step);
    }
    return ct_capture(run, begin, string.head & (STRING_SAFE | STRING_ASCII));
}

static ct_value slice_sequence(ct_run *run, ct_value sequence, int64_t start, int64_t step,
                               int64_t count) {
    if (is_type(sequence, CT_LIST) && step == 1)
        return ct_list_slice(run, sequence, (size_t)start, (size_t)count);
    if (is_type(sequence, CT_OBJECT) && sequence.as.object->type->slice)
        return sequence.as.object->type->slice(run, sequence.as.object->self, start, step, count);
    List *list = list_new(run, saturated_size(count));
    bool is_native = is_type(sequence, CT_LIST);
    spend(run, 2 * (uint64_t)count);
    for (int64_t i = 0; i < count && !run->failed; i++)
        list->items[i] = is_native ? sequence.as.list->items[start + i * step]
                                   : ct_item(run, sequence, ct_integer(start + i * step));
    if (run->failed)
        return failure();
    return list_value(list, ct_is_tuple(sequence) ? FLAVOR_TUPLE : FLAVOR_LIST);
}

NEVER_INLINE ct_value slice_any(ct_run *run, ct_value value, ct_value start, ct_value stop,
                                ct_value step) {
    if (is_foreign(value))
        return ct_host_operation(run, "slice", (ct_value[]){value, start, stop, step}, 4);
    value = scalar_of(run, current(run, value));
    if (!is_string(value) && !ct_is_list(value))
        return ct_fail_type(run, "what is sliced", "a string or a list", value);
    int64_t stride = 1;
    if (!read_bound(run, step, &stride) || stride == 0)
        return ct_fail(run, "a slice's step cannot be zero");
    int64_t from = stride > 0 ? 0 : INT64_MAX, to = stride > 0 ? INT64_MAX : -INT64_MAX;
    if (!read_bound(run, start, &from) || !read_bound(run, stop, &to))
        return failure();
    if (stride == 1 && from < 0 && (to < 0 || to == INT64_MAX) && LATER_FUNCTION(value, last))
        value = value.as.object->type->last(run, value.as.object->self, -from);
    int64_t length = ct_length(run, value);
    if (length < 0)
        return failure();
    from = clamp_bound(from, length, stride);
    to = clamp_bound(to, length, stride);
    int64_t span = stride > 0 ? to - from : from - to;
    int64_t distance = stride > 0 ? stride : -stride;
    int64_t count = span > 0 ? (span - 1) / distance + 1 : 0;
    return is_string(value) ? slice_string(run, value, from, stride, count)
                            : slice_sequence(run, value, from, stride, count);
}

/* A bound that is left out, or counts from the front; or else -1. */
static inline int64_t forward_bound(ct_value bound, int64_t preset) {
    if (is_none(bound))
        return preset;
    return is_type(bound, CT_INTEGER) ? bound.as.integer : -1;
}

/* Where a bound lies in a string, if that is found without the string's length; or else NULL. */
static inline const char *place_of_bound(ct_run *run, ct_value string, ct_value bound,
                                         const char *preset) {
    if (is_none(bound))
        return preset;
    if (!is_type(bound, CT_INTEGER) || bound.as.integer < -NEAR_THE_END)
        return NULL;
    if (bound.as.integer >= 0)
        return string_at(run, string, saturated_size(bound.as.integer));
    const char *at = end_of(string);
    for (int64_t left = bound.as.integer; left < 0 && at > string.as.bytes;)
        left += !is_continuation(*--at);
    return at;
}

/* Most slices need no length, and so no scan of a whole string. */
ct_value ct_slice(ct_run *run, ct_value value, ct_value start, ct_value stop, ct_value step) {
    if (is_string(value) && forward_bound(step, 1) == 1) {
        const char *first = place_of_bound(run, value, start, value.as.bytes);
        const char *end = first ? place_of_bound(run, value, stop, end_of(value)) : NULL;
        if (end)
            return substring(value, first, end > first ? end : first);
    }
    int64_t from = forward_bound(start, 0), to = forward_bound(stop, INT64_MAX);
    if (from < 0 || to < from || forward_bound(step, 1) != 1 || !is_current(run, value, CT_LIST) ||
        from > value.as.list->count)
        return slice_any(run, value, start, stop, step);
    to = to < value.as.list->count ? to : value.as.list->count;
    return ct_list_slice(run, value, (size_t)from, (size_t)(to - from));
}
