/* Replacing the start of the transcript by a summary. */
#include <inttypes.h>

#include "cantrip_stores.h"
#include "ext/agent/state/journal.h"
#include "ext/agent/state/state.h"
#include "runtime/unicode.h"

typedef struct Compaction {
    ct_value summary;
    int64_t before;
} Compaction;

#define TRANSCRIPT LITERAL("transcript")

static ct_value message_at(ct_run *run, ct_value transcript, int64_t position) {
    return ct_item(run, transcript, ct_integer(position));
}

/* Whether it gives the results of a native call, or those of commands in text. */
static bool is_result(ct_run *run, ct_value message) {
    return string_is(ct_get(run, message, "role"), "tool") ||
           is_integer(ct_get(run, message, "step"));
}

/* Whether it is an answer that the model will go on with, in its next one. */
static bool is_paused(ct_run *run, ct_value message) {
    return string_is(ct_get(run, ct_get(run, message, "provider"), "finish"), "paused");
}

/* Whether the message at this position needs the one before it. */
static bool continues_round(ct_run *run, ct_value transcript, int64_t position) {
    ct_value message = message_at(run, transcript, position);
    return is_result(run, message) || (string_is(ct_get(run, message, "role"), "assistant") &&
                                       is_paused(run, message_at(run, transcript, position - 1)));
}

/* The fingerprints, as keys, of the results that were lately put between earlier messages. */
static ct_value late_results(ct_run *run, const Draft *draft) {
    ct_value late = ct_map(run);
    Journal journal = ct_read_journal(run, draft);
    for (int64_t number = journal.first; number < journal.next && spend(run, 16); number++) {
        ct_items changes = ct_items_at(run, ct_read_journal_entry(run, draft, number), "changes");
        for (size_t i = 0; i < changes.count; i++)
            if (is_given(ct_get(run, changes.values[i], "early")))
                ct_put(run, late, ct_get(run, changes.values[i], "is"), ct_none());
    }
    return late;
}

/* A round is a message with those that continue it. It must stay if one of its calls is open, or if
 * a result may have come after the summary's writer read the transcript. */
static bool must_stay(ct_run *run, ct_value transcript, int64_t start, int64_t end, ct_value late) {
    size_t calls = 0, results = 0;
    for (int64_t position = start; position < end; position++) {
        ct_value message = message_at(run, transcript, position);
        calls += ct_items_at(run, message, "tool_calls").count;
        results += string_is(ct_get(run, message, "role"), "tool");
        if (is_result(run, message) &&
            ct_contains(run, late, ct_integer(ct_state_fingerprint(run, message))))
            return true;
    }
    bool is_last = end == ct_length(run, transcript);
    return results < calls || (is_last && is_paused(run, message_at(run, transcript, end - 1)));
}

/* The positions of the messages that stay. */
static ct_value choose_messages(ct_run *run, const Draft *draft, ct_value transcript,
                                int64_t before) {
    int64_t length = ct_length(run, transcript), start = 0;
    /* If the summary covers every message, then none has come since. */
    ct_value late = before < length ? late_results(run, draft) : ct_map(run), kept = ct_list(run);
    while (start < length && !run->failed) {
        int64_t end = start + 1;
        while (end < length && continues_round(run, transcript, end))
            end++;
        bool stays = end > before || must_stay(run, transcript, start, end, late);
        for (int64_t position = start; stays && position < end; position++)
            ct_append(run, kept, ct_integer(position));
        start = end;
    }
    return kept;
}

static void compact(ct_run *run, void *data) {
    const Compaction *compaction = data;
    Draft *draft = ct_draft(run);
    ct_value state = ct_draft_show(run, draft, draft->root);
    ct_value transcript = ct_item(run, state, TRANSCRIPT);
    int64_t length = ct_is_list(transcript) ? ct_length(run, transcript) : 0;
    if (compaction->before < 1 || compaction->before > length) {
        ct_fail_setting(run, CT_ERROR_RUNTIME, "before",
                        "{setting} is %" PRId64 ", but it must be a number of messages from 1, and "
                        "the transcript has %" PRId64,
                        compaction->before, length);
        return;
    }
    ct_items kept = ct_items_of(run, choose_messages(run, draft, transcript, compaction->before));
    ct_change(run, CT_SET, ct_list(run), "transcript");
    ct_change(run, CT_APPEND,
              RECORD(run, "role", LITERAL("user"), "content", compaction->summary, "node",
                     ct_current_node(run)),
              "transcript");
    for (size_t i = 0; i < kept.count && !run->failed; i++) {
        ct_value message = ct_plain(run, ct_item(run, transcript, kept.values[i]));
        ct_apply(run, draft, (ct_delta){CT_APPEND, KEYS(TRANSCRIPT), message},
                 ct_views_at(run, state, KEYS(TRANSCRIPT, kept.values[i])));
    }
}

static ct_value start_compacting(ct_run *run, void *data) {
    const Compaction *compaction = data;
    if (!is_string(compaction->summary))
        return ct_fail_type(run, "the summary", "a string", compaction->summary);
    /* Some APIs refuse a blank message, and it would be in every later request. */
    if (size_of(trimmed(compaction->summary)) == 0)
        return ct_fail_as(run, CT_ERROR_DATA, "the summary is blank");
    return ct_perform(run, compact, data) ? ct_written() : failure();
}

bool ct_compact(ct_run *run, ct_value summary, int64_t before) {
    run->failed |= ct_failed(summary);
    return ct_transact_freely(run, start_compacting, &(Compaction){summary, before});
}
