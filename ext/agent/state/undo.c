/* Taking back the latest reply or turn, by the entries of the journal. */
#include "cantrip_stores.h"
#include "ext/agent/state/journal.h"
#include "ext/agent/state/state.h"

typedef struct Undoing {
    bool whole_turn;
    size_t first_event;
    Draft *draft;
    ct_value reported; /* the messages of its events, as keys */
} Undoing;

static void report(ct_run *run, Undoing *undoing, ct_value what, ct_value name) {
    const char *format = "%.*s belongs to more than this conversation, so its change stays";
    if (string_is(what, "tool"))
        format = "%.*s has run, and that cannot be taken back";
    else if (string_is(what, "file"))
        format = "the change to the file %.*s stays";
    else if (string_is(what, "changed"))
        format = "%.*s has been changed again since, so it stays as it is";
    ct_value message = ct_format(run, format, STRING_ARGS(name));
    if (run->failed || ct_contains(run, undoing->reported, message))
        return;
    ct_put(run, undoing->reported, message, ct_none());
    ct_event(run, "kept", "what", what, "name", name, "message", message, NULL);
}

/* A node's steps only note the course of a turn, so they are not worth a report. */
static void report_changed(ct_run *run, Undoing *undoing, ct_items path) {
    bool is_steps =
        path.count == 3 && string_is(path.values[0], "nodes") && string_is(path.values[2], "steps");
    if (!is_reserved(path.values[0]) && !is_steps)
        report(run, undoing, LITERAL("changed"),
               ct_join(run, ct_list_of(run, path.values, path.count, FLAVOR_LIST), "."));
}

/* ---- Taking back one change ---- */

static void restore(ct_run *run, Draft *draft, ct_items path, ct_value change) {
    ct_value old = ct_get(run, change, "was"), views = ct_get(run, change, "views");
    if (is_undefined(old))
        ct_apply(run, draft, (ct_delta){CT_REMOVE, path, ct_undefined()}, ct_undefined());
    else
        ct_apply(run, draft, (ct_delta){CT_SET, path, old}, views);
}

static bool is_new_value(ct_run *run, ct_value change, ct_value value) {
    return ct_state_fingerprint(run, value) == ct_integer_at(run, change, "is");
}

static bool is_transcript(ct_items path) {
    return path.count == 1 && string_is(path.values[0], "transcript");
}

/* The results of a message's calls follow it, and no API takes them without it. */
static int64_t count_results_after(ct_run *run, ct_value transcript, int64_t position) {
    if (!string_is(ct_get(run, ct_item(run, transcript, ct_integer(position)), "role"),
                   "assistant"))
        return 0;
    int64_t count = 0;
    while (string_is(
        ct_get(run, ct_item(run, transcript, ct_integer(position + 1 + count)), "role"), "tool"))
        count++;
    return count;
}

static void take_back_item(ct_run *run, Undoing *undoing, ct_items path, ct_value change) {
    Draft *draft = undoing->draft;
    ct_value list = ct_plain_value_at(run, draft, path);
    int64_t position = ct_is_list(list) ? ct_length(run, list) - 1 : -1;
    while (position >= 0 && !run->failed &&
           !is_new_value(run, change, ct_item(run, list, ct_integer(position))))
        position--;
    bool was_added = is_undefined(ct_get(run, change, "was"));
    if (position < 0 && was_added && is_transcript(path)) {
        ct_fail(run, "nothing was taken back, since the messages are no longer in the transcript: "
                     "it has been compacted or replaced");
    } else if (position < 0) {
        report_changed(run, undoing, path);
    } else if (was_added) {
        int64_t results = is_transcript(path) ? count_results_after(run, list, position) : 0;
        ct_remove_items(run, draft, path, position, 1 + results);
    } else {
        ct_value keys[LONGEST_PATH];
        memcpy(keys, path.values, path.count * sizeof *keys);
        keys[path.count] = ct_integer(position);
        restore(run, draft, (ct_items){keys, path.count + 1}, change);
    }
}

/* The path of a change, if it is of this sort; or else no keys. */
static ct_items path_if(ct_run *run, ct_value change, const char *sort) {
    ct_items path = ct_items_at(run, change, sort);
    bool is_sound = path.count < LONGEST_PATH;
    for (size_t i = 0; i < path.count; i++)
        is_sound = is_sound && is_string(path.values[i]);
    if (!is_sound)
        ct_fail_as(run, CT_ERROR_DATA, "the conversation's journal is damaged");
    return is_sound ? path : (ct_items){0};
}

static void take_back_change(ct_run *run, Undoing *undoing, ct_value change) {
    Draft *draft = undoing->draft;
    ct_items path = path_if(run, change, "in");
    if (path.count) {
        take_back_item(run, undoing, path, change);
    } else if ((path = path_if(run, change, "set")).count) {
        if (is_new_value(run, change, ct_plain_value_at(run, draft, path)))
            restore(run, draft, path, change);
        else
            report_changed(run, undoing, path);
    } else if ((path = path_if(run, change, "made")).count) {
        ct_value made = ct_plain_value_at(run, draft, path);
        if ((ct_is_list(made) || ct_is_mapping(made)) && ct_length(run, made) == 0)
            restore(run, draft, path, change);
    }
    if (path.count)
        ct_drop_empty_mirrors(run, draft, path, (size_t)ct_integer_at(run, change, "mirrored"));
}

