/* Reading arguments that are written one by one, each with its key. */
#include "ext/chat/format/parser.h"
#include "runtime/json.h"

/* ---- What follows a value ---- */

Verdict ct_match_argument(const ct_parser *parser, Scan *scan, const ArgumentForm **form) {
    const Format *format = &parser->format;
    Scan ahead = *scan;
    ahead.key = ct_undefined();
    Verdict match = parser->progress.call.member_count ? ct_match(&ahead, format->between_arguments)
                                                       : MATCH_YES;
    if (match != MATCH_YES)
        return match;
    match = MATCH_NO;
    for (size_t i = 0; i < format->arguments.count && match == MATCH_NO; i++) {
        *form = &format->arguments.items[i];
        match = ct_match(&ahead, (*form)->head);
    }
    if (match == MATCH_YES)
        *scan = ahead;
    return match;
}

/* The last argument may have a comma after it. */
static Verdict match_end_of_arguments(const ct_parser *parser, Scan *scan) {
    Scan ahead = *scan;
    Verdict match = ct_match_foot(parser, scan, false);
    if (match != MATCH_NO || is_blank(parser->format.between_arguments) ||
        (match = ct_match(&ahead, parser->format.between_arguments)) != MATCH_YES)
        return match;
    *scan = ahead;
    return ct_match_foot(parser, scan, false);
}

/* A foot such as `)` is common in text, so it counts only if the list of calls can go on after it.
 */
