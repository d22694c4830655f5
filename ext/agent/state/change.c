/* Changing the state. */
#include <inttypes.h>
#include <stdarg.h>

#include "ext/agent/state/conflicts.h"
#include "ext/agent/state/state.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

/* ---- Applying a change to a draft ---- */

static bool has_id(ct_run *run, ct_value record) {
    ct_value id = ct_get(run, record, "id");
    return !is_undefined(id) && !is_none(id);
}

/* `record` is plain. */
static ct_value with_id(ct_run *run, ct_value record, int64_t id) {
    ct_entries entries = ct_entries_of(run, record);
    Map *numbered = map_new(run, entries.count + 1);
    if (!numbered)
        return failure();
    add_field(numbered, LITERAL("id"), ct_to_string(run, ct_integer(id)));
    for (size_t i = 0; i < entries.count; i++)
        if (!string_is(entries.values[i].key, "id"))
            map_put_name(run, numbered, entries.values[i].key, entries.values[i].value);
    return run->failed ? failure() : map_value(numbered);
}

static bool adds_record(const ct_delta *change) {
    return change->operation == CT_APPEND && change->path.count == 1 &&
           ct_holds_records(change->path.values[0]);
}

/* Gives a new record its id, or aims it at the record that it replaces. `path` is the change's. */
static void place_record(ct_run *run, Draft *draft, ct_delta *change, ct_value *path) {
    if (!has_id(run, change->value)) {
        change->value = with_id(run, change->value, ct_next_id(run, draft, path[0], 1));
    } else if (!string_is(path[0], "talks")) {
        int64_t position = ct_position_of(run, draft, path[0], ct_get(run, change->value, "id"));
        path[1] = ct_integer(position);
        if (position >= 0)
            *change = (ct_delta){CT_SET, {path, 2}, change->value};
    }
}

/* Makes an index count from 0. */
static bool resolve_index(ct_run *run, Part *list, ct_value *index) {
    int64_t position = index->as.integer + (index->as.integer < 0 ? list->length : 0);
    if (position < 0 || position >= list->length)
        ct_fail(run, "the state has no item %" PRId64 " in a list of %" PRId64, index->as.integer,
                list->length);
    *index = ct_integer(position);
    if (list->indexes)
        list->indexes[BY_VALUE] = (Index){0};
    return !run->failed;
}

/* The Part at `path`, whose last key reaches it from `parent`; NULL on failure. */
static Part *descend(ct_run *run, Draft *draft, Part *parent, ct_items path, bool as_list) {
    /* A draft never changes what it lies over, so all that is missing can share these. */
    static const List no_items;
    static const Map no_entries;
    ct_value key = path.values[path.count - 1],
             found = ct_draft_get(run, draft, make_object(&parent->object), key);
    Part *part = part_of(found);
    if (part && part->is_list == as_list)
        return part;
    if (is_undefined(found) || is_none(found)) {
        found =
            as_list ? list_value((List *)&no_items, FLAVOR_LIST) : map_value((Map *)&no_entries);
    } else if (part || (as_list ? !ct_is_list(found) : !ct_is_mapping(found))) {
        ct_fail_shape(run, path, as_list ? "a list" : "a mapping", part ? part->base : found);
        return NULL;
    }
    return ct_draft_enter(run, draft, parent, key, found);
}

ct_value ct_plain_value_at(ct_run *run, const Draft *draft, ct_items path) {
    ct_value found = ct_draft_show(run, draft, draft->root);
    for (size_t i = 0; i < path.count; i++) {
        if (!ct_is_mapping(found) && !ct_is_list(found))
            return ct_undefined();
        found = ct_item(run, found, path.values[i]);
    }
    return found;
}

static bool exists(ct_run *run, const Draft *draft, ct_items path) {
    return !is_undefined(ct_plain_value_at(run, draft, path)) && !run->failed;
}

/* Rewrites the change as what it came to: with its id, its indexes from 0, and as CT_SET, CT_APPEND
 * or CT_REMOVE. Its path is followed by the position of an item that was appended. False on
 * failure, and if it changed nothing. */
