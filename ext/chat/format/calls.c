/* Reading tool calls. */
#include "ext/chat/format/parser.h"
#include "runtime/hash.h"
#include "runtime/json.h"

enum {
    ID_SIZE = 9 /* letters and digits, which is all that the strictest templates accept */
};

static bool is_offered(const ct_parser *parser, ct_value name) {
    return is_string(name) && is_given(ct_item(parser->run, parser->tools, name));
}

/* ---- Where a call starts and ends ---- */

/* An unmarked head counts only if an object follows where one must. */
static Verdict match_head(const ct_parser *parser, const CallForm *form, Scan *scan,
                          size_t *reached) {
    Verdict match = ct_match_part(scan, form->head, reached);
    bool has_object =
        form->body == HOLE_CALL || (form->body && !size_of(parser->format.argument.head));
    if (match != MATCH_YES || !form->is_unmarked)
        return match;
    if (is_string(scan->name) && !is_offered(parser, scan->name))
        return MATCH_NO;
    Scan ahead = *scan;
    return has_object ? ct_match(&ahead, LITERAL("{")) : MATCH_YES;
}

Verdict ct_match_call(const ct_parser *parser, const CallForms *forms, Scan *scan,
                      const CallForm **form) {
    Scan best = *scan;
    bool is_meant = false;
    *form = NULL;
    for (const CallForm *other = forms->items; other && other < forms->items + forms->count;
         other++) {
        Scan ahead = *scan;
        size_t reached;
        Verdict match = match_head(parser, other, &ahead, &reached);
        if (match == MATCH_UNDECIDED)
            return match;
        bool is_broken = match == MATCH_NO && !*form &&
                         (reached >= other->certain_size ||
                          (!other->is_unmarked && is_offered(parser, ahead.name)));
        if (is_broken || (match == MATCH_YES && (!*form || ahead.at > best.at))) {
            *form = is_broken ? NULL : other;
            best = ahead;
            is_meant = true;
        }
    }
    *scan = best;
    return is_meant ? MATCH_YES : MATCH_NO;
}

/* A foot may be left unfinished where the answer ends, or where the next call starts. */
Verdict ct_match_foot(const ct_parser *parser, Scan *scan, bool is_delimited) {
    ct_items foot = parser->progress.call.form->foot;
    scan->name = current_call(parser)->name;
    for (size_t i = 0; i < foot.count; i++) {
        Verdict match = ct_match(scan, foot.values[i]);
        if (match != MATCH_YES)
            return match == MATCH_NO && (is_delimited || i > 0) ? ct_match_ending(parser, *scan)
                                                                : match;
    }
    if (foot.count || is_delimited)
        return MATCH_YES;
    Scan ahead = *scan;
    Verdict closes = ct_match_any(&ahead, parser->format.calls_close);
    if (closes == MATCH_NO && size_of(parser->format.between_calls))
        closes = ct_match(&ahead, parser->format.between_calls);
    return closes == MATCH_NO ? ct_match_ending(parser, *scan) : closes;
}

static bool read_after_call(ct_parser *parser) {
    const Format *format = &parser->format;
    const CallForm *form;
    Scan scan = scan_of(parser), next = scan;
    Verdict match = ct_match_any(&scan, format->calls_close);
    if (match != MATCH_NO)
        return match == MATCH_YES && advance(parser, &scan, read_after_call);
    Verdict is_parted =
        size_of(format->between_calls) ? ct_match(&next, format->between_calls) : MATCH_NO;
    scan = next;
    match = is_parted == MATCH_UNDECIDED ? is_parted : ct_match_any(&scan, format->calls_close);
    if (match != MATCH_NO)
        return match == MATCH_YES && advance(parser, &scan, read_after_call);
    match = ct_match_call(parser, &format->later_calls, &scan, &form);
    if (match != MATCH_NO)
        return match == MATCH_YES && ct_open_call(parser, &scan, form);
    /* A comma promises another call. A marker may part the calls from content as well. */
    if (is_parted && string_is(format->between_calls, ","))
        return ct_open_call(parser, &next, NULL);
    return advance(parser, &next, ct_read_boundary);
}

