/* Writes values as JSON. */
#include "runtime/json.h"

#include <math.h>

#include "runtime/access.h"
#include "runtime/number.h"
#include "runtime/scan.h"
#include "runtime/sort.h"
#include "runtime/unicode.h"

enum {
    SHORT_STRING = 32,     /* most likely needs no escape */
    LONGEST_STRETCH = 1024 /* that is escaped at once, so that little room is held in reserve */
};

typedef struct Writer {
    ct_run *run;
    const JsonStyle *style;
    unsigned stops;
    size_t level;
} Writer;

static bool write_json(Writer *writer, ct_value value);

static void write_unit(ct_run *run, int32_t unit) {
    static const char hex[] = "0123456789abcdef";
    char escape[] = {'\\',          'u', hex[unit >> 12], hex[unit >> 8 & 15], hex[unit >> 4 & 15],
                     hex[unit & 15]};
    write_bytes(run, escape, sizeof escape);
}

static void write_units(ct_run *run, int32_t code) {
    if (code < 0x10000) {
        write_unit(run, code);
    } else {
        write_unit(run, 0xd800 + ((code - 0x10000) >> 10));
        write_unit(run, 0xdc00 + (code & 0x3ff));
    }
}

static void write_escaped(const Writer *writer, const char *at, const char *end) {
    ct_run *run = writer->run;
    while (at < end) {
        size_t size = end - at < LONGEST_STRETCH ? (size_t)(end - at) : LONGEST_STRETCH;
        if (!output_reserve(run, 2 * size))
            return;
        const char *start = run->output.top, *stop = at + size;
        size_t copied = ct_copy_json(&run->output.top, at, size, writer->stops);
        at += copied;
        if (!spend(run, 3 * ((size_t)(run->output.top - start) - copied)))
            return;
        /* In most scripts one such character follows another. */
        for (bool more = at < stop; more && spend(run, 3);
             more = at < stop && *at & 0x80 && writer->stops & JSON_STOP_WIDE)
            write_units(run, utf8_next(&at));
    }
}

/* Each character, escaped or not, stays in the views that it was in. */
static bool write_marked(Writer *writer, ct_value string) {
    ct_run *run = writer->run;
    write_byte(run, '"');
    for (const char *at = string.as.bytes, *end = end_of(string);;) {
        const char *special = at + ct_scan_json(at, (size_t)(end - at), writer->stops);
        write_string(run, substring(string, at, special));
        if (special == end || !spend(run, 8))
            return write_byte(run, '"');
        size_t start = output_size(run);
        at = special;
        utf8_next(&at);
        write_escaped(writer, special, at);
        hide_like(run, start, substring(string, special, at));
    }
}

static inline bool write_quoted(Writer *writer, ct_value string) {
    ct_run *run = writer->run;
    size_t size = size_of(string);
    if (UNLIKELY(is_marked(string)))
        return write_marked(writer, string);
    write_byte(run, '"');
    if (size <= SHORT_STRING && ct_scan_json(string.as.bytes, size, writer->stops) == size)
        write_bytes(run, string.as.bytes, size);
    else
        write_escaped(writer, string.as.bytes, end_of(string));
    return write_byte(run, '"');
}

static bool write_as_text(Writer *writer, ct_value value) {
    ct_value text = ct_to_string(writer->run, value);
    return !ct_failed(text) && write_quoted(writer, text);
}

static bool write_key(Writer *writer, ct_value key) {
    if (is_string(key))
        return write_quoted(writer, key);
    if (!is_number(key) && !is_none(key))
        return writer->style->lenient
                   ? write_as_text(writer, key)
                   : !ct_failed(
                         ct_fail(writer->run, "a %s cannot be a key in JSON", ct_type_name(key)));
    return write_byte(writer->run, '"') && write_json(writer, key) && write_byte(writer->run, '"');
}

static inline void write_break(Writer *writer) {
    if (!is_string(writer->style->indent))
        return;
    write_byte(writer->run, '\n');
    for (size_t i = 0; i < writer->level && spend(writer->run, 1); i++)
        write_string(writer->run, writer->style->indent);
}

