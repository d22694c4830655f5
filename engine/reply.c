/* A reply as it streams. Its text is lexed once, as it comes. If someone is watching, what is
 * complete is rehearsed, to show them; when it ends, that is undone and all of it runs for real.
 * So no split can change the result, and nothing that cannot be undone starts early. */
#include "engine/engine.h"
#include "engine/perform.h"
#include "runtime/command.h"
#include "runtime/effects.h"
#include "runtime/scan.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

typedef struct Reply {
    ct_reply_options options;
    ct_value earlier;  /* the result of a run with the same id */
    bool was_made_raw; /* by the node's last prompt */
    char *text;        /* all so far, with a NUL after it */
    size_t size, capacity;
    uint64_t received;
    char unfinished[4]; /* the start of a character that the last piece cut */
    size_t unfinished_size;
    bool has_begun; /* so that a byte-order mark is no longer one */
    ReplyLexer lexer;
    ct_value thinking;     /* that came apart from the text; undefined if none did */
    VECTOR(Request) calls; /* likewise */

    Savepoint start;
    Performance rehearsal;
    const Node *rehearsed; /* the last node that was */
    size_t rehearsed_size; /* of that, if it is text, which may grow */
    ct_value shown;
    bool has_shown;
} Reply;

/* ---- Taking text in ---- */

static void keep(ct_run *run, Reply *reply, const char *bytes, size_t size) {
    if (reply->size + size >= reply->capacity) {
        /* Nodes point into the old copy, which stays. */
        size_t capacity = reply->size * 2 + size + 16;
        char *grown = allocate(run, capacity);
        if (!grown)
            return;
        copy_bytes(grown, reply->text, reply->size);
        reply->text = grown;
        reply->capacity = capacity;
    }
    copy_bytes(reply->text + reply->size, bytes, size);
    reply->size += size;
    reply->text[reply->size] = '\0';
}

static bool may_be_finished(const char *bytes, size_t size) {
    uint8_t lead = (uint8_t)bytes[0];
    size_t wanted = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    return size < wanted && is_continuation(bytes[size - 1]) == (size > 1) &&
           (size < 3 || is_continuation(bytes[1]));
}

/* Keeps valid text, and a replacement for each bad byte. Gives how much waits for more. */
static size_t keep_checked(ct_run *run, Reply *reply, const char *bytes, size_t size,
                           bool is_last) {
    while (size > 0 && !run->failed) {
        size_t valid = ct_scan_utf8(bytes, size);
        if (valid == 0 && !is_last && may_be_finished(bytes, size))
            return size;
        size_t mark =
            !reply->has_begun && valid >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        reply->has_begun = true;
        keep(run, reply, valid ? bytes + mark : "\xef\xbf\xbd", valid ? valid - mark : 3);
        bytes += valid ? valid : 1;
        size -= valid ? valid : 1;
    }
    return 0;
}

static void receive(ct_run *run, Reply *reply, const char *bytes, size_t size) {
    for (; reply->unfinished_size && size > 0; bytes++, size--) {
        size_t held = reply->unfinished_size;
        reply->unfinished[held++] = *bytes;
        reply->unfinished_size = keep_checked(run, reply, reply->unfinished, held, false);
        memmove(reply->unfinished, reply->unfinished + held - reply->unfinished_size,
                reply->unfinished_size);
    }
    if (size > 0) {
        reply->unfinished_size = keep_checked(run, reply, bytes, size, false);
        memcpy(reply->unfinished, bytes + size - reply->unfinished_size, reply->unfinished_size);
    }
}

/* ---- Showing it ---- */

static void show(ct_run *run, Reply *reply, const char *bytes, size_t length) {
    if (run->failed || (bytes ? length == 0 : !reply->has_shown))
        return;
    reply->has_shown = bytes != NULL;
    if (!reply->options.show(reply->options.data, bytes, length))
        ct_fail(run, "the reply could not be shown");
}

static void start_over(ct_run *run, Reply *reply) {
    ct_roll_back(run, reply->start);
    reply->rehearsal = (Performance){.run = run, .lexer = &reply->lexer, .is_rehearsal = true};
    reply->rehearsed = NULL;
    reply->shown = LITERAL("");
    show(run, reply, NULL, 0);
}

static void show_new_segments(ct_run *run, Reply *reply) {
    Performance *rehearsal = &reply->rehearsal;
    for (size_t i = 0; i < rehearsal->segments.count; i++) {
        const Segment *segment = &rehearsal->segments.items[i];
        if (segment->missing & HIDDEN_FROM_DISPLAY)
            continue;
        show(run, reply, segment->text.bytes, segment->text.length);
        reply->shown = ct_concatenate(
            run,
            (ct_value[]){reply->shown, make_string(segment->text.bytes, segment->text.length, 0)},
            2);
        if (ct_failed(reply->shown))
            return;
    }
    rehearsal->segments.count = 0;
}

static void rehearse(ct_run *run, Reply *reply) {
    if (reply->lexer.was_reset)
        start_over(run, reply);
    reply->lexer.was_reset = false;
    const Node *node = reply->rehearsed;
    if (node && node->kind == NODE_TEXT)
        ct_add_segment(&reply->rehearsal, node,
                       substring(node->value, node->value.as.bytes + reply->rehearsed_size,
                                 end_of(node->value)),
                       0);
    for (node = node ? node->next : reply->lexer.pairing.first;
         node && node->kind != NODE_TAG && !(node->holds & HOLDS_WAIT) && !run->failed;
         node = node->next) {
        ct_perform(&reply->rehearsal, node);
        reply->rehearsed = node;
    }
    if (reply->rehearsed && reply->rehearsed->kind == NODE_TEXT)
        reply->rehearsed_size = size_of(reply->rehearsed->value);
    show_new_segments(run, reply);
}

