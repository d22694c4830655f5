#include "ext/agent/state/journal.h"

#include "ext/agent/state/state.h"
#include "runtime/text.h"

#define RANGE_KEY LITERAL("range")

enum {
    /* The journal keeps all of the latest turn, and at least this many entries. */
    KEPT_ENTRIES = 32,
    /* An old value lies this many levels deep in its entry. */
    ENTRY_LEVELS = 3,
};

/* ---- The stored form ---- */

Journal ct_read_journal(ct_run *run, const Draft *draft) {
    ct_value text = ct_draft_read(run, draft, KEYS(UNDO_KEY, RANGE_KEY));
    if (!is_string(text))
        return (Journal){.turn = -1};
    ct_value range = ct_parse_json(run, "the journal", text.as.bytes, size_of(text));
    return (Journal){ct_integer_at(run, range, "first"), ct_integer_at(run, range, "next"),
                     ct_integer_at(run, range, "turn")};
}

static void write_as_text(ct_run *run, Draft *draft, ct_value key, ct_value value) {
    run->limits.nesting += ENTRY_LEVELS;
    ct_value text = ct_to_json(run, value);
    run->limits.nesting -= ENTRY_LEVELS;
    ct_apply(run, draft, (ct_delta){CT_SET, KEYS(UNDO_KEY, key), text}, ct_undefined());
}

void ct_write_journal(ct_run *run, Draft *draft, Journal journal) {
    write_as_text(run, draft, RANGE_KEY,
                  RECORD(run, "first", ct_integer(journal.first), "next", ct_integer(journal.next),
                         "turn", ct_integer(journal.turn)));
}

static ct_value key_of_entry(ct_run *run, int64_t number) {
    return ct_to_string(run, ct_integer(number));
}

ct_value ct_read_journal_entry(ct_run *run, const Draft *draft, int64_t number) {
    ct_value text = ct_draft_read(run, draft, KEYS(UNDO_KEY, key_of_entry(run, number)));
    if (!is_string(text))
        return ct_undefined();
    run->limits.nesting += ENTRY_LEVELS;
    ct_value entry = ct_parse_json(run, "the journal", text.as.bytes, size_of(text));
    run->limits.nesting -= ENTRY_LEVELS;
    return entry;
}

void ct_remove_journal_entry(ct_run *run, Draft *draft, int64_t number) {
    ct_apply(run, draft,
             (ct_delta){CT_REMOVE, KEYS(UNDO_KEY, key_of_entry(run, number)), ct_undefined()},
             ct_undefined());
}

/* ---- Comparing a draft with the state under it ---- */

typedef struct Walk {
    const Draft *draft;
    ct_value path[LONGEST_PATH]; /* to the container that is being compared */
    ct_value changes, kept;
} Walk;

/* Whether the run hands a result back. */
static bool is_result_run(const ct_run *run) {
    return strcmp(agent_of(run)->kind, "result") == 0;
}

/* Adds a change of this sort at the first `depth` keys of the path, and gives its record. */
static ct_value add_change(ct_run *run, const Walk *walk, const char *sort, size_t depth) {
    size_t mirrored =
        ct_mirror_depth(run, walk->draft->transaction->state, (ct_items){walk->path, depth});
    ct_value change = RECORD(run, sort, ct_list_of(run, walk->path, depth, FLAVOR_LIST));
    if (mirrored > 0)
        ct_set(run, change, "mirrored", ct_integer((int64_t)mirrored));
    ct_append(run, walk->changes, change);
    return change;
}

/* Gives a change the value that was at the first `depth` keys of the path, and its views. */
static void add_old_value(ct_run *run, const Walk *walk, ct_value change, ct_value old,
                          size_t depth) {
    if (is_undefined(old))
        return;
    ct_set(run, change, "was", old);
    ct_value views =
        ct_views_at(run, walk->draft->transaction->state, (ct_items){walk->path, depth});
    if (!is_undefined(views))
        ct_set(run, change, "views", views);
}

