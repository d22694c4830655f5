#include "ext/agent/state/draft.h"

#include "ext/agent/state/conflicts.h"
#include "ext/agent/state/views.h"
#include "runtime/sort.h"

/* The version of a snapshot that follows every edit. */
#define LIVE SIZE_MAX

/* A container as it was after `version` edits. */
typedef struct Snapshot {
    const Draft *draft;
    ct_value container;
    size_t version;
    bool with_views; /* its text is given the views that it was stored with */
    ct_value record; /* of those views: see views.h */
    int64_t length;  /* of a list */
    Trail trail;     /* if the draft notes reads */
} Snapshot;

const ct_class ct_part_class = {.name = "part"};
static ct_value show(ct_run *run, Snapshot snapshot);

/* Most of a draft's mappings are empty, and need no call. */
static inline const ct_entry *find(ct_run *run, const Map *map, ct_value key) {
    return map->count ? ct_map_find(run, map, key) : NULL;
}

/* The usual readers would give the copy that a template changed, so these go around them. */

static int64_t base_length(ct_run *run, ct_value list) {
    return is_type(list, CT_LIST) ? list.as.list->count
                                  : list.as.object->type->length(run, list.as.object->self);
}

static ct_value base_item(ct_run *run, ct_value container, ct_value key) {
    if (is_type(container, CT_OBJECT))
        return container.as.object->type->item(run, container.as.object->self, key);
    if (is_type(container, CT_LIST))
        return container.as.list->items[key.as.integer];
    const ct_entry *entry = find(run, container.as.map, key);
    return entry ? entry->value : ct_undefined();
}

static const Map *base_entries(ct_run *run, ct_value mapping) {
    if (is_type(mapping, CT_OBJECT))
        mapping = mapping.as.object->type->entries(run, mapping.as.object->self);
    return is_type(mapping, CT_MAP) ? mapping.as.map : NULL;
}

/* ---- Editing ---- */

static Part *new_part(ct_run *run, Draft *draft, ct_value base, bool is_original) {
    const uint32_t room = 4;
    Part *part = allocate(run, sizeof *part + room * sizeof(ct_entry));
    if (!part)
        return NULL;
    bool is_list = ct_is_list(base);
    int64_t length = is_list ? base_length(run, base) : 0;
    *part = (Part){.object = {&ct_part_class, part},
                   .base = base,
                   .latest = {.entries = (ct_entry *)(part + 1), .capacity = room},
                   .base_length = length,
                   .length = length,
                   .is_list = is_list,
                   .is_original = is_original,
                   .revision = ++draft->revisions};
    return run->failed ? NULL : part;
}

bool ct_draft_open(ct_run *run, Draft *draft, ct_value state, ct_transaction *transaction) {
    *draft = (Draft){.revisions = draft->revisions, .transaction = transaction};
    Part *root = run->failed ? NULL : new_part(run, draft, state, true);
    draft->root = root ? make_object(&root->object) : failure();
    ct_keep(run);
    return !run->failed;
}

/* The number of the key's last edit, among the first `version`. */
static inline size_t edit_of(ct_run *run, const Draft *draft, const Part *part, ct_value key,
                             size_t version) {
    const ct_entry *entry = find(run, &part->latest, key);
    size_t number = entry ? (size_t)entry->value.as.integer : 0;
    for (; number > version; spend(run, 1))
        number = draft->edits.items[number - 1].previous;
    return number;
}

static inline ct_value item_at(ct_run *run, const Draft *draft, ct_value container, ct_value key,
                               size_t version) {
    const Part *part = part_of(container);
    if (!part)
        return base_item(run, container, key);
    size_t number = edit_of(run, draft, part, key, version);
    if (number)
        return draft->edits.items[number - 1].value;
    bool was_undone = part->is_list && key.as.integer >= part->base_length;
    return was_undone ? ct_undefined() : base_item(run, part->base, key);
}

ct_value ct_draft_get(ct_run *run, const Draft *draft, ct_value container, ct_value key) {
    return item_at(run, draft, container, key, LIVE);
}

bool ct_draft_put(ct_run *run, Draft *draft, Part *part, ct_value key, ct_value value) {
    ct_keep(run);
    ct_entry *entry = ct_spend(run, 16) && RESERVE(run, draft->edits)
                          ? ct_map_entry(run, &part->latest, key)
                          : NULL;
    if (!entry)
        return false;
    size_t previous = is_undefined(entry->value) ? 0 : (size_t)entry->value.as.integer,
           number = ++draft->edits.count;
    Edit *edit = &draft->edits.items[number - 1];
    *edit = (Edit){part,
                   value,
                   previous,
                   number,
                   (uint32_t)(entry - part->latest.entries),
                   is_undefined(value)};
    if (previous) {
        const Edit *last = &draft->edits.items[previous - 1];
        edit->since = is_undefined(last->value) ? number : last->since;
        edit->is_moved |= last->is_moved;
    }
    entry->value = ct_integer((int64_t)number);
    if (part->is_list) {
        part->is_rewritten |= key.as.integer < part->base_length;
        part->revision = key.as.integer < part->length ? ++draft->revisions : part->revision;
        part->length += key.as.integer == part->length;
    }
    return true;
}

