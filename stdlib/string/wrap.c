/* Words: counting them, and filling lines with them as Python's textwrap does. */
#include <math.h>

#include "runtime/language.h"
#include "runtime/number.h"
#include "runtime/print.h"
#include "runtime/scan.h"
#include "stdlib/string/characters.h"
#include "stdlib/string/methods.h"

static ct_value count_words(ct_run *run, const ct_value *args) {
    ct_value text = text_of(run, args[0]);
    if (ct_failed(text) || !spend(run, size_of(text)))
        return failure();
    int64_t count = 0;
    bool in_word = false;
    for (const char *at = text.as.bytes; at < end_of(text);) {
        bool continues = in_word;
        in_word = ct_is_word_character(utf8_next(&at));
        count += in_word && !continues;
    }
    return ct_integer(count);
}

/* ---- Where a line may break ---- */

/* The character `distance` places after `at`, or before it if negative; NUL outside the text. */
static int32_t peek(ct_value text, const char *at, int distance) {
    for (; distance < 0 && at > text.as.bytes; distance++)
        utf8_previous(&at);
    for (; distance > 0 && at < end_of(text); distance--)
        utf8_next(&at);
    return distance == 0 && at < end_of(text) ? utf8_next(&at) : 0;
}

static bool is_gap(char byte) {
    return byte == ' ' || byte == '\t';
}

static bool has_letter(ct_value text, const char *at, int distance) {
    int32_t code = peek(text, at, distance);
    return ct_is_word_character(code) && !ct_is_decimal(code);
}

/* Whether two letters, perhaps with a hyphen between them, lie on one side of `hyphen`. */
static bool has_syllable(ct_value text, const char *hyphen, int side) {
    return has_letter(text, hyphen, side) &&
           has_letter(text, hyphen, peek(text, hyphen, 2 * side) == '-' ? 3 * side : 2 * side);
}

/* The end of a dash at `at`: two or more hyphens between words. NULL if there is none. */
static const char *dash_end(ct_value text, const char *at) {
    int32_t before = *at == '-' ? peek(text, at, -1) : 0;
    if (!ct_is_word_character(before) &&
        !(before > 0 && before < 0x80 && strchr("!\"'&.,?", before)))
        return NULL;
    const char *end = at;
    while (end < end_of(text) && *end == '-')
        end++;
    return end - at >= 2 && ct_is_word_character(peek(text, end, 0)) ? end : NULL;
}

/* The end of the gap, dash, word or hyphenated part of a word that starts at `at`. */
static const char *piece_end(ct_value text, const char *at, bool at_hyphens) {
    const char *dash = at_hyphens ? dash_end(text, at) : NULL;
    if (dash)
        return dash;
    bool in_gap = is_gap(*at);
    for (at++; at < end_of(text) && is_gap(*at) == in_gap; at++) {
        if (*at != '-' || !at_hyphens)
            continue;
        if (has_syllable(text, at, -1) && has_syllable(text, at, 1))
            return at + 1;
        if (dash_end(text, at))
            break;
    }
    return at;
}

/* ---- Filling lines ---- */

typedef struct Wrapper {
    ct_value width, line_break;
    bool splits_at_hyphens, cuts_long_words, cuts_at_hyphens;
    double columns; /* `width`, as a number */
    ct_value paragraph;
    /* The next piece to place; it is empty at the end of the paragraph. */
    const char *start, *end;
    const char *ink_end; /* only white space follows this within the piece */
    size_t length;
} Wrapper;

/* A line is a run of whole pieces, or else ends in part of one. */
typedef struct Line {
    const char *start, *last_piece;
    size_t length;
} Line;

static void next_piece(ct_run *run, Wrapper *wrapper) {
    const char *start = wrapper->start = wrapper->end;
    if (start < end_of(wrapper->paragraph))
        wrapper->end = piece_end(wrapper->paragraph, start, wrapper->splits_at_hyphens);
    wrapper->ink_end = skip_space_back(start, wrapper->end);
    wrapper->length = ct_count_code_points(start, (size_t)(wrapper->end - start));
    spend(run, 4 + wrapper->length * 2);
}

static void place_piece(ct_run *run, Wrapper *wrapper, Line *line) {
    line->last_piece = wrapper->start;
    line->length += wrapper->length;
    next_piece(run, wrapper);
}

