/* Reading a call that is one JSON object, and arguments that are one. */
#include "ext/chat/format/parser.h"
#include "runtime/json.h"

static State read_key;
static State read_member_end;

static ct_value value_of(const ct_parser *parser, ct_value json) {
    return ct_read_json(parser->run, ct_text_of(json), &(size_t){0});
}

/* ---- What a member is ---- */

static bool is_arguments_key(const ct_parser *parser, ct_value key) {
    return same_string(key, parser->format.arguments_key) || string_is(key, "arguments") ||
           string_is(key, "parameters");
}

static bool is_name_key(const ct_parser *parser, ct_value key) {
    return same_string(key, parser->format.name_key) || string_is(key, "name");
}

/* The keys that chat APIs have beside a call's name. */
static bool is_envelope_key(const ct_parser *parser, ct_value key) {
    static const char *const keys[] = {"type", "id", "tool_call_id", "call_id", "index"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (string_is(key, keys[i]))
            return true;
    return same_string(key, parser->format.id_key);
}

static bool take_name(ct_parser *parser, ct_value name) {
    OpenedCall *call = &parser->progress.call;
    if (is_blank(name) || is_string(current_call(parser)->name) ||
        (call->is_doubtful && !ct_is_offered(parser, name)))
        return false;
    call->is_doubtful = false;
    ct_name_call(parser, name);
    return true;
}

/* Models also give the object as a JSON string, and null or "" for none. */
static bool take_encoded_arguments(ct_parser *parser, ct_value json) {
    ct_value text = value_of(parser, json);
    if (is_none(text) || (is_string(text) && is_blank(text)))
        return true;
    json = is_string(text) ? ct_notation_as_json(parser, text, JSON_ANY) : ct_undefined();
    if (!is_string(json) || size_of(json) == 0 || *json.as.bytes != '{')
        return false;
    add_json(parser, json);
    return true;
}

static bool take_member(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    ct_value json = grown_string(&call->member);
    if (call->is_arguments)
        return !call->is_encoded || take_encoded_arguments(parser, json);
    if (is_name_key(parser, call->key))
        return take_name(parser, value_of(parser, json));
    if (same_string(call->key, parser->format.id_key)) {
        ct_keep_id(parser, value_of(parser, json));
        return true;
    }
    if (is_undefined(call->others))
        call->others = ct_map(parser->run);
    return ct_put(parser->run, call->others, call->key, json);
}

/* ---- Arguments that were written beside the name ---- */

/* The other members, without those of a chat API's envelope. */
static ct_entries find_loose_members(const ct_parser *parser) {
    ct_run *run = parser->run;
    ct_entries others = ct_entries_of(run, parser->progress.call.others);
    ct_value loose = ct_map(run);
    for (size_t i = 0; i < others.count; i++) {
        ct_entry other = others.values[i];
        bool is_type = string_is(other.key, "type");
        bool is_envelope =
            is_type ? string_is(other.value, "\"function\"")
                    : is_envelope_key(parser, other.key) && !ct_lists_argument(parser, other.key);
        if (!is_envelope)
            ct_put(run, loose, other.key, other.value);
    }
    return ct_entries_of(run, loose);
}

/* Whether a member would be lost that may be meant as an argument, or as all of them. */
static bool loses_arguments(const ct_parser *parser, ct_entries loose) {
    for (size_t i = 0; i < loose.count; i++)
        if (*loose.values[i].value.as.bytes == '{' ||
            ct_lists_argument(parser, loose.values[i].key))
            return true;
    return false;
}

/* False if the call has arguments both in their object and beside it. */
static bool take_loose_members(ct_parser *parser) {
    GrowingText *arguments = &current_call(parser)->arguments;
    ct_entries loose = find_loose_members(parser);
    bool is_empty = string_is(grown_string(arguments), "{}");
    if (loose.count == 0 || (arguments->count && !loses_arguments(parser, loose)))
        return true;
    if (arguments->count && !is_empty)
        return false;
    arguments->count = 0;
    /* A lone object that is no argument is all of them, under a key of the model's own. */
    if (loose.count == 1 && *loose.values[0].value.as.bytes == '{' &&
        !ct_lists_argument(parser, loose.values[0].key)) {
        add_json(parser, loose.values[0].value);
        return true;
    }
    for (size_t i = 0; i < loose.count; i++) {
        add_json(parser, i ? LITERAL(", ") : LITERAL("{"));
        ct_add_quoted(parser->run, arguments, loose.values[i].key);
        add_json(parser, LITERAL(": "));
        add_json(parser, loose.values[i].value);
    }
    add_json(parser, LITERAL("}"));
    return true;
}

/* ---- Values ---- */

static bool read_value(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    bool is_direct = call->is_arguments && !call->is_encoded;
    Verdict match = ct_read_notation(parser, &call->notation, &scan,
                                     is_direct ? &current_call(parser)->arguments : &call->member);
    if (match == MATCH_NO || parser->run->failed)
        return ct_refuse_call(parser, &scan, "its JSON cannot be read");
    if (match == MATCH_UNDECIDED)
        return !advance(parser, &scan, read_value);
    if (!take_member(parser))
        return ct_refuse_call(parser, &scan, "it must have one name, and one object of arguments");
    return advance(parser, &scan, call->form->body == HOLE_CALL ? read_member_end : ct_read_foot);
}

static bool start_value(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser), ahead = scan;
    Verdict is_object = ct_match(&ahead, LITERAL("{"));
    if (is_object == MATCH_UNDECIDED)
        return false;
    if (call->is_arguments && current_call(parser)->arguments.count)
        return ct_refuse_call(parser, &scan, "it has its arguments twice");
    /* A call with no arguments may have nothing where they would be. */
    Verdict is_empty = !is_object && call->form->body == HOLE_ARGUMENTS && call->form->foot.count
                           ? ct_match_foot(parser, &ahead, false)
                           : MATCH_NO;
    if (is_empty != MATCH_NO)
        return is_empty == MATCH_YES && ct_close_call(parser, &ahead);
    call->is_encoded = !is_object;
    call->member = (GrowingText){0};
    start_notation(&call->notation, JSON_ANY, false);
    return advance(parser, &scan, read_value);
}

