/* Looking for one text in another. */
#include "runtime/access.h"
#include "runtime/scan.h"
#include "stdlib/string/methods.h"

/* Searches forward in windows that double towards the start, and then halves the window that has
 * a match. Comparing at each place from the end instead would be quadratic. */
const char *ct_search_back(ct_run *run, const char *start, const char *end, ct_value needle) {
    size_t size = size_of(needle);
    if (size == 0 || size > (size_t)(end - start))
        return size ? NULL : end;
    if (size == 1) {
        const char *last = memrchr(start, *needle.as.bytes, (size_t)(end - start));
        spend(run, 2 + (size_t)(end - (last ? last : start)) / 4);
        return last;
    }
    const char *found = NULL, *limit = end - size + 1; /* no match starts at or after `limit` */
    for (size_t window = size; !found && limit > start; window *= 2) {
        const char *from = window < (size_t)(limit - start) ? limit - window : start;
        found = ct_search(run, from, limit + size - 1, needle);
        if (!found)
            limit = from;
    }
    while (found && limit - found > 1) {
        const char *middle = found + (limit - found) / 2;
        const char *later = ct_search(run, middle, limit + size - 1, needle);
        if (later)
            found = later;
        else
            limit = middle;
    }
    return found;
}

/* The part of a subject that a method's `start` and `end` select. */
typedef struct Window {
    ct_value text;
    int64_t offset; /* in code points */
} Window;

static int64_t read_bound(ct_run *run, ct_value bound, int64_t preset, int64_t length) {
    if (is_type(bound, CT_BIG_INTEGER))
        return bound.as.bytes[0] == '-' ? 0 : INT64_MAX;
    if (is_none(bound) || !ct_expect_integer(run, bound, "a bound"))
        return preset;
    if (bound.as.integer >= 0)
        return bound.as.integer;
    return bound.as.integer + length > 0 ? bound.as.integer + length : 0;
}

static bool narrow_window(ct_run *run, const ct_value *args, Window *window) {
    ct_value text = args[0];
    int64_t length = (int64_t)string_length(run, text);
    int64_t start = read_bound(run, args[2], 0, length);
    int64_t end = read_bound(run, args[3], length, length);
    if (run->failed || start > end || start > length)
        return false;
    const char *first = string_at(run, text, (size_t)start);
    const char *last = end < length ? string_at(run, text, (size_t)end) : end_of(text);
    *window = (Window){substring(text, first, last), start};
    return true;
}

/* False if the bounds cross, so that not even the empty text is found; and on failure. */
ALWAYS_INLINE bool open_window(ct_run *run, const ct_value *args, Window *window) {
    *window = (Window){args[0], 0};
    return (is_none(args[2]) && is_none(args[3])) || narrow_window(run, args, window);
}

static ct_value locate(ct_run *run, const ct_value *args, bool last) {
    Window window;
    if (!expect_string(run, args[1], "what is looked for") || !open_window(run, args, &window))
        return run->failed ? failure() : ct_integer(-1);
    const char *start = window.text.as.bytes;
    const char *found =
        (last ? ct_search_back : ct_search)(run, start, end_of(window.text), args[1]);
    if (!found)
        return ct_integer(-1);
    size_t index = (size_t)(found - start);
    if (!(window.text.head & STRING_ASCII) && spend_bytes(run, index))
        index = ct_count_code_points(start, index);
    return ct_integer(window.offset + (int64_t)index);
}

static ct_value find(ct_run *run, const ct_value *args) {
    return locate(run, args, false);
}

static ct_value find_last(ct_run *run, const ct_value *args) {
    return locate(run, args, true);
}

static ct_value insist(ct_run *run, ct_value position) {
    if (ct_failed(position) || position.as.integer >= 0)
        return position;
    return ct_fail(run, "%s: substring not found", run->callee->row->name);
}

static ct_value index_of(ct_run *run, const ct_value *args) {
    return insist(run, find(run, args));
}

static ct_value last_index_of(ct_run *run, const ct_value *args) {
    return insist(run, find_last(run, args));
}

