/* Marks: what is known about a stretch of text, such as the views that it is hidden from.
 *
 * Marks are kept beside the text, as ranges. The output buffer has one list of ranges, and so has
 * each marked string in the arena. A string finds its list by its address, so a slice keeps its
 * marks. Text that has no marks has no ranges, and costs nothing. */
#ifndef CT_RUNTIME_MARKS_H
#define CT_RUNTIME_MARKS_H

#include "runtime/value.h"

/* The views that some text is left out of, as HIDDEN_FROM bits. */
typedef uint32_t Views;

/* The flags of a mark. Bundles and stores hold these numbers. */
enum {
    HIDDEN_FROM_TEXT = 1 << CT_TEXT,
    HIDDEN_FROM_HISTORY = 1 << CT_HISTORY,
    HIDDEN_FROM_DISPLAY = 1 << CT_DISPLAY,
    HIDDEN_FROM_ALL = HIDDEN_FROM_TEXT | HIDDEN_FROM_HISTORY | HIDDEN_FROM_DISPLAY,
    MARK_TEMPLATE = 1 << 3,   /* the template's own text; all other text is data */
    MARK_GENERATION = 1 << 4, /* inside {% generation %} */
};

/* A number has no bytes to mark. One made from hidden text has its Views in its head instead. */
enum {
    IMMEDIATE_VIEWS_SHIFT = 8
};

/* All zeros stands for plain data. */
typedef struct Mark {
    uint32_t flags;
    uint32_t site;    /* where it was printed, while spans are on; see spans.h */
    uint32_t message; /* the number of the `{% message %}` block that it was written in */
} Mark;

/* A range starts where the one before it ends, so only its end is stored. */
typedef struct MarkedRange {
    uint32_t end;
    Mark mark;
} MarkedRange;

/* Goes through some text from one change of mark to the next. */
typedef struct RangeReader {
    const char *at, *end;
    const char *base; /* the address that the ranges count from */
    const MarkedRange *range, *end_of_ranges;
} RangeReader;

RangeReader ct_read_ranges(ct_run *run, ct_value string);
/* Nothing may be written to the output while this reader is in use. */
RangeReader ct_read_output_ranges(ct_run *run, size_t start);
/* The same for the output of the last render. */
RangeReader ct_read_result(ct_run *run);
/* Gives the next piece, as a string without marks; false at the end. */
static inline bool ct_next_range(RangeReader *reader, ct_value *piece, Mark *mark) {
    const char *start = reader->at;
    if (start == reader->end)
        return false;
    *mark = (Mark){0};
    reader->at = reader->end;
    if (reader->range != reader->end_of_ranges) {
        const char *end = reader->base + reader->range->end;
        reader->at = end < reader->end ? end : reader->end;
        *mark = reader->range++->mark;
    }
    *piece = make_string(start, (size_t)(reader->at - start), 0);
    return true;
}

/* Adds to the marks of all that was written from `start`. Flags are combined. A site or a message
 * is given only to text that has none. */
bool ct_mark_output(ct_run *run, size_t start, Mark added);
static inline bool hide_output(ct_run *run, size_t start, Views views) {
    return ct_mark_output(run, start, (Mark){.flags = views});
}
/* Gives `site` to the bytes that were written since the last call, and have none yet. */
bool ct_stamp_output(ct_run *run, uint32_t site);
/* A copy of a string that has no marks, with `count` ranges that the caller must fill in. */
ct_value ct_marked_copy(ct_run *run, ct_value string, size_t count, MarkedRange **ranges);
/* Writes a string with its marks, and hides it from further views. */
bool ct_write_hidden(ct_run *run, ct_value string, Views views);
/* The same as a new string. */
ct_value ct_hidden_copy(ct_run *run, ct_value string, Views views);
/* The views that any part of a value is hidden from. */
Views ct_hidden_views(ct_run *run, ct_value value);

/* The part of some text that is in one view, in the arena and with a NUL after it. If
 * `keeps_views`, the result stays hidden from `history` and `display` wherever the original was. */
ct_value ct_select_view(ct_run *run, RangeReader reader, ct_view view, bool keeps_views);
/* The part of a string that is in one view, without marks. */
ct_value ct_view_of(ct_run *run, ct_value string, ct_view view);

/* ---- For output.c and text.c, which copy marked text ---- */

bool ct_write_marked(ct_run *run, ct_value string);
void ct_truncate_ranges(ct_run *run, size_t size);
/* Gives a copy of the output from `start` its marks. Returns STRING_MARKED if it has any. */
uint64_t ct_capture_ranges(ct_run *run, size_t start, const char *copy);

/* A concatenation, whose result `ct_concatenate` may build in the buffer of one end piece. */
typedef struct Concatenation {
    const ct_value *pieces;
    size_t count;
    size_t anchor; /* the first or the last piece: the one that is being added to */
    bool in_place;
} Concatenation;

/* Whether the anchor's list has room for the ranges of the other pieces. */
bool ct_ranges_fit(ct_run *run, const Concatenation *joined);
/* Gives the result its marks. `buffer` is the start of the memory that holds it. */
bool ct_join_ranges(ct_run *run, const Concatenation *joined, const char *buffer, ct_value result);

#endif
