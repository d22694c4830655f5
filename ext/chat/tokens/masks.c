/* What the assistant writes in a rendered conversation, for a training mask.
 *
 * Before the render, each message's strings are marked with the message's number. The output then
 * shows where each message's own text went. An assistant's turn is that text, widened over the
 * template's text to the header before it and through the end-of-turn token after it. It is never
 * widened over the text of another message. */
#include "ext/chat/format/markers.h"
#include "ext/chat/tokens/segments.h"
#include "runtime/output.h"

/* ---- Marking the messages ---- */

/* A mark's `message` holds the message's position plus one, times two, and then this bit. Templates
 * print a call's name and id again beside its result, so those alone do not make a turn. */
enum {
    IS_LABEL = 1
};

static ct_value marked_string(ct_run *run, ct_value string, uint32_t number) {
    if (size_of(string) == 0 || is_marked(string))
        return string;
    MarkedRange *range = NULL;
    ct_value copy = ct_marked_copy(run, string, 1, &range);
    if (range)
        *range = (MarkedRange){(uint32_t)size_of(string), {.message = number}};
    return copy;
}

static ct_value marked_value(ct_run *run, ct_value value, uint32_t number);

static ct_value marked_list(ct_run *run, ct_value list, uint32_t number) {
    ct_items items = ct_items_of(run, list);
    List *copy = list_new(run, items.count);
    for (size_t i = 0; copy && i < items.count; i++)
        copy->items[i] = marked_value(run, items.values[i], number);
    if (!copy)
        return failure();
    return is_type(list, CT_LIST) ? (ct_value){list.head, {.list = copy}}
                                  : list_value(copy, FLAVOR_LIST);
}

/* Keys are marked too, since arguments and results may have no other text. */
static ct_value marked_mapping(ct_run *run, ct_value mapping, uint32_t number) {
    ct_entries entries = ct_entries_of(run, mapping);
    ct_value copy = ct_map(run);
    for (const ct_entry *entry = entries.values; entry < entries.values + entries.count; entry++) {
        uint32_t inner = string_is(entry->key, "arguments") ? number & ~IS_LABEL : number;
        ct_put(run, copy, marked_value(run, entry->key, number),
               marked_value(run, entry->value, inner));
    }
    return copy;
}

static ct_value marked_value(ct_run *run, ct_value value, uint32_t number) {
    if (is_string(value))
        return marked_string(run, value, number);
    if ((!ct_is_list(value) && !ct_is_mapping(value)) || !nest(run))
        return value;
    ct_value copy =
        ct_is_list(value) ? marked_list(run, value, number) : marked_mapping(run, value, number);
    unnest(run);
    return copy;
}

/* An assistant's role and name are part of the header, which the model does not write. */
static ct_value marked_message(ct_run *run, ct_value message, size_t position) {
    if (!ct_is_mapping(message))
        return message;
    uint32_t number = (uint32_t)(position + 1) * 2;
    ct_entries entries = ct_entries_of(run, message);
    ct_value copy = ct_map(run);
    for (const ct_entry *entry = entries.values; entry < entries.values + entries.count; entry++) {
        ct_value value = entry->value;
        if (string_is(entry->key, "tool_calls"))
            value = marked_value(run, value, number | IS_LABEL);
        else if (!string_is(entry->key, "role") && !string_is(entry->key, "name"))
            value = marked_value(run, value, number);
        ct_put(run, copy, entry->key, value);
    }
    return copy;
}

/* ---- Where the messages went ---- */

/* A part of the output that holds text of one message, and of no other. */
typedef struct Appearance {
    size_t message; /* its position */
    size_t start, end;
    bool has_only_labels;
} Appearance;

typedef VECTOR(Appearance) Appearances;

/* An appearance ends with its last text that is not a label, if it has any such. */
static Appearances find_appearances(ct_run *run, const MarkedPrompt *prompt) {
    Appearances found = {0};
    size_t at = 0, size = size_of(prompt->text);
    ct_value piece;
    Mark mark;
    for (RangeReader reader = ct_read_result(run);
         at < size && ct_next_range(&reader, &piece, &mark); at += size_of(piece)) {
        if (!mark.message)
            continue;
        size_t message = mark.message / 2 - 1;
        size_t end = size_of(piece) < size - at ? at + size_of(piece) : size;
        bool is_label = mark.message & IS_LABEL;
        Appearance *last = found.count ? &found.items[found.count - 1] : NULL;
        if (!last || last->message != message) {
            PUSH(run, found, (Appearance){message, at, end, is_label});
        } else if (!is_label) {
            last->end = end;
            last->has_only_labels = false;
        }
    }
    return found;
}

