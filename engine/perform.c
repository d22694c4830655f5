#include "engine/perform.h"

#include "runtime/command.h"
#include "runtime/effects.h"
#include "runtime/json.h"
#include "runtime/spans.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    MOST_REPORTS = 100
};

/* The views of a command that ran, and of anything that failed. */
enum {
    ONLY_HISTORY = HIDDEN_FROM_TEXT | HIDDEN_FROM_DISPLAY,
    FAILED_TEXT = HIDDEN_FROM_DISPLAY
};

static void write_node(Performance *performance, const Node *node);

void ct_add_segment(Performance *performance, const Node *node, ct_value text, Views missing) {
    if (is_string(text) && size_of(text))
        (void)PUSH(performance->run, performance->segments,
                   (Segment){ct_text_of(text), missing, node->place.line,
                             node->kind == NODE_SPELL && missing != FAILED_TEXT});
}

/* Whether a view is the reply as it came, as `history` most often is. */
static bool is_verbatim(const Performance *performance, Views view) {
    const char *at = performance->lexer->site.text.bytes;
    for (size_t i = 0; i < performance->segments.count; i++) {
        const Segment *segment = &performance->segments.items[i];
        if (segment->missing & view || segment->text.bytes != at)
            return false;
        at += segment->text.length;
    }
    return true;
}

static bool is_like_text(const Performance *performance, Views view) {
    for (size_t i = 0; i < performance->segments.count; i++) {
        Views missing = performance->segments.items[i].missing;
        if (!(missing & view) != !(missing & HIDDEN_FROM_TEXT))
            return false;
    }
    return true;
}

static ct_value join_view(const Performance *performance, Views view) {
    const Segment *segments = performance->segments.items;
    ct_text reply = performance->lexer->site.text;
    size_t size = 0;
    for (size_t i = 0; i < performance->segments.count; i++)
        size += segments[i].missing & view ? 0 : segments[i].text.length;
    if (size == reply.length && is_verbatim(performance, view))
        return make_string(reply.bytes, size, 0);
    char *bytes = allocate(performance->run, size + 1), *end = bytes;
    if (!bytes)
        return failure();
    for (size_t i = 0; i < performance->segments.count; i++)
        if (!(segments[i].missing & view))
            end = mempcpy(end, segments[i].text.bytes, segments[i].text.length);
    *end = '\0';
    return make_string(bytes, size, 0);
}

void ct_join_segments(const Performance *performance, ct_value views[CT_DISPLAY + 1]) {
    views[CT_TEXT] = join_view(performance, HIDDEN_FROM_TEXT);
    for (int view = CT_HISTORY; view <= CT_DISPLAY; view++)
        views[view] = is_like_text(performance, 1U << view) ? views[CT_TEXT]
                                                            : join_view(performance, 1U << view);
}

void ct_trace_segments(const Performance *performance) {
    ct_run *run = performance->run;
    for (size_t i = 0; i < performance->segments.count; i++) {
        const Segment *segment = &performance->segments.items[i];
        if (!(segment->missing & HIDDEN_FROM_TEXT))
            ct_write_lines(run, segment->text,
                           (Site){"reply", performance->lexer->site.text, {segment->line, 1}, true},
                           !segment->is_result);
    }
}

/* Turns the run's failure into an event, and undoes what led to it. */
static void report(Performance *performance, const Node *node, Savepoint savepoint) {
    ct_run *run = performance->run;
    if (!is_recoverable(run))
        return;
    /* One construct's excess must not fail all that follow, but many must still end. */
    if (run->steps > run->limits.steps && performance->overruns++ < 2)
        run->steps = run->limits.steps / 2;
    ct_roll_back(run, savepoint);
    ct_recover(run);
    if (performance->errors++ < MOST_REPORTS)
        ct_event(run, "error", "message", ct_cstring(run, run->failure.message), "line",
                 ct_integer(node->place.line), "column", ct_integer(node->place.column), NULL);
}

/* Gives the views that its text is then missing from. */
static Views run_request(Performance *performance, const Node *node) {
    ct_run *run = performance->run;
    const Request *request = node->request;
    Savepoint savepoint = ct_savepoint(run);
    run->place = &node->place;
    if (request->problem)
        ct_fail(run, "%s", request->problem);
    /* No command is shown, whatever comes of it, so a rehearsal need not run any. */
    else if (performance->is_rehearsal || ct_run_command(run, request->name, request->args))
        return ONLY_HISTORY;
    report(performance, node, savepoint);
    return FAILED_TEXT;
}

static ct_value text_of_nodes(Performance *performance, const Node *nodes) {
    ct_run *run = performance->run;
    if (nodes && nodes->kind == NODE_TEXT && !nodes->next)
        return nodes->value;
    size_t start = output_size(run);
    for (const Node *node = nodes; node && !run->failed; node = node->next)
        write_node(performance, node);
    return ct_capture(run, start, 0);
}

static ct_value source_of(const Performance *performance, const Tag *tag) {
    return make_string(performance->lexer->site.text.bytes + tag->start, tag->end - tag->start, 0);
}

