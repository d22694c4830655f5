/* Reading content and reasoning, and a parser's life from start to end. */
#include "ext/chat/format/parser.h"

#include "ext/chat/template.h"
#include "ext/chat/tools.h"
#include "runtime/hash.h"

enum {
    MOST_DROPPED = 8 /* markers in a row */
};

void ct_add_prose(ct_run *run, Prose *prose, ct_value text) {
    if (prose->text.count == 0)
        text = from(text, skip_space(text.as.bytes, end_of(text)));
    size_t solid = (size_t)(skip_space_back(text.as.bytes, end_of(text)) - text.as.bytes),
           start = prose->text.count;
    if (size_of(text))
        ct_grow_text(run, &prose->text, text.as.bytes, size_of(text));
    if (solid && !run->failed)
        prose->solid_size = start + solid;
}

/* ---- What may start between two parts of an answer ---- */

typedef struct Start {
    Scan scan;
    State *state; /* NULL for a call */
    const CallForm *form;
} Start;

static State read_reasoning;

static Verdict match_start(const ct_parser *parser, Start *start) {
    const Format *format = &parser->format;
    Scan call = start->scan, content = call, reasoning = call;
    Verdict is_call = ct_match_call(parser, &format->first_calls, &call, &start->form),
            is_content = ct_match_any(&content, format->content_openers),
            is_reasoning = size_of(format->reasoning_open)
                               ? ct_match(&reasoning, format->reasoning_open)
                               : MATCH_NO;
    if (is_call == MATCH_UNDECIDED || is_content == MATCH_UNDECIDED ||
        is_reasoning == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    if (is_call && (start->form || (!is_content && !is_reasoning)))
        *start = (Start){call, NULL, start->form};
    else if (is_reasoning && reasoning.at >= content.at)
        *start = (Start){.scan = reasoning, .state = read_reasoning};
    else
        *start = (Start){.scan = content, .state = ct_read_content};
    return is_call || is_content || is_reasoning ? MATCH_YES : MATCH_NO;
}

Verdict ct_match_ending(const ct_parser *parser, Scan scan) {
    scan.name = scan.id = scan.key = ct_undefined();
    for (int count = 0; count < MOST_DROPPED; count++) {
        skip_layout(&scan);
        if (scan.at == scan.end)
            return scan.is_last ? MATCH_YES : MATCH_UNDECIDED;
        Verdict match = match_start(parser, &(Start){.scan = scan});
        if (match != MATCH_NO ||
            (match = ct_match_any(&scan, parser->format.droppable)) != MATCH_YES)
            return match;
    }
    return MATCH_NO;
}

/* A separator or an end that is in the middle of text is text. */
static Verdict match_dropped(const ct_parser *parser, Scan *scan) {
    Verdict match = ct_match_any(scan, parser->format.droppable);
    return match == MATCH_YES ? ct_match_ending(parser, *scan) : match;
}

static void add_text(ct_parser *parser, Prose *prose, const Scan *scan) {
    size_t start = parser->progress.position;
    advance(parser, scan, parser->progress.state);
    ct_add_prose(parser->run, prose, input_from(parser, start));
}

bool ct_read_boundary(ct_parser *parser) {
    const Format *format = &parser->format;
    Scan scan = scan_of(parser);
    scan.at = skip_space(scan.at, scan.end);
    add_text(parser, &parser->progress.content, &scan);
    Start start = {.scan = scan};
    Verdict match = scan.at == scan.end ? MATCH_UNDECIDED : match_start(parser, &start);
    if (match == MATCH_YES && start.state == read_reasoning)
        ct_add_prose(parser->run, &parser->progress.reasoning, LITERAL("\n"));
    if (match != MATCH_NO)
        return match == MATCH_YES && (start.state ? advance(parser, &start.scan, start.state)
                                                  : ct_open_call(parser, &start.scan, start.form));
    bool is_marker = *scan.at == '<' || *scan.at == '[';
    match = is_marker ? ct_match_any(&scan, format->droppable) : match_dropped(parser, &scan);
    if (match == MATCH_NO && is_marker && size_of(format->reasoning_close))
        match = ct_match(&scan, format->reasoning_close);
    scan = match == MATCH_YES ? scan : scan_of(parser);
    return match != MATCH_UNDECIDED &&
           advance(parser, &scan, match ? ct_read_boundary : ct_read_content);
}

/* ---- Prose ---- */

/* Looks at a byte where something may start, and if it does, goes on there. */
typedef Verdict Interruption(ct_parser *parser, Scan scan);

static bool read_prose(ct_parser *parser, Prose *prose, const bool *stops,
                       Interruption *interrupt) {
    for (Scan scan = scan_of(parser);; utf8_next(&scan.at)) {
        while (scan.at < scan.end && !stops[(uint8_t)*scan.at])
            scan.at++;
        add_text(parser, prose, &scan);
        Verdict match = scan.at == scan.end ? MATCH_UNDECIDED : interrupt(parser, scan);
        if (match != MATCH_NO)
            return match == MATCH_YES;
    }
}

/* Reasoning may start anywhere but in code. An opener of plain words must start its line. */
static Verdict match_late_reasoning(ct_parser *parser, Scan scan) {
    ct_value opener = parser->format.reasoning_open;
    ct_value content = grown_string(&parser->progress.content.text);
    if (size_of(opener) == 0 ||
        (is_word_byte(*opener.as.bytes) && size_of(content) && end_of(content)[-1] != '\n'))
        return MATCH_NO;
    Verdict match = ct_match(&scan, opener);
    if (match != MATCH_YES)
        return match;
    Verdict is_mentioned = ct_is_in_code(&parser->progress.code, content, scan);
    if (is_mentioned == MATCH_UNDECIDED)
        return MATCH_UNDECIDED;
    return is_mentioned == MATCH_YES ? MATCH_NO : MATCH_YES;
}

static Verdict interrupt_content(ct_parser *parser, Scan scan) {
    const CallForm *form;
    Scan call = scan;
    Verdict is_reasoning = match_late_reasoning(parser, scan);
    if (is_reasoning == MATCH_YES)
        advance(parser, &scan, ct_read_boundary);
    if (is_reasoning != MATCH_NO)
        return is_reasoning;
    Verdict is_call = ct_match_call(parser, &parser->format.first_calls, &call, &form);
    Verdict match = is_call == MATCH_UNDECIDED || form ? is_call : match_dropped(parser, &scan);
    if (match == MATCH_YES && !form)
        advance(parser, &scan, ct_read_boundary);
    else if (match != MATCH_UNDECIDED && (match = is_call) == MATCH_YES)
        ct_open_call(parser, &call, form);
    return match;
}

bool ct_read_content(ct_parser *parser) {
    return read_prose(parser, &parser->progress.content, parser->format.stops_content,
                      interrupt_content);
}

/* Only its closer or the end of the answer ends reasoning, so a call inside it is none. */
static Verdict interrupt_reasoning(ct_parser *parser, Scan scan) {
    Scan ahead = scan;
    Verdict match = size_of(parser->format.reasoning_close)
                        ? ct_match(&scan, parser->format.reasoning_close)
                        : match_start(parser, &(Start){.scan = scan});
    if (match == MATCH_NO &&
        (match = ct_match_any(&ahead, parser->format.droppable)) == MATCH_YES) {
        skip_layout(&ahead);
        match = ahead.at < ahead.end ? MATCH_NO : ahead.is_last ? MATCH_YES : MATCH_UNDECIDED;
    }
    if (match == MATCH_YES)
        advance(parser, &scan, ct_read_boundary);
    return match;
}

static bool read_reasoning(ct_parser *parser) {
    return read_prose(parser, &parser->progress.reasoning, parser->format.stops_reasoning,
                      interrupt_reasoning);
}

/* A model may open the reasoning again that its prompt has opened. */
static bool read_opened_reasoning(ct_parser *parser) {
    Scan scan = scan_of(parser);
    return ct_match(&scan, parser->format.reasoning_open) != MATCH_UNDECIDED &&
           advance(parser, &scan, read_reasoning);
}

/* ---- From start to end ---- */

void ct_parser_restart(ct_parser *parser) {
    ct_recover(parser->run);
    ct_arena_rewind(parser->run, parser->floor);
    parser->run->steps = 0;
    parser->progress =
        (Progress){.state = parser->starts_in_reasoning ? read_opened_reasoning : ct_read_boundary};
}

static ct_value offered_tools(ct_run *run, ct_value variables) {
    ct_value tools = ct_map(run);
    ct_items schemas = ct_items_at(run, variables, "tools");
    for (size_t i = 0; i < schemas.count; i++) {
        ct_value tool = ct_tool_of(run, schemas.values[i]);
        ct_put(run, tools, ct_string_at(run, tool, "name"), ct_get(run, tool, "parameters"));
    }
    return tools;
}

/* Whether the last turn of a prompt, which is the assistant's, opens reasoning and leaves it so. */
static bool opens_reasoning(ct_run *run, const Format *format, ct_value description,
                            ct_value prompt) {
    ct_value header = trimmed(ct_string_at(run, ct_get(run, description, "turns"), "open")),
             turn = LITERAL("");
    if (size_of(ct_without_suffix(prompt, format->reasoning_open)) < size_of(prompt))
        return true;
    for (ct_value rest = prompt; size_of(header) && find_text(rest, header);
         rest = text_after(rest, header))
        turn = from(rest, find_text(rest, header));
    return size_of(format->reasoning_close) && size_of(turn) < LONGEST_HOLE &&
           find_text(turn, format->reasoning_open) &&
           !find_text(text_after(turn, format->reasoning_open), format->reasoning_close);
}

/* Copies into the parser's own run all that it needs. */
static void set_up(ct_run *run, ct_parser *parser, const Request *request, ct_value prompt) {
    ct_run *own = parser->run;
    ct_value description = ct_copy_between(run, own, ct_reply_format(run, request)),
             field = ct_get(run, request->variables, "continue_final_message");
    parser->tools = ct_copy_between(run, own, offered_tools(run, request->variables));
    if (run->failed || own->failed ||
        !ct_load_format(
            own, description,
            ct_copy_between(run, own, ct_string_at(run, request->variables, "eos_token")),
            &parser->format))
        return;
    parser->seed = hash_bytes(prompt.as.bytes, size_of(prompt),
                              ct_items_at(run, request->variables, "messages").count);
    parser->starts_in_reasoning = is_string(field)
                                      ? !string_is(field, "content")
                                      : opens_reasoning(own, &parser->format, description, prompt);
}

ct_parser *ct_parser_new(ct_run *run, const ct_chat *chat, ct_value conversation,
                         ct_value arguments) {
    ct_run *own = ct_run_like(run);
    ct_parser *parser = own ? allocate(own, sizeof *parser) : NULL;
    /* The prompt is rendered on the caller's run, unless that is busy with the reply. */
    ct_run *renderer = run->active ? own : run;
    Request request;
    if (parser && ct_open_request(renderer, chat, conversation, arguments, &request)) {
        *parser = (ct_parser){.run = own};
        ct_put(renderer, request.variables, LITERAL("add_generation_prompt"),
               ct_boolean(!request.continues));
        ct_value prompt = ct_render_request(renderer, &request, request.messages, false);
        if (!ct_failed(prompt))
            set_up(renderer, parser, &request, prompt);
        if (!ct_failed(prompt) && !own->failed && !run->failed) {
            parser->floor = arena_position(&own->arena);
            ct_parser_restart(parser);
            return parser;
        }
    }
    if (own && (own->failed || renderer == own))
        ct_fail_like(run, own);
    ct_run_free(own);
    report_outcome(run);
    return NULL;
}

void ct_parser_free(ct_parser *parser) {
    if (parser)
        ct_run_free(parser->run);
}

static bool read_on(ct_run *run, ct_parser *parser) {
    while (!parser->run->failed && parser->progress.state(parser))
        continue;
    if (parser->run->failed)
        ct_fail_like(run, parser->run);
    return report_outcome(run);
}

bool ct_parser_feed(ct_run *run, ct_parser *parser, const char *bytes, size_t length) {
    ct_run *own = parser->run;
    if (parser->progress.has_ended)
        ct_fail(own, "the output has already ended");
    else if (parser->progress.input.text.count + length > own->limits.reply)
        ct_fail_limit(own, "the size of the reply passes", own->limits.reply, "reply");
    else
        ct_receive(own, &parser->progress.input, bytes, length);
    return read_on(run, parser);
}

static bool has_word(ct_value text, ct_value word) {
    for (const char *at = text.as.bytes; size_of(word) && (at = find_text(from(text, at), word));
         at += size_of(word))
        if ((at == text.as.bytes || !is_word_byte(at[-1])) &&
            (at + size_of(word) == end_of(text) || !is_word_byte(at[size_of(word)])))
            return true;
    return false;
}

/* With no format for calls, an answer that names an offered tool may be a call that would be lost.
 */
static void refuse_unread_calls(const ct_parser *parser) {
    ct_entries tools = ct_entries_of(parser->run, parser->tools);
    for (size_t i = 0; i < tools.count && parser->format.first_calls.count == 0; i++)
        if (has_word(grown_string(&parser->progress.content.text), tools.values[i].key))
            ct_fail_setting(
                parser->run, CT_ERROR_DATA, "reply_format",
                "the output names the tool '%.*s', but no format for tool calls is known, "
                "since this "
                "template never writes one; give it with {setting}",
                STRING_ARGS(tools.values[i].key));
}

bool ct_parser_end(ct_run *run, ct_parser *parser) {
    ct_receive_end(parser->run, &parser->progress.input);
    parser->progress.has_ended = true;
    if (!read_on(run, parser))
        return false;
    refuse_unread_calls(parser);
    return read_on(run, parser);
}
