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
    uint64_t plain_flag; /* a string that has it needs no escape in this style */
    size_t level;
    bool is_simple; /* the separators have no marks, and are one or two bytes each */
    char colon[2], comma[2];
    size_t spaces; /* in the indent, if it has nothing else; or else 0 */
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

ALWAYS_INLINE bool write_plain(ct_run *run, ct_value string) {
    size_t size = size_of(string);
    if (!output_reserve(run, size + 2))
        return false;
    char *target = run->output.top;
    run->output.top = target + size + 2;
    target[0] = target[size + 1] = '"';
    copy_bytes(target + 1, string.as.bytes, size);
    return true;
}

NEVER_INLINE bool write_scanned(Writer *writer, ct_value string) {
    ct_run *run = writer->run;
    size_t size = size_of(string);
    if (UNLIKELY(is_marked(string)))
        return write_marked(writer, string);
    if (size <= SHORT_STRING && ct_scan_json(string.as.bytes, size, writer->stops) == size)
        return write_plain(run, string);
    write_byte(run, '"');
    write_escaped(writer, string.as.bytes, end_of(string));
    return write_byte(run, '"');
}

ALWAYS_INLINE bool write_quoted(Writer *writer, ct_value string) {
    return string.head & writer->plain_flag ? write_plain(writer->run, string)
                                            : write_scanned(writer, string);
}

static bool write_as_text(Writer *writer, ct_value value) {
    ct_value text = ct_to_string(writer->run, value);
    return !ct_failed(text) && write_scanned(writer, text);
}

static bool write_other_key(Writer *writer, ct_value key) {
    if (is_foreign(key) && is_string(key = ct_host_operation(writer->run, "json", &key, 1)))
        return write_quoted(writer, key);
    if (!is_number(key) && !is_none(key))
        return writer->style->lenient
                   ? write_as_text(writer, key)
                   : !ct_failed(
                         ct_fail(writer->run, "a %s cannot be a key in JSON", ct_type_name(key)));
    return write_byte(writer->run, '"') && write_json(writer, key) && write_byte(writer->run, '"');
}

NEVER_INLINE void write_indent(Writer *writer) {
    ct_run *run = writer->run;
    size_t width = writer->spaces * writer->level;
    if (writer->spaces && width < OUTPUT_SLACK && output_reserve(run, width + 1)) {
        char *target = run->output.top;
        run->output.top = target + 1 + width;
        *target = '\n';
        memset(target + 1, ' ', OUTPUT_SLACK - 1);
        return;
    }
    write_byte(run, '\n');
    for (size_t i = 0; i < writer->level && spend(run, 1); i++)
        write_string(run, writer->style->indent);
}

ALWAYS_INLINE void write_break(Writer *writer) {
    if (is_string(writer->style->indent))
        write_indent(writer);
}

ALWAYS_INLINE void write_separator(const Writer *writer, ct_value separator, const char pair[2]) {
    ct_run *run = writer->run;
    if (UNLIKELY(!writer->is_simple || output_room(run) < 2)) {
        ct_write_value(run, separator);
        return;
    }
    char *target = run->output.top;
    run->output.top = target + size_of(separator);
    memcpy(target, pair, 2);
}

ALWAYS_INLINE void begin_member(Writer *writer, size_t position) {
    if (position > 0)
        write_separator(writer, writer->style->item_separator, writer->comma);
    write_break(writer);
}

ALWAYS_INLINE void write_member(Writer *writer, ct_value value) {
    if (is_string(value))
        write_quoted(writer, value);
    else
        write_json(writer, value);
}

static size_t write_items(Writer *writer, ct_value list) {
    ct_items items = ct_items_of(writer->run, list);
    for (size_t i = 0; i < items.count && spend(writer->run, 4); i++) {
        begin_member(writer, i);
        write_member(writer, items.values[i]);
    }
    return items.count;
}

static size_t write_entries(Writer *writer, ct_value mapping) {
    ct_run *run = writer->run;
    ct_entries entries = entries_of(run, mapping);
    const ct_entry *few[SHORT_RUN], **sorted = NULL;
    if (writer->style->sort_keys && entries.count > 1 &&
        !(sorted = ct_order_entries(run, entries, few)))
        return 0;
    for (size_t i = 0; i < entries.count && spend(run, 8); i++) {
        const ct_entry *entry = sorted ? sorted[i] : &entries.values[i];
        begin_member(writer, i);
        if (is_string(entry->key))
            write_quoted(writer, entry->key);
        else
            write_other_key(writer, entry->key);
        write_separator(writer, writer->style->key_separator, writer->colon);
        write_member(writer, entry->value);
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
    case CT_MAP:
        return write_container(writer, value, true);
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
        if (isnan(value.as.real))
            return write_text(run, "NaN");
        return write_text(run, value.as.real > 0 ? "Infinity" : "-Infinity");
    case CT_UNDEFINED:
        if (writer->style->lenient)
            return permit_undefined(run, value) && write_text(run, "null");
        return !ct_failed(ct_fail_undefined(run, value));
    default:
        break;
    }
    if (is_foreign(value)) {
        value = ct_host_operation(run, "json", &value, 1);
        return !ct_failed(value) && write_json(writer, value);
    }
    if (ct_make_scalar(run, &value))
        return write_json(writer, value);
    bool is_mapping = ct_is_mapping(value);
    if (is_mapping || (ct_is_list(value) && !ct_is_range(value)))
        return write_container(writer, value, is_mapping);
    if (writer->style->lenient)
        return is_mapping_view(value) ? write_container(writer, value, false)
                                      : write_as_text(writer, value);
    ct_fail(run, "this %s has no form in JSON%s", ct_type_name(value),
            ct_is_iterable(value) ? "; put '| list' first" : "");
    return false;
}

static bool copy_separator(ct_value separator, char pair[2]) {
    if (is_marked(separator) || size_of(separator) == 0 || size_of(separator) > 2)
        return false;
    pair[0] = separator.as.bytes[0];
    pair[1] = end_of(separator)[-1];
    return true;
}

static size_t count_spaces(ct_value indent) {
    size_t count = 0;
    while (is_string(indent) && !is_marked(indent) && count < size_of(indent) &&
           count < OUTPUT_SLACK && indent.as.bytes[count] == ' ')
        count++;
    return count == size_of(indent) ? count : 0;
}

bool ct_write_json(ct_run *run, ct_value value, const JsonStyle *style) {
    unsigned stops = (style->ascii ? JSON_STOP_WIDE : 0) | (style->html_safe ? JSON_STOP_HTML : 0);
    Writer writer = {run, style, stops, stops ? STRING_JSON_INERT : STRING_JSON_PLAIN,
                     .spaces = count_spaces(style->indent)};
    writer.is_simple = copy_separator(style->key_separator, writer.colon) &&
                       copy_separator(style->item_separator, writer.comma);
    return write_json(&writer, value) && !run->failed;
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