/* Shows what the rehearsal did not get to; or all again, should it have been wrong. */
static void show_the_rest(ct_run *run, Reply *reply) {
    ct_text display = run->last.views[CT_DISPLAY];
    size_t shown = size_of(reply->shown);
    if (shown > display.length || memcmp(display.bytes, reply->shown.as.bytes, shown) != 0) {
        show(run, reply, NULL, 0);
        shown = 0;
    }
    show(run, reply, display.bytes + shown, display.length - shown);
}

/* ---- From start to end ---- */

static bool node_expects_raw(ct_run *run) {
    if (!run->setup.store && is_undefined(run->setup.state))
        return false;
    return ct_truth(run, ct_node_part(run, LITERAL("raw")));
}

bool ct_reply_begin(ct_run *run, const ct_reply_options *options) {
    ct_value earlier = ct_begin_work(run);
    Reply *reply = run->failed ? NULL : allocate(run, sizeof *reply);
    if (!reply)
        return false;
    run->reply = reply;
    run->options = (ct_options){.dialect = CT_DIALECT_AGENT, .stage = CT_OUTPUT};
    *reply = (Reply){.options = options ? *options : (ct_reply_options){0},
                     .earlier = earlier,
                     .was_made_raw = node_expects_raw(run),
                     .text = (char *)"",
                     .start = ct_savepoint(run)};
    bool is_raw = reply->options.raw || reply->was_made_raw;
    ct_reply_lexer_start(&reply->lexer, run,
                         is_raw                    ? READS_RAW
                         : reply->options.thinking ? READS_THINKING
                                                   : READS_TEXT);
    start_over(run, reply);
    return !run->failed;
}

/* The reply, if it can take this many more bytes and has a use for them. */
static Reply *accepting(ct_run *run, size_t length) {
    Reply *reply = run->reply;
    if (!reply)
        ct_fail(run, "no reply has begun");
    else if ((reply->received += length) > run->limits.reply)
        ct_fail_limit(run, "the size of the reply passes", run->limits.reply, "reply");
    return reply && !run->failed && is_undefined(reply->earlier) ? reply : NULL;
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
    Request request = {.id = ct_mended_string(run, id.bytes, id.length),
                       .name = ct_mended_string(run, name.bytes, name.length),
                       .args = ct_mended_string(run, arguments.bytes, arguments.length)};
    return !run->failed && PUSH(run, reply->calls, request);
}

bool ct_reply_feed(ct_run *run, const char *bytes, size_t length) {
    Reply *reply = accepting(run, length);
    if (!reply)
        return !run->failed;
    receive(run, reply, bytes, length);
    ct_reply_lex(&reply->lexer, (ct_text){reply->text, reply->size}, false);
    if (reply->options.show && !run->failed)
        rehearse(run, reply);
    return !run->failed;
}

/* They come after the text, so that is the place of their errors. */
static void perform_tool_calls(Performance *performance, Reply *reply) {
    size_t count = reply->calls.count;
    Place place = count ? ct_reply_end_place(&reply->lexer) : (Place){0};
    for (size_t i = 0; i < count && !performance->run->failed; i++)
        ct_perform_tool_call(performance, &reply->calls.items[i], place,
                             i + 1 == count && reply->lexer.is_truncated);
}

static void perform(ct_run *run, Reply *reply) {
    Performance performance = {.run = run, .lexer = &reply->lexer};
    ct_roll_back(run, reply->start);
    run->steps = 0;
    run->fuel = 0;
    if (is_string(reply->thinking) && size_of(trimmed(reply->thinking)))
        ct_event(run, "thinking", "text", trimmed(reply->thinking), NULL);
    for (const Node *node = reply->lexer.pairing.first; node && !run->failed; node = node->next)
        ct_perform(&performance, node);
    perform_tool_calls(&performance, reply);
    ct_value views[CT_DISPLAY + 1];
    ct_join_segments(&performance, views);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++)
        run->last.views[view] = ct_text_of(views[view]);
    if (!run->failed && reply->was_made_raw)
        ct_change(run, CT_REMOVE, ct_none(), "nodes.*.raw", ct_current_node(run));
    if (!run->failed && ct_record_output(run, views[CT_TEXT], views[CT_HISTORY]))
        ct_record_step(run, views[CT_HISTORY]);
    if (run->tracing)
        ct_trace_segments(&performance);
}

bool ct_reply_end(ct_run *run, bool truncated) {
    Reply *reply = run->reply;
    if (!reply) {
        ct_fail(run, "no reply has begun");
        return run->active ? ct_end_work(run, ct_undefined()) : settle(run);
    }
    if (!run->failed && is_undefined(reply->earlier)) {
        reply->lexer.is_truncated = truncated;
        keep_checked(run, reply, reply->unfinished, reply->unfinished_size, true);
        ct_reply_lex(&reply->lexer, (ct_text){reply->text, reply->size}, true);
        perform(run, reply);
    }
    run->reply = NULL;
    if (!ct_end_work(run, reply->earlier))
        return false;
    if (reply->options.show)
        show_the_rest(run, reply);
    return settle(run);
}

void ct_reply_abandon(ct_run *run) {
    ct_fail_as(run, CT_ERROR_CANCELLED, "the reply was abandoned");
    ct_reply_end(run, false);
}
