/* Replacing a whole state, for a front end that lets its user edit one. */
#include "cantrip_stores.h"
#include "ext/agent/state/state.h"

typedef struct Replacement {
    ct_value state, origin;
} Replacement;

static void change(ct_run *run, ct_operation operation, ct_value value, ct_items path) {
    ct_apply(run, ct_draft(run), (ct_delta){operation, path, value}, ct_undefined());
}

static bool is_same(ct_run *run, ct_value left, ct_value right) {
    return ct_state_fingerprint(run, left) == ct_state_fingerprint(run, right);
}

static bool has_only_grown(ct_run *run, ct_value old, ct_value edited) {
    return is_type(old, CT_LIST) && is_type(edited, CT_LIST) &&
           old.as.list->count <= edited.as.list->count &&
           is_same(run, old, ct_list_slice(run, edited, 0, old.as.list->count));
}

/* Makes the changes that lead from `old` to `edited`. `path` has `depth` keys, and room for more.
 * The mirrors of views are edited as any other key is, so no change here records views. */
static void make_edits(ct_run *run, ct_value *path, size_t depth, ct_value old, ct_value edited) {
    ct_items keys = {path, depth};
    if (is_type(old, CT_MAP) && is_type(edited, CT_MAP) && depth < LONGEST_PATH - 2) {
        ct_entries before = ct_entries_of(run, old), after = ct_entries_of(run, edited);
        for (size_t i = 0; i < before.count && !run->failed; i++) {
            path[depth] = before.values[i].key;
            if (is_undefined(ct_item(run, edited, path[depth])))
                change(run, CT_REMOVE, ct_undefined(), (ct_items){path, depth + 1});
        }
        for (size_t i = 0; i < after.count && !run->failed; i++) {
            path[depth] = after.values[i].key;
            make_edits(run, path, depth + 1, ct_item(run, old, path[depth]), after.values[i].value);
        }
    } else if (has_only_grown(run, old, edited)) {
        for (size_t i = old.as.list->count; i < edited.as.list->count && !run->failed; i++)
            change(run, CT_APPEND, edited.as.list->items[i], keys);
    } else if (!is_same(run, old, edited)) {
        change(run, CT_SET, edited, keys);
    }
}

/* Setting a key drops the mirror of its views, so the mirrors are set after all the others. */
static void set_keys(ct_run *run, ct_value state, bool mirrors) {
    ct_entries entries = ct_entries_of(run, state);
    for (size_t i = 0; i < entries.count && !run->failed; i++)
        if (is_reserved(entries.values[i].key) == mirrors)
            change(run, CT_SET, entries.values[i].value, KEYS(entries.values[i].key));
}

static void replace(ct_run *run, void *data) {
    const Replacement *replacement = data;
    Draft *draft = ct_draft(run);
    if (!is_undefined(replacement->origin)) {
        ct_value path[LONGEST_PATH];
        size_t changes = draft->changes.count;
        make_edits(run, path, 0, replacement->origin, replacement->state);
        /* The steps that it describes may have been edited. */
        if (!run->failed && draft->changes.count > changes)
            change(run, CT_REMOVE, ct_undefined(), KEYS(TURN_KEY));
        return;
    }
    ct_items keys = ct_items_of(run, ct_draft_show(run, draft, draft->root));
    for (size_t i = 0; i < keys.count && !run->failed; i++)
        change(run, CT_REMOVE, ct_undefined(), KEYS(keys.values[i]));
    set_keys(run, replacement->state, false);
    set_keys(run, replacement->state, true);
}

static ct_value start_replacing(ct_run *run, void *data) {
    Replacement *replacement = data;
    if (!ct_check_state(run, replacement->state))
        return failure();
    replacement->state = ct_plain(run, replacement->state);
    if (!is_undefined(replacement->origin))
        replacement->origin = ct_plain(run, replacement->origin);
    return !run->failed && ct_perform(run, replace, replacement) ? ct_written() : failure();
}

bool ct_replace_state(ct_run *run, ct_value state, ct_value origin) {
    run->failed |= ct_failed(state) || ct_failed(origin);
    return ct_transact_freely(run, start_replacing, &(Replacement){state, origin});
}
