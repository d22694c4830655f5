/* Takes a reply in as it streams, and runs it.
 *
 * The text is segmented once, as it comes. If someone is watching, each node that is complete is
 * run as a preview, only to find out what to display, and its changes are discarded. When the reply
 * ends, all of it runs again and commits. So the result cannot depend on where the pieces were
 * split, and nothing that cannot be undone starts early. */
#include "ext/agent/reply/reply.h"

#include "cantrip_front.h"
#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/conversation/offer.h"
#include "ext/chat/api/decoder.h"
#include "ext/chat/api/request.h"
#include "ext/chat/format/parser.h"
#include "runtime/text.h"

/* A stream may wait long for its next piece. The preview's changes would have to be replayed after
 * each wait, and what is shown seldom depends on them, so they go too. */
static void release_store(ct_run *run, const Reply *reply) {
    if (!setup_of(run)->store)
        return;
    Savepoint savepoint = reply->start;
    savepoint.staged = ct_savepoint(run).staged;
    ct_roll_back(run, savepoint);
    ct_release_store(run);
}

/* ---- From start to end ---- */

/* Whether the node may use a standard spell. If not, that is reported when the spell is cast. */
static bool allows(ct_run *run, ct_value name) {
    if (!run->extension->has_state || run->failed)
        return true;
    bool is_allowed = ct_is_allowed(run, name);
    if (run->failed && run->failure.error.kind == CT_ERROR_PERMISSION)
        ct_recover(run);
    return is_allowed;
}

static SegmenterOptions syntax_of(ct_run *run, const Reply *reply) {
    unsigned all = CT_READS_THINKING | CT_READS_SPELLS | CT_READS_COMMANDS;
    unsigned syntax = reply->is_raw                      ? CT_READS_NOTHING
                      : reply->options.syntax            ? reply->options.syntax
                      : is_given(agent_of(run)->offered) ? CT_READS_THINKING
                                                         : all;
    return (SegmenterOptions){.reads_thinking = syntax & CT_READS_THINKING,
                              .reads_spells = syntax & CT_READS_SPELLS,
                              .reads_commands = syntax & CT_READS_COMMANDS,
                              .starts_in_thinking = reply->options.thinking,
                              .unwraps_answer = allows(run, LITERAL("answer")),
                              .obeys_raw = allows(run, LITERAL("raw_output"))};
}

/* Reads what the node's last prompt has left for its reply. */
static void read_node(ct_run *run, Reply *reply) {
    agent_of(run)->offered = ct_recall_offer(run);
    reply->was_made_raw = ct_truth(run, ct_node_part(run, LITERAL("raw")));
}

static bool take_text(ct_run *run, const char *bytes, size_t length);
static bool feed_text(ct_run *run, const char *bytes, size_t length);

/* The parser needs only the prompt's end, to see whether reasoning is open. So it is given a
 * conversation of one message in place of the real one. */
static void open_parser(ct_run *run, Reply *reply) {
    ct_value question = RECORD(run, "role", LITERAL("user"), "content", LITERAL("?"));
    ct_value prompt =
        RECORD(run, "messages", list_with(run, question), "tools", agent_of(run)->offered);
    ct_value request = ct_write_request(run, prompt, CT_OPENAI, FOR_TEMPLATE, NULL);
    reply->parser =
        ct_parser_new(run, reply->options.model, request, reply->options.model_arguments);
    if (reply->parser)
        reply->parser->passes_all_names = true;
    reply->answer.write = take_text;
}

bool ct_reply_begin_sized(ct_run *run, const ct_reply_options *options, size_t size) {
    Reply *reply =
        ct_begin_work(run, "reply") && !run->failed ? allocate(run, sizeof *reply) : NULL;
    if (!reply)
        return false;
    agent_of(run)->reply = reply;
    *reply = (Reply){.input.text.items = (char *)"",
                     .answer = {.write = feed_text, .think = ct_reply_think},
                     .shown = LITERAL("")};
    copy_sized(&reply->options, sizeof reply->options, options, size);
    if (run->extension->has_state)
        read_node(run, reply);
    if (reply->options.model && !run->failed)
        open_parser(run, reply);
    if (reply->options.format != CT_FORMAT_TEXT && !run->failed)
        reply->completion = ct_completion_begin(run);
    reply->is_raw = reply->options.raw || reply->was_made_raw;
    ct_segmenter_start(&reply->segmenter, run, syntax_of(run, reply));
    reply->start = ct_savepoint(run);
    ct_restart_preview(run, reply);
    ct_release_store(run);
    return !run->failed;
}

