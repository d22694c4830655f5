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
#include "ext/chat/api/api.h"
#include "ext/chat/format/parser.h"
#include "runtime/text.h"

/* ---- Showing it ---- */

static bool is_watched(const Reply *reply) {
    return reply->options.show || reply->options.listen;
}

/* Gives the listener an event of the stream. `text` may be undefined. */
static bool tell_listener(ct_run *run, const Reply *reply, ct_value type, ct_value text) {
    Checkpoint checkpoint = checkpoint_open(run);
    ct_value event = RECORD(run, "type", type, "text", text);
    bool was_taken = !run->failed && reply->options.listen(reply->options.data, event);
    checkpoint_release(run, checkpoint);
    return was_taken;
}

/* With NULL for `bytes`, it takes back all that was shown. */
static void show(ct_run *run, Reply *reply, const char *bytes, size_t length) {
    if (run->failed || (bytes && length == 0))
        return;
    bool was_taken =
        !reply->options.show || reply->options.show(reply->options.data, bytes, length);
    if (was_taken && reply->options.listen) {
        if (bytes)
            was_taken = tell_listener(run, reply, LITERAL("text"), make_string(bytes, length, 0));
        else
            was_taken = tell_listener(run, reply, LITERAL("reset"), ct_undefined());
    }
    if (!was_taken)
        ct_fail_as(run, CT_ERROR_IO, "the reply could not be shown");
}

static void take_back_shown(ct_run *run, Reply *reply) {
    if (size_of(reply->shown))
        show(run, reply, NULL, 0);
    reply->shown = LITERAL("");
}

static void restart_preview(ct_run *run, Reply *reply) {
    ct_roll_back(run, reply->start);
    reply->pass = (Pass){.is_preview = true};
    reply->previewed = NULL;
    take_back_shown(run, reply);
}

static bool is_complete(const Node *node) {
    return node->kind != NODE_TAG && !(node->holds & HOLDS_WAIT);
}

static void preview(ct_run *run, Reply *reply) {
    if (reply->segmenter.was_reset)
        restart_preview(run, reply);
    reply->segmenter.was_reset = false;
    const Node *node = reply->previewed;
    if (node && node->kind == NODE_TEXT)
        write_string(run, substring(node->value, node->value.as.bytes + reply->previewed_size,
                                    end_of(node->value)));
    for (node = node ? node->next : reply->segmenter.pairing.first;
         node && is_complete(node) && !run->failed; node = node->next)
        ct_run_node(run, reply->previewed = node);
    if (reply->previewed && reply->previewed->kind == NODE_TEXT)
        reply->previewed_size = size_of(reply->previewed->value);
    ct_value fresh = ct_view_of(run, ct_capture(run, 0, 0), CT_DISPLAY);
    if (run->failed || size_of(fresh) == 0)
        return;
    show(run, reply, fresh.as.bytes, size_of(fresh));
    reply->shown = ct_concatenate(run, (ct_value[]){reply->shown, fresh}, 2);
}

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

/* Shows what the preview did not get to; or all again, should it have been wrong. */
static void show_the_rest(ct_run *run, Reply *reply) {
    if (!is_watched(reply) || run->failed)
        return;
    ct_text display = ct_output(run, CT_DISPLAY);
    if (size_of(reply->shown) > display.length ||
        memcmp(display.bytes, reply->shown.as.bytes, size_of(reply->shown)) != 0)
        take_back_shown(run, reply);
    show(run, reply, display.bytes + size_of(reply->shown), display.length - size_of(reply->shown));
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
    ct_value offered = agent_of(run)->offered;
    ct_value request =
        ct_openai_request(run, (ct_items){&question, 1},
                          is_given(offered) ? ct_items_of(run, offered) : (ct_items){0});
    reply->parser =
        ct_parser_new(run, reply->options.model, request, reply->options.model_arguments);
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
    restart_preview(run, reply);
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
    if (!ct_failed(piece))
        reply->thinking = is_string(reply->thinking)
                              ? ct_concatenate(run, (ct_value[]){reply->thinking, piece}, 2)
                              : piece;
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
    return !run->failed && PUSH(run, reply->answer.calls, call);
}

