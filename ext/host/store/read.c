/* Reading the store: lists and mappings that fetch a row only when it is asked for. */
#include "ext/host/store/store.h"

/* The columns (id, kind, value), with the JSON of a shared text as the value. */
#define ENTRY \
    "id, kind, iif(kind = 3, (SELECT value FROM texts WHERE texts.id = entries.value), value)"

typedef struct Container {
    Connection *connection;
    int64_t id;
    ct_value term; /* for the positions of a term, whose list is `id` */
} Container;

static ct_value row_value(ct_run *run, Connection *connection);

ct_value ct_root_key(ct_run *run, ct_scope scope) {
    const ct_setup *setup = ct_run_setup(run);
    if (scope == CT_OF_STORE)
        return ct_cstring(run, "store");
    return scope == CT_OF_PROJECT ? ct_format(run, "project:%s", setup->project)
                                  : ct_format(run, CONVERSATION_PREFIX "%s", setup->conversation);
}

/* A conversation that is its own project keeps those variables, where no project's name can reach
 * them. */
ct_scope ct_home_of(ct_run *run, ct_value key) {
    ct_scope scope = ct_scope_of(key);
    return scope == CT_OF_PROJECT && !ct_run_setup(run)->project ? CT_OF_CONVERSATION : scope;
}

bool ct_find_entry(Database *database, int64_t parent, ct_value key) {
    return QUERY(database, "SELECT " ENTRY " FROM entries WHERE parent = ? AND key = ?",
                 ct_integer(parent), key);
}

int64_t ct_count_items(Database *database, int64_t list) {
    return QUERY(database, "SELECT max(key) + 1 FROM entries WHERE parent = ?", ct_integer(list))
               ? ct_column_integer(database, 0)
               : -1;
}

int64_t ct_count_term(Database *database, int64_t list, ct_value term) {
    return QUERY(database, "SELECT max(number) + 1 FROM terms WHERE list = ? AND term = ?",
                 ct_integer(list), term)
               ? ct_column_integer(database, 0)
               : -1;
}

static ct_value fail_damaged(ct_run *run, const Connection *connection) {
    return ct_fail_as(run, CT_ERROR_DATA, "%s is damaged: a list lacks an item",
                      connection->database.name);
}

static ct_value child_of(ct_run *run, Connection *connection, int64_t parent, ct_value key) {
    if (ct_find_entry(&connection->database, parent, key))
        return row_value(run, connection);
    return ct_bare(ct_has_failed(run) ? CT_FAILED : CT_UNDEFINED);
}

/* The entries of up to three parents, in the order that they were made. */
static ct_value entries_of(ct_run *run, Connection *connection, const int64_t *parents) {
    Database *database = &connection->database;
    ct_value entries = ct_map(run);
    for (bool found = QUERY(database,
                            "SELECT " ENTRY ", key, parent FROM entries WHERE id IN"
                            " (SELECT id FROM entries WHERE parent IN (?, ?, ?)) ORDER BY id",
                            ct_integer(parents[0]), ct_integer(parents[1]), ct_integer(parents[2]));
         found; found = ct_next_row(database)) {
        ct_text text = ct_column_text(database, 3);
        ct_value key = ct_string(run, text.bytes, text.length);
        if (parents != connection->roots ||
            parents[ct_home_of(run, key)] == ct_column_integer(database, 4))
            ct_put(run, entries, key, row_value(run, connection));
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : entries;
}

/* ---- Mappings: the state itself has no entry, and is ROOT_PARENT here ---- */

static ct_value mapping_item(ct_run *run, void *self, ct_value key) {
    const Container *mapping = self;
    Connection *connection = mapping->connection;
    if (ct_type_of(key) != CT_STRING)
        return ct_undefined();
    bool is_state = mapping->id == ROOT_PARENT;
    return child_of(run, connection,
                    is_state ? connection->roots[ct_home_of(run, key)] : mapping->id, key);
}

static ct_value mapping_entries(ct_run *run, void *self) {
    const Container *mapping = self;
    Connection *connection = mapping->connection;
    const int64_t alone[SCOPE_COUNT] = {mapping->id, NO_ENTRY, NO_ENTRY};
    return entries_of(run, connection, mapping->id == ROOT_PARENT ? connection->roots : alone);
}

static int64_t mapping_length(ct_run *run, void *self) {
    return ct_length(run, mapping_entries(run, self));
}

static const ct_class mapping_class = {"dict", CT_MAPPING, .length = mapping_length,
                                       .item = mapping_item, .entries = mapping_entries};

/* ---- Lists ---- */

static int64_t list_length(ct_run *run, void *self) {
    const Container *list = self;
    return ct_count_items(&list->connection->database, list->id);
}

static ct_value list_item(ct_run *run, void *self, ct_value index) {
    const Container *list = self;
    ct_value item = child_of(run, list->connection, list->id, index);
    return ct_type_of(item) == CT_UNDEFINED ? fail_damaged(run, list->connection) : item;
}

static const ct_class list_class = {"list", CT_SEQUENCE, .length = list_length, .item = list_item};

static int64_t positions_length(ct_run *run, void *self) {
    const Container *positions = self;
    return ct_count_term(&positions->connection->database, positions->id, positions->term);
}

static ct_value positions_item(ct_run *run, void *self, ct_value index) {
    const Container *positions = self;
    Database *database = &positions->connection->database;
    return QUERY(database, "SELECT position FROM terms WHERE list = ? AND term = ? AND number = ?",
                 ct_integer(positions->id), positions->term, index)
               ? ct_integer(ct_column_integer(database, 0))
               : fail_damaged(run, positions->connection);
}

static const ct_class positions_class = {"list", CT_SEQUENCE, .length = positions_length,
                                         .item = positions_item};

/* ---- Making them ---- */

static ct_value make_container(ct_run *run, const ct_class *type, Container container) {
    Container *self = ct_has_failed(run) ? NULL : ct_allocate(run, sizeof *self);
    if (!self)
        return ct_bare(CT_FAILED);
    *self = container;
    return ct_object(run, type, self);
}

/* The value of the row being read, which starts with (id, kind, value). */
static ct_value row_value(ct_run *run, Connection *connection) {
    Database *database = &connection->database;
    int64_t kind = ct_column_integer(database, 1);
    if (kind == KIND_LIST || kind == KIND_MAPPING)
        return make_container(run, kind == KIND_LIST ? &list_class : &mapping_class,
                              (Container){connection, ct_column_integer(database, 0), ct_none()});
    return ct_column_json(database, 2);
}

ct_value ct_read_state(ct_run *run, Connection *connection) {
    Database *database = &connection->database;
    for (ct_scope scope = CT_OF_STORE; scope <= CT_OF_CONVERSATION; scope++) {
        bool exists = (scope != CT_OF_PROJECT || ct_run_setup(run)->project) &&
                      ct_find_entry(database, ROOT_PARENT, ct_root_key(run, scope));
        connection->roots[scope] = exists ? ct_column_integer(database, 0) : NO_ENTRY;
    }
    return make_container(run, &mapping_class, (Container){connection, ROOT_PARENT, ct_none()});
}

ct_value ct_read_positions(ct_run *run, ct_transaction *transaction, ct_value list, ct_value term) {
    Connection *connection = transaction->data;
    Database *database = &connection->database;
    bool exists = ct_find_entry(database, connection->roots[ct_home_of(run, list)], list);
    int64_t id = exists ? ct_column_integer(database, 0) : NO_ENTRY;
    return make_container(run, &positions_class, (Container){connection, id, term});
}
