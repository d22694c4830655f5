/* Where a tool call starts and ends, and what becomes of one that cannot be accepted. */
#include "ext/chat/format/parser.h"
#include "runtime/hash.h"

enum {
    ID_SIZE = 9,        /* letters and digits, which is all that the strictest templates accept */
    LONGEST_COUNTER = 4 /* digits */
};

static State read_after_call;

/* ---- The start ---- */

static Verdict match_head(const ct_parser *parser, const CallForm *form, Scan *scan,
                          size_t *reached) {
    Verdict match = ct_match_part(scan, form->head, reached);
    if (match != MATCH_YES)
        return match;
    if (form->is_unmarked && is_string(scan->name) && !ct_is_offered(parser, scan->name))
        return MATCH_NO;
    Scan ahead = *scan;
    return form->needs_object ? ct_match(&ahead, LITERAL("{")) : MATCH_YES;
}

Verdict ct_match_call(const ct_parser *parser, const CallForms *forms, Scan *scan,
                      const CallForm **form) {
    Scan best = *scan;
    bool is_meant = false;
    *form = NULL;
    for (size_t i = 0; i < forms->count; i++) {
        const CallForm *other = &forms->items[i];
        if (!may_match(scan, other->head))
            continue;
        Scan ahead = *scan;
        size_t reached;
        Verdict match = match_head(parser, other, &ahead, &reached);
        if (match == MATCH_UNDECIDED)
            return match;
        bool is_broken = match == MATCH_NO && !is_meant &&
                         (reached >= other->certain_size ||
                          (other->starts_marked && ct_is_offered(parser, ahead.name)));
        if (is_broken || (match == MATCH_YES && (!*form || ahead.at > best.at))) {
            *form = is_broken ? NULL : other;
            best = ahead;
            is_meant = true;
        }
    }
    *scan = best;
    return is_meant ? MATCH_YES : MATCH_NO;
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

void ct_keep_id(ct_parser *parser, ct_value id) {
    bool is_counter = true;
    for (size_t i = 0; is_string(id) && i < size_of(id); i++)
        is_counter &= is_ascii_digit(id.as.bytes[i]) && i < LONGEST_COUNTER;
    if (!is_counter)
        current_call(parser)->id = id;
}

static State *first_state(const Format *format, const CallForm *form) {
    if (form->body == HOLE_CALL)
        return ct_read_call_object;
    return format->arguments.count ? ct_read_argument_list : ct_read_arguments_object;
}

bool ct_open_call(ct_parser *parser, const Scan *scan, const CallForm *form) {
    Progress *progress = &parser->progress;
    bool is_later = progress->state == read_after_call;
    progress->call = (OpenedCall){.form = form,
                                  .start = progress->position,
                                  .is_doubtful = form && form->is_unmarked &&
                                                 is_undefined(scan->name) && !is_later};
    if (!PUSH(parser->run, progress->calls,
              (ParsedCall){
                  .name = scan->name, .content_size = progress->content.solid_size, .index = -1}))
        return false;
    if (!form)
        return ct_refuse_call(parser, scan, "its start is not as this model's format has it");
    if (!is_later)
        progress->is_in_list = size_of(form->head) && end_of(form->head)[-1] == '[';
    if (is_string(scan->name))
        ct_name_call(parser, scan->name);
    else if (is_string(scan->id) && form->body != HOLE_CALL)
        ct_name_call(parser, ct_name_in_id(parser, scan->id));
    ct_keep_id(parser, scan->id);
    bool awaits_id =
        form->has_late_id || (form->body == HOLE_CALL && size_of(parser->format.id_key));
    if (is_undefined(current_call(parser)->id) && !awaits_id)
        current_call(parser)->id = make_id(parser);
    if (!form->body)
        return ct_close_call(parser, scan);
    return advance(parser, scan, first_state(&parser->format, form));
}

/* ---- Calls that are refused ---- */

void ct_add_error(ct_parser *parser, ct_value error) {
    if (is_undefined(parser->progress.errors))
        parser->progress.errors = ct_list(parser->run);
    ct_append(parser->run, parser->progress.errors, error);
}

/* Where the request allows no call, what looks like one is plain text and no error. */
static void withdraw_call(ct_parser *parser, const char *verdict, ct_value problem) {
    Progress *progress = &parser->progress;
    ParsedCall *call = current_call(parser);
    size_t started = size_of(parser->started);
    ct_add_prose(parser, &progress->content, progress->call.start);
    call->is_withdrawn = progress->keeps_markers = true;
    if (parser->offer.choice == CHOICE_NONE || progress->position < started)
        return;
    size_t offset = progress->call.start > started ? progress->call.start - started : 0;
    ct_value message = ct_format(parser->run, "the tool call at byte %zu is %s: %.*s", offset,
                                 verdict, STRING_ARGS(problem));
    ct_add_error(parser, RECORD(parser->run, "message", message, "offset",
                                ct_integer((int64_t)offset), "name", call->name, "index",
                                call->index < 0 ? ct_undefined() : ct_integer(call->index)));
}

bool ct_refuse_call(ct_parser *parser, const Scan *scan, const char *problem) {
    Progress *progress = &parser->progress;
    Scan end = *scan;
    while (end.at < end.end && is_continuation(*end.at))
        end.at++;
    if (progress->draft.is_open)
        return ct_abandon_draft(parser, &end);
    advance(parser, &end, ct_read_content);
    if (progress->call.is_doubtful) {
        ct_add_prose(parser, &progress->content, progress->call.start);
        progress->calls.count--;
        return true;
    }
    /* What is decided only at the end was waiting for more text. */
    progress->has_cut_call |= progress->has_ended;
    withdraw_call(parser, progress->has_ended ? "cut short" : "malformed",
                  make_string(problem, strlen(problem), 0));
    return true;
}

/* ---- The end ---- */

bool ct_close_call(ct_parser *parser, const Scan *scan) {
    Progress *progress = &parser->progress;
    ParsedCall *call = current_call(parser);
    advance(parser, scan, read_after_call);
    if (progress->draft.is_open)
        return true;
    if (is_given(call->objection)) {
        withdraw_call(parser, "not allowed", call->objection);
        return true;
    }
    ct_keep_id(parser, scan->id);
    if (is_undefined(call->id))
        call->id = make_id(parser);
    if (call->arguments.count == 0)
        add_json(parser, LITERAL("{}"));
    /* A call that the prompt has whole is not part of this output. */
    call->is_whole = progress->position > size_of(parser->started);
    call->is_withdrawn = !call->is_whole;
    progress->accepted_count++;
    progress->keeps_markers = false;
    ct_forget_blank_content(parser);
    return true;
}

/* Whether the list of calls ends or goes on here. Plain punctuation shows that only if the call
 * before it cannot take it for text. */
static Verdict match_end_of_list(const Format *format, Scan scan, bool takes_punctuation) {
    for (size_t i = 0; i < format->calls_close.count; i++) {
        ct_value piece = format->calls_close.values[i];
        Verdict match =
            takes_punctuation || ct_is_marker(piece) ? ct_match(&scan, piece) : MATCH_NO;
        if (match != MATCH_NO)
            return match;
    }
    return MATCH_NO;
}

/* Any piece of a foot may be left out. If the last one is, what follows must show that the call is
 * over: the end of the list, another part of the answer, or the end of the output. */
Verdict ct_match_foot(const ct_parser *parser, Scan *scan, bool is_delimited) {
    const Format *format = &parser->format;
    ct_items foot = parser->progress.call.form->foot;
    bool is_closed = is_delimited;
    scan->name = current_call(parser)->name;
    for (size_t i = 0; i < foot.count; i++) {
        Verdict match = ct_match(scan, foot.values[i]);
        if (match == MATCH_UNDECIDED || (match == MATCH_YES && i + 1 == foot.count))
            return match;
        is_closed |= match == MATCH_YES;
        bool may_be_doubled = match == MATCH_YES && size_of(foot.values[i]) > 1;
        if (may_be_doubled && ct_match(scan, foot.values[i]) == MATCH_UNDECIDED)
            return MATCH_UNDECIDED;
    }
    if (foot.count == 0 && is_delimited)
        return MATCH_YES;
    Scan ahead = *scan;
    Verdict match = match_end_of_list(format, ahead, is_closed || foot.count == 0);
    if (match == MATCH_NO && foot.count == 0 && size_of(format->between_calls))
        match = ct_match(&ahead, format->between_calls);
    if (match != MATCH_NO)
        return match;
    if (is_closed || foot.count == 0)
        return ct_match_ending(parser, ahead);
    /* An output that just stops here may have been cut before another argument. */
    skip_layout(&ahead);
    if (ahead.at == ahead.end)
        return out_of_text(&ahead);
    return ct_is_marker(foot.values[foot.count - 1]) ? ct_match_ending(parser, ahead) : MATCH_NO;
}

/* Passes the comma or semicolon that may part two calls. It is MATCH_YES if an object follows. */
static Verdict match_next_object(Scan *scan) {
    const ct_value signs[] = {LITERAL(","), LITERAL(" ;")};
    if (ct_match_any(scan, (ct_items){signs, COUNT_OF(signs)}) == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    Scan ahead = *scan;
    return ct_match(&ahead, LITERAL("{"));
}

bool ct_read_foot(ct_parser *parser) {
    const Progress *progress = &parser->progress;
    const CallForm *form = progress->call.form;
    Scan scan = scan_of(parser), foot = scan, next = scan;
    Verdict match = ct_match_foot(parser, &foot, true);
    if (match != MATCH_NO)
        return match == MATCH_YES && ct_close_call(parser, &foot);
    const ct_value extras[] = {LITERAL("}"), LITERAL("]")};
    match = ct_match_any(&scan, (ct_items){extras, COUNT_OF(extras)});
    if (match != MATCH_NO)
        return match == MATCH_YES && advance(parser, &scan, ct_read_foot);
    /* Several objects may share one pair of markers. */
    match = form->body == HOLE_CALL ? match_next_object(&next) : MATCH_NO;
    if (match == MATCH_YES)
        return ct_close_call(parser, &scan) && ct_open_call(parser, &next, form);
    return match == MATCH_NO && ct_refuse_call(parser, &foot, "its end was expected");
}

/* ---- After a call ---- */

static bool is_bare_object(const CallForm *form) {
    return form->body == HOLE_CALL && form->foot.count == 0;
}

/* The closers of the list, a closer that is doubled, and the end of what the model has put around
 * its calls. */
static Verdict match_closer(ct_parser *parser, Scan *scan) {
    Progress *progress = &parser->progress;
    Verdict match = ct_match_any(scan, parser->format.calls_close);
    if (match == MATCH_NO)
        match = ct_match_any(scan, progress->call.form->foot);
    if (match == MATCH_NO && progress->is_in_list)
        match = ct_match(scan, LITERAL("]"));
    if (match == MATCH_NO && is_bare_object(progress->call.form))
        match = ct_match(scan, LITERAL(" ;"));
    if (match == MATCH_NO && progress->is_in_fence)
        match = ct_match(scan, LITERAL(" ```"));
    if (match != MATCH_NO)
        return match;
    Scan ahead = *scan;
    skip_layout(&ahead);
    Scan start = ahead;
    if ((match = ct_match_any(&ahead, parser->format.droppable)) != MATCH_NO)
        return match == MATCH_YES ? MATCH_NO : match;
    if ((match = ct_match_marker(&ahead)) != MATCH_YES)
        return match;
    if (!looks_like_closer(make_string(start.at, (size_t)(ahead.at - start.at), 0)))
        return MATCH_NO;
    *scan = ahead;
    return MATCH_YES;
}

/* The closers of a refused call stay with its text. */
static bool pass_closer(ct_parser *parser, const Scan *scan) {
    Progress *progress = &parser->progress;
    size_t start = progress->position;
    advance(parser, scan, read_after_call);
    if (scan->at[-1] == '`')
        progress->is_in_fence = false;
    if (is_given(current_call(parser)->objection) && !progress->draft.is_open)
        ct_add_prose(parser, &progress->content, start);
    return true;
}

/* Objects with no marker of their own may be parted by a sign that the template does not write. */
static Verdict match_later_call(const ct_parser *parser, Scan *scan, const CallForm **form) {
    const CallForm *last = parser->progress.call.form;
    Verdict match = ct_match_call(parser, &parser->format.later_calls, scan, form);
    if (match != MATCH_NO || !is_bare_object(last))
        return match;
    *form = last;
    return match_next_object(scan);
}

static bool read_after_call(ct_parser *parser) {
    const Format *format = &parser->format;
    const CallForm *form;
    Scan next = scan_of(parser);
    Verdict is_parted =
        size_of(format->between_calls) ? ct_match(&next, format->between_calls) : MATCH_NO;
    if (is_parted == MATCH_UNDECIDED)
        return false;
    Scan scan = next;
    Verdict match = match_later_call(parser, &scan, &form);
    if (match != MATCH_NO)
        return match == MATCH_YES && ct_open_call(parser, &scan, form);
    scan = next;
    if ((match = match_closer(parser, &scan)) != MATCH_NO)
        return match == MATCH_YES && pass_closer(parser, &scan);
    /* A comma promises another call. A marker may part the calls from content as well. */
    if (is_parted && string_is(format->between_calls, ","))
        return ct_open_call(parser, &next, NULL);
    return advance(parser, &next,
                   parser->progress.draft.is_open ? ct_read_after_draft : ct_read_boundary);
}
