/* Finding records without reading their list: through the store's index for what is stored, and
 * through one built here for the rest. */
#include "ext/agent/state/state.h"
#include "runtime/json.h"
#include "runtime/output.h"

/* Some items of a list: those at the positions in `stored` and then `pending`, less the first
 * `skipped`. */
typedef struct Selection {
    ct_value list, stored, pending;
    int64_t stored_count, skipped, length;
} Selection;

/* Stores keep terms, so their form must never change. Ids 7 and "7" are the same. */
static ct_value make_term(ct_run *run, Lookup lookup, ct_value first, ct_value second) {
    static const char fields[][10] = {"id", "from_role", "to_role", "from_role"};
    if (is_undefined(first) || (lookup == BY_BOTH && is_undefined(second)))
        return ct_undefined();
    first = is_number(first) ? ct_to_json(run, first) : first;
    size_t start = output_size(run);
    write_text(run, "{\"");
    write_text(run, fields[lookup]);
    write_text(run, "\":");
    ct_write_compact_json(run, first);
    if (lookup == BY_BOTH) {
        write_text(run, ",\"to_role\":");
        ct_write_compact_json(run, is_number(second) ? ct_to_json(run, second) : second);
    }
    write_byte(run, '}');
    return ct_capture(run, start, 0);
}

/* Undefined for an item that this lookup does not find. */
static ct_value term_of(ct_run *run, Lookup lookup, ct_value item) {
    if (lookup == BY_VALUE)
        return ct_is_list(item) || ct_is_mapping(item) ? ct_undefined() : item;
    const char *field = lookup == BY_ID ? "id" : lookup == BY_RECEIVER ? "to_role" : "from_role";
    return make_term(run, lookup, ct_get(run, item, field),
                     lookup == BY_BOTH ? ct_get(run, item, "to_role") : ct_undefined());
}

ct_value ct_terms_of(ct_run *run, ct_value list, ct_value record) {
    ct_value terms = ct_list(run);
    Lookup last = string_is(list, "talks") ? BY_BOTH : BY_ID;
    for (Lookup lookup = BY_ID; lookup <= last && ct_holds_records(list); lookup++) {
        ct_value term = term_of(run, lookup, record);
        if (!is_undefined(term))
            ct_append(run, terms, term);
    }
    return run->failed ? failure() : terms;
}

static void add_position(ct_run *run, Map *positions, ct_value term, int64_t position) {
    const ct_entry *entry = ct_map_find(run, positions, term);
    ct_value item = ct_integer(position);
    if (entry)
        ct_list_push(run, entry->value.as.list, item);
    else
        ct_map_put(run, positions, term, ct_list_of(run, &item, 1, FLAVOR_LIST));
}

/* The positions from `first` on that have the term; undefined if there is none. */
static ct_value positions_of(ct_run *run, Draft *draft, ct_value list, Lookup lookup, int64_t first,
                             ct_value term) {
    Part *part = part_of(list);
    if (!part->indexes) {
        if (!(part->indexes = allocate_array(run, LOOKUP_COUNT, sizeof(Index))))
            return failure();
        memset(part->indexes, 0, LOOKUP_COUNT * sizeof(Index));
    }
    Index *index = &part->indexes[lookup];
    if (!index->positions) {
        *index = (Index){map_new(run, 4), first};
        ct_keep(run);
    }
    for (; index->covered < part->length && ct_spend(run, 16); index->covered++) {
        ct_value item = ct_draft_get(run, draft, list, ct_integer(index->covered));
        ct_value found = term_of(run, lookup, ct_draft_show(run, draft, item));
        ct_keep(run);
        if (!is_undefined(found) && !run->failed)
            add_position(run, index->positions, found, index->covered);
    }
    if (run->failed) {
        *index = (Index){0};
        return failure();
    }
    const ct_entry *entry = ct_map_find(run, index->positions, term);
    return entry ? entry->value : ct_undefined();
}

bool ct_list_has(ct_run *run, Draft *draft, ct_value list, ct_value item) {
    if (is_undefined(term_of(run, BY_VALUE, item)))
        return ct_contains(run, ct_draft_show(run, draft, list), item);
    return is_type(positions_of(run, draft, list, BY_VALUE, 0, item), CT_LIST);
}

/* A top-level list as a Part; undefined if the state has none. */
static ct_value open_list(ct_run *run, Draft *draft, ct_value name) {
    ct_value found = ct_draft_get(run, draft, draft->root, name);
    if (is_undefined(found) || ct_failed(found) || part_of(found))
        return found;
    if (!ct_is_list(found))
        return ct_fail_shape(run, (ct_items){&name, 1}, "a list", found);
    Part *list = ct_draft_enter(run, draft, part_of(draft->root), name, found);
    return list ? make_object(&list->object) : failure();
}