static inline void begin_member(Writer *writer, size_t position) {
    if (position > 0)
        write_string(writer->run, writer->style->item_separator);
    write_break(writer);
}

static size_t write_items(Writer *writer, ct_value list) {
    ct_items items = ct_items_of(writer->run, list);
    for (size_t i = 0; i < items.count && spend(writer->run, 4); i++) {
        begin_member(writer, i);
        write_json(writer, items.values[i]);
    }
    return items.count;
}

static size_t write_entries(Writer *writer, ct_value mapping) {
    ct_run *run = writer->run;
    ct_entries entries = ct_entries_of(run, mapping);
    if (writer->style->sort_keys && entries.count > 1) {
        ct_entry *sorted = allocate_array(run, entries.count, sizeof *sorted);
        if (!sorted)
            return 0;
        memcpy(sorted, entries.values, entries.count * sizeof *sorted);
        ct_sort_entries(run, sorted, entries.count, false);
        entries.values = sorted;
    }
    for (size_t i = 0; i < entries.count && spend(run, 8); i++) {
        begin_member(writer, i);
        write_key(writer, entries.values[i].key);
        write_string(run, writer->style->key_separator);
        write_json(writer, entries.values[i].value);
    }
    return entries.count;
}

static bool write_container(Writer *writer, ct_value container, bool is_mapping) {
    ct_run *run = writer->run;
    if (!nest(run))
        return false;
    write_byte(run, is_mapping ? '{' : '[');
    writer->level++;
    size_t count = is_mapping ? write_entries(writer, container) : write_items(writer, container);
    writer->level--;
    unnest(run);
    if (count)
        write_break(writer);
    return write_byte(run, is_mapping ? '}' : ']');
}

static bool write_json(Writer *writer, ct_value value) {
    ct_run *run = writer->run;
    switch (ct_type_of(value)) {
    case CT_STRING:
        return write_quoted(writer, value);
    case CT_NONE:
        return write_text(run, "null");
    case CT_BOOLEAN:
        return write_text(run, value.as.integer ? "true" : "false");
    case CT_INTEGER:
        return write_integer(run, value.as.integer);
    case CT_BIG_INTEGER:
        return write_bytes(run, value.as.bytes, size_of(value));
    case CT_FLOAT:
        if (isfinite(value.as.real))
            return ct_write_real(run, value.as.real);
        return write_text(run, isnan(value.as.real) ? "NaN"
                               : value.as.real > 0  ? "Infinity"
                                                    : "-Infinity");
    case CT_UNDEFINED:
        if (writer->style->lenient)
            return permit_undefined(run, value) && write_text(run, "null");
        return !ct_failed(ct_fail_undefined(run, value));
    default:
        break;
    }
    if (ct_make_scalar(run, &value))
        return write_json(writer, value);
    bool is_mapping = ct_is_mapping(value);
    if (is_mapping || (ct_is_list(value) && !ct_is_range(value)))
        return write_container(writer, value, is_mapping);
    if (writer->style->lenient)
        return is_view(value) ? write_container(writer, value, false)
                              : write_as_text(writer, value);
    ct_fail(run, "this %s has no form in JSON%s", ct_type_name(value),
            ct_is_iterable(value) ? "; put '| list' first" : "");
    return false;
}

bool ct_write_json(ct_run *run, ct_value value, const JsonStyle *style) {
    unsigned stops = (style->ascii ? JSON_STOP_WIDE : 0) | (style->html_safe ? JSON_STOP_HTML : 0);
    return write_json(&(Writer){run, style, stops, 0}, value) && !run->failed;
}

bool ct_write_compact_json(ct_run *run, ct_value value) {
    JsonStyle style = {.item_separator = LITERAL(","), .key_separator = LITERAL(":")};
    return ct_write_json(run, value, &style);
}

ct_value ct_to_json(ct_run *run, ct_value value) {
    size_t start = output_size(run);
    ct_write_compact_json(run, value);
    return ct_capture(run, start, 0);
}
