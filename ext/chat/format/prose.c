/* Reading content and reasoning, and finding where each other part of an answer starts. */
#include "ext/chat/format/parser.h"

enum {
    MOST_DROPPED = 8, /* markers in a row */
    MOST_WRAPPERS = 2 /* tokens or fences before a call */
};

/* ---- Keeping text ---- */

/* Where prose starts whose first visible character is at `solid`: at the start of that line, after
 * the template's own spaces. */
static size_t start_of_prose(const Prose *prose, size_t solid) {
    size_t start = solid, padding = size_of(prose->padding);
    while (start > 0 && prose->text.items[start - 1] != '\n' &&
           prose->text.items[start - 1] != '\r')
        start--;
    bool is_padded = solid - start >= padding &&
                     same_bytes(prose->text.items + start, prose->padding.as.bytes, padding);
    return is_padded ? start + padding : start;
}

static void skip_to(Prose *prose, size_t start) {
    if (start > prose->start)
        prose->start = prose->taken = start;
}

void ct_add_prose(ct_parser *parser, Prose *prose, size_t start) {
    ct_value text = input_between(parser, start, parser->progress.position);
    size_t size = prose->text.count, started = size_of(parser->started);
    if (size_of(text) == 0)
        return;
    add_text(parser->run, &prose->text, text);
    if (parser->run->failed)
        return;
    size_t solid = (size_t)(skip_space_back(text.as.bytes, end_of(text)) - text.as.bytes);
    if (solid && prose->solid_size == 0) {
        size_t blank = (size_t)(skip_space(text.as.bytes, end_of(text)) - text.as.bytes);
        skip_to(prose, start_of_prose(prose, size + blank));
    }
    if (solid)
        prose->solid_size = size + solid;
    if (start < started)
        skip_to(prose,
                started - start < size_of(text) ? size + started - start : prose->text.count);
}

static void add_up_to(ct_parser *parser, Prose *prose, const Scan *scan) {
    size_t start = parser->progress.position;
    advance(parser, scan, parser->progress.state);
    ct_add_prose(parser, prose, start);
}

static void forget_blank(Prose *prose) {
    if (prose->solid_size == 0)
        prose->text.count = prose->start = prose->taken = 0;
}

void ct_forget_blank_content(ct_parser *parser) {
    forget_blank(&parser->progress.content);
}

static bool pass_marker(ct_parser *parser, const Scan *scan, State *state) {
    Progress *progress = &parser->progress;
    forget_blank(&progress->content);
    forget_blank(&progress->reasoning);
    progress->keeps_markers = false;
    if (state != ct_read_reasoning)
        return advance(parser, scan, state);
    /* A line break parts one stretch of reasoning from the next. */
    if (progress->reasoning.solid_size)
        add_text(parser->run, &progress->reasoning.text, LITERAL("\n"));
    return advance(parser, scan, ct_read_opened_reasoning);
}

/* ---- What may start between two parts of an answer ---- */

typedef struct Start {
    Scan scan;
    State *state; /* NULL for a call */
    const CallForm *form;
} Start;

