/* What a raw value means. The format does not show whether `12` is a number, so the schema decides.
 */
#include "ext/chat/format/parser.h"
#include "runtime/json.h"

enum {
    LONGEST_CONSTANT = 16, /* more than any of true, false and null, with white space around it */
    DEEPEST_ELEMENT = 32
};

/* The types that a value which starts with this byte can have, if it is no string. */
static unsigned types_starting(const Format *format, char byte) {
    if (byte == '{')
        return JSON_OBJECT;
    if (byte == '[' || byte == '(')
        return JSON_ARRAY;
    if (byte == '-' || byte == '+' || is_ascii_digit(byte))
        return JSON_NUMBER;
    bool starts_element = (size_of(format->item.head) && byte == *format->item.head.as.bytes) ||
                          (size_of(format->member.head) && byte == *format->member.head.as.bytes);
    return starts_element ? JSON_ARRAY | JSON_OBJECT : 0;
}

bool ct_is_surely_string(const Format *format, unsigned types, ct_value start) {
    if (types == JSON_STRING)
        return true;
    const char *end = size_of(start) > LONGEST_HOLE ? start.as.bytes + LONGEST_HOLE : end_of(start);
    while (end < end_of(start) && is_continuation(*end))
        end++;
    ct_value text = trimmed(up_to(start, end));
    if (size_of(text) <= LONGEST_CONSTANT)
        return false;
    /* A string in quotes is read as the value that it spells, unless the schema wants a string. */
    if (*text.as.bytes == '"' || *text.as.bytes == '\'')
        return types != JSON_ANY && (types & JSON_STRING) != 0;
    unsigned possible = types_starting(format, *text.as.bytes);
    return types & JSON_STRING ? !(types & possible) : !possible;
}

ct_value ct_unescape_raw(const ct_parser *parser, ct_value raw) {
    /* The ampersand comes last, so that nothing is unescaped twice. */
    static const char *const entities[][2] = {{"&lt;", "<"},   {"&gt;", ">"},  {"&quot;", "\""},
                                              {"&#34;", "\""}, {"&#39;", "'"}, {"&#x27;", "'"},
                                              {"&apos;", "'"}, {"&amp;", "&"}};
    for (size_t i = 0; parser->format.has_entities && i < COUNT_OF(entities); i++) {
        ct_value entity = make_string(entities[i][0], strlen(entities[i][0]), 0);
        if (find_text(raw, entity))
            raw = ct_replace_text(parser->run, raw, entity, make_string(entities[i][1], 1, 0));
    }
    return raw;
}

/* ---- Containers that are written as elements ---- */

static ct_value json_of(const ct_parser *parser, Schema schema, unsigned types, ct_value raw,
                        int depth);

/* Takes one element off a scan, and gives its text; undefined if none starts there. */
static ct_value take_element(const ArgumentForm *form, Scan *scan) {
    scan->key = ct_undefined();
    skip_layout(scan);
    if (ct_match(scan, form->head) != MATCH_YES)
        return ct_undefined();
    const char *start = scan->at;
    for (size_t nesting = 0; scan->at < scan->end;) {
        const char *end = scan->at;
        bool may_be_tag = *end == *form->closer.as.bytes || *end == *form->head.as.bytes;
        if (may_be_tag && ct_match(scan, form->closer) == MATCH_YES) {
            if (nesting-- == 0)
                return make_string(start, (size_t)(end - start), 0);
        } else if (may_be_tag && ct_match(scan, form->head) == MATCH_YES) {
            nesting++;
        } else {
            scan->at++;
        }
    }
    return ct_undefined();
}