static bool cast(Performance *performance, const Node *node) {
    ct_run *run = performance->run;
    const Tag *tag = node->tag;
    ct_value names[MOST_ATTRIBUTES + 5], values[MOST_ATTRIBUTES + 5];
    size_t count = 0;
    if (!ct_may_cast(run, tag->spell, tag->key))
        return false;
    for (; count < tag->attribute_count; count++) {
        names[count] = tag->attributes[count].name;
        values[count] = tag->attributes[count].value;
    }
    const ct_entry special[] = {
        {LITERAL("key"), tag->key},
        {LITERAL("body"),
         has_body(tag) ? text_of_nodes(performance, node->child[1]) : ct_undefined()},
        {LITERAL("rest"), node->child[2] ? node->child[2]->value : ct_undefined()},
        {LITERAL("closer"),
         takes(tag->spell, "closer") && tag->closer ? tag->closer->spelling : ct_undefined()},
        {LITERAL("source"),
         takes(tag->spell, "source") ? source_of(performance, tag) : ct_undefined()},
    };
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        names[count] = special[i].key;
        values[count] = special[i].value;
        count += !is_undefined(special[i].value);
    }
    run->place = &node->place;
    ct_value result = run->failed
                          ? failure()
                          : ct_cast(run, tag->spell, &(ct_arguments){values, 0, names, count});
    return (is_type(result, CT_WRITTEN) || ct_write_value(run, result)) && !run->failed;
}

/* Writes a spell's result, or else reports it and gives false. */
static bool run_spell(Performance *performance, const Node *node) {
    ct_run *run = performance->run;
    const Tag *tag = node->tag;
    Savepoint savepoint = ct_savepoint(run);
    size_t start = output_size(run);
    if (node->kind == NODE_FAULT)
        ct_fail(run, "<%.*s> %s", STRING_ARGS(tag->name), tag->problem);
    else if ((performance->is_rehearsal && takes(tag->spell, "rest")) || cast(performance, node))
        return true;
    output_truncate(run, start);
    report(performance, node, savepoint);
    return false;
}

static void add_notice(Performance *performance, const Node *node) {
    performance->run->place = &node->place;
    if (performance->notices++ < MOST_REPORTS)
        ct_notice(performance->run, "%.*s", STRING_ARGS(node->value));
}

static void write_node(Performance *performance, const Node *node) {
    ct_run *run = performance->run;
    if (node->kind == NODE_TEXT)
        write_string(run, node->value);
    else if (node->kind == NODE_NOTICE)
        add_notice(performance, node);
    else if (node->kind == NODE_REQUEST)
        ct_write_hidden(run, node->request->spelling, run_request(performance, node));
    else if (!run_spell(performance, node))
        ct_write_hidden(run, source_of(performance, node->tag), FAILED_TEXT);
}

void ct_perform(Performance *performance, const Node *node) {
    ct_run *run = performance->run;
    size_t start = output_size(run);
    if (node->kind == NODE_TEXT) {
        ct_add_segment(performance, node, node->value, 0);
    } else if (node->kind == NODE_NOTICE) {
        add_notice(performance, node);
    } else if (node->kind == NODE_REQUEST) {
        ct_add_segment(performance, node, node->request->spelling, run_request(performance, node));
    } else if (!run_spell(performance, node)) {
        ct_add_segment(performance, node, source_of(performance, node->tag), FAILED_TEXT);
    } else {
        ct_value result = ct_capture(run, start, 0);
        for (int view = CT_TEXT; view <= CT_DISPLAY && !run->failed; view++)
            ct_add_segment(performance, node, ct_view_of(run, result, (ct_view)view),
                           HIDDEN_FROM_ALL & ~(1U << view));
    }
}

void ct_perform_tool_call(Performance *performance, Request *call, Place place, bool may_be_cut) {
    ct_run *run = performance->run;
    ct_value json = trimmed(call->args);
    size_t stop;
    call->spelling = ct_concatenate(
        run, (ct_value[]){LITERAL("command=|<|"), call->name, LITERAL("("), json, LITERAL(")|>|")},
        5);
    if (performance->lexer->is_raw) {
        ct_add_segment(performance, &(Node){0}, call->spelling, ONLY_HISTORY);
        return;
    }
    call->args = size_of(json) == 0 && !may_be_cut ? ct_map(run)
                                                   : ct_read_json(run, ct_text_of(json), &stop);
    if (size_of(call->name) == 0 || (!run->failed && !is_type(call->args, CT_MAP)))
        ct_fail(run, "a tool call needs a name, and a JSON object of arguments");
    if (run->failed && is_recoverable(run)) {
        ct_recover(run);
        call->problem =
            ct_to_cstring(run, ct_format(run, "the call of '%.*s' was not run: %s",
                                         STRING_ARGS(call->name), run->failure.message));
    }
    size_t first_event = ct_savepoint(run).events;
    Node *node = run->failed ? NULL : allocate(run, sizeof *node);
    if (!node)
        return;
    *node = (Node){.kind = NODE_REQUEST, .place = place, .request = call};
    ct_perform(performance, node);
    if (size_of(call->id))
        ct_add_to_event(run, first_event, "id", call->id);
}
