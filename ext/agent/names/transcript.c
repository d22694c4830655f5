/* `sys.transcript`. Its list is read from the end, and only as far back as a template asks. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/rows.h"
#include "ext/chat/api/request.h"
#include "ext/chat/tokens/history.h"

typedef struct Transcript {
    ct_value stored, node;
    int64_t unread;        /* how many of the stored messages, from the first */
    PlacedMessages newest; /* those that were chosen so far, newest first */
    Place place;
} Transcript;

static bool has_role(ct_run *run, ct_value message, const char *role) {
    return string_is(ct_get(run, message, "role"), role);
}

static bool is_for_node(ct_run *run, const Transcript *transcript, ct_value message) {
    ct_value node = ct_get(run, message, "node");
    return string_is(transcript->node, "*") || !is_given(node) ||
           ct_equal(run, node, transcript->node) ||
           (has_role(run, message, "user") && is_undefined(ct_get(run, message, "step")));
}

/* Every API refuses a call that has no result. */
static ct_value missing_result(ct_run *run, Transcript *transcript, ct_value caller,
                               ct_value call) {
    ct_value id = ct_string_at(run, call, "id"),
             name = ct_string_at(run, ct_get(run, call, "function"), "name");
    const Place *running = run->place;
    run->place = &transcript->place;
    ct_notice(run, "the call '%.*s' of '%.*s' has no result yet, so the model is told that",
              STRING_ARGS(id), STRING_ARGS(name));
    run->place = running;
    ct_value message = ct_open_call_message(run, id, ct_speaks_english(run));
    ct_set(run, message, "node", given_or(ct_get(run, caller, "node"), ct_none()));
    return message;
}

/* Reads back over one message and the results that follow it. */
static void read_group(ct_run *run, Transcript *transcript) {
    ct_value results = ct_map(run), message = ct_undefined();
    bool is_result = true;
    while (is_result && transcript->unread > 0 && spend(run, 16)) {
        message = ct_item(run, transcript->stored, ct_integer(--transcript->unread));
        is_result = has_role(run, message, "tool");
        if (is_result)
            ct_put(run, results, ct_string_at(run, message, "tool_call_id"), message);
    }
    if (is_result || !is_for_node(run, transcript, message))
        return;
    ct_items calls = ct_items_at(run, message, "tool_calls");
    size_t position = (size_t)transcript->unread;
    for (size_t i = calls.count; i-- > 0 && !run->failed;) {
        ct_value result = ct_item(run, results, ct_string_at(run, calls.values[i], "id"));
        result = is_undefined(result) ? missing_result(run, transcript, message, calls.values[i])
                                      : result;
        (void)PUSH(run, transcript->newest, (PlacedMessage){result, position + 1 + i});
    }
    (void)PUSH(run, transcript->newest, (PlacedMessage){message, position});
}

/* Reads until it has `count` messages, and gives how many of those there are. */
static int64_t read_back(ct_run *run, Transcript *transcript, int64_t count) {
    while ((int64_t)transcript->newest.count < count && transcript->unread > 0 && !run->failed) {
        read_group(run, transcript);
        ct_keep(run);
    }
    return run->failed                                 ? -1
           : (int64_t)transcript->newest.count < count ? (int64_t)transcript->newest.count
                                                       : count;
}

static int64_t transcript_length(ct_run *run, void *self) {
    return read_back(run, self, INT64_MAX);
}

static ct_value transcript_item(ct_run *run, void *self, ct_value index) {
    const Transcript *transcript = self;
    return transcript->newest.items[transcript->newest.count - 1 - (size_t)index.as.integer].value;
}

static bool transcript_truth(ct_run *run, void *self) {
    return read_back(run, self, 1) > 0;
}

static ct_value transcript_last(ct_run *run, void *self, int64_t count) {
    Transcript *transcript = self;
    count = read_back(run, transcript, count);
    List *list = count < 0 ? NULL : list_new(run, (size_t)count);
    for (int64_t i = 0; list && i < count; i++)
        list->items[i] = transcript->newest.items[count - 1 - i].value;
    return list ? list_value(list, FLAVOR_LIST) : failure();
}

static const ct_class transcript_class = {"list",
                                          CT_SEQUENCE,
                                          .length = transcript_length,
                                          .item = transcript_item,
                                          .truth = transcript_truth,
                                          .size = sizeof(ct_class),
                                          .last = transcript_last};

static bool read_by_age(ct_run *run, void *self, size_t age, PlacedMessage *message) {
    Transcript *transcript = self;
    if (read_back(run, transcript, (int64_t)age + 1) <= (int64_t)age)
        return false;
    /* A budget looks at each field several times, which is far quicker in a copy. */
    *message = (PlacedMessage){ct_map(run), transcript->newest.items[age].position};
    ct_put_all(run, message->value, transcript->newest.items[age].value);
    return true;
}

/* Cantrip adds no instructions to a transcript, but an imported one may start with some. */
static void find_leading_instructions(ct_run *run, void *self, size_t end, PlacedMessages *found) {
    const Transcript *transcript = self;
    for (size_t position = 0; position < end && spend(run, 16); position++) {
        ct_value message = ct_item(run, transcript->stored, ct_integer((int64_t)position));
        if (!ct_is_instruction(run, message))
            return;
        if (is_for_node(run, transcript, message))
            PUSH(run, *found, (PlacedMessage){message, position});
    }
}

bool ct_source_of_transcript(ct_value value, MessageSource *source) {
    *source =
        (MessageSource){read_by_age, find_leading_instructions, ct_self(value, &transcript_class)};
    return source->self != NULL;
}

static ct_value sys_transcript(ct_run *run, const ct_value *args) {
    ct_value node = is_none(args[0]) ? ct_current_node(run) : args[0],
             stored = needed_part(run, "transcript");
    Transcript *transcript =
        ct_expect_string(run, node, "node") ? allocate(run, sizeof *transcript) : NULL;
    if (!transcript)
        return failure();
    *transcript = (Transcript){.stored = stored,
                               .node = node,
                               .unread = ct_is_list(stored) ? ct_length(run, stored) : 0,
                               .place = run->place ? *run->place : (Place){0}};
    return ct_object(run, &transcript_class, transcript);
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_FUNCTION, "sys.transcript", "node=none", sys_transcript,
               "The user's messages and that node's own, for `{% messages %}`. The default is the "
               "current node, and `*` means all.")},
};
DEFINE_TABLE(ct_transcript_table, rows);