bool ct_draft_is_edited(ct_run *run, const Draft *draft, const Part *part, ct_value key) {
    return edit_of(run, draft, part, key, LIVE) != 0;
}

Part *ct_draft_enter(ct_run *run, Draft *draft, Part *part, ct_value key, ct_value found) {
    Part *entered =
        new_part(run, draft, found, part->is_original && !edit_of(run, draft, part, key, LIVE));
    return entered && ct_draft_put(run, draft, part, key, make_object(&entered->object)) ? entered
                                                                                         : NULL;
}

/* Earlier snapshots must keep the items, so a new Part takes the list's place. It lies over the
 * same base, unless one of the items that stay was edited. */
bool ct_draft_shorten(ct_run *run, Draft *draft, Part *parent, ct_value key, Part *list,
                      int64_t length) {
    ct_value base = list->base;
    for (uint32_t i = 0; i < list->latest.count; i++) {
        if (list->latest.entries[i].key.as.integer < length) {
            base = ct_draft_show(run, draft, make_object(&list->object));
            break;
        }
    }
    Part *shorter = run->failed ? NULL : new_part(run, draft, base, false);
    if (!shorter)
        return false;
    shorter->length = shorter->base_length = length;
    return ct_draft_put(run, draft, parent, key, make_object(&shorter->object));
}

void ct_draft_undo(Draft *draft, size_t edits) {
    while (draft->edits.count > edits) {
        const Edit *edit = &draft->edits.items[--draft->edits.count];
        Part *part = edit->part;
        ct_entry *entry = &part->latest.entries[edit->slot];
        entry->value = ct_integer((int64_t)edit->previous);
        if (!edit->previous && part->is_list && entry->key.as.integer >= part->base_length)
            part->length--;
        part->indexes = NULL;
        part->revision = ++draft->revisions;
    }
}

/* ---- Reading ---- */

static size_t version_of(const Snapshot *snapshot) {
    return snapshot->version == LIVE ? snapshot->draft->edits.count : snapshot->version;
}

static bool is_root(const Snapshot *snapshot) {
    return snapshot->version == LIVE;
}

static bool hides(const Snapshot *snapshot, ct_value key) {
    return is_root(snapshot) && is_reserved(key) && is_undefined(ct_viewed_key(key));
}

static bool is_mapping(ct_value value) {
    const Part *part = part_of(value);
    return part ? !part->is_list : ct_is_mapping(value);
}

/* The snapshot of `member`, which is at `key` in another. */
static Snapshot enter(ct_run *run, const Snapshot *outer, ct_value key, ct_value member) {
    Snapshot inner = {.draft = outer->draft,
                      .container = member,
                      .version = version_of(outer),
                      .with_views = outer->with_views};
    ct_value records = is_root(outer) ? outer->container : outer->record;
    if (is_root(outer) && inner.with_views)
        inner.with_views = is_string(key = ct_views_key(key));
    if (inner.with_views && is_given(member) && is_mapping(records))
        inner.record = item_at(run, inner.draft, records,
                               is_integer(key) ? ct_to_string(run, key) : key, inner.version);
    return inner;
}

/* The trail to `member`, which is at `key` in a snapshot. */
static Trail trail_to(ct_run *run, const Snapshot *outer, ct_value key, ct_value member) {
    if (!outer->draft->notes_reads)
        return (Trail){0};
    Trail trail = is_root(outer) ? ct_start_trail(key) : ct_follow_trail(run, outer->trail, key);
    if (!is_given(member))
        ct_note_all_read(run, trail);
    return trail;
}

static ct_value show_member(ct_run *run, const Snapshot *outer, ct_value key, ct_value member) {
    Snapshot inner = enter(run, outer, key, member);
    inner.trail = trail_to(run, outer, key, member);
    return show(run, inner);
}

static ct_value snapshot_item(ct_run *run, void *self, ct_value key) {
    const Snapshot *snapshot = self;
    if (hides(snapshot, key) || ct_is_list(key) || ct_is_mapping(key))
        return ct_undefined();
    ct_value member = item_at(run, snapshot->draft, snapshot->container, key, version_of(snapshot));
    return show_member(run, snapshot, key, member);
}

/* Adds the keys that were edited, in the order that they were first set. */
static void add_edited(ct_run *run, Snapshot *snapshot, const Part *part, Map *entries) {
    ct_entry *edited = allocate_array(run, part->latest.count, sizeof *edited);
    size_t count = 0;
    for (uint32_t i = 0; edited && i < part->latest.count; i++) {
        ct_value key = part->latest.entries[i].key;
        size_t number = edit_of(run, snapshot->draft, part, key, version_of(snapshot));
        const Edit *edit = number ? &snapshot->draft->edits.items[number - 1] : NULL;
        if (edit && !is_undefined(edit->value) && !hides(snapshot, key))
            edited[count++] = (ct_entry){ct_integer((int64_t)edit->since), key};
    }
    if (count > 1)
        ct_sort_entries(run, edited, count, false);
    for (size_t i = 0; i < count && spend(run, 8); i++)
        ct_map_put(run, entries, edited[i].value, snapshot_item(run, snapshot, edited[i].value));
}