/* A key's value before the run. */
static ct_value old_value(ct_run *run, const Walk *walk, const Part *part, ct_value key) {
    if (part->is_list && key.as.integer >= part->base_length)
        return ct_undefined();
    return ct_draft_show(run, walk->draft, ct_draft_get(run, walk->draft, part->base, key));
}

static ct_value new_value(ct_run *run, const Walk *walk, Part *part, ct_value key) {
    ct_value value = ct_draft_get(run, walk->draft, make_object(&part->object), key);
    return ct_draft_show(run, walk->draft, value);
}

static ct_value fingerprint_of(ct_run *run, ct_value value) {
    return ct_integer(ct_state_fingerprint(run, value));
}

static bool is_tool_message(ct_run *run, ct_value message) {
    return string_is(ct_get(run, message, "role"), "tool");
}

/* If the item at this position is a tool's message, notes which message has its call. */
static void add_caller(ct_run *run, const Walk *walk, ct_value change, Part *transcript,
                       int64_t position) {
    int64_t caller = position;
    while (caller > 0 && is_tool_message(run, new_value(run, walk, transcript, ct_integer(caller))))
        caller--;
    if (caller < position)
        ct_set(run, change, "answers",
               fingerprint_of(run, new_value(run, walk, transcript, ct_integer(caller))));
}

/* Putting an item into the middle of a list rewrites all that follow it. Those have only moved: the
 * same value is among both the old and the new ones. */
static void compare_list(ct_run *run, Walk *walk, size_t depth, Part *list) {
    ct_value olds = ct_map(run), news = ct_map(run);
    for (uint32_t i = 0; list->is_rewritten && i < list->latest.count && !run->failed; i++) {
        ct_value position = list->latest.entries[i].key;
        ct_put(run, olds, fingerprint_of(run, old_value(run, walk, list, position)), ct_none());
        ct_put(run, news, fingerprint_of(run, new_value(run, walk, list, position)), ct_none());
    }
    for (uint32_t i = 0; i < list->latest.count && !run->failed; i++) {
        ct_value position = walk->path[depth] = list->latest.entries[i].key;
        if (!ct_draft_is_edited(run, walk->draft, list, position))
            continue;
        ct_value print = fingerprint_of(run, new_value(run, walk, list, position));
        if (list->is_rewritten && ct_contains(run, olds, print))
            continue;
        ct_value old = old_value(run, walk, list, position);
        ct_value change = add_change(run, walk, "in", depth);
        ct_set(run, change, "is", print);
        if (is_result_run(run) && depth == 1 && string_is(walk->path[0], "transcript"))
            add_caller(run, walk, change, list, position.as.integer);
        if (!is_undefined(old) && ct_contains(run, news, fingerprint_of(run, old)))
            ct_set(run, change, "early", ct_boolean(true));
        else
            add_old_value(run, walk, change, old, depth + 1);
    }
}

static void compare_key(ct_run *run, Walk *walk, size_t depth, Part *mapping, ct_value key);

static void compare_part(ct_run *run, Walk *walk, size_t depth, Part *part) {
    if (part->is_list) {
        compare_list(run, walk, depth, part);
        return;
    }
    for (uint32_t i = 0; i < part->latest.count && !run->failed; i++)
        compare_key(run, walk, depth, part, part->latest.entries[i].key);
}

static void compare_key(ct_run *run, Walk *walk, size_t depth, Part *mapping, ct_value key) {
    if (!ct_draft_is_edited(run, walk->draft, mapping, key))
        return;
    walk->path[depth++] = key;
    ct_value old = old_value(run, walk, mapping, key);
    Part *entered = part_of(ct_draft_get(run, walk->draft, make_object(&mapping->object), key));
    if (entered && entered->is_original && !is_none(old) && depth + 1 < LONGEST_PATH) {
        if (is_undefined(old))
            add_change(run, walk, "made", depth);
        compare_part(run, walk, depth, entered);
        return;
    }
    ct_value print = fingerprint_of(run, new_value(run, walk, mapping, key));
    if (print.as.integer == ct_state_fingerprint(run, old))
        return;
    ct_value change = add_change(run, walk, "set", depth);
    ct_set(run, change, "is", print);
    add_old_value(run, walk, change, old, depth);
}