/* The same prompt gives the same ids, and no two prompts of one conversation are the same. */
static ct_value make_id(const ct_parser *parser) {
    static const char digits[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    uint64_t count = parser->progress.calls.count,
             hash = hash_bytes((const char *)&count, sizeof count, parser->seed);
    char *id = allocate(parser->run, ID_SIZE);
    for (size_t i = 0; id && i < ID_SIZE; i++, hash /= sizeof digits - 1)
        id[i] = digits[hash % (sizeof digits - 1)];
    return id ? make_string(id, ID_SIZE, STRING_ASCII) : LITERAL("");
}

static void keep_id(ct_parser *parser, ct_value id) {
    bool is_counter = true;
    for (size_t i = 0; is_string(id) && i < size_of(id); i++)
        is_counter &= is_ascii_digit(id.as.bytes[i]) && i < 4;
    if (!is_counter)
        current_call(parser)->id = id;
}

bool ct_close_call(ct_parser *parser, const Scan *scan) {
    ParsedCall *call = current_call(parser);
    keep_id(parser, scan->id);
    if (is_undefined(call->id))
        call->id = make_id(parser);
    if (call->arguments.count == 0)
        add_json(parser, LITERAL("{}"));
    call->is_whole = true;
    return advance(parser, scan, read_after_call);
}

bool ct_refuse_call(ct_parser *parser, const Scan *scan, const char *problem) {
    Progress *progress = &parser->progress;
    ct_run *run = parser->run;
    ParsedCall *call = current_call(parser);
    Scan end = *scan;
    while (end.at < end.end && is_continuation(*end.at))
        end.at++;
    advance(parser, &end, ct_read_content);
    ct_add_prose(run, &progress->content, input_from(parser, progress->call.start));
    if (progress->call.is_doubtful) {
        progress->calls.count--;
        return true;
    }
    call->is_withdrawn = true;
    /* What is decided only at the end was waiting for more text. */
    bool is_cut = progress->has_ended;
    progress->is_cut |= is_cut;
    if (is_undefined(progress->errors))
        progress->errors = ct_list(run);
    ct_value message = ct_format(run, "the tool call at byte %zu is %s: %s", progress->call.start,
                                 is_cut ? "cut short" : "malformed", problem);
    return ct_append(run, progress->errors,
                     RECORD(run, "message", message, "offset",
                            ct_integer((int64_t)progress->call.start), "name", call->name, "index",
                            call->index < 0 ? ct_undefined() : ct_integer(call->index)));
}

static bool read_foot(ct_parser *parser) {
    Scan scan = scan_of(parser);
    Verdict match = ct_match_foot(parser, &scan, true);
    return match == MATCH_YES
               ? ct_close_call(parser, &scan)
               : match == MATCH_NO && ct_refuse_call(parser, &scan, "its end was expected");
}

/* ---- Arguments as one object ---- */

/* Models also give the object as a JSON string, and null or "" for none. */
static bool take_encoded_arguments(ct_parser *parser, ct_value json) {
    ct_value text = ct_read_json(parser->run, ct_text_of(json), &(size_t){0});
    if (is_none(text) || (is_string(text) && is_blank(text)))
        return true;
    json =
        is_string(text) ? ct_notation_as_json(parser->run, &parser->format, text) : ct_undefined();
    if (!is_string(json) || size_of(json) == 0 || *json.as.bytes != '{')
        return false;
    add_json(parser, json);
    return true;
}

static State read_member_end;

static bool is_arguments_key(const ct_parser *parser, ct_value key) {
    return same_string(key, parser->format.arguments_key) || string_is(key, "arguments") ||
           string_is(key, "parameters");
}

static bool is_name_key(const ct_parser *parser, ct_value key) {
    return same_string(key, parser->format.name_key) || string_is(key, "name");
}

static bool take_name(ct_parser *parser, ct_value name) {
    OpenedCall *call = &parser->progress.call;
    if (is_blank(name) || is_string(current_call(parser)->name) ||
        (call->is_doubtful && !is_offered(parser, name)))
        return false;
    call->is_doubtful = false;
    current_call(parser)->name = name;
    return true;
}

static bool take_member(ct_parser *parser) {
    const OpenedCall *call = &parser->progress.call;
    ct_value json = grown_string(&call->member);
    if (call->is_arguments)
        return size_of(json) == 0 || take_encoded_arguments(parser, json);
    bool is_name = is_name_key(parser, call->key),
         is_id = same_string(call->key, parser->format.id_key);
    ct_value value = is_name || is_id ? ct_read_json(parser->run, ct_text_of(json), &(size_t){0})
                                      : ct_undefined();
    if (is_id)
        keep_id(parser, value);
    /* Any other member that holds an object may be the arguments, under a name of the model's own.
     */
    return is_name ? take_name(parser, value) : *json.as.bytes != '{';
}

static bool read_value(ct_parser *parser) {
    OpenedCall *call = &parser->progress.call;
    ParsedCall *parsed = current_call(parser);
    Scan scan = scan_of(parser);
    bool is_direct = call->is_arguments && !call->is_string;
    Verdict match = ct_read_notation(parser->run, &parser->format, &call->notation, &scan,
                                     is_direct ? &parsed->arguments : &call->member);
    if (match == MATCH_NO || parser->run->failed)
        return ct_refuse_call(parser, &scan, "its JSON cannot be read");
    if (match == MATCH_UNDECIDED)
        return !advance(parser, &scan, read_value);
    if (!take_member(parser))
        return ct_refuse_call(parser, &scan, "it must have one name, and one object of arguments");
    return advance(parser, &scan, call->form->body == HOLE_CALL ? read_member_end : read_foot);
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
    call->is_string = !is_object;
    call->member = (GrowingText){0};
    start_notation(&call->notation);
    return advance(parser, &scan, read_value);
}

/* ---- A whole call as one object ---- */

static Verdict match_key(Scan *scan) {
    static const char patterns[][4] = {
        {'"', HOLE_KEY, '"', ':'}, {'\'', HOLE_KEY, '\'', ':'}, {' ', ' ', HOLE_KEY, ':'}};
    Verdict match = MATCH_NO;
    for (size_t i = 0; i < COUNT_OF(patterns) && match == MATCH_NO; i++)
        match = ct_match(scan, make_string(patterns[i], sizeof patterns[i], 0));
    return match;
}

static bool read_key(ct_parser *parser) {
    const Format *format = &parser->format;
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
    bool is_known = call->is_arguments || is_name_key(parser, scan.key) ||
                    same_string(scan.key, format->id_key) || string_is(scan.key, "type");
    if (!is_known && size_of(format->name_key) == 0)
        is_known = call->is_arguments = take_name(parser, scan.key);
    if (!is_known && call->is_doubtful)
        return ct_refuse_call(parser, &scan, "it names no tool");
    return advance(parser, &scan, start_value);
}

static bool read_member_end(ct_parser *parser) {
    const ct_value closers[] = {LITERAL("}"), LITERAL(",}")};
    Scan scan = scan_of(parser);
    Verdict match = ct_match_any(&scan, (ct_items){closers, COUNT_OF(closers)});
    if (match == MATCH_YES && is_undefined(current_call(parser)->name))
        return ct_refuse_call(parser, &scan, "it has no name");
    return match != MATCH_UNDECIDED && advance(parser, &scan, match ? read_foot : read_key);
}

bool ct_open_call(ct_parser *parser, const Scan *scan, const CallForm *form) {
    Progress *progress = &parser->progress;
    OpenedCall *call = &progress->call;
    call->form = form;
    call->start = progress->position;
    call->member_count = 0;
    call->is_arguments = true;
    call->is_doubtful =
        form && form->is_unmarked && is_undefined(scan->name) && progress->state != read_after_call;
    if (!PUSH(parser->run, progress->calls,
              (ParsedCall){
                  .name = scan->name, .content_size = progress->content.solid_size, .index = -1}))
        return false;
    if (!form)
        return ct_refuse_call(parser, scan, "its start is not as this model's format has it");
    keep_id(parser, scan->id);
    bool awaits_id =
        form->has_late_id || (form->body == HOLE_CALL && size_of(parser->format.id_key));
    if (is_undefined(current_call(parser)->id) && !awaits_id)
        current_call(parser)->id = make_id(parser);
    if (!form->body)
        return ct_close_call(parser, scan);
    return advance(parser, scan,
                   form->body == HOLE_CALL                 ? read_key
                   : size_of(parser->format.argument.head) ? ct_read_argument_list
                                                           : start_value);
}