static ct_value snapshot_entries(ct_run *run, void *self) {
    Snapshot *snapshot = self;
    const Draft *draft = snapshot->draft;
    const Part *part = part_of(snapshot->container);
    const Map *base = base_entries(run, part ? part->base : snapshot->container);
    Map *entries = base ? map_new(run, base->count) : NULL;
    /* A variable that is not among them was seen to be missing. */
    if (holds_variables(snapshot->trail))
        ct_note_all_read(run, snapshot->trail);
    for (uint32_t i = 0; entries && i < base->count && spend(run, 8); i++) {
        ct_entry entry = base->entries[i];
        size_t number = part ? edit_of(run, draft, part, entry.key, version_of(snapshot)) : 0;
        if (hides(snapshot, entry.key) || (number && draft->edits.items[number - 1].is_moved))
            continue;
        /* An edited key only takes its place here, and gets its value below. */
        ct_map_put(run, entries, entry.key,
                   number ? ct_none() : show_member(run, snapshot, entry.key, entry.value));
    }
    if (entries && part)
        add_edited(run, snapshot, part, entries);
    return entries && !run->failed ? map_value(entries) : failure();
}

static int64_t mapping_length(ct_run *run, void *self) {
    Snapshot plain = *(const Snapshot *)self;
    plain.with_views = false;
    plain.trail = (Trail){0};
    ct_value entries =
        is_type(plain.container, CT_MAP) ? plain.container : snapshot_entries(run, &plain);
    return ct_failed(entries) ? -1 : (int64_t)entries.as.map->count;
}

static int64_t list_length(ct_run *run, void *self) {
    return ((const Snapshot *)self)->length;
}

static const ct_class list_class = {"list", CT_SEQUENCE, .length = list_length,
                                    .item = snapshot_item};
static const ct_class mapping_class = {"dict", CT_MAPPING, .length = mapping_length,
                                       .item = snapshot_item, .entries = snapshot_entries};

static int64_t length_at(ct_run *run, const Draft *draft, const Part *part, size_t version) {
    int64_t length = part->length;
    while (length > part->base_length && spend(run, 4) &&
           !edit_of(run, draft, part, ct_integer(length - 1), version))
        length--;
    return length;
}

static ct_value show(ct_run *run, Snapshot snapshot) {
    ct_value value = snapshot.container;
    const Part *part = part_of(value);
    bool is_list = part ? part->is_list : ct_is_list(value);
    if (!is_list && !is_mapping(value))
        return snapshot.with_views && is_given(value)
                   ? ct_restore_views(run, value, snapshot.record)
                   : value;
    Snapshot *kept = allocate(run, sizeof *kept);
    if (!kept)
        return failure();
    *kept = snapshot;
    if (is_list)
        kept->length =
            part ? length_at(run, snapshot.draft, part, snapshot.version) : base_length(run, value);
    /* Any item may turn out to be hidden, and a filter that is given this must be ready for it. */
    run->has_hidden_values |= snapshot.with_views;
    return run->failed ? failure() : ct_object(run, is_list ? &list_class : &mapping_class, kept);
}

ct_value ct_draft_show(ct_run *run, const Draft *draft, ct_value value) {
    return show(run, (Snapshot){.draft = draft, .container = value, .version = draft->edits.count});
}

ct_value ct_draft_read(ct_run *run, const Draft *draft, ct_items path) {
    ct_value value = draft->root;
    for (size_t i = 0; i < path.count; i++)
        value = is_mapping(value) && !run->failed ? ct_draft_get(run, draft, value, path.values[i])
                                                  : ct_undefined();
    Trail trail = draft->notes_reads && path.count ? ct_start_trail(path.values[0]) : (Trail){0};
    for (size_t i = 1; i < path.count && trail.levels > 0; i++)
        trail = ct_follow_trail(run, trail, path.values[i]);
    if (!is_given(value)) {
        ct_note_all_read(run, trail);
        if (run->failed)
            return failure();
        return is_undefined(value) ? ct_undefined() : value;
    }
    Snapshot snapshot = {
        .draft = draft, .container = draft->root, .version = LIVE, .with_views = true};
    for (size_t i = 0; i < path.count; i++)
        snapshot = enter(run, &snapshot, path.values[i], value);
    snapshot.trail = trail;
    return run->failed ? failure() : show(run, snapshot);
}

ct_value ct_draft_state(ct_run *run, const Draft *draft, bool with_views) {
    return show(run, (Snapshot){.draft = draft,
                                .container = draft->root,
                                .version = LIVE,
                                .with_views = with_views});
}