/* Undefined unless the text is nothing but elements of that form. */
static ct_value json_of_elements(const ct_parser *parser, Schema schema, bool is_array,
                                 ct_value raw, int depth) {
    ct_run *run = parser->run;
    const ArgumentForm *form = is_array ? &parser->format.item : &parser->format.member;
    GrowingText json = {0};
    raw = trimmed(raw);
    Scan scan = {.at = raw.as.bytes, .end = end_of(raw), .is_last = true};
    if (size_of(form->head) == 0 || depth > DEEPEST_ELEMENT)
        return ct_undefined();
    add_text(run, &json, is_array ? LITERAL("[") : LITERAL("{"));
    for (size_t count = 0; scan.at < scan.end && !run->failed; count++) {
        ct_value text = take_element(form, &scan);
        if (!is_string(text))
            return ct_undefined();
        Schema inner =
            is_array ? ct_item_schema(run, schema, count) : ct_member_schema(run, schema, scan.key);
        unsigned types = ct_schema_types(run, inner);
        if (count)
            add_text(run, &json, LITERAL(", "));
        if (!is_array) {
            ct_add_quoted(run, &json, scan.key);
            add_text(run, &json, LITERAL(": "));
        }
        add_text(run, &json, json_of(parser, inner, types ? types : JSON_ANY, text, depth + 1));
    }
    add_text(run, &json, is_array ? LITERAL("]") : LITERAL("}"));
    return grown_string(&json);
}

/* ---- Any value ---- */

/* Models also write a list or a mapping as the inside of a JSON string, or as all of one. */
static ct_value decode_container(const ct_parser *parser, ct_value raw) {
    ct_run *run = parser->run;
    if (*trimmed(raw).as.bytes != '"')
        raw = JOIN(run, LITERAL("\""), trimmed(raw), LITERAL("\""));
    ct_value string = ct_notation_as_json(parser, raw, JSON_ANY);
    ct_value text =
        is_string(string) ? ct_read_json(run, ct_text_of(string), &(size_t){0}) : string;
    if (is_blank(text) || !strchr("[{", *trimmed(text).as.bytes))
        return ct_undefined();
    return ct_notation_as_json(parser, text, JSON_ANY);
}

/* The JSON that a raw value spells, other than as plain text; or else undefined. */
static ct_value spelled_json(const ct_parser *parser, Schema schema, unsigned types, ct_value raw,
                             int depth) {
    ct_value json = ct_undefined();
    if (is_blank(raw) && types & JSON_STRING)
        return json;
    /* Text that is all elements is read once: as a list if it starts like one. */
    Scan start = {.at = trimmed(raw).as.bytes, .end = end_of(raw), .is_last = true};
    bool is_list = types & JSON_ARRAY && size_of(parser->format.item.head) &&
                   (is_blank(raw) || ct_match(&start, parser->format.item.head) == MATCH_YES);
    if (is_list || types & JSON_OBJECT)
        json = json_of_elements(parser, schema, is_list, raw, depth);
    if (is_string(json))
        return json;
    json = ct_notation_as_json(parser, ct_unescape_raw(parser, raw), types);
    bool needs_container = !(types & JSON_STRING) && types & (JSON_ARRAY | JSON_OBJECT);
    if (!needs_container || is_blank(raw) || (is_string(json) && *json.as.bytes != '"'))
        return json;
    ct_value container = decode_container(parser, raw);
    return is_string(container) ? container : json;
}

/* Whether JSON that a raw value spells is meant, where the value could also be a string. */
static bool is_meant(const ct_parser *parser, Schema schema, unsigned types, ct_value raw,
                     ct_value json) {
    /* Without a schema, text in single quotes or round brackets is more likely prose than Python.
     */
    if (types == JSON_ANY)
        return !strchr("'(", *trimmed(raw).as.bytes);
    if (*json.as.bytes == '"')
        return false;
    ct_value value = ct_read_json(parser->run, ct_text_of(json), &(size_t){0});
    return !ct_failed(value) && ct_json_type(value) & types &&
           (is_none(value) || ct_schema_allows(parser->run, schema, value));
}

static ct_value json_of(const ct_parser *parser, Schema schema, unsigned types, ct_value raw,
                        int depth) {
    ct_value json = ct_is_surely_string(&parser->format, types, raw)
                        ? ct_undefined()
                        : spelled_json(parser, schema, types, raw, depth);
    if (is_string(json) && size_of(json) &&
        (!(types & JSON_STRING) || is_meant(parser, schema, types, raw, json)))
        return json;
    GrowingText text = {0};
    ct_add_quoted(parser->run, &text, ct_unescape_raw(parser, raw));
    return grown_string(&text);
}

ct_value ct_json_of_raw(const ct_parser *parser, Schema schema, unsigned types, ct_value raw) {
    return json_of(parser, schema, types, raw, 0);
}
