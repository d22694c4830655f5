/* The messages that may go are put in groups, which are numbered from the newest. First come the
 * earlier rounds of the last turn, and then the earlier turns. They go in the opposite order, so
 * all that a pass needs to know is how many groups stay. */
#include "ext/chat/tokens/history.h"

#include "ext/chat/adapt.h"
#include "runtime/text.h"

enum {
    /* Fewer old messages than this are read all the same, so that the event's numbers are exact. */
    FEWEST_UNREAD = 128
};

typedef enum Speaker {
    INSTRUCTION,
    USER,
    ASSISTANT,
    TOOL
} Speaker;

typedef struct Entry {
    PlacedMessage message;
    Speaker speaker;
    size_t group; /* 0 if it stays */
} Entry;

typedef struct Group {
    PartKind kind;
    size_t newest, end; /* its entries, among which there may be instructions */
} Group;

typedef struct History {
    ct_run *run;
    Budget *budget;
    MessageSource source;
    VECTOR(Entry) entries; /* those that have been read, newest first */
    VECTOR(Group) groups;
} History;

/* ---- Reading ---- */

bool ct_is_instruction(ct_run *run, ct_value message) {
    ct_value role = scalar_of(run, ct_get(run, message, "role"));
    return string_is(role, "system") || string_is(role, "developer");
}

/* A user's message may hold results too. Anthropic's API has them as its parts, and the transcript
 * has those of commands in text in one that has a `step`. */
static Speaker speaker_of(ct_run *run, ct_value message) {
    ct_value role = scalar_of(run, ct_get(run, message, "role"));
    if (string_is(role, "assistant"))
        return ASSISTANT;
    if (string_is(role, "tool") || string_is(role, "function") || string_is(role, "ipython"))
        return TOOL;
    if (!string_is(role, "user"))
        return ct_is_instruction(run, message) ? INSTRUCTION : ASSISTANT;
    ct_items parts = ct_items_at(run, message, "content");
    bool has_result = parts.count && string_is(ct_get(run, parts.values[0], "type"), "tool_result");
    return has_result || is_given(ct_get(run, message, "step")) ? TOOL : USER;
}

static bool read_item(ct_run *run, void *self, size_t age, PlacedMessage *message) {
    const ct_items *items = self;
    if (age >= items->count)
        return false;
    size_t position = items->count - 1 - age;
    *message = (PlacedMessage){items->values[position], position};
    return true;
}

static void find_among_items(ct_run *run, void *self, size_t end, PlacedMessages *found) {
    const ct_items *items = self;
    for (size_t i = 0; i < end; i++)
        if (ct_is_instruction(run, items->values[i]))
            PUSH(run, *found, (PlacedMessage){items->values[i], i});
}

MessageSource ct_source_of_items(ct_items *messages) {
    return (MessageSource){read_item, find_among_items, messages};
}

/* Reads back through the next user's message. False if there were only instructions, or nothing. */
static bool read_turn(History *history) {
    ct_run *run = history->run;
    bool has_messages = false;
    Entry entry = {.speaker = INSTRUCTION};
    while (
        entry.speaker != USER && spend(run, 16) &&
        history->source.read(run, history->source.self, history->entries.count, &entry.message)) {
        entry.speaker = speaker_of(run, entry.message.value);
        has_messages |= entry.speaker != INSTRUCTION;
        PUSH(run, history->entries, entry);
    }
    return has_messages && !run->failed;
}

static void add_group(History *history, Group group) {
    PUSH(history->run, history->groups, group);
    for (size_t i = group.newest; i < group.end; i++)
        if (history->entries.items[i].speaker != INSTRUCTION)
            history->entries.items[i].group = history->groups.count;
}

/* A round ends with results, and has the assistant's messages before them. The last one stays, with
 * all that follows it. */
static void read_last_turn(History *history) {
    if (!read_turn(history))
        return;
    const Entry *entries = history->entries.items;
    size_t end = history->entries.count - (entries[history->entries.count - 1].speaker == USER);
    size_t rounds = 0, newest = 0;
    Speaker newer = ASSISTANT;
    for (size_t i = 0; i < end; i++) {
        if (entries[i].speaker == TOOL && newer != TOOL) {
            if (++rounds > 2)
                add_group(history, (Group){PART_ROUND, newest, i});
            newest = i;
        }
        if (entries[i].speaker != INSTRUCTION)
            newer = entries[i].speaker;
    }
    if (rounds > 1)
        add_group(history, (Group){PART_ROUND, newest, end});
}

