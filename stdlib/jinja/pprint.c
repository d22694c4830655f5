/* Python's pprint.pformat: a value goes on one line if it fits, and else one member to a line. */
#include "runtime/access.h"
#include "runtime/print.h"
#include "runtime/scan.h"
#include "runtime/sort.h"
#include "runtime/unicode.h"
#include "stdlib/string/methods.h"

enum {
    WIDTH = 80,
    WIDEST_LINE = WIDTH * 4, /* in bytes */
};

/* Where a value begins, and the columns that must stay free after it for commas and brackets. */
typedef struct Margins {
    int64_t left, right;
    bool is_outermost;
} Margins;

static void write_pretty(ct_run *run, ct_value value, Margins margins);

/* Ranges and groups have a repr of their own, which pprint leaves alone. */
static bool is_container(ct_value value) {
    if (is_type(value, CT_LIST))
        return flavor_of(value) == FLAVOR_LIST || flavor_of(value) == FLAVOR_TUPLE;
    return ct_is_mapping(value) || (ct_is_list(value) && !ct_is_range(value));
}

/* Python orders keys that do not compare by the names of their types. */
static int rank_of_type(ct_value key) {
    if (is_none(key))
        return 0;
    if (is_number(key))
        return 1;
    if (is_string(key))
        return 2;
    return ct_is_tuple(key) ? 3 : 4;
}

static ct_value sort_key(ct_run *run, ct_value key, size_t position) {
    int rank = rank_of_type(key);
    ct_value parts[] = {ct_integer(rank), rank < 4 ? key : ct_integer((int64_t)position)};
    return ct_list_of(run, parts, COUNT_OF(parts), FLAVOR_TUPLE);
}

/* The items of a list; or a mapping's keys, in order, each followed by its value. */
static ct_items members_of(ct_run *run, ct_value container) {
    if (!ct_is_mapping(container))
        return ct_items_of(run, container);
    ct_entries entries = ct_entries_of(run, container);
    ct_entry *order = allocate_array(run, entries.count, sizeof *order);
    ct_value *members = allocate_array(run, entries.count, 2 * sizeof *members);
    for (size_t i = 0; i < entries.count && !run->failed; i++)
        order[i] = (ct_entry){sort_key(run, entries.values[i].key, i), ct_integer((int64_t)i)};
    if (run->failed || !ct_sort_entries(run, order, entries.count, false))
        return (ct_items){0};
    for (size_t i = 0; i < entries.count; i++) {
        members[2 * i] = entries.values[order[i].value.as.integer].key;
        members[2 * i + 1] = entries.values[order[i].value.as.integer].value;
    }
    return (ct_items){members, 2 * entries.count};
}

static char opener_of(ct_value container) {
    return ct_brackets_of(container)[0];
}

static const char *closer_of(ct_value container, size_t count) {
    if (ct_is_tuple(container))
        return count == 1 ? ",)" : ")";
    return ct_is_mapping(container) ? "}" : "]";
}

/* Writes the value on one line, but may give up once the output is longer than `limit`. */
static void write_flat(ct_run *run, ct_value value, size_t limit) {
    if (!is_container(value)) {
        ct_write_repr(run, value);
    } else if (nest(run)) {
        ct_items members = members_of(run, value);
        write_byte(run, opener_of(value));
        for (size_t i = 0; i < members.count && output_size(run) <= limit && spend(run, 6); i++) {
            if (i > 0)
                write_text(run, ct_is_mapping(value) && i % 2 ? ": " : ", ");
            write_flat(run, members.values[i], limit);
        }
        write_text(run, closer_of(value, members.count));
        unnest(run);
    }
}

static int64_t columns_since(const ct_run *run, size_t start) {
    return (int64_t)ct_count_code_points(run->output.start + start, output_size(run) - start);
}

/* Writes the value on one line if it fits there, and else writes nothing. */
static bool write_if_fits(ct_run *run, ct_value value, Margins margins) {
    size_t start = output_size(run);
    write_flat(run, value, start + WIDEST_LINE);
    if (run->failed || columns_since(run, start) <= WIDTH - margins.left - margins.right)
        return true;
    output_truncate(run, start);
    return false;
}

static void break_line(ct_run *run, int64_t column) {
    write_byte(run, '\n');
    ct_write_repeated(run, LITERAL(" "), (uint64_t)column);
}

static void write_members(ct_run *run, ct_value container, Margins margins) {
    ct_items members = members_of(run, container);
    const char *closer = closer_of(container, members.count);
    write_byte(run, opener_of(container));
    for (size_t i = 0; i < members.count && spend(run, 8) && !run->failed; i++) {
        size_t start = output_size(run);
        if (ct_is_mapping(container)) {
            write_flat(run, members.values[i++], SIZE_MAX);
            write_text(run, ": ");
        }
        bool is_last = i + 1 == members.count;
        write_pretty(run, members.values[i],
                     (Margins){.left = margins.left + 1 + columns_since(run, start),
                               .right = is_last ? margins.right + (int64_t)strlen(closer) : 1});
        if (!is_last && write_byte(run, ','))
            break_line(run, margins.left + 1);
    }
    write_text(run, closer);
}

/* Whether a piece of the string has room, which is less for the one that ends it. */
static bool piece_fits(ct_run *run, ct_value string, const char *start, const char *end,
                       Margins margins) {
    size_t written = output_size(run);
    if (end < end_of(string))
        margins.right = 0;
    bool fits = end - start <= WIDEST_LINE && spend(run, 8) &&
                write_if_fits(run, substring(string, start, end), margins);
    output_truncate(run, written);
    return fits;
}

/* The end of the piece that starts at `at`: as many words as fit, and at least one. */
static const char *skip_piece(ct_run *run, ct_value string, const char *at, const char *line_end,
                              Margins margins) {
    if (piece_fits(run, string, at, line_end, margins))
        return line_end;
    const char *end = skip_space(skip_word(at, line_end), line_end);
    while (end < line_end) {
        const char *further = skip_space(skip_word(end, line_end), line_end);
        if (!piece_fits(run, string, at, further, margins))
            break;
        end = further;
    }
    return end;
}

/* Writes a long string as adjacent literals, which need parentheses when nothing encloses them. */
static void write_pieces(ct_run *run, ct_value string, Margins margins) {
    const char *start = string.as.bytes, *end = end_of(string), *line_end = start;
    margins.left += margins.is_outermost;
    margins.right += margins.is_outermost;
    for (const char *at = start, *next; at < end && !run->failed; at = next) {
        if (at == line_end)
            ct_line_end(run, at, end, &line_end);
        next = skip_piece(run, string, at, line_end, margins);
        if (at > start)
            break_line(run, margins.left);
        if (margins.is_outermost && at == start && next < end)
            write_byte(run, '(');
        ct_write_repr(run, substring(string, at, next));
        if (margins.is_outermost && at > start && next == end)
            write_byte(run, ')');
    }
}

static void write_pretty(ct_run *run, ct_value value, Margins margins) {
    bool is_text = is_string(value) && !is_safe(value) && size_of(value) > 0;
    if (!is_text && !is_container(value)) {
        ct_write_repr(run, value);
    } else if (!write_if_fits(run, value, margins) && nest(run)) {
        (is_text ? write_pieces : write_members)(run, value, margins);
        unnest(run);
    }
}

static ct_value filter_pprint(ct_run *run, const ct_value *args) {
    write_pretty(run, args[0], (Margins){.is_outermost = true});
    return ct_written();
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "pprint", "value", filter_pprint,
         "The value as Python would write it, with sorted keys, in lines of 80 columns.")},
};
DEFINE_TABLE(ct_pprint_table, rows);