static bool take_text(ct_run *run, const char *bytes, size_t length) {
    Reply *reply = accepting(run, length);
    if (!reply)
        return !run->failed;
    ct_receive(run, &reply->input, bytes, length);
    reply->answer.length = reply->input.text.count;
    ct_segment(&reply->segmenter, (ct_text){reply->input.text.items, reply->input.text.count},
               false);
    if (is_watched(reply) && !run->failed)
        preview(run, reply);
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

/* Runs the nodes, and each native call where it stood among them. Gives those calls as the
 * transcript has them, or undefined if there is none. */
static ct_value run_nodes(ct_run *run, Reply *reply) {
    const Node *node = reply->segmenter.pairing.first;
    ct_value calls = reply->answer.calls.count ? ct_list(run) : ct_undefined();
    Place place = {1, 1};
    for (size_t i = 0, placed = 0; !run->failed; i++) {
        const ToolCall *call = i < reply->answer.calls.count ? &reply->answer.calls.items[i] : NULL;
        for (; node && (!call || node->start < call->offset) && !run->failed; node = node->next)
            ct_run_node(run, node);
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
    static const char *const names[] = {"complete", "length", "filtered", "cut"};
    const Answer *answer = &reply->answer;
    Finish finish = answer->finish == FINISH_COMPLETE && reply->segmenter.is_truncated
                        ? FINISH_LENGTH
                        : answer->finish;
    ct_value text = grown_string(&reply->input.text);
    ct_items errors = is_given(answer->errors) ? ct_items_of(run, answer->errors) : (ct_items){0};
    Place end = errors.count || finish != FINISH_COMPLETE
                    ? ct_advance_place((Place){1, 1}, text.as.bytes, end_of(text))
                    : (Place){0};
    for (size_t i = 0; i < errors.count; i++)
        ct_report_error(run, end, ct_string_at(run, errors.values[i], "message"));
    if (answer->finish != FINISH_COMPLETE && errors.count == 0)
        ct_report_error(
            run, end,
            size_of(answer->reason)
                ? ct_format(run, "the reply was cut short: the server's reason is '%.*s'",
                            STRING_ARGS(answer->reason))
                : LITERAL("the reply may be cut short: the server gave no finish reason"));
    ct_set_detail(run, "finish", make_string(names[finish], strlen(names[finish]), STRING_ASCII));
    ct_set_detail(run, "usage", answer->usage);
    ct_set_detail(run, "refusal", answer->refusal);
}

/* A reply with native calls is a step on the way, and no output. */
static void record_reply(ct_run *run, const Reply *reply, ct_value calls) {
    ct_value history = ct_stored_view(run, CT_HISTORY);
    bool returns_thinking =
        reply->options.model || (reply->answer.returns_thinking && is_given(calls));
    if (reply->was_made_raw)
        ct_change(run, CT_REMOVE, ct_none(), "nodes.*.raw", ct_current_node(run));
    if (ct_records_tools_only(run) ||
        (ct_settle_next(run) && (is_given(calls) || ct_record_output(run, history))))
        ct_record_step(run, history,
                       RECORD(run, "tool_calls", calls, "provider", reply->answer.provider,
                              "reasoning_content",
                              returns_thinking ? reply->thinking : ct_undefined()));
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
    if (reply->parser && !run->failed && ct_parser_end(run, reply->parser))
        ct_parser_pass_on(run, reply->parser, &reply->answer);
    ct_parser_free(reply->parser);
    if (!run->failed && !ct_is_retry(run)) {
        reply->segmenter.is_truncated = truncated || reply->answer.finish != FINISH_COMPLETE;
        ct_receive_end(run, &reply->input);
        ct_segment(&reply->segmenter, (ct_text){reply->input.text.items, reply->input.text.count},
                   true);
        if (reply->options.model)
            drop_drafted_calls(reply);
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
        show_the_rest(run, reply);
    }
    agent_of(run)->reply = NULL;
    agent_of(run)->offered = ct_undefined();
    if (!ct_commit(run))
        return false;
    /* A retry has the first run's text only now. It has committed nothing, so it may still fail. */
    if (ct_is_retry(run))
        show_the_rest(run, reply);
    return report_outcome(run);
}

void ct_reply_abandon(ct_run *run) {
    ct_fail_as(run, CT_ERROR_CANCELLED, "the reply was abandoned");
    ct_reply_end(run, false);
}