/* Reads until there are `count` groups. False if the messages end first. */
static bool read_groups(History *history, size_t count) {
    while (history->groups.count < count) {
        size_t newest = history->entries.count;
        if (!read_turn(history))
            return false;
        add_group(history, (Group){PART_TURN, newest, history->entries.count});
    }
    return !history->run->failed;
}

/* How many stored messages come before all that have been read. */
static size_t count_unread(const History *history) {
    size_t count = history->entries.count;
    return count ? history->entries.items[count - 1].message.position : 0;
}

static PlacedMessages unread_instructions(const History *history) {
    PlacedMessages found = {0};
    if (count_unread(history) > 0)
        history->source.find_instructions(history->run, history->source.self, count_unread(history),
                                          &found);
    return found;
}

/* ---- The first pass ---- */

static OptionalPart part_for(const History *history, Group group) {
    const Entry *entries = history->entries.items;
    OptionalPart part = {.kind = group.kind,
                         .start = entries[group.end - 1].message.position,
                         .end = entries[group.newest - 1].message.position};
    for (size_t i = group.newest; i < group.end; i++) {
        if (entries[i].speaker == INSTRUCTION)
            continue;
        part.tokens += ct_count_message(history->run, history->budget, entries[i].message.value);
        part.messages++;
    }
    return part;
}

/* One part for the group at `first` and all older ones. Its numbers are worked out from those of
 * the messages that were read: a source may skip some of the stored ones, as those of other nodes.
 */
static OptionalPart part_for_unread(const History *history, size_t first, double tokens_each) {
    const Entry *entries = history->entries.items;
    size_t unread = count_unread(history), messages = unread - unread_instructions(history).count;
    size_t stored = entries[0].message.position + 1 - unread;
    if (history->entries.count < stored)
        messages = (size_t)((double)messages * (double)history->entries.count / (double)stored);
    for (size_t i = 0; i < history->entries.count; i++)
        messages += entries[i].group > first;
    return (OptionalPart){.kind = history->groups.items[first].kind,
                          .tokens = (int64_t)(tokens_each * (double)messages),
                          .messages = messages,
                          .is_unread = true};
}

/* Adds parts for as many groups as could fit, and for the steps before those on which the place of
 * the cut depends. If they cannot all fit, this pass leaves them all out, which makes it quick. */
static PartRange add_parts(History *history, size_t parent) {
    Budget *budget = history->budget;
    size_t first = budget->parts.count, messages = 0;
    int64_t tokens = 0, behind = 0;
    for (size_t i = 0; read_groups(history, i + 1); i++) {
        Group group = history->groups.items[i];
        if (behind / budget->reach > STEPS_LOOKED_BACK * budget->step &&
            history->entries.items[group.newest].message.position >= FEWEST_UNREAD) {
            PUSH(history->run, budget->parts,
                 part_for_unread(history, i, (double)tokens / (double)messages));
            break;
        }
        OptionalPart part = part_for(history, group);
        behind += tokens / budget->reach > budget->limit ? part.tokens : 0;
        tokens += part.tokens;
        messages += part.messages;
        PUSH(history->run, budget->parts, part);
    }
    PartRange range = {first, budget->parts.count - first};
    for (size_t i = 0; i < range.count; i++) {
        OptionalPart *part = &budget->parts.items[first + i];
        part->parent = parent;
        part->history = first;
        part->is_dropped = tokens > budget->limit;
    }
    /* The budget has its parts in the order of the prompt, which is oldest first. */
    for (size_t low = first, high = budget->parts.count; low + 1 < high; low++, high--) {
        OptionalPart older = budget->parts.items[high - 1];
        budget->parts.items[high - 1] = budget->parts.items[low];
        budget->parts.items[low] = older;
    }
    return range;
}

/* ---- Cutting the middle out of results ---- */

static const char *start_of_character(const char *at) {
    while (((uint8_t)*at & 0xc0) == 0x80)
        at--;
    return at;
}