/* Ends the line with as much of the piece as fits, or with less to end on a hyphen. */
static void place_part(ct_run *run, Wrapper *wrapper, Line *line) {
    size_t room = 1;
    if (wrapper->columns >= 1 && ct_expect_integer(run, wrapper->width, "the width"))
        room = saturated_size(wrapper->columns) - line->length;
    const char *start = wrapper->start;
    const char *cut = start + ct_scan_code_points(start, (size_t)(wrapper->end - start), &room);
    const char *hyphen =
        wrapper->cuts_at_hyphens ? ct_search_back(run, start, cut, LITERAL("-")) : NULL;
    const char *word = start;
    while (hyphen && word < hyphen && *word == '-')
        word++;
    if (hyphen && word < hyphen)
        cut = hyphen + 1;
    line->last_piece = start;
    wrapper->length -= ct_count_code_points(start, (size_t)(cut - start));
    wrapper->start = cut;
    if (cut == wrapper->end)
        next_piece(run, wrapper);
}

static ct_value fill_line(ct_run *run, Wrapper *wrapper) {
    Line line = {wrapper->start, wrapper->start, 0};
    while (wrapper->length > 0 && (double)(line.length + wrapper->length) <= wrapper->columns)
        place_piece(run, wrapper, &line);
    if ((double)wrapper->length > wrapper->columns) {
        bool is_finished = has_language(run) && run->language->trims_full_lines &&
                           (double)line.length == wrapper->columns;
        if (wrapper->cuts_long_words && !is_finished)
            place_part(run, wrapper, &line);
        else if (line.length == 0)
            place_piece(run, wrapper, &line);
    }
    bool ends_blank = skip_space(line.last_piece, wrapper->start) == wrapper->start;
    return substring(wrapper->paragraph, line.start, ends_blank ? line.last_piece : wrapper->start);
}

static void wrap_paragraph(ct_run *run, Wrapper *wrapper, ct_value paragraph) {
    wrapper->paragraph = paragraph;
    wrapper->end = paragraph.as.bytes;
    next_piece(run, wrapper);
    for (bool has_lines = false; wrapper->length > 0 && spend(run, 8) && !run->failed;) {
        if (has_lines && wrapper->start >= wrapper->ink_end)
            next_piece(run, wrapper);
        ct_value line = fill_line(run, wrapper);
        if (size_of(line) == 0)
            continue;
        if (has_lines)
            write_string(run, wrapper->line_break);
        if (is_safe(wrapper->line_break))
            ct_write_escaped(run, without_flags(line, STRING_SAFE));
        else
            write_string(run, line);
        has_lines = true;
    }
}

static ct_value wrap_words(ct_run *run, const ct_value *args) {
    ct_value text = args[0];
    Wrapper wrapper = {
        .width = args[1],
        .columns = is_number(args[1]) ? ct_real_of(args[1]) : NAN,
        .cuts_long_words = ct_truth(run, args[2]),
        .line_break = is_none(args[3]) ? LITERAL("\n") : args[3],
        .splits_at_hyphens = ct_identical(args[4], ct_boolean(true)),
        .cuts_at_hyphens = ct_truth(run, args[4]),
    };
    if (!expect_string(run, text, "the text") ||
        !expect_string(run, wrapper.line_break, "wrapstring"))
        return failure();
    if (size_of(text) > 0 && !(wrapper.columns > 0))
        return ct_fail(run, "wordwrap: the width must be a number above 0");
    for (const char *at = text.as.bytes, *next; at < end_of(text) && !run->failed; at = next) {
        if (at > text.as.bytes)
            write_string(run, wrapper.line_break);
        const char *end = ct_line_end(run, at, end_of(text), &next);
        wrap_paragraph(run, &wrapper, substring(text, at, end));
    }
    return written_from(wrapper.line_break, text);
}

static const ct_intrinsic rows[] = {
    {FILTER("wordcount", "s", count_words, "The number of words.")},
    {FILTER("wordwrap",
            "s, width=79, break_long_words=true, wrapstring=none, break_on_hyphens=true",
            wrap_words, "Breaks each line that is longer than the width.")},
};
DEFINE_TABLE(ct_wrap_table, rows);