static bool apply(ct_run *run, Draft *draft, ct_delta *change) {
    if (!change->path.values ||
        (change->operation == CT_REMOVE && !exists(run, draft, change->path)))
        return false;
    ct_value *path = allocate_array(run, change->path.count + 2, sizeof *path);
    if (!path)
        return false;
    change->path.values = memcpy(path, change->path.values, change->path.count * sizeof *path);
    if (adds_record(change))
        place_record(run, draft, change, path);

    bool appends = change->operation == CT_APPEND || change->operation == CT_APPEND_UNIQUE;
    size_t count = change->path.count;
    Part *part = run->failed ? NULL : part_of(draft->root);
    for (size_t i = 0; part && i < count; i++) {
        bool is_last = i + 1 == count;
        if (is_integer(path[i]) && !resolve_index(run, part, &path[i]))
            return false;
        if (appends || !is_last)
            part = descend(run, draft, part, (ct_items){path, i + 1},
                           is_last || is_integer(path[i + 1]));
    }
    if (!part || (change->operation == CT_APPEND_UNIQUE &&
                  ct_list_has(run, draft, make_object(&part->object), change->value)))
        return false;
    change->operation = appends ? CT_APPEND : change->operation;
    path[count] = ct_integer(part->length);
    return ct_draft_put(run, draft, part, path[count - !appends], change->value) &&
           PUSH(run, draft->changes, *change);
}

/* Sets or removes the record for the value at a path. Where the mirror ends on the way there, the
 * rest of it is made. */
static void record_views(ct_run *run, Draft *draft, ct_items keys, ct_value views) {
    ct_value path[LONGEST_PATH], found = ct_draft_show(run, draft, draft->root);
    size_t depth = 0;
    for (size_t i = 0; i < keys.count; i++)
        path[i] = i ? ct_to_string(run, keys.values[i]) : ct_views_key(keys.values[0]);
    while (depth < keys.count && ct_is_mapping(found))
        found = ct_item(run, found, path[depth++]);
    if (is_undefined(views) && (depth < keys.count || is_undefined(found)))
        return;
    for (size_t i = keys.count; i > depth; i--) {
        ct_value outer = ct_map(run);
        ct_put(run, outer, path[i - 1], views);
        views = outer;
    }
    if (!run->failed)
        apply(run, draft,
              &(ct_delta){is_undefined(views) ? CT_REMOVE : CT_SET, {path, depth}, views});
}

bool ct_apply(ct_run *run, Draft *draft, ct_delta change, ct_value views) {
    if (run->failed || !apply(run, draft, &change))
        return !run->failed;
    bool appends = change.operation == CT_APPEND;
    /* A new item has no old record to remove. */
    if ((!appends || !is_undefined(views)) && is_string(ct_views_key(change.path.values[0])))
        record_views(run, draft, (ct_items){change.path.values, change.path.count + appends},
                     views);
    return !run->failed;
}

/* ---- Taking changes back ---- */

ct_value ct_views_at(ct_run *run, ct_value state, ct_items path) {
    ct_value key = ct_views_key(path.values[0]);
    ct_value found = is_string(key) ? ct_item(run, state, key) : ct_undefined();
    for (size_t i = 1; i < path.count; i++) {
        if (!ct_is_mapping(found))
            return ct_undefined();
        found = ct_item(run, found, ct_to_string(run, path.values[i]));
    }
    return is_undefined(found) ? ct_undefined() : ct_plain(run, found);
}

/* The list must be there, at a path of strings. The store gets the removals from the end. */
static void shorten_list(ct_run *run, Draft *draft, ct_items path, int64_t length) {
    Part *parent = NULL, *list = part_of(draft->root);
    for (size_t depth = 1; list && depth <= path.count; depth++) {
        parent = list;
        list = descend(run, draft, parent, (ct_items){path.values, depth}, depth == path.count);
    }
    if (!list || !ct_draft_shorten(run, draft, parent, path.values[path.count - 1], list, length))
        return;
    for (int64_t position = list->length - 1; position >= length; position--) {
        ct_value *keys = allocate_array(run, path.count + 1, sizeof *keys);
        if (!keys)
            return;
        memcpy(keys, path.values, path.count * sizeof *keys);
        keys[path.count] = ct_integer(position);
        ct_delta removal = {CT_REMOVE, {keys, path.count + 1}, ct_undefined()};
        if (PUSH(run, draft->changes, removal) && is_string(ct_views_key(keys[0])))
            record_views(run, draft, removal.path, ct_undefined());
    }
}

