/* Padding, indenting and shortening text. */
#include "runtime/access.h"
#include "runtime/arithmetic.h"
#include "runtime/number.h"
#include "runtime/print.h"
#include "stdlib/string/methods.h"

typedef enum Alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
    ALIGN_CENTER,
} Alignment;

/* How many characters the text is short of `width`. */
static uint64_t shortfall(ct_run *run, ct_value text, ct_value width) {
    int64_t length = (int64_t)string_length(run, text);
    return width.as.integer > length ? (uint64_t)(width.as.integer - length) : 0;
}

static ct_value pad(ct_run *run, ct_value text, ct_value width, ct_value fill,
                    Alignment alignment) {
    if (is_safe(text))
        fill = ct_escape(run, fill);
    if (ct_failed(text) || !ct_expect_integer(run, width, "the width") ||
        !expect_string(run, fill, "the fill"))
        return failure();
    if (string_length(run, fill) != 1)
        return ct_fail(run, "%s: the fill must be exactly one character", run->callee->row->name);
    uint64_t margin = shortfall(run, text, width), left = alignment == ALIGN_RIGHT ? margin : 0;
    if (alignment == ALIGN_CENTER) /* an odd column goes left only if the width is odd too */
        left = margin / 2 + (margin & (uint64_t)width.as.integer & 1);
    ct_write_repeated(run, fill, left);
    write_string(run, text);
    ct_write_repeated(run, fill, margin - left);
    return written_from(text, fill);
}

static ct_value justify_left(ct_run *run, const ct_value *args) {
    return pad(run, args[0], args[1], args[2], ALIGN_LEFT);
}

static ct_value justify_right(ct_run *run, const ct_value *args) {
    return pad(run, args[0], args[1], args[2], ALIGN_RIGHT);
}

static ct_value center_method(ct_run *run, const ct_value *args) {
    return pad(run, args[0], args[1], args[2], ALIGN_CENTER);
}

static ct_value center_filter(ct_run *run, const ct_value *args) {
    return pad(run, text_of(run, args[0]), args[1], LITERAL(" "), ALIGN_CENTER);
}

static ct_value fill_with_zeros(ct_run *run, const ct_value *args) {
    ct_value text = args[0];
    if (!ct_expect_integer(run, args[1], "the width"))
        return failure();
    const char *start = text.as.bytes;
    const char *digits = start + (size_of(text) > 0 && (*start == '-' || *start == '+'));
    write_string(run, substring(text, start, digits));
    ct_write_repeated(run, LITERAL("0"), shortfall(run, text, args[1]));
    write_string(run, substring(text, digits, end_of(text)));
    return written_from(text, text);
}

static ct_value expand_tabs(ct_run *run, const ct_value *args) {
    ct_value text = args[0];
    if (!ct_expect_integer(run, args[1], "the tab size") || !spend(run, size_of(text) / 2))
        return failure();
    int64_t tab_size = args[1].as.integer, column = 0; /* counted from the last tab stop */
    const char *plain = text.as.bytes, *end = end_of(text);
    for (const char *at = plain; at < end && !run->failed; at++) {
        if (*at == '\t') {
            write_string(run, substring(text, plain, at));
            if (tab_size > 0 && spend(run, 4))
                ct_write_repeated(run, LITERAL(" "), (uint64_t)(tab_size - column % tab_size));
            plain = at + 1;
        }
        column = *at == '\t' || *at == '\n' || *at == '\r' ? 0 : column + !is_continuation(*at);
    }
    write_string(run, substring(text, plain, end));
    return written_from(text, text);
}

