/* Shows a reply to its watcher while it arrives: its `display` view, and its thinking. */
#include "ext/agent/reply/reply.h"
#include "ext/agent/state/state.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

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

/* ---- Thinking ---- */

/* Tells the listener what is new of a thought. Its white space at both ends is held back, so the
 * pieces add up to the text of the `thinking` event. `*told` is how many bytes it has had. */
static void tell_thought(ct_run *run, const Reply *reply, ct_value thought, size_t *told) {
    if (!reply->options.listen || !is_string(thought) || run->failed)
        return;
    thought = trimmed(thought);
    if (size_of(thought) <= *told || (thought.as.bytes[*told] & 0xc0) == 0x80)
        return;
    ct_value piece = make_string(thought.as.bytes + *told, size_of(thought) - *told, 0);
    *told = size_of(thought);
    if (!tell_listener(run, reply, LITERAL("thinking_delta"), piece))
        ct_fail_as(run, CT_ERROR_IO, "the reply could not be shown");
}

/* Whether a text has more than white space from `*seen` on, which then moves to its end. Without
 * this test, each piece of a long run of white space would read all of that run again. */
static bool has_new_words(const char *text, size_t size, size_t *seen) {
    size_t start = *seen;
    *seen = size;
    return start < size && skip_space(text + start, text + size) < text + size;
}

void ct_show_thinking(ct_run *run, Reply *reply) {
    ct_value thinking = reply->thinking;
    if (is_string(thinking) &&
        has_new_words(thinking.as.bytes, size_of(thinking), &reply->told.seen_of_field))
        tell_thought(run, reply, thinking, &reply->told.of_field);
}

/* Tells what has come of thinking in the text whose closing tag is still to come. */
static void tell_open_thought(ct_run *run, Reply *reply) {
    const Segmenter *segmenter = &reply->segmenter;
    size_t start = segmenter->opener ? segmenter->opener->end : 0;
    if (segmenter->mode != READS_THINKING || segmenter->cursor <= start ||
        !has_new_words(reply->input.text.items, segmenter->cursor, &reply->told.seen_of_text))
        return;
    ct_value thought = make_string(reply->input.text.items + start, segmenter->cursor - start, 0);
    /* The model may repeat the tag that the prompt opened. Then only the whole thought shows where
     * its text starts. */
    if (segmenter->opener || !ct_text_starts_with(ct_text_of(trimmed(thought)), "<"))
        tell_thought(run, reply, thought, &reply->told.of_open_tag);
}

/* Tells the rest of each thought among the run's events from `first` on, but for some at first. */
static void tell_ended_thoughts(ct_run *run, Reply *reply, size_t first, size_t skipped) {
    const Effects *effects = agent_of(run)->effects;
    for (size_t i = first; effects && reply->options.listen && i < effects->events.count; i++) {
        ct_value event = effects->events.items[i];
        if (!string_is(ct_get(run, event, "type"), "thinking"))
            continue;
        if (skipped > 0) {
            skipped--;
            continue;
        }
        tell_thought(run, reply, ct_get(run, event, "text"), &reply->told.of_open_tag);
        reply->told.of_open_tag = 0;
        reply->told.tags++;
    }
}

/* ---- Text ---- */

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

void ct_restart_preview(ct_run *run, Reply *reply) {
    ct_roll_back(run, reply->start);
    reply->pass = (Pass){.is_preview = true};
    reply->previewed = NULL;
    take_back_shown(run, reply);
}

static bool is_complete(const Node *node) {
    return node->kind != NODE_TAG && !(node->holds & HOLDS_WAIT);
}

void ct_preview(ct_run *run, Reply *reply) {
    if (!is_watched(reply) || run->failed)
        return;
    if (reply->segmenter.was_reset)
        ct_restart_preview(run, reply);
    reply->segmenter.was_reset = false;
    size_t first_event = ct_savepoint(run).events;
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
    tell_ended_thoughts(run, reply, first_event, 0);
    if (!run->failed && size_of(fresh)) {
        show(run, reply, fresh.as.bytes, size_of(fresh));
        reply->shown = ct_concatenate(run, (ct_value[]){reply->shown, fresh}, 2);
    }
    tell_open_thought(run, reply);
}

void ct_show_the_rest(ct_run *run, Reply *reply) {
    if (!is_watched(reply) || run->failed)
        return;
    /* Thinking that came apart from the text is the first event, and has been told. */
    tell_ended_thoughts(run, reply, 0, reply->told.tags + (reply->told.of_field > 0));
    ct_text display = ct_output(run, CT_DISPLAY);
    if (size_of(reply->shown) > display.length ||
        memcmp(display.bytes, reply->shown.as.bytes, size_of(reply->shown)) != 0)
        take_back_shown(run, reply);
    show(run, reply, display.bytes + size_of(reply->shown), display.length - size_of(reply->shown));
}
