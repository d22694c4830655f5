/* Reading arguments that are written one by one, each with its key. */
#include "ext/chat/format/parser.h"
#include "ext/chat/tools.h"

typedef enum Type {
    TYPE_STRING = 1 << 0,
    TYPE_NUMBER = 1 << 1,
    TYPE_BOOLEAN = 1 << 2,
    TYPE_NULL = 1 << 3,
    TYPE_ARRAY = 1 << 4,
    TYPE_OBJECT = 1 << 5,
} Type;

enum {
    DEEPEST_SCHEMA = 4,
    LONGEST_CONSTANT = 16 /* more than any of true, false and null, with white space around it */
};

/* ---- Types ---- */

static unsigned type_named(ct_value name) {
    static const char *const names[] = {"string", "number", "boolean", "null", "array", "object"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (string_is(name, names[i]))
            return 1U << i;
    return string_is(name, "integer") ? TYPE_NUMBER : 0;
}

/* The types that a schema allows, as bits; 0 if it does not say. */
static unsigned types_in(ct_run *run, ct_value root, ct_value schema, int depth) {
    static const char *const lists[] = {"type", "anyOf", "oneOf", "allOf", "enum"};
    if (!ct_is_mapping(schema) || depth > DEEPEST_SCHEMA)
        return 0;
    unsigned types = type_named(ct_get(run, schema, "type"));
    for (size_t i = 0; i < COUNT_OF(lists) && !types; i++) {
        ct_items items = ct_items_at(run, schema, lists[i]);
        for (size_t j = 0; j < items.count && spend(run, 4); j++)
            types |= i == 0                       ? type_named(items.values[j])
                     : i + 1 < COUNT_OF(lists)    ? types_in(run, root, items.values[j], depth + 1)
                     : is_string(items.values[j]) ? TYPE_STRING
                                                  : TYPE_NUMBER | TYPE_BOOLEAN | TYPE_NULL;
    }
    ct_value reference = ct_string_at(run, schema, "$ref");
    if (!types && size_of(reference))
        return types_in(run, root, ct_follow_reference(run, root, reference), depth + 1);
    return types && ct_truth(run, ct_get(run, schema, "nullable")) ? types | TYPE_NULL : types;
}

static Type type_starting(char byte) {
    return byte == '"' || byte == '\''           ? TYPE_STRING
           : byte == '{'                         ? TYPE_OBJECT
           : byte == '[' || byte == '('          ? TYPE_ARRAY
           : byte == '-' || is_ascii_digit(byte) ? TYPE_NUMBER
           : byte == 'n' || byte == 'N'          ? TYPE_NULL
                                                 : TYPE_BOOLEAN;
}

/* Whether a raw value that starts so can only be a string, whatever follows. */
static bool is_surely_string(unsigned types, ct_value start) {
    if (types == TYPE_STRING)
        return true;
    ct_value text = trimmed(start);
    if (size_of(text) <= LONGEST_CONSTANT)
        return false;
    Type type = type_starting(*text.as.bytes);
    return type == TYPE_NULL || type == TYPE_BOOLEAN ||
           (types & TYPE_STRING && !(types & type & ~TYPE_STRING));
}

/* The JSON that a raw value spells, if it is to be read so; or else undefined. */
static ct_value typed_value(const ct_parser *parser, unsigned types, ct_value raw) {
    ct_value json = is_surely_string(types, raw)
                        ? ct_undefined()
                        : ct_notation_as_json(parser->run, &parser->format, raw);
    if (!is_string(json) || size_of(json) == 0)
        return ct_undefined();
    /* Without a schema, text in single quotes or round brackets is more likely prose than Python.
     */
    if (!types)
        return strchr("'(", *trimmed(raw).as.bytes) ? ct_undefined() : json;
    return !(types & TYPE_STRING) || types & type_starting(*json.as.bytes) & ~TYPE_STRING
               ? json
               : ct_undefined();
}

/* ---- Values ---- */

static Verdict match_argument(const ct_parser *parser, Scan *scan, const ArgumentForm **form) {
    const Format *format = &parser->format;
    Scan ahead = *scan;
    ahead.key = ct_undefined();
    Verdict match = parser->progress.call.member_count ? ct_match(&ahead, format->between_arguments)
                                                       : MATCH_YES;
    if (match != MATCH_YES)
        return match;
    *form = &format->string_argument;
    match = size_of((*form)->head) ? ct_match(&ahead, (*form)->head) : MATCH_NO;
    if (match == MATCH_NO)
        match = ct_match(&ahead, (*form = &format->argument)->head);
    if (match == MATCH_YES)
        *scan = ahead;
    return match;
}

/* A raw value ends at the first closer that the rest of the call can follow. */
static Verdict match_value_end(const ct_parser *parser, Scan *scan) {
    const OpenedCall *call = &parser->progress.call;
    scan->key = call->key;
    Verdict match = ct_match(scan, call->argument->closer);
    if (match != MATCH_YES)
        return match;
    Scan ahead = *scan;
    match = ct_match_foot(parser, &ahead, false);
    ahead = *scan;
    return match == MATCH_NO ? match_argument(parser, &ahead, &(const ArgumentForm *){0}) : match;
}

/* Writes a string's text up to a position, with the quote that opens it. */
static void write_raw(ct_parser *parser, ct_value value) {
    OpenedCall *call = &parser->progress.call;
    if (!call->is_string)
        add_json(parser, LITERAL("\""));
    call->is_string = true;
    if (size_of(value) > call->value_written) {
        ct_add_escaped(parser->run, &current_call(parser)->arguments,
                       from(value, value.as.bytes + call->value_written));
        call->value_written = size_of(value);
    }
}

static bool end_raw_value(ct_parser *parser, const Scan *after) {
    const OpenedCall *call = &parser->progress.call;
    ct_value value = input_from(parser, call->value_start), padding = call->argument->right_padding;
    if (size_of(call->argument->closer) && size_of(value) >= size_of(padding) &&
        same_string(from(value, end_of(value) - size_of(padding)), padding))
        value = up_to(value, end_of(value) - size_of(padding));
    ct_value json =
        call->is_string ? ct_undefined() : typed_value(parser, call->value_types, value);
    if (!is_string(json))
        write_raw(parser, value);
    add_json(parser, is_string(json) ? json : LITERAL("\""));
    return advance(parser, after, ct_read_argument_list);
}

/* Lets a long string flow, all but what may turn out to be padding. */
static void write_raw_so_far(ct_parser *parser) {
    const OpenedCall *call = &parser->progress.call;
    ct_value value = input_from(parser, call->value_start);
    size_t held = size_of(call->argument->right_padding);
    const char *end = end_of(value);
    while (held-- && end > value.as.bytes && is_layout(end[-1]))
        end--;
    const char *start_end =
        end - value.as.bytes > LONGEST_HOLE ? value.as.bytes + LONGEST_HOLE : end;
    while (start_end < end && is_continuation(*start_end))
        start_end++;
    if (call->is_string || is_surely_string(call->value_types, up_to(value, start_end)))
        write_raw(parser, up_to(value, end));
}

/* The byte at which a raw value's end may start; 0 if that may be any. */
static char first_of_end(const ct_parser *parser) {
    const ArgumentForm *form = parser->progress.call.argument;
    ct_value text = size_of(form->closer) ? form->closer : form->right_padding;
    return size_of(text) && !is_hole(*text.as.bytes) ? *text.as.bytes : (char)0;
}

static bool read_raw_value(ct_parser *parser) {
    char first = first_of_end(parser);
    Scan scan = scan_of(parser), after;
    Verdict match = MATCH_NO;
    for (; match == MATCH_NO; utf8_next(&scan.at)) {
        const char *found = first ? memchr(scan.at, first, (size_t)(scan.end - scan.at)) : scan.at;
        scan.at = found ? found : scan.end;
        after = scan;
        match = match_value_end(parser, &after);
        if (match != MATCH_NO || scan.at == scan.end)
            break;
    }
    advance(parser, &scan, read_raw_value);
    if (match == MATCH_YES)
        return end_raw_value(parser, &after);
    if (scan.is_last)
        return ct_refuse_call(parser, &scan, "a value has no end");
    write_raw_so_far(parser);
    return false;
}

static bool read_padding(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    ct_value padding = call->argument->left_padding;
    size_t left = (size_t)(scan.end - scan.at);
    if (left < size_of(padding) && !scan.is_last)
        return false;
    if (left >= size_of(padding) && same_bytes(scan.at, padding.as.bytes, size_of(padding)))
        scan.at += size_of(padding);
    advance(parser, &scan, read_raw_value);
    call->value_start = parser->progress.position;
    call->value_written = 0;
    call->is_string = false;
    return true;
}

static bool read_closer(ct_parser *parser) {
    Scan scan = scan_of(parser);
    scan.key = parser->progress.call.key;
    Verdict match = ct_match(&scan, parser->progress.call.argument->closer);
    return match == MATCH_YES
               ? advance(parser, &scan, ct_read_argument_list)
               : match == MATCH_NO && ct_refuse_call(parser, &scan, "a value is not closed");
}

static bool read_quoted_value(ct_parser *parser) {
    Scan scan = scan_of(parser);
    Verdict match = ct_read_notation(parser->run, &parser->format, &parser->progress.call.notation,
                                     &scan, &current_call(parser)->arguments);
    if (match == MATCH_NO)
        return ct_refuse_call(parser, &scan, "a value cannot be read");
    advance(parser, &scan, match == MATCH_YES ? read_closer : read_quoted_value);
    return match == MATCH_YES;
}

/* ---- The list ---- */

static bool start_value(ct_parser *parser, const Scan *scan, const ArgumentForm *form) {
    ct_run *run = parser->run;
    OpenedCall *call = &parser->progress.call;
    add_json(parser, call->member_count++ ? LITERAL(", \"") : LITERAL("{\""));
    ct_add_escaped(run, &current_call(parser)->arguments, scan->key);
    add_json(parser, LITERAL("\": "));
    call->key = scan->key;
    call->argument = form;
    if (size_of(parser->format.open_quote)) {
        start_notation(&call->notation);
        return advance(parser, scan, read_quoted_value);
    }
    ct_value root = ct_item(run, parser->tools, current_call(parser)->name),
             properties = ct_get(run, root, "properties");
    if (size_of(parser->format.string_argument.head))
        call->value_types =
            form == &parser->format.string_argument ? TYPE_STRING : ~(unsigned)TYPE_STRING;
    else
        call->value_types = ct_is_mapping(properties)
                                ? types_in(run, root, ct_item(run, properties, scan->key), 0)
                                : 0;
    return advance(parser, scan, read_padding);
}

bool ct_read_argument_list(ct_parser *parser) {
    const ArgumentForm *form = NULL;
    Scan scan = scan_of(parser);
    Verdict match = ct_match_foot(parser, &scan, false);
    if (match == MATCH_YES) {
        add_json(parser, parser->progress.call.member_count ? LITERAL("}") : LITERAL("{}"));
        return ct_close_call(parser, &scan);
    }
    scan = scan_of(parser);
    if (match == MATCH_NO)
        match = match_argument(parser, &scan, &form);
    return match == MATCH_YES
               ? start_value(parser, &scan, form)
               : match == MATCH_NO &&
                     ct_refuse_call(parser, &scan, "an argument or the call's end was expected");
}
