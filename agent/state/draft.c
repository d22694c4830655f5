#include "agent/state/draft.h"

#include "runtime/sort.h"

/* The version of a view that follows every edit. */
#define LIVE SIZE_MAX

/* A container as it was after `version` edits. */
typedef struct View {
    const Draft *draft;
    ct_value container;
    size_t version;
    int64_t length; /* of a list */
} View;

const ct_class ct_part_class = {.name = "part"};
static ct_value show(ct_run *run, const Draft *draft, ct_value value, size_t version);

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
    *draft = (Draft){.transaction = transaction};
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

static size_t version_of(const View *view) {
    return view->version == LIVE ? view->draft->edits.count : view->version;
}

static bool hides(const View *view, ct_value key) {
    return view->version == LIVE && is_reserved(key);
}

static ct_value view_item(ct_run *run, void *self, ct_value key) {
    const View *view = self;
    size_t version = version_of(view);
    if (hides(view, key) || ct_is_list(key) || ct_is_mapping(key))
        return ct_undefined();
    return show(run, view->draft, item_at(run, view->draft, view->container, key, version),
                version);
}

/* Adds the keys that were edited, in the order that they were first set. */
static void add_edited(ct_run *run, const View *view, const Part *part, Map *entries) {
    ct_entry *edited = allocate_array(run, part->latest.count, sizeof *edited);
    size_t count = 0;
    for (uint32_t i = 0; edited && i < part->latest.count; i++) {
        ct_value key = part->latest.entries[i].key;
        size_t number = edit_of(run, view->draft, part, key, version_of(view));
        const Edit *edit = number ? &view->draft->edits.items[number - 1] : NULL;
        if (edit && !is_undefined(edit->value) && !hides(view, key))
            edited[count++] = (ct_entry){ct_integer((int64_t)edit->since), key};
    }
    if (count > 1)
        ct_sort_entries(run, edited, count, false);
    for (size_t i = 0; i < count && spend(run, 8); i++)
        ct_map_put(run, entries, edited[i].value, view_item(run, (void *)view, edited[i].value));
}

static ct_value view_entries(ct_run *run, void *self) {
    const View *view = self;
    const Part *part = part_of(view->container);
    const Map *base = base_entries(run, part ? part->base : view->container);
    Map *entries = base ? map_new(run, base->count) : NULL;
    size_t version = version_of(view);
    for (uint32_t i = 0; entries && i < base->count && spend(run, 8); i++) {
        ct_entry entry = base->entries[i];
        size_t number = part ? edit_of(run, view->draft, part, entry.key, version) : 0;
        if (!hides(view, entry.key) && !(number && view->draft->edits.items[number - 1].is_moved))
            ct_map_put(run, entries, entry.key, show(run, view->draft, entry.value, version));
    }
    if (entries && part)
        add_edited(run, view, part, entries);
    return entries && !run->failed ? map_value(entries) : failure();
}

static int64_t mapping_length(ct_run *run, void *self) {
    const View *view = self;
    ct_value entries = is_type(view->container, CT_MAP) ? view->container : view_entries(run, self);
    return ct_failed(entries) ? -1 : (int64_t)entries.as.map->count;
}

static int64_t list_length(ct_run *run, void *self) {
    return ((const View *)self)->length;
}

static const ct_class list_view = {"list", CT_SEQUENCE, .length = list_length, .item = view_item};
static const ct_class mapping_view = {"dict", CT_MAPPING, .length = mapping_length,
                                      .item = view_item, .entries = view_entries};

static int64_t length_at(ct_run *run, const Draft *draft, const Part *part, size_t version) {
    int64_t length = part->length;
    while (length > part->base_length && spend(run, 4) &&
           !edit_of(run, draft, part, ct_integer(length - 1), version))
        length--;
    return length;
}

static ct_value show(ct_run *run, const Draft *draft, ct_value value, size_t version) {
    if (ct_type_of(value) <= CT_STRING)
        return value;
    const Part *part = part_of(value);
    bool is_list = part ? part->is_list : ct_is_list(value);
    if (!part && !is_list && !ct_is_mapping(value))
        return value;
    View *view = allocate(run, sizeof *view);
    if (!view)
        return failure();
    *view = (View){draft, value, version, 0};
    if (is_list)
        view->length = part ? length_at(run, draft, part, version) : base_length(run, value);
    return run->failed ? failure() : ct_object(run, is_list ? &list_view : &mapping_view, view);
}

ct_value ct_draft_show(ct_run *run, const Draft *draft, ct_value value) {
    return show(run, draft, value, draft->edits.count);
}

ct_value ct_draft_state(ct_run *run, const Draft *draft) {
    return show(run, draft, draft->root, LIVE);
}