/* Jinja adds a safe margin to each line of a plain text, and that escapes the line. */
static void write_indented(ct_run *run, ct_value text, ct_value margin, bool blank) {
    bool escaping = is_safe(margin) && !is_safe(text);
    const char *end = end_of(text), *next;
    for (const char *at = text.as.bytes; !run->failed; at = next) {
        const char *line_end = ct_line_end(run, at, end, &next);
        bool is_first = at == text.as.bytes;
        if (!is_first && (blank || line_end > at))
            write_string(run, margin);
        if (escaping && (blank || !is_first))
            ct_write_escaped(run, substring(text, at, line_end));
        else
            write_string(run, substring(text, at, line_end));
        /* Jinja appends a line feed before it splits, which swallows a final carriage return. */
        if (line_end == end || (line_end + 1 == end && *line_end == '\r'))
            break;
        write_string(run, next[-1] == '\n' ? substring(text, next - 1, next) : LITERAL("\n"));
    }
}

static ct_value indent(ct_run *run, const ct_value *args) {
    ct_value text = args[0], margin = args[1];
    if (!is_string(margin) && ct_expect_integer(run, margin, "the width"))
        margin = ct_operate(run, OPERATOR_MULTIPLY, LITERAL(" "), margin);
    bool first = ct_truth(run, args[2]), blank = ct_truth(run, args[3]);
    if (run->failed || !expect_string(run, text, "the text"))
        return failure();
    if (first)
        write_string(run, margin);
    size_t start = output_size(run);
    write_indented(run, text, margin, blank);
    if (is_safe(margin) && !is_safe(text) && first && !blank)
        ct_write_escaped(run, ct_capture(run, start, 0));
    return with_flags(written_from(text, margin), first || blank ? margin.head & STRING_SAFE : 0);
}

static ct_value truncate_text(ct_run *run, const ct_value *args) {
    const int usual_leeway = 5;
    ct_value text = args[0], length = args[1], ending = args[3];
    ct_value leeway = is_none(args[4]) ? ct_integer(usual_leeway) : args[4];
    if (!is_number(length) || !is_number(leeway))
        return ct_fail_type(run, "truncate's length or leeway", "a number",
                            is_number(length) ? leeway : length);
    int64_t ending_length = ct_length(run, ending), text_length = ct_length(run, text);
    if (!(ct_real_of(length) >= (double)ending_length))
        return ct_fail(run, "truncate: the length must be at least that of the end");
    if (!(ct_real_of(leeway) >= 0))
        return ct_fail(run, "truncate: the leeway cannot be negative");
    if ((double)text_length <= ct_real_of(length) + ct_real_of(leeway))
        return text;
    bool cuts_words = ct_truth(run, args[2]);
    if (run->failed || !ct_expect_integer(run, length, "the length") ||
        (!cuts_words && !expect_string(run, text, "the text")))
        return failure();
    ct_value kept =
        ct_slice(run, text, ct_none(), ct_integer(length.as.integer - ending_length), ct_none());
    if (ct_failed(kept))
        return kept;
    const char *space =
        cuts_words ? NULL : ct_search_back(run, kept.as.bytes, end_of(kept), LITERAL(" "));
    return ct_operate(run, OPERATOR_ADD, space ? substring(kept, kept.as.bytes, space) : kept,
                      ending);
}

static const ct_intrinsic rows[] = {
    {METHOD("ljust", "text, width, fillchar=' ', /", justify_left, "Pads the end to a width.")},
    {METHOD("rjust", "text, width, fillchar=' ', /", justify_right, "Pads the start to a width.")},
    {METHOD("center", "text, width, fillchar=' ', /", center_method, "Pads both ends to a width.")},
    {METHOD("zfill", "text, width, /", fill_with_zeros, "Pads with zeros, after any sign.")},
    {METHOD("expandtabs", "text, /, tabsize=8", expand_tabs, "Turns tabs into spaces.")},
    {FILTER("center", "value, width=80", center_filter, "Pads both ends to a width.")},
    {FILTER("indent", "s, width=4, first=false, blank=false", indent,
            "Starts each line after the first with so many spaces, or with a string.")},
    {FILTER("truncate", "s, length=255, killwords=false, end='...', leeway=none", truncate_text,
            "Shortens a text that passes the length by more than the leeway, which is 5.")},
};
DEFINE_TABLE(ct_layout_table, rows);