/* A store removes only a list's last item, so those that follow are removed and added again. */
void ct_remove_items(ct_run *run, Draft *draft, ct_items path, int64_t first, int64_t count) {
    ct_value state = ct_draft_show(run, draft, draft->root), keys[LONGEST_PATH];
    ct_value list = ct_plain_value_at(run, draft, path);
    int64_t length = ct_length(run, list);
    memcpy(keys, path.values, path.count * sizeof *keys);
    shorten_list(run, draft, path, first);
    for (int64_t position = first + count; position < length && !run->failed; position++) {
        keys[path.count] = ct_integer(position);
        ct_value item = ct_plain(run, ct_item(run, list, keys[path.count]));
        ct_apply(run, draft, (ct_delta){CT_APPEND, path, item},
                 ct_views_at(run, state, (ct_items){keys, path.count + 1}));
    }
}

size_t ct_mirror_depth(ct_run *run, ct_value state, ct_items path) {
    ct_value key = ct_views_key(path.values[0]);
    ct_value found = is_string(key) ? ct_item(run, state, key) : ct_undefined();
    size_t depth = 0;
    while (ct_is_mapping(found) && ++depth < path.count)
        found = ct_item(run, found, path.values[depth]);
    return depth;
}

void ct_drop_empty_mirrors(ct_run *run, Draft *draft, ct_items path, size_t kept_depth) {
    ct_value keys[LONGEST_PATH];
    memcpy(keys, path.values, path.count * sizeof *keys);
    keys[0] = ct_views_key(keys[0]);
    for (size_t depth = path.count; is_string(keys[0]) && depth > kept_depth; depth--) {
        ct_value mirror = ct_plain_value_at(run, draft, (ct_items){keys, depth});
        if (ct_is_mapping(mirror) && ct_length(run, mirror) == 0)
            apply(run, draft, &(ct_delta){CT_REMOVE, {keys, depth}, ct_undefined()});
    }
}

/* ---- Asking for one ---- */

/* Refuses what would leave the state in a wrong shape. The path has room for one more key. */
static bool check_change(ct_run *run, const ct_delta *change, ct_value *path) {
    size_t count = change->path.count;
    bool appends = change->operation == CT_APPEND || change->operation == CT_APPEND_UNIQUE;
    if (!is_string(path[0]) || is_reserved(path[0]) || (count > 1 && ct_holds_records(path[0])) ||
        (change->operation == CT_REMOVE && is_integer(path[count - 1])))
        return !ct_failed(ct_fail(run, "this part of the state cannot be changed in that way"));
    path[count] = ct_integer(-1);
    return change->operation == CT_REMOVE ||
           ct_check_change(run, (ct_items){path, count + appends}, change->value);
}

/* Makes a change, and logs it. Its path and its value are the state's now. */
static bool log_change(ct_run *run, ct_delta change, ct_value views) {
    Draft *draft = ct_draft(run);
    Effects *effects = agent_of(run)->effects;
    ct_keep(run);
    if (!draft)
        return false;
    if (effects->is_in_action)
        return ct_apply(run, draft, change, views);
    LogEntry entry = {.change = change, .views = views};
    if (change.operation == CT_SET || change.operation == CT_REMOVE)
        entry.variable_keys = ct_find_read_variable(run, change.path);
    if (entry.variable_keys) {
        ct_items variable = {change.path.values, entry.variable_keys};
        entry.expected = ct_state_fingerprint(run, ct_plain_value_at(run, draft, variable));
    }
    return PUSH(run, effects->log, entry) && ct_apply(run, draft, change, views);
}

/* A copy of the keys, with room for one more. */
static ct_value *plain_path(ct_run *run, ct_items keys) {
    ct_value *path = allocate_array(run, keys.count + 1, sizeof *path);
    for (size_t i = 0; path && i < keys.count; i++) {
        ct_value key = keys.values[i];
        path[i] = is_string(key) || is_type(key, CT_INTEGER)
                      ? ct_plain(run, key)
                      : ct_fail_type(run, "a key of the state", "a string", key);
    }
    return path;
}