ct_completion *ct_completion_begin(ct_run *run) {
    if (agent_of(run)->reply)
        return ct_decoder_new(run, &agent_of(run)->reply->answer);
    ct_fail(run, "no reply has begun");
    return NULL;
}

/* The reply, if it can take this many more bytes and has a use for them. */
static Reply *accepting(ct_run *run, size_t length) {
    Reply *reply = agent_of(run)->reply;
    if (!reply)
        ct_fail(run, "no reply has begun");
    else if (reply->has_started)
        ct_fail(run, "the reply has ended");
    else if ((reply->received += length) > run->limits.reply)
        ct_fail_limit(run, "the size of the reply passes", run->limits.reply, "reply");
    return reply && !run->failed && !ct_is_retry(run) ? reply : NULL;
}

bool ct_reply_think(ct_run *run, const char *bytes, size_t length) {
    Reply *reply = accepting(run, length);
    ct_value piece = reply && length ? ct_mended_string(run, bytes, length) : failure();
    if (ct_failed(piece))
        return !run->failed;
    if (is_string(reply->thinking))
        piece = ct_concatenate(run, (ct_value[]){reply->thinking, piece}, 2);
    reply->thinking = piece;
    ct_show_thinking(run, reply);
    return !run->failed;
}

bool ct_reply_call(ct_run *run, ct_text id, ct_text name, ct_text arguments) {
    Reply *reply = accepting(run, id.length + name.length + arguments.length);
    if (!reply)
        return !run->failed;
    ToolCall call = {.id = ct_mended_string(run, id.bytes, id.length),
                     .name = ct_mended_string(run, name.bytes, name.length),
                     .arguments = ct_mended_string(run, arguments.bytes, arguments.length),
                     .offset = reply->input.text.count};
    return ct_check_call_count(run, reply->answer.calls.count + 1) &&
           PUSH(run, reply->answer.calls, call);
}

static bool take_text(ct_run *run, const char *bytes, size_t length) {
    Reply *reply = accepting(run, length);
    if (!reply)
        return !run->failed;
    ct_receive(run, &reply->input, bytes, length);
    reply->answer.length = reply->input.text.count;
    ct_segment(&reply->segmenter, (ct_text){reply->input.text.items, reply->input.text.count},
               false);
    ct_preview(run, reply);
    release_store(run, reply);
    return !run->failed;
}

static bool feed_text(ct_run *run, const char *bytes, size_t length) {
    Reply *reply = agent_of(run)->reply;
    if (!reply || !reply->parser)
        return take_text(run, bytes, length);
    if (!run->failed && ct_parser_feed(run, reply->parser, bytes, length))
        ct_parser_pass_on(run, reply->parser, &reply->answer);
    return !run->failed;
}

bool ct_reply_feed(ct_run *run, const char *bytes, size_t length) {
    const Reply *reply = agent_of(run)->reply;
    if (reply && reply->completion)
        return ct_completion_feed(reply->completion, bytes, length);
    return feed_text(run, bytes, length);
}

bool ct_reply_feed_object(ct_run *run, const char *json, size_t length, bool is_event) {
    static const char opening[] = "data: ", closing[] = "\n\n";
    Reply *reply = agent_of(run)->reply;
    if (!reply)
        ct_fail(run, "no reply has begun");
    else if (!reply->completion && !run->failed)
        reply->completion = ct_completion_begin(run);
    if (run->failed)
        return false;
    if (!is_event)
        return ct_reply_feed(run, json, length);
    return ct_reply_feed(run, opening, strlen(opening)) && ct_reply_feed(run, json, length) &&
           ct_reply_feed(run, closing, strlen(closing));
}

/* A model may think between tags that its chat template never shows, so that its parser cannot know
 * them. A call that it drafts there is not run. This takes such calls out of the answer. */
