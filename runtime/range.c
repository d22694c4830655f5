/* Python's range. */
#include <inttypes.h>

#include "runtime/access.h"

typedef struct Range {
    Object object;
    int64_t start, stop, step, count;
} Range;

/* Unsigned arithmetic wraps, where a step past the last item would overflow. */
static int64_t item_at(const Range *range, int64_t index) {
    return (int64_t)((uint64_t)range->start + (uint64_t)index * (uint64_t)range->step);
}

static int64_t range_length(ct_run *run, void *self) {
    return ((const Range *)self)->count;
}

static ct_value range_item(ct_run *run, void *self, ct_value index) {
    return ct_integer(item_at(self, index.as.integer));
}

static ct_value range_attribute(ct_run *run, void *self, ct_value name) {
    const Range *range = self;
    if (string_is(name, "start"))
        return ct_integer(range->start);
    if (string_is(name, "stop"))
        return ct_integer(range->stop);
    return string_is(name, "step") ? ct_integer(range->step) : ct_undefined();
}

static ct_value range_slice(ct_run *run, void *self, int64_t start, int64_t step, int64_t count) {
    const Range *range = self;
    int64_t first = item_at(range, start), stride, stop = first;
    int64_t last = item_at(range, count ? start + (count - 1) * step : start);
    if (__builtin_mul_overflow(range->step, step, &stride) ||
        (count && (step > 0 ? __builtin_add_overflow(last, range->step, &stop)
                            : __builtin_sub_overflow(last, range->step, &stop))))
        return ct_fail(run, "the range does not fit in 64-bit integers");
    return ct_range(run, first, stop, stride);
}

static ct_value range_text(ct_run *run, void *self, bool quoted) {
    const Range *range = self;
    if (range->step == 1)
        return ct_format(run, "range(%" PRId64 ", %" PRId64 ")", range->start, range->stop);
    return ct_format(run, "range(%" PRId64 ", %" PRId64 ", %" PRId64 ")", range->start, range->stop,
                     range->step);
}

static const ct_class range_class = {
    .name = "range",
    .protocol = CT_SEQUENCE,
    .attribute = range_attribute,
    .length = range_length,
    .item = range_item,
    .slice = range_slice,
    .text = range_text,
};

/* The distance from `start` to `end` in the step's direction; `end` must lie that way. */
static uint64_t distance(int64_t start, int64_t end, int64_t step) {
    return step > 0 ? (uint64_t)end - (uint64_t)start : (uint64_t)start - (uint64_t)end;
}

ct_value ct_range(ct_run *run, int64_t start, int64_t stop, int64_t step) {
    if (step == 0)
        return ct_fail(run, "a range's step cannot be zero");
    uint64_t count = 0;
    if (step > 0 ? start < stop : start > stop)
        count = (distance(start, stop, step) - 1) / distance(0, step, step) + 1;
    if (count > INT64_MAX)
        return ct_fail(run, "the range does not fit in 64-bit integers");
    Range *range = allocate(run, sizeof *range);
    if (!range)
        return failure();
    *range = (Range){{&range_class, range}, start, stop, step, (int64_t)count};
    return make_object(&range->object);
}

bool ct_is_range(ct_value value) {
    return ct_self(value, &range_class) != NULL;
}

bool ct_range_contains(ct_value value, int64_t integer) {
    const Range *range = value.as.object->self;
    bool within = range->step > 0 ? integer >= range->start && integer < range->stop
                                  : integer <= range->start && integer > range->stop;
    return within &&
           distance(range->start, integer, range->step) % distance(0, range->step, range->step) ==
               0;
}