/* ---- Choosing the entries ---- */

static bool is_of_kind(ct_run *run, ct_value entry, const char *kind) {
    return string_is(ct_get(run, entry, "kind"), kind);
}

static bool starts_turn(ct_run *run, ct_value entry) {
    return is_given(ct_get(run, entry, "turn"));
}

/* The number of the first entry to take back; -1 on failure. */
static int64_t find_start(ct_run *run, const Undoing *undoing, Journal journal) {
    for (int64_t number = journal.next - 1; number >= journal.first && spend(run, 16); number--) {
        ct_value entry = ct_read_journal_entry(run, undoing->draft, number);
        if (undoing->whole_turn ? starts_turn(run, entry) : is_of_kind(run, entry, "reply"))
            return number;
        if (starts_turn(run, entry)) {
            ct_fail_setting(run, CT_ERROR_RUNTIME, "turn",
                            "the latest turn has no reply to take back; {setting} takes back its "
                            "input");
            return -1;
        }
    }
    ct_fail(run,
            "this conversation has no %s to take back; only recent ones can be, and none that was "
            "imported",
            undoing->whole_turn ? "turn" : "reply");
    return -1;
}

/* Whether an entry with a result belongs to a step or a message whose fingerprint is a key of
 * `written`: it replaced that step, or it answered a call of that message. */
static bool answers_any(ct_run *run, ct_value entry, ct_value written) {
    ct_items changes = ct_items_at(run, entry, "changes");
    for (size_t i = 0; i < changes.count; i++) {
        ct_value old = ct_get(run, changes.values[i], "was");
        ct_value caller = ct_get(run, changes.values[i], "answers");
        if (is_given(caller) && ct_contains(run, written, caller))
            return true;
        if (is_given(ct_get(run, changes.values[i], "in")) && !is_undefined(old) &&
            ct_contains(run, written, ct_integer(ct_state_fingerprint(run, old))))
            return true;
    }
    return false;
}

/* The entries to take back, oldest first; they leave the journal. A result that was handed back
 * goes only with the call that it answers. One for an earlier call stays, or that call would be
 * open again, and its tool could run twice. */
static ct_value take_entries(ct_run *run, const Undoing *undoing, int64_t start, int64_t end) {
    ct_value taken = ct_list(run), written = ct_map(run);
    for (int64_t number = start; number < end && !run->failed; number++) {
        ct_value entry = ct_read_journal_entry(run, undoing->draft, number);
        bool is_taken = number == start || (undoing->whole_turn && is_given(entry));
        if (number > start && is_of_kind(run, entry, "result"))
            is_taken = answers_any(run, entry, written);
        if (!is_taken)
            continue;
        ct_items changes = ct_items_at(run, entry, "changes");
        for (size_t i = 0; i < changes.count; i++)
            ct_put(run, written, ct_integer(ct_integer_at(run, changes.values[i], "is")),
                   ct_none());
        ct_append(run, taken, entry);
        ct_remove_journal_entry(run, undoing->draft, number);
    }
    return taken;
}

static void shorten_journal(ct_run *run, Draft *draft, Journal journal) {
    while (journal.next > journal.first && !run->failed &&
           is_undefined(ct_read_journal_entry(run, draft, journal.next - 1)))
        journal.next--;
    while (journal.turn >= journal.first && !run->failed &&
           !starts_turn(run, ct_read_journal_entry(run, draft, journal.turn)))
        journal.turn--;
    if (journal.turn < journal.first)
        journal.turn = -1;
    ct_write_journal(run, draft, journal);
}

static void undo(ct_run *run, void *data) {
    Undoing *undoing = data;
    undoing->draft = ct_draft(run);
    undoing->reported = ct_map(run);
    /* It is done again at the commit, and only the events of that time count. */
    agent_of(run)->effects->events.count = undoing->first_event;
    Journal journal = ct_read_journal(run, undoing->draft);
    int64_t start = find_start(run, undoing, journal);
    if (start < 0)
        return;
    ct_items entries = ct_items_of(run, take_entries(run, undoing, start, journal.next));
    for (size_t i = 0; i < entries.count; i++) {
        ct_items kept = ct_items_at(run, entries.values[i], "kept");
        for (size_t k = 0; k < kept.count; k++)
            report(run, undoing, ct_item(run, kept.values[k], ct_integer(0)),
                   ct_to_string(run, ct_item(run, kept.values[k], ct_integer(1))));
    }
    for (size_t i = entries.count; i-- > 0;) {
        ct_items changes = ct_items_at(run, entries.values[i], "changes");
        for (size_t k = changes.count; k-- > 0 && !run->failed;)
            take_back_change(run, undoing, changes.values[k]);
    }
    ct_apply(run, undoing->draft, (ct_delta){CT_REMOVE, KEYS(TURN_KEY), ct_undefined()},
             ct_undefined());
    shorten_journal(run, undoing->draft, journal);
}

static ct_value start_undoing(ct_run *run, void *data) {
    Undoing *undoing = data;
    const Effects *effects = ct_effects(run);
    if (!effects)
        return failure();
    undoing->first_event = effects->events.count;
    return ct_perform(run, undo, undoing) ? ct_written() : failure();
}

bool ct_undo(ct_run *run, bool whole_turn) {
    return ct_transact_freely(run, start_undoing, &(Undoing){.whole_turn = whole_turn});
}