static ct_value cut_text(ct_run *run, Budget *budget, ct_value text) {
    if (size_of(text) > budget->longest_result)
        budget->longest_result = size_of(text);
    if (budget->result_size == 0 || size_of(text) <= budget->result_size)
        return text;
    const char *start = start_of_character(text.as.bytes + budget->result_size / 2);
    const char *end = start_of_character(end_of(text) - budget->result_size / 2);
    size_t characters = (size_t)string_length(run, make_string(start, (size_t)(end - start), 0));
    ct_value notice =
        budget->is_chinese
            ? ct_format(run, "\n[结果太长，此处删去了 %zu 个字符。]\n", characters)
            : ct_format(run, "\n[This result is too long, so %zu characters are left out here.]\n",
                        characters);
    if (run->failed || size_of(notice) >= (size_t)(end - start))
        return text;
    ct_value pieces[] = {substring(text, text.as.bytes, start), notice,
                         substring(text, end, end_of(text))};
    return ct_concatenate(run, pieces, COUNT_OF(pieces));
}

/* Cuts each text in a message, in its content or in a part of that. A value in which there was
 * nothing to cut is given back itself. */
static ct_value cut_inside(ct_run *run, Budget *budget, ct_value value) {
    if (is_string(value))
        return cut_text(run, budget, value);
    if ((!ct_is_list(value) && !ct_is_mapping(value)) || !nest(run))
        return value;
    bool has_text = is_string(ct_get(run, value, "text"));
    int64_t count = ct_is_list(value) ? ct_length(run, value) : 1;
    for (int64_t i = 0; i < count && !run->failed; i++) {
        ct_value key = has_text ? LITERAL("text") : LITERAL("content");
        if (ct_is_list(value))
            key = ct_integer(i);
        ct_value item = ct_item(run, value, key);
        /* Content that is a mapping is sent as its JSON. */
        if (is_string(key) && ct_is_mapping(item))
            item = ct_to_json(run, item);
        ct_value cut = cut_inside(run, budget, item);
        if (is_given(item) && !ct_identical(cut, item))
            value = ct_with_item(run, value, key, cut);
    }
    unnest(run);
    return value;
}

static ct_value cut_result(const History *history, ct_value message, ct_value events) {
    ct_run *run = history->run;
    ct_value cut = cut_inside(run, history->budget, message);
    if (run->failed || ct_identical(cut, message))
        return message;
    int64_t tokens = ct_count_message(run, history->budget, message) -
                     ct_count_message(run, history->budget, cut);
    ct_append(run, events,
              RECORD(run, "type", LITERAL("dropped"), "result",
                     ct_string_at(run, message, "tool_call_id"), "tokens", ct_integer(tokens)));
    return cut;
}

/* ---- Each pass ---- */

/* Adds the event for the parts that are dropped, and gives how many stay; SIZE_MAX for all. */
static size_t report_parts(const History *history, PartRange range, ct_value events) {
    size_t kept = range.count, messages = 0;
    int64_t tokens = 0;
    for (size_t i = range.first; i < range.first + range.count; i++) {
        const OptionalPart *part = &history->budget->parts.items[i];
        if (!part->is_dropped)
            continue;
        kept--;
        messages += part->messages;
        tokens += part->tokens;
    }
    if (kept == range.count)
        return SIZE_MAX;
    ct_append(history->run, events,
              RECORD(history->run, "type", LITERAL("dropped"), "messages",
                     ct_integer((int64_t)messages), "tokens", ct_integer(tokens)));
    return kept;
}

PlacedMessages ct_fit_history(ct_run *run, Budget *budget, MessageSource source, size_t parent,
                              PartRange *range, ct_value events) {
    History history = {.run = run, .budget = budget, .source = source};
    read_last_turn(&history);
    if (budget->is_first_pass)
        *range = add_parts(&history, parent);
    size_t kept_groups = report_parts(&history, *range, events);
    bool has_unread = read_groups(&history, kept_groups);
    PlacedMessages kept = has_unread ? unread_instructions(&history) : (PlacedMessages){0};
    for (size_t i = history.entries.count; i-- > 0 && !run->failed;) {
        Entry entry = history.entries.items[i];
        if (entry.speaker == TOOL && entry.group == 0)
            entry.message.value = cut_result(&history, entry.message.value, events);
        if (entry.group <= kept_groups)
            PUSH(run, kept, entry.message);
    }
    return kept;
}
