/* Finding the end of an argument's raw value, in which nothing is escaped.
 *
 * It ends at the first closer that the rest of the call can follow. If it then holds the opener of
 * another argument, with no closer of its own, the model has left a closer out, and the value ends
 * before that opener. */
#include "ext/chat/format/parser.h"

enum {
    LONGEST_ENTITY = 8 /* as `&#x27;` */
};

static State read_text;

/* ---- Writing the value ---- */

/* Writes a string's text so far, after its key and the quote that opens it. */
static void write_string_so_far(ct_parser *parser, ct_value text) {
    OpenedValue *value = &parser->progress.call.value;
    if (!value->is_flowing) {
        ct_add_key(parser);
        add_json(parser, LITERAL("\""));
    }
    value->is_flowing = true;
    if (size_of(text) <= value->written)
        return;
    ct_value news = from(text, text.as.bytes + value->written);
    ct_add_escaped(parser->run, &current_call(parser)->arguments,
                   value->is_cdata ? news : ct_unescape_raw(parser, news));
    value->written = size_of(text);
}

static bool has_padding(ct_value text, ct_value padding) {
    return size_of(text) >= size_of(padding) &&
           same_string(from(text, end_of(text) - size_of(padding)), padding);
}

/* The value's text ends at `end`, and the list of arguments goes on at `after`. */
static bool end_value(ct_parser *parser, size_t end, const Scan *after) {
    const OpenedValue *value = &parser->progress.call.value;
    ct_value text = input_between(parser, value->start, end), padding = value->form.right_padding;
    if (size_of(value->form.closer) && has_padding(text, padding))
        text = up_to(text, end_of(text) - size_of(padding));
    if (value->may_be_all) {
        ct_add_argument(parser, ct_json_of_raw(parser, schema_of(ct_undefined()), JSON_ANY, text));
    } else if (value->is_flowing || value->types == JSON_STRING) {
        write_string_so_far(parser, text);
        add_json(parser, LITERAL("\""));
    } else {
        ct_add_argument(parser, ct_json_of_raw(parser, value->schema, value->types, text));
    }
    return advance(parser, after, ct_read_argument_list);
}

/* Lets a long string flow. It keeps back what may yet turn out to be padding, another argument, or
 * the start of an escape. */
static void let_flow(ct_parser *parser) {
    const OpenedCall *call = &parser->progress.call;
    const OpenedValue *value = &call->value;
    ct_value text =
        input_between(parser, value->start,
                      call->openers.count ? call->openers.items[0] : parser->progress.position);
    const char *end = end_of(text);
    for (size_t held = size_of(value->form.right_padding);
         held && end > text.as.bytes && is_layout(end[-1]); held--)
        end--;
    for (const char *at = end; parser->format.has_entities && at > text.as.bytes && at[-1] != ';' &&
                               end - at < LONGEST_ENTITY;)
        if (*--at == '&') {
            end = at;
            break;
        }
    text = up_to(text, end);
    if (value->is_flowing ||
        (!value->may_be_all && ct_is_surely_string(&parser->format, value->types, text)))
        write_string_so_far(parser, text);
}

/* ---- Finding its end ---- */

/* An element such as `<city>…</city>` names itself in its closer, so no other can close it. */
static bool is_element(const ArgumentForm *form) {
    return find_text(form->closer, ct_hole(HOLE_KEY)) != NULL;
}

/* Whether the format's markers are distinct enough to show where a closer was left out. */
static bool can_lack_closer(const OpenedValue *value) {
    return !value->is_cdata && ct_is_marker(trimmed(value->form.closer)) &&
           !is_hole(*value->form.head.as.bytes);
}

/* Ends the value at the next opener that had no closer. False if there is none left. */
static bool end_at_opener(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    while (call->next_opener < call->openers.count) {
        size_t position = call->openers.items[call->next_opener++];
        Scan opener = scan_at(parser, position);
        if (position >= call->value.start)
            return end_value(parser, position, &opener);
    }
    call->openers.count = call->next_opener = 0;
    call->ends_are_known = false;
    return false;
}

static Verdict found_end(ct_parser *parser, const Scan *end, const Scan *after) {
    parser->progress.call.ends_are_known = true;
    if (!end_at_opener(parser))
        end_value(parser, position_of(parser, end), after);
    return MATCH_YES;
}

/* Whether the closer before `after` comes again, and the rest of the call then follows. */
static Verdict match_second_closer(const ct_parser *parser, const Scan *scan, Scan *after) {
    const OpenedValue *value = &parser->progress.call.value;
    ct_value text = input_between(parser, value->start, position_of(parser, scan));
    if (!can_lack_closer(value) || !has_padding(text, value->form.right_padding))
        return MATCH_NO;
    Verdict match = ct_match(after, value->form.closer);
    return match == MATCH_YES ? ct_match_rest_of_call(parser, *after) : match;
}