/* Mirrors of views go with the values that they describe, and `$turn` is worked out again. */
static bool is_taken_back(ct_value key) {
    return ct_scope_of(key) == CT_OF_CONVERSATION && is_undefined(ct_viewed_key(key)) &&
           !same_string(key, TURN_KEY);
}

/* ---- What cannot be taken back ---- */

static void keep(ct_run *run, Walk *walk, ct_value what, ct_value name) {
    ct_append(run, walk->kept, ct_list_of(run, (ct_value[]){what, name}, 2, FLAVOR_LIST));
}

static void keep_shared_change(ct_run *run, Walk *walk, const ct_delta *change) {
    ct_value name = change->path.values[0];
    ct_scope scope = ct_scope_of(name);
    if (scope == CT_OF_CONVERSATION || is_reserved(name))
        return;
    ct_value member = change->path.count > 1 ? change->path.values[1] : ct_undefined();
    if (ct_holds_records(name))
        member = ct_get(run, change->value, "id");
    if (is_given(member))
        name = ct_concatenate(run, (ct_value[]){name, LITERAL("."), ct_to_string(run, member)}, 3);
    keep(run, walk, scope == CT_OF_PROJECT ? LITERAL("project") : LITERAL("store"), name);
}

static void list_kept(ct_run *run, Walk *walk) {
    const Effects *effects = agent_of(run)->effects;
    for (size_t i = 0; i < effects->irreversible.count; i++)
        keep(run, walk, LITERAL("tool"), effects->irreversible.items[i]);
    for (size_t i = 0; effects->staged.count && i < effects->events.count; i++)
        if (string_is(ct_get(run, effects->events.items[i], "type"), "file"))
            keep(run, walk, LITERAL("file"), ct_string_at(run, effects->events.items[i], "path"));
    for (size_t i = 0; i < walk->draft->changes.count; i++) {
        const ct_delta *change = &walk->draft->changes.items[i];
        keep_shared_change(run, walk, change);
        /* A result that is handed back is that of a tool which the platform has run. */
        const ct_value *path = change->path.values;
        if (is_result_run(run) && change->path.count == 4 && string_is(path[0], "nodes") &&
            string_is(path[2], "tools"))
            keep(run, walk, LITERAL("tool"), path[3]);
    }
}

/* ---- Adding an entry ---- */

void ct_add_to_journal(ct_run *run, Draft *draft) {
    const char *kind = agent_of(run)->kind;
    bool starts_turn = agent_of(run)->effects->starts_turn;
    /* An import, a compaction and an undoing are the platform's own acts, and no part of a turn. */
    if (strcmp(kind, "work") == 0 && !starts_turn)
        return;
    Walk walk = {.draft = draft, .changes = ct_list(run), .kept = ct_list(run)};
    Part *root = part_of(draft->root);
    for (uint32_t i = 0; i < root->latest.count && !run->failed; i++)
        if (is_taken_back(root->latest.entries[i].key))
            compare_key(run, &walk, 0, root, root->latest.entries[i].key);
    list_kept(run, &walk);
    if (run->failed || (!ct_truth(run, walk.changes) && !ct_truth(run, walk.kept)))
        return;

    Journal journal = ct_read_journal(run, draft);
    write_as_text(run, draft, key_of_entry(run, journal.next),
                  RECORD(run, "kind", ct_cstring(run, kind), "turn",
                         starts_turn ? ct_boolean(true) : ct_undefined(), "changes", walk.changes,
                         "kept", walk.kept));
    if (starts_turn)
        journal.turn = journal.next;
    journal.next++;
    while (journal.next - journal.first > KEPT_ENTRIES && journal.first != journal.turn &&
           !run->failed)
        ct_remove_journal_entry(run, draft, journal.first++);
    ct_write_journal(run, draft, journal);
}