static void drop_drafted_calls(Reply *reply) {
    const Node *node = reply->segmenter.pairing.first;
    size_t kept = 0, held_from = reply->segmenter.held_from;
    for (size_t i = 0; i < reply->answer.calls.count; i++) {
        ToolCall call = reply->answer.calls.items[i];
        while (node && node->end <= call.offset)
            node = node->next;
        bool is_inside = node && node->kind == NODE_SPELL && node->tag->spell &&
                         has_form(node->tag->spell, CT_FORM_THINKING) &&
                         node->start + size_of(node->tag->spelling) <= call.offset;
        if (!is_inside && !(held_from && held_from <= call.offset))
            reply->answer.calls.items[kept++] = call;
    }
    reply->answer.calls.count = kept;
}

/* Runs a node. Of a text node, the part that is commentary stays out of the `text` view. `*next` is
 * the position of the first range of commentary that has not ended yet. */
static void run_node(ct_run *run, const Reply *reply, const Node *node, size_t *next) {
    const Answer *answer = &reply->answer;
    if (node->kind != NODE_TEXT || *next == answer->commentary.count) {
        ct_run_node(run, node);
        return;
    }
    size_t end = node->start + size_of(node->value);
    for (size_t at = node->start, stop; at < end && !run->failed; at = stop) {
        while (*next < answer->commentary.count && answer->commentary.items[*next].end <= at)
            ++*next;
        TextRange range = *next < answer->commentary.count ? answer->commentary.items[*next]
                                                           : (TextRange){end, end};
        bool is_commentary = range.start <= at;
        stop = is_commentary ? range.end : range.start;
        stop = stop < end ? stop : end;
        Node part = *node;
        const char *bytes = node->value.as.bytes + (at - node->start);
        part.value = substring(node->value, bytes, bytes + (stop - at));
        size_t start = output_size(run);
        ct_run_node(run, &part);
        if (is_commentary)
            hide_output(run, start, HIDDEN_FROM_TEXT);
    }
}

/* Runs the nodes, and each native call where it stood among them. Gives those calls as the
 * transcript has them, or undefined if there is none. */
static ct_value run_nodes(ct_run *run, Reply *reply) {
    const Node *node = reply->segmenter.pairing.first;
    ct_value calls = reply->answer.calls.count ? ct_list(run) : ct_undefined();
    Place place = {1, 1};
    for (size_t i = 0, placed = 0, commentary = 0; !run->failed; i++) {
        const ToolCall *call = i < reply->answer.calls.count ? &reply->answer.calls.items[i] : NULL;
        for (; node && (!call || node->start < call->offset) && !run->failed; node = node->next)
            run_node(run, reply, node, &commentary);
        if (!call || run->failed)
            break;
        place = ct_advance_place(place, reply->input.text.items + placed,
                                 reply->input.text.items + call->offset);
        placed = call->offset;
        ct_append(run, calls, ct_run_native_call(run, call, place));
    }
    return calls;
}

static void report_ending(ct_run *run, const Reply *reply) {
    const Answer *answer = &reply->answer;
    ct_items citations =
        is_given(answer->citations) ? ct_items_of(run, answer->citations) : (ct_items){0};
    for (size_t i = 0; i < citations.count; i++)
        ct_event(run, "citation", "block", citations.values[i], NULL);

    ct_value text = grown_string(&reply->input.text);
    ct_items errors = is_given(answer->errors) ? ct_items_of(run, answer->errors) : (ct_items){0};
    /* The user who stopped a stream needs no error to say that it was cut. */
    bool is_surprise = is_cut_short(answer->finish) && !answer->was_stopped;
    Place end = errors.count || is_surprise
                    ? ct_advance_place((Place){1, 1}, text.as.bytes, end_of(text))
                    : (Place){0};
    for (size_t i = 0; i < errors.count; i++)
        ct_report_error(run, end, ct_string_at(run, errors.values[i], "message"));
    if (is_surprise && errors.count == 0)
        ct_report_error(
            run, end,
            size_of(answer->reason)
                ? ct_format(run, "the reply was cut short: the server's reason is '%.*s'",
                            STRING_ARGS(answer->reason))
                : LITERAL("the reply may be cut short: the server gave no finish reason"));
    bool was_truncated = answer->finish == FINISH_COMPLETE && reply->segmenter.is_truncated;
    ct_set_detail(run, "finish", ct_finish_name(was_truncated ? FINISH_LENGTH : answer->finish));
    ct_set_detail(run, "usage", answer->usage);
    ct_set_detail(run, "refusal", answer->refusal);
}