static Verdict match_start(const ct_parser *parser, Start *start) {
    const Format *format = &parser->format;
    Scan call = start->scan, content = call, reasoning = call;
    Verdict is_call = ct_match_call(parser, &parser->progress.first_calls, &call, &start->form);
    Verdict is_content = ct_match_any(&content, format->content_openers);
    Verdict is_reasoning = ct_match_any(&reasoning, format->reasoning_openers);
    if (is_call == MATCH_UNDECIDED || is_content == MATCH_UNDECIDED ||
        is_reasoning == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    if (is_call && (start->form || (!is_content && !is_reasoning)))
        *start = (Start){call, NULL, start->form};
    else if (is_reasoning && reasoning.at >= content.at)
        *start = (Start){.scan = reasoning, .state = ct_read_reasoning};
    else
        *start = (Start){.scan = content, .state = ct_read_content};
    return is_call || is_content || is_reasoning ? MATCH_YES : MATCH_NO;
}

/* Passes white space. It is MATCH_YES if the output ends there. */
static Verdict match_end_of_output(Scan *scan) {
    skip_layout(scan);
    if (scan->at < scan->end)
        return MATCH_NO;
    return scan->is_last ? MATCH_YES : MATCH_UNDECIDED;
}

Verdict ct_skip_ends(const ct_parser *parser, Scan *scan) {
    for (int count = 0; count < MOST_DROPPED; count++) {
        Verdict match = match_end_of_output(scan);
        if (match != MATCH_NO ||
            (match = ct_match_any(scan, parser->format.droppable)) != MATCH_YES)
            return match;
    }
    return MATCH_NO;
}

Verdict ct_match_ending(const ct_parser *parser, Scan scan) {
    scan.name = scan.id = scan.key = ct_undefined();
    for (int count = 0; count < MOST_DROPPED; count++) {
        Verdict match = match_end_of_output(&scan);
        if (match == MATCH_NO)
            match = match_start(parser, &(Start){.scan = scan});
        if (match != MATCH_NO ||
            (match = ct_match_any(&scan, parser->format.droppable)) != MATCH_YES)
            return match;
    }
    return MATCH_NO;
}

/* A separator or an end, with no more text of the same part after it. */
static Verdict match_dropped(const ct_parser *parser, Scan *scan) {
    Verdict match = ct_match_any(scan, parser->format.droppable);
    return match == MATCH_YES ? ct_match_ending(parser, *scan) : match;
}

/* ---- Calls in content ---- */

static Verdict is_in_code(ct_parser *parser, Scan scan) {
    Progress *progress = &parser->progress;
    /* Blank content may yet be forgotten, so the search for code must not count it as seen. */
    if (progress->content.solid_size == 0)
        return MATCH_NO;
    return ct_is_in_code(&progress->code, grown_string(&progress->content.text), scan);
}

/* A marker that opens something, or the line that opens a code fence. */
static Verdict match_wrapper(const ct_parser *parser, Scan *scan, bool *is_fence) {
    if (*scan->at == '`' && !*is_fence) {
        Verdict match = ct_match(scan, LITERAL("```"));
        *is_fence = true;
        if (match == MATCH_YES && (scan->at == scan->end || is_word_byte(*scan->at)))
            return ct_match(scan, ct_hole(HOLE_WORD));
        return match;
    }
    Scan start = *scan;
    Verdict match = ct_match_marker(scan);
    if (match != MATCH_YES)
        return match;
    ct_value marker = make_string(start.at, (size_t)(scan->at - start.at), 0);
    bool is_text = start.tokens && !ct_size_of_token(&start);
    return is_text || looks_like_closer(marker) ||
                   same_string(marker, parser->format.reasoning_open)
               ? MATCH_NO
               : MATCH_YES;
}

/* Opens a call that has a token or a fence before it, which the template does not write. */
static Verdict open_wrapped_call(ct_parser *parser, Scan start) {
    const GrowingText *content = &parser->progress.content.text;
    Scan scan = start;
    bool is_fenced = false;
    if (parser->format.first_calls.count == 0 ||
        (content->count && content->items[content->count - 1] == '`'))
        return MATCH_NO;
    for (int count = 0; count < MOST_WRAPPERS; count++) {
        const CallForm *form;
        Verdict match = match_wrapper(parser, &scan, &is_fenced);
        if (match != MATCH_YES)
            return match;
        if (match_end_of_output(&scan) != MATCH_NO)
            return out_of_text(&scan);
        Scan call = scan;
        if (ct_match_call(parser, &parser->progress.first_calls, &call, &form) == MATCH_UNDECIDED)
            return MATCH_UNDECIDED;
        if (!form)
            continue;
        /* A fence that closes earlier code is no wrapper. */
        if (is_fenced && is_in_code(parser, start) != MATCH_NO && parser->progress.code.is_fence)
            return MATCH_NO;
        parser->progress.is_in_fence = is_fenced;
        return ct_open_call(parser, &call, form) ? MATCH_YES : MATCH_UNDECIDED;
    }
    return MATCH_NO;
}

static Verdict drop_empty_list(ct_parser *parser, Scan scan) {
    ct_value pattern = parser->format.no_calls;
    Verdict match = size_of(pattern) ? ct_match(&scan, pattern) : MATCH_NO;
    if (match == MATCH_YES)
        pass_marker(parser, &scan, ct_read_boundary);
    return match;
}

static Verdict open_call(ct_parser *parser, Scan scan) {
    const CallForm *form;
    Scan call = scan;
    Verdict match = ct_match_call(parser, &parser->progress.first_calls, &call, &form);
    if (match == MATCH_UNDECIDED)
        return match;
    if (!form) {
        Verdict is_wrapped = open_wrapped_call(parser, scan);
        if (is_wrapped != MATCH_NO || match == MATCH_NO)
            return is_wrapped;
        Verdict is_empty = drop_empty_list(parser, scan);
        if (is_empty != MATCH_NO)
            return is_empty;
        /* A call's marker with no call after it, between backticks, is only mentioned. */
        Verdict is_mentioned = is_in_code(parser, scan);
        if (is_mentioned == MATCH_UNDECIDED)
            return is_mentioned;
        if (is_mentioned == MATCH_YES && !parser->progress.code.is_fence)
            return MATCH_NO;
    }
    parser->progress.is_in_fence = false;
    ct_open_call(parser, &call, form);
    return MATCH_YES;
}

bool ct_read_boundary(ct_parser *parser) {
    Scan scan = scan_of(parser);
    scan.at = skip_space(scan.at, scan.end);
    add_up_to(parser, &parser->progress.content, &scan);
    Start start = {.scan = scan};
    Verdict match = scan.at == scan.end ? MATCH_UNDECIDED : match_start(parser, &start);
    if (match == MATCH_YES && start.state)
        return pass_marker(parser, &start.scan, start.state);
    if (match == MATCH_YES && (match = open_call(parser, scan)) == MATCH_YES)
        return true;
    if (match == MATCH_UNDECIDED)
        return false;
    Scan after = scan;
    bool is_marker = *scan.at == '<' || *scan.at == '[';
    match =
        is_marker ? ct_match_any(&after, parser->format.droppable) : match_dropped(parser, &after);
    if (match == MATCH_YES)
        return pass_marker(parser, &after, ct_read_boundary);
    return match == MATCH_NO && advance(parser, &scan, ct_read_content);
}

/* ---- Prose ---- */

/* Looks at a byte where something may start, and if it does, goes on there. */
typedef Verdict Interruption(ct_parser *parser, Scan scan);

static bool read_prose(ct_parser *parser, Prose *prose, const bool *stops,
                       Interruption *interrupt) {
    for (Scan scan = scan_of(parser);; utf8_next(&scan.at)) {
        while (scan.at < scan.end && !stops[(uint8_t)*scan.at])
            scan.at++;
        add_up_to(parser, prose, &scan);
        Verdict match = scan.at == scan.end ? MATCH_UNDECIDED : interrupt(parser, scan);
        if (match != MATCH_NO)
            return match == MATCH_YES;
    }
}

/* Turns the match of a marker into MATCH_NO if the marker is only mentioned in code. */
static Verdict unless_in_code(ct_parser *parser, Verdict match, Scan scan) {
    if (match != MATCH_YES)
        return match;
    Verdict is_mentioned = is_in_code(parser, scan);
    if (is_mentioned == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    return is_mentioned == MATCH_YES ? MATCH_NO : MATCH_YES;
}

/* Reasoning may start anywhere but in code. An opener of plain words must start its line. */
static Verdict open_late_reasoning(ct_parser *parser, Scan scan) {
    ct_value opener = parser->format.reasoning_open;
    ct_value content = grown_string(&parser->progress.content.text);
    if (size_of(opener) == 0 ||
        (is_word_byte(*opener.as.bytes) && size_of(content) && end_of(content)[-1] != '\n'))
        return MATCH_NO;
    Scan after = scan;
    Verdict match = ct_match_any(&after, parser->format.reasoning_openers);
    if ((match = unless_in_code(parser, match, after)) == MATCH_YES)
        pass_marker(parser, &after, ct_read_reasoning);
    return match;
}

static bool is_inside_calls(const Format *format, ct_value token) {
    return (format->later_calls.count && find_text(format->later_calls.items[0].head, token)) ||
           (format->arguments.count && find_text(format->arguments.items[0].head, token));
}

/* Passes a control token. In an output that came as text, that is whatever spells one. */
static Verdict match_control_token(const ct_parser *parser, Scan *scan) {
    const char *start = scan->at;
    if (scan->tokens) {
        scan->at += ct_size_of_token(scan);
        return scan->at > start ? MATCH_YES : MATCH_NO;
    }
    Verdict match = ct_match_marker(scan);
    if (match != MATCH_YES)
        return match;
    ct_value token = make_string(start, (size_t)(scan->at - start), 0);
    if (may_be_html(token))
        return MATCH_NO;
    /* A model's files may list no tokens, but nothing else has this shape. */
    if (token.as.bytes[1] == '|' && is_inside_calls(&parser->format, token))
        return MATCH_YES;
    const char *listed = find_text(parser->control_tokens, token);
    return listed && listed[-1] == '\n' && listed[size_of(token)] == '\n' ? MATCH_YES : MATCH_NO;
}

/* Drops a control token that has no place where it stands. One from the middle of a call shows that
 * a call was meant whose start is missing, and that is reported. */
static Verdict drop_control_token(ct_parser *parser, Scan scan) {
    Scan after = scan;
    Verdict match = match_control_token(parser, &after);
    if ((match = unless_in_code(parser, match, after)) != MATCH_YES)
        return match;
    ct_value token = make_string(scan.at, (size_t)(after.at - scan.at), 0);
    /* Where the template shows no reasoning, these tags are all that sets reasoning apart. */
    if (size_of(parser->format.reasoning_open) == 0 && find_text(token, LITERAL("think")))
        return MATCH_NO;
    if (is_inside_calls(&parser->format, token))
        ct_open_call(parser, &after, NULL);
    else
        pass_marker(parser, &after, ct_read_boundary);
    return MATCH_YES;
}

/* Drops a marker that has no place where it stands. */
static Verdict drop_stray(ct_parser *parser, Scan scan) {
    Scan after = scan;
    Verdict match = match_dropped(parser, &after);
    if (match == MATCH_NO && !parser->progress.keeps_markers) {
        after = scan;
        match = ct_match_any(&after, parser->format.strays);
        if (match == MATCH_NO)
            return drop_control_token(parser, scan);
        match = unless_in_code(parser, match, after);
    }
    if (match == MATCH_YES)
        pass_marker(parser, &after, ct_read_boundary);
    return match;
}

static Verdict interrupt_content(ct_parser *parser, Scan scan) {
    Verdict match = open_late_reasoning(parser, scan);
    if (match == MATCH_NO)
        match = open_call(parser, scan);
    return match == MATCH_NO ? drop_stray(parser, scan) : match;
}

bool ct_read_content(ct_parser *parser) {
    return read_prose(parser, &parser->progress.content, parser->format.stops_content,
                      interrupt_content);
}

/* The end of the output ends reasoning as its closer does. So does the header of the content. */
static Verdict match_end_of_reasoning(const ct_parser *parser, Scan *scan) {
    const Format *format = &parser->format;
    Scan ahead = *scan;
    Verdict match = size_of(format->reasoning_close) ? ct_match(scan, format->reasoning_close)
                                                     : match_start(parser, &(Start){.scan = *scan});
    if (match != MATCH_NO)
        return match;
    if (ct_match_any(&ahead, format->droppable) == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    if (ahead.at > scan->at && (match = ct_skip_ends(parser, &ahead)) != MATCH_NO)
        return match;
    return ct_match_any(&ahead, format->sure_content_openers);
}

static Verdict interrupt_reasoning(ct_parser *parser, Scan scan) {
    Verdict match = match_end_of_reasoning(parser, &scan);
    if (match == MATCH_YES) {
        parser->progress.content.padding = parser->format.later_content_padding;
        pass_marker(parser, &scan, ct_read_boundary);
    }
    return match == MATCH_NO ? ct_open_draft(parser, scan) : match;
}

bool ct_read_reasoning(ct_parser *parser) {
    return read_prose(parser, &parser->progress.reasoning, parser->format.stops_reasoning,
                      interrupt_reasoning);
}

/* A model may open its reasoning a second time, whether the prompt or the model did so first. */
bool ct_read_opened_reasoning(ct_parser *parser) {
    Scan scan = scan_of(parser), after = scan;
    if (match_end_of_output(&after) == MATCH_UNDECIDED)
        return false;
    Verdict match = ct_match_any(&after, parser->format.reasoning_openers);
    return match != MATCH_UNDECIDED &&
           advance(parser, match == MATCH_YES ? &after : &scan, ct_read_reasoning);
}
