/* Cutting text into parts that share its bytes, and joining parts. */
#include "runtime/access.h"
#include "runtime/print.h"
#include "stdlib/string/methods.h"

typedef enum Side {
    SIDE_LEFT = 1,
    SIDE_RIGHT = 2,
    SIDE_BOTH = SIDE_LEFT | SIDE_RIGHT,
} Side;

/* Whether the character from `start` to `end` is one of `set`. */
ALWAYS_INLINE bool is_among(ct_run *run, const char *start, const char *end, ct_value set) {
    if (size_of(set) == 1)
        return *start == set.as.bytes[0];
    ct_value character = make_string(start, (size_t)(end - start), 0);
    return ct_search(run, set.as.bytes, end_of(set), character) && !run->failed;
}

static ct_value strip_set(ct_run *run, ct_value text, ct_value set, Side sides) {
    if (!expect_string(run, set, "the characters to remove"))
        return failure();
    const char *start = text.as.bytes, *end = end_of(text);
    for (const char *next = start; (sides & SIDE_LEFT) && start < end; start = next) {
        utf8_next(&next);
        if (!is_among(run, start, next, set))
            break;
    }
    for (const char *next = end; (sides & SIDE_RIGHT) && start < end; end = next) {
        utf8_previous(&next);
        if (!is_among(run, next, end, set))
            break;
    }
    spend(run, (size_of(text) - (size_t)(end - start)) / 2);
    return substring(text, start, end);
}

ALWAYS_INLINE ct_value strip_sides(ct_run *run, const ct_value *args, Side sides) {
    ct_value text = text_of(run, args[0]);
    if (ct_failed(text))
        return text;
    if (!is_none(args[1]))
        return strip_set(run, text, args[1], sides);
    const char *start = text.as.bytes, *end = end_of(text);
    if (sides & SIDE_LEFT)
        start = skip_space(start, end);
    if (sides & SIDE_RIGHT)
        end = skip_space_back(start, end);
    spend(run, (size_of(text) - (size_t)(end - start)) / 2);
    return substring(text, start, end);
}

static ct_value strip(ct_run *run, const ct_value *args) {
    return strip_sides(run, args, SIDE_BOTH);
}

static ct_value strip_left(ct_run *run, const ct_value *args) {
    return strip_sides(run, args, SIDE_LEFT);
}

static ct_value strip_right(ct_run *run, const ct_value *args) {
    return strip_sides(run, args, SIDE_RIGHT);
}

static bool expect_separator(ct_run *run, ct_value separator) {
    if (!expect_string(run, separator, "the separator"))
        return false;
    return size_of(separator) > 0 ||
           !ct_failed(ct_fail(run, "%s: empty separator", run->callee->row->name));
}

/* A split in progress: parts are taken from one side of what lies between `start` and `end`. */
typedef struct Splitter {
    ct_value text;
    const char *start, *end;
    uint64_t cuts; /* how many more may be made */
    List *parts;
} Splitter;

static bool add_part(ct_run *run, Splitter *splitter, const char *start, const char *end) {
    splitter->cuts--;
    return ct_list_push(run, splitter->parts, substring(splitter->text, start, end)) &&
           spend(run, 2);
}

static void cut_at_separator(ct_run *run, Splitter *splitter, ct_value separator, Side side) {
    while (splitter->cuts > 0 && !run->failed) {
        const char *start = splitter->start, *end = splitter->end;
        const char *found =
            (side == SIDE_LEFT ? ct_search : ct_search_back)(run, start, end, separator);
        if (!found)
            break;
        if (side == SIDE_LEFT) {
            add_part(run, splitter, start, found);
            splitter->start = found + size_of(separator);
        } else {
            add_part(run, splitter, found + size_of(separator), end);
            splitter->end = found;
        }
    }
    add_part(run, splitter, splitter->start, splitter->end);
}

static void cut_words(ct_run *run, Splitter *splitter) {
    const char *at = splitter->start, *end = splitter->end;
    while ((at = skip_space(at, end)) < end && !run->failed) {
        const char *word = at;
        at = splitter->cuts > 0 ? skip_word(at, end) : end;
        add_part(run, splitter, word, at);
    }
}

static void cut_words_back(ct_run *run, Splitter *splitter) {
    const char *start = splitter->start, *at = splitter->end;
    while ((at = skip_space_back(start, at)) > start && !run->failed) {
        const char *word_end = at;
        if (splitter->cuts == 0)
            at = start;
        for (const char *next = at; at > start && !is_space(utf8_previous(&next));)
            at = next;
        add_part(run, splitter, at, word_end);
    }
}

static void reverse(List *list) {
    for (size_t left = 0, right = list->count; left + 1 < right; left++, right--) {
        ct_value item = list->items[left];
        list->items[left] = list->items[right - 1];
        list->items[right - 1] = item;
    }
}