/* A reply that has native calls or is paused is a step on the way, and no output. */
static void record_reply(ct_run *run, const Reply *reply, ct_value calls) {
    ct_value history = ct_stored_view(run, CT_HISTORY);
    ct_value message =
        ct_answer_message(run, &reply->answer, grown_string(&reply->input.text), history, calls);
    if (reply->options.model && is_string(reply->thinking))
        ct_set(run, message, "reasoning_content", reply->thinking);
    bool is_output = !is_given(calls) && reply->answer.finish != FINISH_PAUSED;
    if (reply->was_made_raw)
        ct_change(run, CT_REMOVE, ct_none(), "nodes.*.raw", ct_current_node(run));
    if (ct_records_tools_only(run) ||
        (ct_settle_next(run) && (!is_output || ct_record_output(run, history))))
        ct_record_step(run, history, message);
}

static void start_commands(ct_run *run, Reply *reply) {
    ct_roll_back(run, reply->start);
    reply->pass = (Pass){0};
    run->steps = 0;
    run->fuel = 0;
    if (is_string(reply->thinking) && size_of(trimmed(reply->thinking)))
        ct_event(run, "thinking", "text", trimmed(reply->thinking), NULL);
    reply->calls = run_nodes(run, reply);
    reply->has_started = true;
}

static void take_results(ct_run *run, Reply *reply) {
    ct_await_results(run);
    ct_run_take_views(run);
    report_ending(run, reply);
    if (!run->failed)
        record_reply(run, reply, reply->calls);
}

/* See ext/agent/interrupts.c. */
static void run_after_interrupt(ct_run *run, void *reply) {
    agent_of(run)->reply = reply;
    start_commands(run, reply);
    take_results(run, reply);
    agent_of(run)->reply = NULL;
}

static void end_input(ct_run *run, Reply *reply, bool truncated) {
    reply->has_ended = true;
    if (reply->completion)
        ct_completion_end(reply->completion, &truncated);
    if (reply->parser && !run->failed &&
        (truncated ? ct_parser_end_truncated : ct_parser_end)(run, reply->parser))
        ct_parser_pass_on(run, reply->parser, &reply->answer);
    ct_parser_free(reply->parser);
    if (!run->failed && !ct_is_retry(run)) {
        reply->segmenter.is_truncated = truncated || is_cut_short(reply->answer.finish);
        ct_receive_end(run, &reply->input);
        ct_segment(&reply->segmenter, (ct_text){reply->input.text.items, reply->input.text.count},
                   true);
        if (reply->options.model)
            drop_drafted_calls(reply);
        ct_check_call_count(run, reply->answer.calls.count);
        ct_on_interrupt(run, run_after_interrupt, reply);
        start_commands(run, reply);
    }
}

bool ct_reply_start_commands(ct_run *run, bool truncated) {
    Reply *reply = accepting(run, 0);
    if (reply) {
        end_input(run, reply, truncated);
        ct_release_store(run);
    }
    return !run->failed;
}

bool ct_reply_end(ct_run *run, bool truncated) {
    Reply *reply = agent_of(run)->reply;
    if (!reply) {
        ct_fail(run, "no reply has begun");
        return ct_commit(run);
    }
    if (!reply->has_ended)
        end_input(run, reply, truncated);
    if (reply->has_started) {
        take_results(run, reply);
        ct_release_store(run);
        ct_show_the_rest(run, reply);
    }
    agent_of(run)->reply = NULL;
    agent_of(run)->offered = ct_undefined();
    if (!ct_commit(run))
        return false;
    /* A retry has the first run's text only now. It has committed nothing, so it may still fail. */
    if (ct_is_retry(run))
        ct_show_the_rest(run, reply);
    return report_outcome(run);
}

void ct_reply_abandon(ct_run *run) {
    ct_fail_as(run, CT_ERROR_CANCELLED, "the reply was abandoned");
    ct_reply_end(run, false);
}