/* `views` is the record for the value; NULL to make one from its marks. */
static bool change_at(ct_run *run, ct_operation operation, ct_value value, ct_items keys,
                      const ct_value *views) {
    bool takes_views = !views && keys.count && is_string(ct_views_key(keys.values[0]));
    /* The whole state must stay within the limit, or it could not be read back. */
    run->nesting += (unsigned)keys.count + (operation != CT_SET);
    value = operation == CT_REMOVE ? ct_undefined()
                                   : (takes_views ? ct_plain_with_views : ct_plain)(run, value);
    run->nesting -= (unsigned)keys.count + (operation != CT_SET);
    ct_value record = takes_views ? ct_take_views(run, &value) : views ? *views : ct_undefined();
    ct_value *path = plain_path(run, keys);
    run->failed |= ct_failed(value);
    ct_delta change = {operation, {path, keys.count}, value};
    if (!ct_draft(run) || !path || !check_change(run, &change, path))
        return false;

    /* An agent's id is told to the model, so it cannot wait for the commit. */
    if (adds_record(&change) && string_is(path[0], "agents") && !has_id(run, value))
        change.value = with_id(run, value, ct_reserve_agent_id(run));
    return log_change(run, change, record);
}

bool ct_change_path(ct_run *run, ct_operation operation, ct_value value, ct_items keys) {
    ct_value *path = plain_path(run, keys), views = ct_take_views(run, &value);
    return path && !run->failed &&
           log_change(run, (ct_delta){operation, {path, keys.count}, value}, views);
}

bool ct_has_changed(ct_run *run, ct_value key) {
    const Draft *draft = ct_draft(run);
    return draft && ct_draft_is_edited(run, draft, part_of(draft->root), key);
}

bool ct_change(ct_run *run, ct_operation operation, ct_value value, const char *path, ...) {
    ct_value keys[LONGEST_PATH - 1];
    size_t count = 0;
    va_list arguments;
    va_start(arguments, path);
    for (; path && count < COUNT_OF(keys); count++) {
        size_t size = strcspn(path, ".");
        keys[count] =
            size == 1 && *path == '*' ? va_arg(arguments, ct_value) : make_string(path, size, 0);
        path = path[size] ? path + size + 1 : NULL;
    }
    va_end(arguments);
    if (path)
        ct_fail(run, "a path into the state has at most %zu keys", COUNT_OF(keys));
    return change_at(run, operation, value, (ct_items){keys, count}, NULL);
}

/* `path` has `depth` keys, and room for those below them. `views` is the record for `value`. */
static void merge(ct_run *run, ct_value *path, size_t depth, ct_value old, ct_value value,
                  ct_value views) {
    ct_items keys = {path, depth};
    const Shape *shape = ct_shape_at(keys);
    if (depth == 1 && ct_holds_records(path[0]) && !string_is(path[0], "talks")) {
        ct_items records = ct_items_of(run, value);
        if (is_undefined(old) && records.count == 0)
            change_at(run, CT_SET, value, keys, NULL);
        for (size_t i = 0; i < records.count && !run->failed; i++)
            change_at(run, CT_APPEND, records.values[i], keys, NULL);
    } else if (shape && shape->type == CT_MAP && (ct_is_mapping(old) || ct_truth(run, value))) {
        ct_entries entries = ct_entries_of(run, value);
        for (size_t i = 0; i < entries.count && !run->failed; i++) {
            ct_value key = path[depth] = entries.values[i].key;
            ct_value record =
                depth ? ct_item(run, views, key) : ct_item(run, value, ct_views_key(key));
            if (depth || !is_reserved(key))
                merge(run, path, depth + 1, ct_item(run, old, key), entries.values[i].value,
                      record);
        }
    } else {
        views = is_undefined(views) ? ct_undefined() : ct_plain(run, views);
        change_at(run, CT_SET, value, keys, &views);
    }
}

bool ct_merge_state(ct_run *run, ct_value state) {
    const Draft *draft = ct_draft(run);
    ct_value path[LONGEST_PATH];
    if (draft && ct_check_state(run, state))
        merge(run, path, 0, ct_draft_state(run, draft, false), ct_plain(run, state),
              ct_undefined());
    /* The steps that it describes may have been replaced. */
    return !run->failed && ct_change_path(run, CT_REMOVE, ct_undefined(), KEYS(TURN_KEY));
}