static Verdict match_after_foot(const ct_parser *parser, Scan scan) {
    const Format *format = &parser->format;
    ct_items foot = parser->progress.call.form->foot;
    if (foot.count == 0 || size_of(foot.values[foot.count - 1]) > 1)
        return MATCH_YES;
    scan.name = scan.id = ct_undefined();
    if (ct_match(&scan, format->between_calls) == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    Verdict match = ct_match_any(&scan, format->calls_close);
    if (match == MATCH_NO)
        match = ct_match_call(parser, &format->later_calls, &scan, &(const CallForm *){0});
    return match == MATCH_NO ? ct_match_ending(parser, scan) : match;
}

Verdict ct_match_rest_of_call(const ct_parser *parser, Scan scan) {
    Scan ahead = scan;
    Verdict match = ct_match_argument(parser, &ahead, &(const ArgumentForm *){0});
    if (match != MATCH_NO)
        return match;
    match = parser->progress.call.value.form.style == VALUE_NOTATION
                ? match_end_of_arguments(parser, &scan)
                : ct_match_foot(parser, &scan, false);
    return match == MATCH_YES ? match_after_foot(parser, scan) : match;
}

/* ---- Writing the JSON ---- */

static void add_comma(ct_parser *parser) {
    add_json(parser, parser->progress.call.written_count++ ? LITERAL(", ") : LITERAL("{"));
}

void ct_add_key(ct_parser *parser) {
    add_comma(parser);
    ct_add_quoted(parser->run, &current_call(parser)->arguments, parser->progress.call.key);
    add_json(parser, LITERAL(": "));
}

/* Whether this is an object whose keys are all among the tool's arguments. */
static bool holds_arguments(const ct_parser *parser, ct_value json) {
    if (size_of(json) == 0 || *json.as.bytes != '{')
        return false;
    ct_value object = ct_read_json(parser->run, ct_text_of(json), &(size_t){0});
    ct_entries members = ct_failed(object) ? (ct_entries){0} : ct_entries_of(parser->run, object);
    for (size_t i = 0; i < members.count; i++)
        if (!ct_lists_argument(parser, members.values[i].key))
            return false;
    return true;
}

void ct_add_argument(ct_parser *parser, ct_value json) {
    if (!parser->progress.call.value.may_be_all || !holds_arguments(parser, json)) {
        ct_add_key(parser);
        add_json(parser, json);
        return;
    }
    ct_value members = trimmed(substring(json, json.as.bytes + 1, end_of(json) - 1));
    if (size_of(members)) {
        add_comma(parser);
        add_json(parser, members);
    }
}

/* ---- Values in a notation ---- */

static bool read_closer(ct_parser *parser) {
    const OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    scan.key = call->key;
    Verdict match = ct_match(&scan, call->value.form.closer);
    if (match == MATCH_YES)
        return advance(parser, &scan, ct_read_argument_list);
    return match == MATCH_NO && ct_refuse_call(parser, &scan, "a value is not closed");
}

static bool read_notation(ct_parser *parser) {
    Scan scan = scan_of(parser);
    Verdict match = ct_read_notation(parser, &parser->progress.call.notation, &scan,
                                     &current_call(parser)->arguments);
    if (match == MATCH_NO)
        return ct_refuse_call(parser, &scan, "a value cannot be read");
    advance(parser, &scan, match == MATCH_YES ? read_closer : read_notation);
    return match == MATCH_YES;
}

/* ---- Values that may be in a notation, or raw ---- */

static bool read_again_as_raw(ct_parser *parser) {
    Scan start = scan_at(parser, parser->progress.call.value.start);
    return advance(parser, &start, ct_read_raw_value);
}

static bool end_trial(ct_parser *parser) {
    Scan scan = scan_of(parser);
    Verdict match = ct_match_rest_of_call(parser, scan);
    if (match != MATCH_YES)
        return match == MATCH_NO && read_again_as_raw(parser);
    ct_add_argument(parser, grown_string(&parser->progress.call.member));
    return advance(parser, &scan, ct_read_argument_list);
}

static bool try_notation(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    Verdict match = ct_read_notation(parser, &call->notation, &scan, &call->member);
    /* A value that was still open at the end of the output has been cut. */
    if (match == MATCH_NO && scan.at == scan.end)
        return ct_refuse_call(parser, &scan, "a value has no end");
    if (match == MATCH_NO)
        return read_again_as_raw(parser);
    advance(parser, &scan, match == MATCH_YES ? end_trial : try_notation);
    return match == MATCH_YES;
}

static bool read_either(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    if (scan.at == scan.end && !scan.is_last)
        return false;
    bool is_quoted = *scan.at == '"' || *scan.at == '\'';
    bool is_container = *scan.at == '[' || *scan.at == '{' || *scan.at == '(';
    call->value.start = parser->progress.position;
    call->member = (GrowingText){0};
    if (is_quoted || (is_container && call->value.types & (JSON_ARRAY | JSON_OBJECT)))
        return advance(parser, &scan, try_notation);
    return advance(parser, &scan, ct_read_raw_value);
}

/* ---- The list ---- */

/* Models sometimes put all the arguments inside one that the tool does not have. */
static bool may_hold_all(const ct_parser *parser, ct_value key) {
    bool is_usual = string_is(key, "arguments") || string_is(key, "parameters") ||
                    string_is(key, "input") || string_is(key, "args");
    if (!is_usual || parser->progress.call.member_count)
        return false;
    ct_value names = ct_listed_names(parser->run, ct_parameters_of_call(parser));
    return ct_truth(parser->run, names) && !ct_contains(parser->run, names, key);
}

/* The schema decides between the types that the form allows. If the two disagree the schema counts,
 * but a null that the form shows stays null. */
static unsigned types_for(unsigned in_schema, unsigned in_form) {
    unsigned shown_null = in_form == JSON_ANY ? 0 : in_form & JSON_NULL;
    if (in_schema == 0)
        return in_form;
    return (in_schema & in_form ? in_schema & in_form : in_schema) | shown_null;
}

static bool start_value(ct_parser *parser, const Scan *scan, const ArgumentForm *form) {
    OpenedCall *call = &parser->progress.call;
    OpenedValue *value = &call->value;
    Schema schema = ct_member_schema(parser->run, ct_parameters_of_call(parser), scan->key);
    *value =
        (OpenedValue){.form = *form,
                      .schema = schema,
                      .types = types_for(ct_schema_types(parser->run, schema), form->types),
                      .may_be_all = form->style == VALUE_RAW && may_hold_all(parser, scan->key)};
    call->key = scan->key;
    call->member_count++;
    start_notation(&call->notation, value->types, true);
    if (form->style == VALUE_NOTATION) {
        ct_add_key(parser);
        return advance(parser, scan, read_notation);
    }
    return advance(parser, scan, form->style == VALUE_RAW ? ct_read_raw_value : read_either);
}

/* Where each argument should be a tag, models also write one JSON object. */
static Verdict match_object(const ct_parser *parser, Scan scan) {
    bool has_tags = *parser->format.arguments.items[0].head.as.bytes == '<';
    return has_tags && parser->progress.call.member_count == 0 ? ct_match(&scan, LITERAL("{"))
                                                               : MATCH_NO;
}

bool ct_read_argument_list(ct_parser *parser) {
    const ArgumentForm *form = NULL;
    Scan start = scan_of(parser), scan = start;
    Verdict match = match_end_of_arguments(parser, &scan);
    if (match == MATCH_YES) {
        add_json(parser, parser->progress.call.written_count ? LITERAL("}") : LITERAL("{}"));
        return ct_close_call(parser, &scan);
    }
    scan = start;
    if (match == MATCH_NO && (match = ct_match_argument(parser, &scan, &form)) == MATCH_YES)
        return start_value(parser, &scan, form);
    if (match == MATCH_NO && (match = match_object(parser, start)) == MATCH_YES)
        return advance(parser, &start, ct_read_arguments_object);
    return match == MATCH_NO &&
           ct_refuse_call(parser, &start, "an argument or the call's end was expected");
}