bool ct_read_arguments_object(ct_parser *parser) {
    parser->progress.call.is_arguments = true;
    return start_value(parser);
}

/* ---- A whole call as one object ---- */

static Verdict match_key(Scan *scan) {
    static const char patterns[][4] = {
        {'"', HOLE_KEY, '"', ':'}, {'\'', HOLE_KEY, '\'', ':'}, {' ', ' ', HOLE_KEY, ':'}};
    Verdict match = MATCH_NO;
    skip_layout(scan);
    for (size_t i = 0; i < COUNT_OF(patterns) && match == MATCH_NO; i++)
        match = ct_match(scan, make_string(patterns[i], sizeof patterns[i], 0));
    return match;
}

/* Chat APIs have the name and the arguments inside a member `function`. Others have the name there.
 */
static bool read_function(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser), ahead = scan;
    Verdict is_object = ct_match(&ahead, LITERAL("{"));
    if (is_object == MATCH_UNDECIDED)
        return false;
    call->is_nested = is_object == MATCH_YES;
    call->member_count = call->is_nested ? 0 : call->member_count;
    call->key = LITERAL("name");
    return advance(parser, &scan, call->is_nested ? read_key : start_value);
}

static bool read_key(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    Verdict match = ct_match(&scan, call->member_count ? LITERAL(",") : LITERAL("{"));
    if (match == MATCH_YES)
        match = match_key(&scan);
    if (match != MATCH_YES)
        return match == MATCH_NO && ct_refuse_call(parser, &scan, "a key of its JSON was expected");
    call->key = scan.key;
    call->member_count++;
    call->is_arguments = is_arguments_key(parser, scan.key);
    if (string_is(scan.key, "function") && !call->is_nested && !ct_is_offered(parser, scan.key) &&
        is_undefined(current_call(parser)->name))
        return advance(parser, &scan, read_function);
    bool is_known =
        call->is_arguments || is_name_key(parser, scan.key) || is_envelope_key(parser, scan.key);
    if (!is_known && size_of(parser->format.name_key) == 0)
        is_known = call->is_arguments = take_name(parser, scan.key);
    if (!is_known && call->is_doubtful)
        return ct_refuse_call(parser, &scan, "it names no tool");
    return advance(parser, &scan, start_value);
}

bool ct_read_call_object(ct_parser *parser) {
    return read_key(parser);
}

/* The object's last brace may be left out, if a marker shows that the call is over. */
static Verdict match_end_of_object(const ct_parser *parser, Scan *scan) {
    const ct_value closers[] = {LITERAL("}"), LITERAL(",}")};
    Verdict match = ct_match_any(scan, (ct_items){closers, COUNT_OF(closers)});
    if (match != MATCH_NO)
        return match;
    Scan ahead = *scan;
    skip_layout(&ahead);
    if (ahead.at == ahead.end || *ahead.at == ',' || current_call(parser)->arguments.count == 0)
        return MATCH_NO;
    return ct_match_foot(parser, &ahead, false);
}

static bool read_member_end(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    Scan scan = scan_of(parser);
    Verdict match = match_end_of_object(parser, &scan);
    if (match != MATCH_YES)
        return match == MATCH_NO && advance(parser, &scan, read_key);
    if (call->is_nested) {
        call->is_nested = false;
        return advance(parser, &scan, read_member_end);
    }
    if (is_undefined(current_call(parser)->name))
        return ct_refuse_call(parser, &scan, "it has no name");
    if (is_given(call->others) && !take_loose_members(parser))
        return ct_refuse_call(parser, &scan, "it has arguments both in their object and beside it");
    return advance(parser, &scan, ct_read_foot);
}
