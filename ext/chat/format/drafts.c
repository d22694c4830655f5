/* Calls inside reasoning.
 *
 * Such a call is only a draft, and is not run. But if the reasoning is never closed and the output
 * ends with whole calls, the model has forgotten the closer. So from the start of a call in
 * reasoning, nothing is given out while the calls are read on trial. If anything but the end of the
 * output follows them, their text becomes reasoning. If the end does, they are read again as real
 * calls. No text is tried twice, so the time stays linear. */
#include "ext/chat/format/parser.h"

/* Whether the reasoning's closer is in the text so far. */
static bool is_closed_later(ct_parser *parser) {
    Draft *draft = &parser->progress.draft;
    ct_value closer = parser->format.reasoning_close;
    Scan scan = scan_at(parser, draft->searched);
    Verdict match = MATCH_NO;
    while (match == MATCH_NO && scan.at < scan.end) {
        const char *found = memchr(scan.at, *closer.as.bytes, (size_t)(scan.end - scan.at));
        scan.at = found ? found : scan.end;
        Scan ahead = scan;
        if (found && (match = ct_match(&ahead, closer)) == MATCH_NO)
            scan.at++;
    }
    draft->searched = position_of(parser, &scan);
    return match == MATCH_YES;
}

Verdict ct_open_draft(ct_parser *parser, Scan scan) {
    Progress *progress = &parser->progress;
    Draft *draft = &progress->draft;
    const CallForm *form;
    if (size_of(parser->format.reasoning_close) == 0 || parser->offer.choice == CHOICE_NONE ||
        progress->position < draft->earliest)
        return MATCH_NO;
    if (draft->searched < progress->position)
        draft->searched = progress->position;
    if (is_closed_later(parser))
        return MATCH_NO;
    if (ct_match_call(parser, &parser->progress.first_calls, &scan, &form) == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    if (!form)
        return MATCH_NO;
    draft->is_open = true;
    draft->start = progress->position;
    draft->first_call = progress->calls.count;
    progress->is_in_fence = false;
    ct_open_call(parser, &scan, form);
    return MATCH_YES;
}

static bool go_back(ct_parser *parser, State *state) {
    Progress *progress = &parser->progress;
    progress->draft.is_open = false;
    progress->calls.count = progress->draft.first_call;
    progress->position = progress->draft.start;
    progress->state = state;
    return true;
}

bool ct_abandon_draft(ct_parser *parser, const Scan *scan) {
    Draft *draft = &parser->progress.draft;
    size_t reached = position_of(parser, scan);
    draft->earliest = reached > draft->start ? reached : draft->start + 1;
    return go_back(parser, ct_read_reasoning);
}

void ct_watch_draft(ct_parser *parser) {
    if (is_closed_later(parser))
        go_back(parser, ct_read_reasoning);
}

bool ct_read_after_draft(ct_parser *parser) {
    const CallForm *form;
    Scan scan = scan_of(parser);
    Verdict has_ended = ct_skip_ends(parser, &scan);
    if (has_ended == MATCH_UNDECIDED)
        return false;
    if (has_ended == MATCH_YES && !parser->progress.is_truncated)
        return go_back(parser, ct_read_boundary);
    Scan call = scan;
    if (ct_match_call(parser, &parser->progress.first_calls, &call, &form) == MATCH_UNDECIDED)
        return false;
    return form ? ct_open_call(parser, &call, form) : ct_abandon_draft(parser, &scan);
}