static ct_value count(ct_run *run, const ct_value *args) {
    Window window;
    ct_value needle = args[1];
    if (!expect_string(run, needle, "what is counted") || !open_window(run, args, &window))
        return run->failed ? failure() : ct_integer(0);
    const char *at = window.text.as.bytes, *end = end_of(window.text);
    if (size_of(needle) == 0)
        return ct_integer((int64_t)string_length(run, window.text) + 1);
    if (size_of(needle) == 1 && spend_bytes(run, size_of(window.text)))
        return ct_integer((int64_t)ct_count_byte(at, size_of(window.text), needle.as.bytes[0]));
    int64_t total = 0;
    for (; !run->failed && (at = ct_search(run, at, end, needle)); at += size_of(needle))
        total++;
    return ct_integer(total);
}

ALWAYS_INLINE bool has_affix(ct_run *run, ct_value text, ct_value affix, bool at_end) {
    size_t size = size_of(affix);
    return size <= size_of(text) && spend_bytes(run, size) &&
           same_bytes(at_end ? end_of(text) - size : text.as.bytes, affix.as.bytes, size);
}

ALWAYS_INLINE ct_value match_affixes(ct_run *run, const ct_value *args, bool at_end) {
    Window window;
    bool is_open = open_window(run, args, &window);
    if (LIKELY(is_string(args[1])))
        return ct_boolean(is_open && has_affix(run, window.text, args[1], at_end));
    if (!ct_is_tuple(args[1]))
        return ct_fail_type(run, at_end ? "the suffix" : "the prefix",
                            "a string or a tuple of strings", args[1]);
    ct_items choices = ct_items_of(run, args[1]);
    for (size_t i = 0; i < choices.count && spend(run, 1); i++) {
        if (!expect_string(run, choices.values[i], "each choice"))
            return failure();
        if (is_open && has_affix(run, window.text, choices.values[i], at_end))
            return ct_boolean(true);
    }
    return ct_boolean(false);
}

static ct_value starts_with(ct_run *run, const ct_value *args) {
    return match_affixes(run, args, false);
}

static ct_value ends_with(ct_run *run, const ct_value *args) {
    return match_affixes(run, args, true);
}

static ct_value remove_prefix(ct_run *run, const ct_value *args) {
    ct_value text = args[0], prefix = args[1];
    if (!expect_string(run, prefix, "the prefix"))
        return failure();
    size_t cut = has_affix(run, text, prefix, false) ? size_of(prefix) : 0;
    return substring(text, text.as.bytes + cut, end_of(text));
}

static ct_value remove_suffix(ct_run *run, const ct_value *args) {
    ct_value text = args[0], suffix = args[1];
    if (!expect_string(run, suffix, "the suffix"))
        return failure();
    size_t cut = has_affix(run, text, suffix, true) ? size_of(suffix) : 0;
    return substring(text, text.as.bytes, end_of(text) - cut);
}

#define BOUNDED(sought) "text, " sought ", start=none, end=none, /"

static const ct_intrinsic rows[] = {
    {METHOD("find", BOUNDED("sub"), find, "The index of the first match, or -1.")},
    {METHOD("rfind", BOUNDED("sub"), find_last, "The index of the last match, or -1.")},
    {METHOD("index", BOUNDED("sub"), index_of, "The index of the first match, or an error.")},
    {METHOD("rindex", BOUNDED("sub"), last_index_of, "The index of the last match, or an error.")},
    {METHOD("count", BOUNDED("sub"), count, "The number of matches that do not overlap.")},
    {METHOD("startswith", BOUNDED("prefix"), starts_with,
            "Whether it starts with the prefix, or with any in a tuple.")},
    {METHOD("endswith", BOUNDED("suffix"), ends_with,
            "Whether it ends with the suffix, or with any in a tuple.")},
    {METHOD("removeprefix", "text, prefix, /", remove_prefix, "The text without this start."),
     .traits = CT_KEEPS_VIEWS},
    {METHOD("removesuffix", "text, suffix, /", remove_suffix, "The text without this end."),
     .traits = CT_KEEPS_VIEWS},
};
DEFINE_TABLE(ct_search_table, rows);
