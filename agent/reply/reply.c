/* Takes a reply in as it streams, and runs it.
 *
 * The text is segmented once, as it comes. If someone is watching, each node that is complete is
 * run as a preview, only to find out what to display, and its changes are discarded. When the reply
 * ends, all of it runs again and commits. So the result cannot depend on where the pieces were
 * split, and nothing that cannot be undone starts early. */
#include "agent/reply/reply.h"

#include "agent/command.h"
#include "runtime/scan.h"
#include "runtime/text.h"

/* ---- Taking text in ---- */

/* When the text grows, nodes still point into the old copy, which stays in the arena. */
static void keep(ct_run *run, Reply *reply, const char *bytes, size_t size) {
    if (reply->text.count + size >= reply->text.capacity) {
        size_t capacity = reply->text.count * 2 + size + 16;
        char *grown = allocate(run, capacity);
        if (!grown)
            return;
        copy_bytes(grown, reply->text.items, reply->text.count);
        reply->text.items = grown;
        reply->text.capacity = capacity;
    }
    copy_bytes(reply->text.items + reply->text.count, bytes, size);
    reply->text.items[reply->text.count += size] = '\0';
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
    if (!run->failed && (length || !bytes) &&
        !reply->options.show(reply->options.data, bytes, length))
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

/* Shows what the preview did not get to; or all again, should it have been wrong. */
static void show_the_rest(ct_run *run, Reply *reply) {
    if (!reply->options.show || run->failed)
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

bool ct_reply_begin_sized(ct_run *run, const ct_reply_options *options, size_t size) {
    Reply *reply = ct_begin_work(run) && !run->failed ? allocate(run, sizeof *reply) : NULL;
    if (!reply)
        return false;
    agent_of(run)->reply = reply;
    *reply = (Reply){.was_made_raw = run->extension->has_state &&
                                     ct_truth(run, ct_node_part(run, LITERAL("raw"))),
                     .text.items = (char *)"",
                     .start = ct_savepoint(run),
                     .shown = LITERAL("")};
    copy_sized(&reply->options, sizeof reply->options, options, size);
    ct_segmenter_start(&reply->segmenter, run,
                       (SegmenterOptions){.is_raw = reply->options.raw || reply->was_made_raw,
                                          .starts_in_thinking = reply->options.thinking,
                                          .unwraps_answer = allows(run, LITERAL("answer")),
                                          .obeys_raw = allows(run, LITERAL("raw_output"))});
    restart_preview(run, reply);
    return !run->failed;
}

/* The reply, if it can take this many more bytes and has a use for them. */
static Reply *accepting(ct_run *run, size_t length) {
    Reply *reply = agent_of(run)->reply;
    if (!reply)
        ct_fail(run, "no reply has begun");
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
    NativeCall call = {.id = ct_mended_string(run, id.bytes, id.length),
                       .name = ct_mended_string(run, name.bytes, name.length),
                       .arguments = ct_mended_string(run, arguments.bytes, arguments.length),
                       .offset = reply->text.count};
    return !run->failed && PUSH(run, reply->calls, call);
}

bool ct_reply_feed(ct_run *run, const char *bytes, size_t length) {
    Reply *reply = accepting(run, length);
    if (!reply)
        return !run->failed;
    receive(run, reply, bytes, length);
    ct_segment(&reply->segmenter, (ct_text){reply->text.items, reply->text.count}, false);
    if (reply->options.show && !run->failed)
        preview(run, reply);
    return !run->failed;
}

/* Runs the nodes, and each native call where it stood among them. */
static void run_nodes(ct_run *run, Reply *reply) {
    const Node *node = reply->segmenter.pairing.first;
    Place place = {1, 1};
    for (size_t i = 0, placed = 0; i <= reply->calls.count; i++) {
        size_t offset = i < reply->calls.count ? reply->calls.items[i].offset : SIZE_MAX;
        for (; node && node->start < offset && !run->failed; node = node->next)
            ct_run_node(run, node);
        if (i == reply->calls.count || run->failed)
            return;
        place = ct_advance_place(place, reply->text.items + placed, reply->text.items + offset);
        placed = offset;
        ct_run_native_call(run, &reply->calls.items[i], place,
                           i + 1 == reply->calls.count && reply->segmenter.is_truncated);
    }
}

static void run_reply(ct_run *run, Reply *reply) {
    ct_roll_back(run, reply->start);
    reply->pass = (Pass){0};
    run->steps = 0;
    run->fuel = 0;
    if (is_string(reply->thinking) && size_of(trimmed(reply->thinking)))
        ct_event(run, "thinking", "text", trimmed(reply->thinking), NULL);
    run_nodes(run, reply);
    ct_run_take_views(run);
    if (!run->failed && reply->was_made_raw)
        ct_change(run, CT_REMOVE, ct_none(), "nodes.*.raw", ct_current_node(run));
    if (!run->failed && ct_record_output(run))
        ct_record_step(run);
}

bool ct_reply_end(ct_run *run, bool truncated) {
    Reply *reply = agent_of(run)->reply;
    if (!reply) {
        ct_fail(run, "no reply has begun");
        return ct_commit(run);
    }
    if (!run->failed && !ct_is_retry(run)) {
        reply->segmenter.is_truncated = truncated;
        keep_checked(run, reply, reply->unfinished, reply->unfinished_size, true);
        ct_segment(&reply->segmenter, (ct_text){reply->text.items, reply->text.count}, true);
        run_reply(run, reply);
    }
    agent_of(run)->reply = NULL;
    if (!ct_commit(run))
        return false;
    show_the_rest(run, reply);
    return report_outcome(run);
}

void ct_reply_abandon(ct_run *run) {
    ct_fail_as(run, CT_ERROR_CANCELLED, "the reply was abandoned");
    ct_reply_end(run, false);
}