static ct_value split_from(ct_run *run, const ct_value *args, Side side) {
    ct_value text = args[0], separator = args[1];
    if ((!is_none(separator) && !expect_separator(run, separator)) ||
        !ct_expect_integer(run, args[2], "maxsplit"))
        return failure();
    /* A negative limit becomes one that is never reached. */
    Splitter splitter = {text, text.as.bytes, end_of(text), (uint64_t)args[2].as.integer,
                         list_new(run, 0)};
    if (!splitter.parts)
        return failure();
    if (!is_none(separator))
        cut_at_separator(run, &splitter, separator, side);
    else if (spend(run, size_of(text) / 4))
        (side == SIDE_LEFT ? cut_words : cut_words_back)(run, &splitter);
    if (side == SIDE_RIGHT)
        reverse(splitter.parts);
    return run->failed ? failure() : list_value(splitter.parts, FLAVOR_LIST);
}

static ct_value split(ct_run *run, const ct_value *args) {
    return split_from(run, args, SIDE_LEFT);
}

static ct_value split_right(ct_run *run, const ct_value *args) {
    return split_from(run, args, SIDE_RIGHT);
}

static bool is_line_break(int32_t code) {
    return (code >= '\n' && code <= '\r') || (code >= 0x1c && code <= 0x1e) || code == 0x85 ||
           code == 0x2028 || code == 0x2029;
}

const char *ct_line_end(ct_run *run, const char *start, const char *end, const char **next) {
    const char *at = start, *after = end;
    for (; at < end; at++) {
        uint8_t byte = (uint8_t)*at;
        if (LIKELY(byte >= ' ' && byte != 0xc2 && byte != 0xe2))
            continue;
        const char *past = at;
        if (is_line_break(utf8_next(&past))) {
            after = past + (byte == '\r' && past < end && *past == '\n');
            break;
        }
    }
    spend(run, 2 + (size_t)(at - start) / 4);
    *next = after;
    return at;
}

static ct_value split_lines(ct_run *run, const ct_value *args) {
    ct_value text = args[0];
    List *lines = ct_expect_integer(run, args[1], "keepends") ? list_new(run, 0) : NULL;
    for (const char *at = text.as.bytes, *next; at < end_of(text) && !run->failed; at = next) {
        const char *end = ct_line_end(run, at, end_of(text), &next);
        ct_list_push(run, lines, substring(text, at, args[1].as.integer ? next : end));
    }
    return run->failed ? failure() : list_value(lines, FLAVOR_LIST);
}

static ct_value partition_from(ct_run *run, const ct_value *args, Side side) {
    ct_value text = args[0], separator = args[1];
    if (!expect_separator(run, separator))
        return failure();
    const char *start = text.as.bytes, *end = end_of(text);
    const char *found =
        (side == SIDE_LEFT ? ct_search : ct_search_back)(run, start, end, separator);
    const char *far_end = side == SIDE_LEFT ? end : start;
    const char *cut = found ? found : far_end;
    const char *rest = found ? found + size_of(separator) : cut;
    ct_value parts[] = {substring(text, start, cut), substring(text, cut, rest),
                        substring(text, rest, end)};
    if (found && is_safe(separator))
        parts[1] = ct_safe(parts[1]);
    return ct_list_of(run, parts, COUNT_OF(parts), FLAVOR_TUPLE);
}

static ct_value partition(ct_run *run, const ct_value *args) {
    return partition_from(run, args, SIDE_LEFT);
}

static ct_value partition_right(ct_run *run, const ct_value *args) {
    return partition_from(run, args, SIDE_RIGHT);
}

static ct_value join(ct_run *run, const ct_value *args) {
    ct_value separator = args[0];
    ct_items items = ct_items_of(run, args[1]);
    uint64_t flags = separator.head & (STRING_SAFE | STRING_ASCII);
    for (size_t i = 0; i < items.count && !run->failed && spend(run, 2); i++) {
        ct_value item = items.values[i];
        if (i > 0)
            write_string(run, separator);
        if (is_safe(separator))
            ct_write_escaped(run, item);
        else if (is_string(item))
            write_string(run, item);
        else
            return ct_fail_type(run, "each item to join", "a string", item);
        if (!has_flag(item, CT_STRING, STRING_ASCII))
            flags &= ~(uint64_t)STRING_ASCII;
    }
    return with_flags(ct_written(), flags);
}

static const ct_intrinsic rows[] = {
    {METHOD("strip", "text, chars=none, /", strip,
            "Removes white space, or these characters, from both ends."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("lstrip", "text, chars=none, /", strip_left, "As strip, from the start alone."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("rstrip", "text, chars=none, /", strip_right, "As strip, from the end alone."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("split", "text, /, sep=none, maxsplit=-1", split,
            "The parts between separators, or else the words."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("rsplit", "text, /, sep=none, maxsplit=-1", split_right,
            "As split, cutting from the end."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("splitlines", "text, /, keepends=false", split_lines, "A list of the lines."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("partition", "text, sep, /", partition,
            "What is before the first separator, the separator, and the rest."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("rpartition", "text, sep, /", partition_right, "As partition, at the last separator."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("join", "text, iterable, /", join, "The strings, with this text between them."),
     .traits = CT_KEEPS_VIEWS},
    {FILTER("trim", "value, chars=none", strip,
            "Removes white space, or these characters, from both ends."),
     .traits = CT_KEEPS_VIEWS},
};
DEFINE_TABLE(ct_split_table, rows);