/* ---- The template's text around a turn ---- */

typedef struct Masker {
    ct_run *run;
    const MarkedPrompt *prompt;
    ct_items messages;
    ct_value opener, padding; /* the header of an assistant's turn, and the space after it */
    ct_value resumption;      /* what stands for the header after a tool's result */
    ct_items stops, separators;
    ct_value next; /* what starts the user's turn, in a template that has no stops */
    ByteSet ending_bytes;
    bool has_tags;     /* whether `{% generation %}` has given the mask already */
    size_t done;       /* the end of the last turn, or of the last text of another role */
    bool follows_turn; /* whether `done` is the first of those */
} Masker;

static Masker new_masker(ct_run *run, const MarkedPrompt *prompt, ct_items messages) {
    const Study *study = prompt->request->study;
    ct_value turns = ct_get(run, study->description, "turns");
    ct_value header = ct_string_at(run, turns, "open"), opener = trimmed(header);
    Masker masker = {.run = run,
                     .prompt = prompt,
                     .messages = messages,
                     .opener = opener,
                     .padding = from(header, end_of(opener)),
                     .resumption = ct_string_at(run, turns, "resume"),
                     .stops = ct_items_of(run, study->stops),
                     .separators = ct_items_at(run, study->description, "separators"),
                     .next = ct_string_at(run, turns, "next")};
    ct_add_first_bytes(&masker.ending_bytes, masker.stops);
    ct_add_first_bytes(&masker.ending_bytes, (ct_items){&masker.next, 1});
    return masker;
}

static size_t any_own_text_at(const MarkedPrompt *prompt, size_t at, ct_items texts) {
    size_t end = 0;
    for (size_t i = 0; i < texts.count && !end; i++)
        end = ct_own_text_at(prompt, at, texts.values[i]);
    return end;
}

/* The end of the first place between two positions where the template wrote a text; or else 0. */
static size_t after_first(const MarkedPrompt *prompt, ct_value text, size_t start, size_t limit) {
    for (size_t at = start; at + size_of(text) <= limit && at < limit; at++)
        if (ct_own_text_at(prompt, at, text))
            return at + size_of(text);
    return 0;
}

static size_t after_last(const MarkedPrompt *prompt, ct_value text, size_t start, size_t limit) {
    for (size_t end = limit; end >= start + size_of(text) && end > start; end--)
        if (ct_own_text_at(prompt, end - size_of(text), text))
            return end;
    return 0;
}

static size_t after_padding(const Masker *masker, size_t at) {
    size_t end = ct_own_text_at(masker->prompt, at, masker->padding);
    return end ? end : at;
}

/* Where the turn starts whose message's text does at `first`. No other text lies after `gap`. */
static size_t start_of_turn(const Masker *masker, size_t gap, size_t first) {
    size_t start = after_last(masker->prompt, masker->opener, gap, first);
    if (!start)
        start = after_last(masker->prompt, masker->resumption, gap, first);
    if (start)
        return after_padding(masker, start);
    /* Without a header, the assistant goes on from its last turn. */
    const char *text = masker->prompt->text.as.bytes;
    return masker->follows_turn ? (size_t)(skip_space(text + gap, text + first) - text) : first;
}

/* Where the turn ends whose message's text does at `last`. The next message's starts at `limit`. */
static size_t end_of_turn(const Masker *masker, size_t last, size_t limit) {
    const MarkedPrompt *prompt = masker->prompt;
    for (size_t at = last; (at = ct_find_first_byte(prompt, at, &masker->ending_bytes)) < limit;
         at++) {
        size_t end = any_own_text_at(prompt, at, masker->stops);
        /* A stop that a separator follows only parts two messages of one answer. */
        if (end && !any_own_text_at(prompt, end, masker->separators) &&
            any_own_text_at(prompt, at, masker->separators) <= end)
            return end;
        if (ct_own_text_at(prompt, at, masker->next))
            return at;
    }
    return limit == size_of(prompt->text) ? limit : last;
}