static Verdict look_after_closer(ct_parser *parser, const Scan *scan, Scan after) {
    OpenedCall *call = &parser->progress.call;
    if (call->value.nesting) {
        call->value.nesting--;
        return MATCH_NO;
    }
    Verdict match = ct_match_rest_of_call(parser, after);
    if (match == MATCH_NO && call->openers.count)
        call->openers.count--;
    else if (match == MATCH_NO)
        match = match_second_closer(parser, scan, &after);
    return match == MATCH_YES ? found_end(parser, scan, &after) : match;
}

/* Whether the call's own closers come here, with no more of the call after them. */
static Verdict match_end_of_call(const ct_parser *parser, Scan scan) {
    const char *start = scan.at;
    Verdict match = ct_match_foot(parser, &scan, false);
    if (match != MATCH_YES)
        return match;
    for (size_t i = 0; i < parser->format.calls_close.count; i++)
        if (ct_match(&scan, parser->format.calls_close.values[i]) == MATCH_UNDECIDED)
            return MATCH_UNDECIDED;
    if (scan.at == start || parser->progress.is_truncated)
        return MATCH_NO;
    return ct_match_ending(parser, scan);
}

/* Looks at a byte where the value may end, and ends it if it does. */
static Verdict look_at(ct_parser *parser, const Scan *scan) {
    OpenedCall *call = &parser->progress.call;
    OpenedValue *value = &call->value;
    Scan after = *scan;
    after.key = call->key;
    Verdict match = ct_match(&after, value->form.closer);
    if (match != MATCH_NO)
        return match == MATCH_YES ? look_after_closer(parser, scan, after) : match;
    if (is_element(&value->form)) {
        match = value->types & JSON_STRING ? MATCH_NO : ct_match(&after, value->form.head);
        value->nesting += match == MATCH_YES;
        return match == MATCH_YES ? MATCH_NO : match;
    }
    if (!can_lack_closer(value) || scan->at == scan->end)
        return MATCH_NO;
    match = ct_match_argument(parser, &after, &(const ArgumentForm *){0});
    if (match == MATCH_YES)
        PUSH(parser->run, call->openers, position_of(parser, scan));
    if (match != MATCH_NO)
        return match == MATCH_YES ? MATCH_NO : match;
    match = match_end_of_call(parser, *scan);
    return match == MATCH_YES ? found_end(parser, scan, scan) : match;
}

static bool read_text(ct_parser *parser) {
    const bool *stops = parser->format.stops_value;
    Scan scan = scan_of(parser);
    for (;; utf8_next(&scan.at)) {
        while (scan.at < scan.end && !stops[(uint8_t)*scan.at])
            scan.at++;
        Verdict match = look_at(parser, &scan);
        if (match == MATCH_YES)
            return true;
        if (match == MATCH_UNDECIDED || scan.at == scan.end)
            break;
    }
    advance(parser, &scan, read_text);
    if (scan.is_last)
        return ct_refuse_call(parser, &scan, "a value has no end");
    let_flow(parser);
    return false;
}

/* ---- Its start ---- */

/* Passes text that must be there exactly, if it is. */
static Verdict match_exactly(Scan *scan, ct_value text) {
    size_t left = (size_t)(scan->end - scan->at);
    if (!same_bytes(scan->at, text.as.bytes, left < size_of(text) ? left : size_of(text)))
        return MATCH_NO;
    if (left < size_of(text))
        return out_of_text(scan);
    scan->at += size_of(text);
    return MATCH_YES;
}

bool ct_read_raw_value(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    OpenedValue *value = &call->value;
    Scan scan = scan_of(parser);
    if (match_exactly(&scan, value->form.left_padding) == MATCH_UNDECIDED)
        return false;
    Verdict is_cdata = parser->format.has_cdata && !call->ends_are_known
                           ? match_exactly(&scan, LITERAL("<![CDATA["))
                           : MATCH_NO;
    if (is_cdata == MATCH_UNDECIDED)
        return false;
    if (is_cdata == MATCH_YES) {
        value->is_cdata = true;
        value->types = value->types & JSON_STRING ? JSON_STRING : value->types;
        value->form.closer = JOIN(parser->run, LITERAL("]]>"), value->form.closer);
        value->form.right_padding = LITERAL("");
    }
    advance(parser, &scan, read_text);
    value->start = parser->progress.position;
    if (call->ends_are_known)
        end_at_opener(parser);
    return true;
}
