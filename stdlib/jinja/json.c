/* `tojson`, as each dialect has it, and `fromjson`. */
#include "runtime/json.h"
#include "stdlib/jinja/pairs.h"
#include "stdlib/library.h"

static ct_value spaces(ct_run *run, int64_t count) {
    size_t start = output_size(run);
    ct_write_repeated(run, LITERAL(" "), count > 0 ? (uint64_t)count : 0);
    return ct_capture(run, start, STRING_ASCII);
}

/* The style that Python's json.dumps has for this indent. It never looks at a string's. */
ALWAYS_INLINE JsonStyle default_style(ct_run *run, ct_value value, ct_value indent) {
    JsonStyle style = {.item_separator = LITERAL(", "), .key_separator = LITERAL(": ")};
    if (is_none(indent) || is_string(value))
        return style;
    style.item_separator = LITERAL(",");
    if (is_integer(indent))
        style.indent = spaces(run, indent.as.integer);
    else if (is_string(indent))
        style.indent = indent;
    else
        ct_fail_type(run, "tojson: indent", "an integer, a string or none", indent);
    return style;
}

static ct_value write_json(ct_run *run, ct_value value, const JsonStyle *style, uint64_t flags) {
    return !run->failed && ct_write_json(run, value, style) ? with_flags(ct_written(), flags)
                                                            : failure();
}

/* The result counts as safe, so even the indent must not hold markup. */
static ct_value without_markup(ct_run *run, ct_value indent) {
    size_t start = output_size(run);
    for (const char *at = indent.as.bytes; at < end_of(indent) && spend(run, 1); at++) {
        if (*at && strchr("<>&'", *at))
            ct_write_format(run, "\\u%04x", *at);
        else
            write_byte(run, *at);
    }
    return ct_capture(run, start, 0);
}

static ct_value tojson_for_html(ct_run *run, const ct_value *args) {
    JsonStyle style =
        default_style(run, args[0], is_string(args[1]) ? without_markup(run, args[1]) : args[1]);
    style.sort_keys = style.ascii = style.html_safe = true;
    return write_json(run, args[0], &style, STRING_SAFE);
}

static ct_value tojson_for_chat(ct_run *run, const ct_value *args) {
    JsonStyle style = default_style(run, args[0], args[2]);
    style.ascii = ct_truth(run, args[1]);
    style.sort_keys = ct_truth(run, args[4]);
    if (!is_none(args[3])) {
        ct_entry separators;
        if (!ct_unpack_pair(run, args[3], "tojson: separators", &separators))
            return failure();
        if (!is_string(separators.key) || !is_string(separators.value))
            return ct_fail(run, "tojson: both separators must be strings");
        style.item_separator = separators.key;
        style.key_separator = separators.value;
    }
    return write_json(run, args[0], &style, 0);
}

static ct_value tojson_for_prompts(ct_run *run, const ct_value *args) {
    JsonStyle style = default_style(run, args[0], args[1]);
    return write_json(run, args[0], &style, 0);
}

static ct_value filter_fromjson(ct_run *run, const ct_value *args) {
    if (!ct_expect_string(run, args[0], "the value"))
        return failure();
    size_t stop;
    ct_value value = ct_read_json(run, ct_text_of(args[0]), &stop);
    if (ct_failed(value) && run->failure.error.kind == CT_ERROR_DATA) {
        Place place = ct_advance_place((Place){1, 1}, args[0].as.bytes, args[0].as.bytes + stop);
        ct_error_append(run, " (line %u, column %u of the text given to fromjson)", place.line,
                        place.column);
    }
    return value;
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "tojson", "value, indent=none", tojson_for_html,
         "JSON with sorted keys, in ASCII, and safe inside HTML."),
     .dialects = IN_DIALECT(CT_DIALECT_JINJA)},
    {ROW(CT_FILTER, "tojson",
         "value, ensure_ascii=false, indent=none, separators=none, sort_keys=false",
         tojson_for_chat, "JSON, as Python's json.dumps writes it with these arguments."),
     .dialects = IN_DIALECT(CT_DIALECT_CHAT)},
    {ROW(CT_FILTER, "tojson", "value, indent=none", tojson_for_prompts,
         "JSON with keys in their own order, and only the escapes that JSON needs."),
     .dialects = IN_DIALECT(CT_DIALECT_AGENT) | IN_DIALECT(CT_DIALECT_SPELL) |
                 IN_DIALECT(CT_DIALECT_GRAPH)},
    {ROW(CT_FILTER, "fromjson", "value", filter_fromjson, "The value that a JSON text stands for."),
     .dialects = IN_DIALECT(CT_DIALECT_AGENT) | IN_DIALECT(CT_DIALECT_SPELL)},
};
DEFINE_TABLE(ct_json_table, rows);