/* ---- Turns ---- */

static bool is_assistants(ct_run *run, ct_value message) {
    return string_is(ct_get(run, message, "role"), "assistant");
}

static bool is_left_out(ct_run *run, ct_value message) {
    ct_value weight = ct_get(run, message, "weight");
    return is_given(weight) && !ct_truth(run, weight);
}

static void set_mask(const MarkedPrompt *prompt, size_t start, size_t end, bool is_set) {
    uint8_t *flags = prompt->flags, flag = is_set ? MARK_GENERATION : 0;
    for (size_t at = start; at < end; at++)
        flags[at] = (uint8_t)((flags[at] & ~MARK_GENERATION) | flag);
}

/* Takes a turn out of a mask that the template's own tags gave, with all that they cover around it.
 */
static void unmask_tagged(const MarkedPrompt *prompt, size_t start, size_t end, size_t gap,
                          size_t limit) {
    while (start > gap && is_assistant(prompt, start - 1))
        start--;
    while (end < limit && end > start && is_assistant(prompt, end) && is_assistant(prompt, end - 1))
        end++;
    set_mask(prompt, start, end, false);
}

static void take_turn(Masker *masker, Appearance turn, size_t gap, size_t limit) {
    bool is_learnt = !is_left_out(masker->run, masker->messages.values[turn.message]);
    if (!masker->has_tags)
        set_mask(masker->prompt, turn.start, turn.end, is_learnt);
    else if (!is_learnt)
        unmask_tagged(masker->prompt, turn.start, turn.end, gap, limit);
    masker->done = turn.end;
    masker->follows_turn = true;
}

/* An empty message shows only by its header. This takes those from `message` up to `end_message`,
 * which must lie before `limit`. */
static void take_empty_turns(Masker *masker, size_t message, size_t end_message, size_t limit) {
    for (; message < end_message; message++) {
        if (!is_assistants(masker->run, masker->messages.values[message]))
            continue;
        size_t gap = masker->done, start = after_first(masker->prompt, masker->opener, gap, limit);
        if (!start)
            return;
        start = after_padding(masker, start);
        take_turn(masker, (Appearance){message, start, end_of_turn(masker, start, limit), false},
                  gap, limit);
    }
}

static void take_turns(Masker *masker, Appearances appearances) {
    size_t size = size_of(masker->prompt->text), unseen = 0;
    for (size_t i = 0; i < appearances.count; i++) {
        Appearance turn = appearances.items[i];
        bool is_new = turn.message >= unseen;
        take_empty_turns(masker, unseen, turn.message, turn.start);
        unseen = is_new ? turn.message + 1 : unseen;
        if (!is_assistants(masker->run, masker->messages.values[turn.message]) ||
            (turn.has_only_labels && !is_new)) {
            masker->done = turn.end;
            masker->follows_turn = false;
            continue;
        }
        size_t gap = masker->done;
        size_t limit = i + 1 < appearances.count ? appearances.items[i + 1].start : size;
        turn.start = start_of_turn(masker, gap, turn.start);
        turn.end = end_of_turn(masker, turn.end, limit);
        take_turn(masker, turn, gap, limit);
    }
    take_empty_turns(masker, unseen, masker->messages.count, size);
}

bool ct_render_masked(ct_run *run, const Request *request, ct_value messages,
                      MarkedPrompt *prompt) {
    ct_items given = ct_items_of(run, messages);
    List *marked = list_new(run, given.count);
    for (size_t i = 0; marked && i < given.count; i++)
        marked->items[i] = marked_message(run, given.values[i], i);
    if (run->failed || !ct_render_marked(run, request, list_value(marked, FLAVOR_LIST), prompt))
        return false;
    size_t size = size_of(prompt->text);
    Masker masker = new_masker(run, prompt, given);
    masker.has_tags = is_assistant(prompt, 0) || ct_next_edge(prompt, 0, size) < size;
    take_turns(&masker, find_appearances(run, prompt));
    return !run->failed;
}
