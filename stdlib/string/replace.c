/* Replacing parts of a text, or single characters by a table. */
#include "runtime/access.h"
#include "runtime/print.h"
#include "stdlib/string/methods.h"

/* The empty text matches before each character and at the end. */
static void intersperse(ct_run *run, ct_value text, ct_value addition, uint64_t count) {
    const char *at = text.as.bytes, *end = end_of(text);
    for (; count > 0 && write_string(run, addition) && at < end && spend(run, 3); count--) {
        const char *start = at;
        utf8_next(&at);
        write_string(run, substring(text, start, at));
    }
    write_string(run, substring(text, at, end));
}

/* One byte for another leaves all else where it is, so the text is copied whole and then mended. */
static ct_value replace_byte(ct_run *run, ct_value text, char old, ct_value replacement) {
    size_t size = size_of(text);
    const char *first = spend(run, size / 4) ? memchr(text.as.bytes, old, size) : NULL;
    if (!first || !write_bytes(run, text.as.bytes, size))
        return run->failed ? failure() : text;
    char *end = run->output.top, *at = end - (end_of(text) - first);
    for (; at; at = memchr(at + 1, old, (size_t)(end - at - 1)))
        *at = replacement.as.bytes[0];
    return written_from(text, replacement);
}

static ct_value replace_method(ct_run *run, const ct_value *args) {
    ct_value text = args[0], old = args[1];
    ct_value replacement = is_safe(text) ? ct_escape(run, args[2]) : args[2];
    if (!expect_string(run, old, "the old text") ||
        !expect_string(run, replacement, "the new text") ||
        !ct_expect_integer(run, args[3], "the count"))
        return failure();
    /* A negative count becomes one that is never reached. */
    uint64_t count = (uint64_t)args[3].as.integer;
    if (size_of(old) == 0) {
        intersperse(run, text, replacement, count);
        return written_from(text, replacement);
    }
    if (size_of(old) == 1 && size_of(replacement) == 1 && count >= size_of(text) &&
        !is_marked(text) && !is_marked(replacement))
        return replace_byte(run, text, old.as.bytes[0], replacement);
    const char *at = text.as.bytes, *end = end_of(text), *found;
    for (; count > 0 && !run->failed && (found = ct_search(run, at, end, old)); count--) {
        write_string(run, substring(text, at, found));
        write_string(run, replacement);
        at = found + size_of(old);
    }
    if (at == text.as.bytes)
        return text;
    write_string(run, substring(text, at, end));
    return written_from(text, replacement);
}

static ct_value replace_filter(ct_run *run, const ct_value *args) {
    ct_value texts[] = {text_of(run, args[0]), text_of(run, args[1]), text_of(run, args[2]),
                        is_none(args[3]) ? ct_integer(-1) : args[3]};
    if (!run->options.autoescape)
        texts[0] = without_flags(texts[0], STRING_SAFE);
    else if (is_safe(texts[1]) || is_safe(texts[2]))
        texts[0] = ct_escape(run, texts[0]);
    return run->failed ? failure() : replace_method(run, texts);
}

static void translate_character(ct_run *run, ct_value table, ct_value character) {
    const char *at = character.as.bytes;
    ct_value found = ct_item(run, table, ct_integer(utf8_next(&at)));
    if (is_undefined(found))
        write_string(run, character);
    else if (is_string(found))
        write_string(run, found);
    else if (is_integer(found) && is_character(found.as.integer))
        ct_write_code_point(run, (int32_t)found.as.integer);
    else if (!is_none(found))
        ct_fail(run, "translate: the table must give a string, a code point or none");
}

static ct_value translate(ct_run *run, const ct_value *args) {
    ct_value text = args[0], table = args[1];
    if (size_of(text) > 0 && !ct_is_mapping(table) && !ct_is_list(table) && !is_string(table))
        return ct_fail_type(run, "the table for translate", "a mapping", table);
    /* The byte that each ASCII character has become, where it was one byte without marks. */
    char known[UINT8_MAX + 1] = {0};
    const char *at = text.as.bytes, *end = end_of(text);
    spend(run, size_of(text));
    while (at < end && spend(run, 6) && output_reserve(run, (size_t)(end - at)) && !run->failed) {
        char *target = run->output.top;
        while (at < end && known[(uint8_t)*at])
            *target++ = known[(uint8_t)*at++];
        run->output.top = target;
        if (at == end)
            break;
        size_t start = output_size(run), size = utf8_size(*at);
        translate_character(run, table, substring(text, at, at + size));
        if (size == 1 && output_size(run) == start + 1 && !is_marked(text) &&
            run->output.marked <= start)
            known[(uint8_t)*at] = run->output.start[start];
        at += size;
    }
    return with_flags(ct_written(), text.head & STRING_SAFE);
}

static ct_value table_from_mapping(ct_run *run, ct_value mapping) {
    if (!ct_is_mapping(mapping))
        return ct_fail_type(run, "a lone argument of maketrans", "a mapping", mapping);
    ct_entries entries = ct_entries_of(run, mapping);
    ct_value table = ct_map(run);
    for (size_t i = 0; i < entries.count && !run->failed && spend(run, 8); i++) {
        ct_value key = entries.values[i].key;
        if (is_string(key) && string_length(run, key) == 1)
            key = ct_integer(utf8_next(&key.as.bytes));
        if (!is_integer(key))
            return ct_fail(run, "maketrans: each key must be one character or a code point");
        ct_put(run, table, key, entries.values[i].value);
    }
    return table;
}

static ct_value make_table(ct_run *run, const ct_value *args) {
    ct_value from = args[1], to = args[2], dropped = is_absent(args[3]) ? LITERAL("") : args[3];
    if (is_absent(to))
        return table_from_mapping(run, from);
    if (!expect_string(run, from, "each argument") || !expect_string(run, to, "each argument") ||
        !expect_string(run, dropped, "each argument"))
        return failure();
    if (string_length(run, from) != string_length(run, to))
        return ct_fail(run, "maketrans: the first two strings must be of equal length");
    ct_value table = ct_map(run);
    const char *target = to.as.bytes;
    for (const char *at = from.as.bytes; at < end_of(from) && !run->failed && spend(run, 8);)
        ct_put(run, table, ct_integer(utf8_next(&at)), ct_integer(utf8_next(&target)));
    for (const char *at = dropped.as.bytes; at < end_of(dropped) && !run->failed && spend(run, 8);)
        ct_put(run, table, ct_integer(utf8_next(&at)), ct_none());
    return table;
}

static const ct_intrinsic rows[] = {
    {METHOD("replace", "text, old, new, count=-1, /", replace_method,
            "Replaces each match, or the first so many.")},
    {METHOD("translate", "text, table, /", translate,
            "Replaces or drops characters by a table of code points.")},
    {METHOD("maketrans", "text, from, to?, dropped?, /", make_table, "A table for translate.")},
    {FILTER("replace", "s, old, new, count=none", replace_filter,
            "Replaces each match, or the first so many.")},
};
DEFINE_TABLE(ct_replace_table, rows);