/* An undefined `term` selects all. */
static bool select_records(ct_run *run, Draft *draft, ct_value name, Lookup lookup, ct_value term,
                           Selection *selection) {
    ct_value list = run->failed ? failure() : open_list(run, draft, name);
    const Part *part = part_of(list);
    *selection = (Selection){0};
    if (!part)
        return !run->failed;
    selection->list = ct_draft_read(run, draft, KEYS(name));
    ct_store *store = draft->transaction ? draft->transaction->store : NULL;
    bool asks_store = store && store->find && part->is_original && part->base_length > 0;
    if (is_undefined(term)) {
        selection->stored = ct_range(run, 0, part->length, 1);
    } else {
        if (asks_store)
            selection->stored = store->find(run, draft->transaction, name, term);
        selection->pending =
            positions_of(run, draft, list, lookup, asks_store ? part->base_length : 0, term);
    }
    if (!is_undefined(selection->stored) && !run->failed)
        selection->length = selection->stored_count = ct_length(run, selection->stored);
    if (is_type(selection->pending, CT_LIST))
        selection->length += selection->pending.as.list->count;
    return !run->failed;
}

static ct_value selected_position(ct_run *run, const Selection *selection, int64_t index) {
    index += selection->skipped;
    if (index < selection->stored_count)
        return ct_item(run, selection->stored, ct_integer(index));
    return selection->pending.as.list->items[index - selection->stored_count];
}

static int64_t selection_length(ct_run *run, void *self) {
    return ((const Selection *)self)->length;
}

static ct_value selection_item(ct_run *run, void *self, ct_value key) {
    const Selection *selection = self;
    ct_value position = selected_position(run, selection, key.as.integer);
    return run->failed ? failure() : ct_item(run, selection->list, position);
}

static const ct_class selection_class = {"list", CT_SEQUENCE, .length = selection_length,
                                         .item = selection_item};

static bool names_anyone(ct_value name) {
    return is_undefined(name) || is_none(name) || string_is(name, "");
}

ct_value ct_talks(ct_run *run, ct_value from, ct_value to, int64_t count) {
    Draft *draft = ct_draft(run);
    Selection *selection = allocate(run, sizeof *selection);
    if (!draft || !selection)
        return failure();
    Lookup lookup = names_anyone(from) ? BY_RECEIVER : names_anyone(to) ? BY_SENDER : BY_BOTH;
    ct_value first = lookup == BY_RECEIVER ? to : from;
    ct_value term = names_anyone(first) ? ct_undefined() : make_term(run, lookup, first, to);
    if (!select_records(run, draft, LITERAL("talks"), lookup, term, selection))
        return failure();
    if (count > 0 && count < selection->length) {
        selection->skipped = selection->length - count;
        selection->length = count;
    }
    return ct_object(run, &selection_class, selection);
}

static bool select_by_id(ct_run *run, Draft *draft, ct_value list, ct_value id,
                         Selection *selection) {
    return !is_undefined(id) &&
           select_records(run, draft, list, BY_ID, make_term(run, BY_ID, id, id), selection) &&
           selection->length > 0;
}

int64_t ct_position_of(ct_run *run, Draft *draft, ct_value list, ct_value id) {
    Selection selection;
    if (!select_by_id(run, draft, list, id, &selection))
        return -1;
    ct_value position = selected_position(run, &selection, 0);
    return is_integer(position) ? position.as.integer : -1;
}

ct_value ct_find_record(ct_run *run, const char *list, ct_value id) {
    Draft *draft = ct_draft(run);
    Selection selection;
    if (draft && select_by_id(run, draft, ct_cstring(run, list), id, &selection))
        return selection_item(run, &selection, ct_integer(0));
    return run->failed ? failure() : ct_undefined();
}

/* The number that an id spells; 0 if it is none, or too large to count on from. */
static int64_t number_of(ct_value id) {
    const int64_t largest = INT64_MAX / 20;
    int64_t number = is_type(id, CT_INTEGER) ? id.as.integer : 0;
    for (size_t i = 0; is_string(id) && i < size_of(id) && number <= largest; i++) {
        if (id.as.bytes[i] < '0' || id.as.bytes[i] > '9')
            return 0;
        number = number * 10 + (id.as.bytes[i] - '0');
    }
    return number <= largest ? number : 0;
}

int64_t ct_next_id(ct_run *run, Draft *draft, ct_value list, int64_t least) {
    ct_value records = ct_draft_show(run, draft, ct_draft_get(run, draft, draft->root, list));
    int64_t length = ct_is_list(records) ? ct_length(run, records) : 0;
    int64_t last = number_of(ct_get(run, ct_item(run, records, ct_integer(-1)), "id"));
    int64_t id = (last > length ? last : length) + 1;
    id = id > least ? id : least;
    while (ct_position_of(run, draft, list, ct_integer(id)) >= 0)
        id++;
    return id;
}

static const Part *open_documents(ct_run *run) {
    Draft *draft = ct_draft(run);
    return draft ? part_of(open_list(run, draft, LITERAL("documents"))) : NULL;
}

int64_t ct_count_stored_documents(ct_run *run) {
    const Part *part = open_documents(run);
    bool is_stored = part && setup_of(run)->store && part->is_original && !part->is_rewritten;
    return is_stored ? part->base_length : 0;
}

ct_value ct_search_store(ct_run *run, ct_value query, ct_value category, int64_t count,
                         ct_coverage *coverage) {
    const Part *part = open_documents(run);
    ct_store *store = setup_of(run)->store;
    *coverage = (ct_coverage){0, part ? part->revision : 0};
    int64_t stored = store && store->search ? ct_count_stored_documents(run) : 0;
    if (stored == 0)
        return run->failed ? failure() : ct_list(run);
    coverage->count = stored;
    return store->search(run, &agent_of(run)->effects->transaction, query, category, count);
}
