/* Finding the signs that prose must not hold. */
#include "ext/chat/constraint/calls.h"
#include "runtime/output.h"

enum {
    /* Prose can do without text of this many bytes. Shorter text needs a tool's name after it. */
    SHORTEST_LEAD = 5,
};

/* A marker, or the start of one that a hole has cut, such as `<function=`. */
static bool is_marking(ct_value unit) {
    if (ct_is_marker(unit))
        return true;
    return *unit.as.bytes == '<' && size_of(unit) > 2;
}

static bool has_marker(ct_value text) {
    for (ct_value unit; size_of(unit = ct_first_unit(text)); text = from(text, end_of(unit)))
        if (is_marking(unit))
            return true;
    return false;
}

static void add_markers(ct_run *run, ct_value signs, ct_value text) {
    for (ct_value unit; size_of(unit = ct_first_unit(text)); text = from(text, end_of(unit)))
        if (is_marking(unit))
            ct_add_once(run, signs, unit);
}

static bool is_punctuation(char byte) {
    return byte && strchr("[]{}(),:", byte);
}

/* A text as a sign: with a space wherever the reader would pass over white space. */
static ct_value loosened(ct_run *run, ct_value text) {
    size_t start = output_size(run);
    text = trimmed(text);
    for (const char *at = text.as.bytes; at < end_of(text); at++) {
        if (is_layout(*at))
            continue;
        if (at > text.as.bytes &&
            (is_layout(at[-1]) || is_punctuation(at[-1]) || is_punctuation(*at)))
            write_byte(run, ' ');
        write_byte(run, *at);
    }
    return ct_capture(run, start, 0);
}

static void add_loosened(ct_run *run, ct_value signs, ct_value text) {
    ct_value sign = run->failed ? text : loosened(run, text);
    if (!run->failed && size_of(sign))
        ct_append(run, signs, sign);
}

void ct_add_signs(ct_run *run, ct_value signs, ct_value pattern) {
    if (has_marker(pattern))
        add_markers(run, signs, pattern);
    else
        add_loosened(run, signs, lead_of(pattern));
}

/* A description's value may be one pattern or a list of them. */
static void add_each(ct_run *run, ct_value signs, ct_value mapping, const char *key,
                     void (*add)(ct_run *, ct_value, ct_value)) {
    ct_value given = ct_get(run, mapping, key);
    ct_items items = ct_is_list(given) ? ct_items_of(run, given) : (ct_items){&given, 1};
    for (size_t i = 0; i < items.count; i++)
        if (is_string(items.values[i]))
            add(run, signs, ct_read_holes(run, items.values[i]));
}

void ct_add_turn_signs(ct_run *run, ct_value signs, ct_value description) {
    ct_value reasoning = ct_get(run, description, "reasoning");
    add_each(run, signs, reasoning, "open", ct_add_signs);
    add_each(run, signs, reasoning, "close", ct_add_signs);
    add_each(run, signs, description, "separators", ct_add_signs);
    add_each(run, signs, description, "ends", ct_add_signs);
    /* An opener of plain words matters only where it must end the reasoning. */
    bool lacks_closer = is_given(reasoning) && is_blank(ct_get(run, reasoning, "close"));
    add_each(run, signs, description, "content_openers", lacks_closer ? ct_add_signs : add_markers);
}

/* ---- Calls ---- */

static bool is_telling(ct_value lead) {
    return has_marker(lead) || size_of(trimmed(lead)) >= SHORTEST_LEAD;
}

/* What the first call starts with, before its name or the JSON that holds that. */
static ct_value opening_of(ct_run *run, ct_value calls, ct_value pattern) {
    return ct_format(run, "%.*s %.*s", STRING_ARGS(pattern_in(run, calls, "open")),
                     STRING_ARGS(lead_of(pattern)));
}

static ct_value first_pattern(ct_run *run, ct_value calls) {
    ct_value given = ct_get(run, calls, "call");
    ct_items items = ct_is_list(given) ? ct_items_of(run, given) : (ct_items){&given, 1};
    return items.count && is_string(items.values[0]) ? ct_read_holes(run, items.values[0])
                                                     : LITERAL("");
}

bool ct_is_told_by_name(ct_run *run, ct_value calls) {
    return !is_telling(opening_of(run, calls, first_pattern(run, calls)));
}

static void add_name_signs(ct_run *run, ct_value signs, ct_value calls, ct_value name) {
    ct_value pattern = first_pattern(run, calls);
    if (find_text(pattern, ct_hole(HOLE_CALL))) {
        const char *before = is_given(ct_get(run, ct_get(run, calls, "keys"), "name")) ? ":" : "{";
        for (const char *quote = "\"'"; *quote; quote++)
            add_loosened(run, signs,
                         ct_format(run, "%s%c%.*s%c", before, *quote, STRING_ARGS(name), *quote));
        return;
    }
    ct_value after = ct_first_unit(trimmed(text_after(pattern, ct_hole(HOLE_NAME))));
    if (size_of(after) && is_hole(*after.as.bytes))
        after = LITERAL("{");
    add_loosened(run, signs,
                 ct_format(run, "%.*s%.*s %.*s", STRING_ARGS(opening_of(run, calls, pattern)),
                           STRING_ARGS(name), STRING_ARGS(after)));
}

/* The reader reports a token from the start of an argument that stands outside a call. */
static void add_argument_markers(ct_run *run, ct_value signs, ct_value pattern) {
    ct_value head = text_before(pattern, ct_hole(HOLE_VALUE));
    for (ct_value unit; size_of(unit = ct_first_unit(head)); head = from(head, end_of(unit)))
        if (ct_is_marker(unit))
            ct_add_once(run, signs, unit);
}

void ct_add_call_signs(ct_run *run, ct_value signs, ct_value calls, ct_value tools) {
    if (!is_given(calls))
        return;
    add_each(run, signs, calls, "open", add_markers);
    add_each(run, signs, calls, "call", add_markers);
    add_each(run, signs, calls, "close", add_markers);
    add_each(run, signs, calls, "argument", add_argument_markers);
    add_each(run, signs, calls, "string_argument", add_argument_markers);
    ct_value opening = opening_of(run, calls, first_pattern(run, calls));
    if (is_telling(opening)) {
        ct_add_signs(run, signs, opening);
        return;
    }
    ct_entries offered = is_given(tools) ? ct_entries_of(run, tools) : (ct_entries){0};
    for (size_t i = 0; i < offered.count; i++)
        add_name_signs(run, signs, calls, offered.values[i].key);
}

void ct_add_foot_signs(ct_run *run, ct_value signs, ct_value calls, ct_value prose_signs) {
    ct_value closers = ct_list(run);
    add_markers(run, closers, text_after(first_pattern(run, calls), ct_hole(HOLE_ARGUMENTS)));
    add_each(run, closers, calls, "close", add_markers);
    ct_items before = ct_items_of(run, closers), after = ct_items_of(run, prose_signs);
    for (size_t i = 0; i < before.count; i++) {
        for (size_t j = 0; j < after.count && !run->failed; j++) {
            const char *start = after.values[j].as.bytes, *end = start;
            utf8_next(&end);
            ct_add_once(run, signs,
                        ct_format(run, "%.*s %.*s", STRING_ARGS(before.values[i]),
                                  (int)(end - start), start));
        }
    }
}
