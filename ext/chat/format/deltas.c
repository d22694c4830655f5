/* Giving out what a parser has read: as a message, as deltas, or to an answer. */
#include "ext/chat/format/parser.h"
#include "ext/chat/template.h"
#include "runtime/text.h"

enum {
    /* A call is held back until it is whole or has this many bytes of arguments. So nearly every
     * malformed call is known as such before any of it has been sent. */
    MOST_HELD = 160
};

static ct_value copy(ct_run *run, ct_value text) {
    return ct_copy_string(run, text.as.bytes, size_of(text));
}

/* The part of a text from `*taken` up to `size`, which is then taken; undefined if there is none.
 */
static ct_value take(ct_run *run, const GrowingText *text, size_t *taken, size_t size) {
    size_t start = *taken;
    if (size <= start)
        return ct_undefined();
    *taken = size;
    return ct_copy_string(run, text->items + start, size - start);
}

static ct_value take_prose(ct_run *run, Prose *prose) {
    return take(run, &prose->text, &prose->taken, prose->solid_size);
}

static ct_value whole_call(ct_run *run, const ParsedCall *call, ct_value index,
                           ct_value arguments) {
    return RECORD(run, "index", index, "id", copy(run, call->id), "type", LITERAL("function"),
                  "function", RECORD(run, "name", copy(run, call->name), "arguments", arguments));
}

static ct_value errors_of(ct_run *run, const ct_parser *parser) {
    ct_value errors = parser->progress.errors;
    return is_undefined(errors) ? errors : ct_copy_between(parser->run, run, errors);
}

ct_value ct_parser_message(ct_run *run, const ct_parser *parser) {
    const Progress *progress = &parser->progress;
    ct_value content = take(run, &progress->content.text, &(size_t){progress->content.start},
                            progress->content.solid_size),
             calls = ct_undefined();
    for (size_t i = 0; i < progress->calls.count; i++) {
        const ParsedCall *call = &progress->calls.items[i];
        if (!call->is_whole)
            continue;
        calls = is_undefined(calls) ? ct_list(run) : calls;
        ct_append(run, calls,
                  whole_call(run, call, ct_undefined(), copy(run, grown_string(&call->arguments))));
    }
    ct_value message =
        RECORD(run, "role", LITERAL("assistant"), "content",
               is_undefined(content) ? ct_none() : content, "reasoning_content",
               take(run, &progress->reasoning.text, &(size_t){progress->reasoning.start},
                    progress->reasoning.solid_size),
               "tool_calls", calls, "errors", errors_of(run, parser));
    return report_outcome(run) ? message : failure();
}

/* Undefined if there is nothing new of the call. */
static ct_value take_call(ct_run *run, Progress *progress, ParsedCall *call) {
    bool is_new = call->index < 0;
    if (call->is_withdrawn || is_given(call->objection) ||
        (is_new && !call->is_whole &&
         (call->arguments.count < MOST_HELD || is_undefined(call->name) || is_undefined(call->id))))
        return ct_undefined();
    ct_value arguments = take(run, &call->arguments, &call->taken, call->arguments.count);
    if (is_new)
        return whole_call(run, call, ct_integer(call->index = progress->calls_announced++),
                          arguments);
    return is_undefined(arguments) ? arguments
                                   : RECORD(run, "index", ct_integer(call->index), "function",
                                            RECORD(run, "arguments", arguments));
}

/* Calls that are read on trial are not given out. */
static size_t real_call_count(const Progress *progress) {
    return progress->draft.is_open ? progress->draft.first_call : progress->calls.count;
}

static void add_delta(ct_run *run, ct_value deltas, const char *key, ct_value value) {
    if (!is_undefined(value))
        ct_append(run, deltas, RECORD(run, key, value));
}

ct_value ct_parser_deltas(ct_run *run, ct_parser *parser) {
    Progress *progress = &parser->progress;
    ct_value deltas = ct_list(run);
    add_delta(run, deltas, "reasoning_content", take_prose(run, &progress->reasoning));
    for (; progress->calls_taken < real_call_count(progress); progress->calls_taken++) {
        ParsedCall *call = &progress->calls.items[progress->calls_taken];
        add_delta(run, deltas, "content",
                  take(run, &progress->content.text, &progress->content.taken, call->content_size));
        ct_value piece = take_call(run, progress, call);
        add_delta(run, deltas, "tool_calls",
                  is_undefined(piece) ? piece : ct_list_of(run, &piece, 1, FLAVOR_LIST));
        if (!call->is_whole && !call->is_withdrawn)
            break;
    }
    add_delta(run, deltas, "content", take_prose(run, &progress->content));
    if (progress->has_ended && !progress->has_given_errors)
        add_delta(run, deltas, "errors", errors_of(run, parser));
    progress->has_given_errors = progress->has_ended;
    return report_outcome(run) ? deltas : failure();
}

static void pass_text(ct_run *run, Prose *prose, size_t size,
                      bool (*write)(ct_run *, const char *, size_t)) {
    if (size > prose->taken && write(run, prose->text.items + prose->taken, size - prose->taken))
        prose->taken = size;
}

void ct_parser_pass_on(ct_run *run, ct_parser *parser, Answer *answer) {
    Progress *progress = &parser->progress;
    pass_text(run, &progress->reasoning, progress->reasoning.solid_size, answer->think);
    for (; progress->calls_taken < real_call_count(progress); progress->calls_taken++) {
        const ParsedCall *call = &progress->calls.items[progress->calls_taken];
        pass_text(run, &progress->content, call->content_size, answer->write);
        if (!call->is_whole && !call->is_withdrawn)
            break;
        if (call->is_whole)
            PUSH(run, answer->calls,
                 (ToolCall){.id = copy(run, call->id),
                            .name = copy(run, call->name),
                            .arguments = copy(run, grown_string(&call->arguments)),
                            .offset = answer->length});
    }
    pass_text(run, &progress->content, progress->content.solid_size, answer->write);
    if (progress->has_ended) {
        answer->errors = errors_of(run, parser);
        answer->finish = progress->has_cut_call ? FINISH_LENGTH : answer->finish;
    }
}
