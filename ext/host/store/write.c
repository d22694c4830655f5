/* Writing one change to the store.
 *
 * A value is one row of JSON, unless it is split into a row for each of its items. The parts of the
 * state that grow are split when they are written, and any other when a change first goes inside
 * it. So no change rewrites more than it touches.
 *
 * A reply's text is its node's output, a step and a message. A long string that one commit writes
 * more than once is kept once, in `texts`, and the mappings that hold it are split to point there.
 */
#include <string.h>

#include "ext/host/store/store.h"

/* How many levels are split, from a top-level key down: as far as a node's outputs, or a file's
 * versions. */
static int split_levels(ct_run *run, ct_value key) {
    return ct_string_is(key, "nodes") || ct_string_is(key, "files") ? 3 : 1;
}

/* ---- Shared texts ---- */

/* A shorter string takes less room than the rows that would share it. */
enum {
    LEAST_SHARED = 200
};

static bool is_long_string(ct_value value) {
    return ct_type_of(value) == CT_STRING && ct_text_of(value).length >= LEAST_SHARED;
}

/* `repeated` has false for a string that was seen once, true for one that was seen again, and then
 * the id of its row. */
static void count_strings(Connection *connection, ct_value value, int levels) {
    ct_run *run = connection->database.run;
    if (is_long_string(value))
        ct_put(run, connection->repeated, value,
               ct_boolean(ct_type_of(ct_item(run, connection->repeated, value)) != CT_UNDEFINED));
    ct_entries entries =
        levels > 0 && ct_is_mapping(value) ? ct_entries_of(run, value) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        count_strings(connection, entries.values[i].value, levels - 1);
}

static bool is_shared(const Connection *connection, ct_value value) {
    ct_run *run = connection->database.run;
    return is_long_string(value) && ct_truth(run, ct_item(run, connection->repeated, value));
}

/* Counts one more use of a shared text, and gives its id. */
static ct_value use_text(Connection *connection, ct_value text) {
    Database *database = &connection->database;
    ct_value id = ct_item(database->run, connection->repeated, text),
             json = ct_to_json(database->run, text);
    /* The row is gone again, if this commit has written over all of its uses so far. */
    if (ct_type_of(id) == CT_INTEGER) {
        QUERY(database, "UPDATE texts SET uses = uses + 1 WHERE id = ? AND value = ?", id, json);
        if (database->sqlite.sqlite3_changes(database->handle))
            return id;
    }
    QUERY(database, "INSERT INTO texts(uses, value) VALUES(1, ?)", json);
    id = ct_integer(database->sqlite.sqlite3_last_insert_rowid(database->handle));
    ct_put(database->run, connection->repeated, text, id);
    return id;
}

/* ---- Entries ---- */

static Kind kind_of(const Connection *connection, ct_value value, int levels) {
    if (!ct_is_mapping(value))
        return levels > 0 && ct_is_list(value) ? KIND_LIST
               : is_shared(connection, value)  ? KIND_TEXT
                                               : KIND_JSON;
    ct_entries entries =
        levels > 0 ? (ct_entries){0} : ct_entries_of(connection->database.run, value);
    for (size_t i = 0; i < entries.count; i++)
        if (is_shared(connection, entries.values[i].value))
            return KIND_MAPPING;
    return levels > 0 ? KIND_MAPPING : KIND_JSON;
}

static int64_t write_entry(Connection *connection, int64_t id, int64_t parent, ct_value key,
                           ct_value value, int levels);

static void write_children(Connection *connection, int64_t id, ct_value container, int levels) {
    ct_run *run = connection->database.run;
    ct_items items = ct_is_list(container) ? ct_items_of(run, container) : (ct_items){0};
    for (size_t i = 0; i < items.count && !ct_has_failed(run); i++)
        write_entry(connection, NO_ENTRY, id, ct_integer((int64_t)i), items.values[i], levels);
    ct_entries entries = ct_is_mapping(container) ? ct_entries_of(run, container) : (ct_entries){0};
    for (size_t i = 0; i < entries.count && !ct_has_failed(run); i++)
        write_entry(connection, NO_ENTRY, id, entries.values[i].key, entries.values[i].value,
                    levels);
}

/* Writes a new entry, or over one that has no children; that keeps its place. It gives the id. */
static int64_t write_entry(Connection *connection, int64_t id, int64_t parent, ct_value key,
                           ct_value value, int levels) {
    Database *database = &connection->database;
    Kind kind = kind_of(connection, value, levels);
    ct_value json = kind == KIND_JSON   ? ct_to_json(database->run, value)
                    : kind == KIND_TEXT ? use_text(connection, value)
                                        : ct_none();
    if (id == NO_ENTRY) {
        QUERY(database, "INSERT INTO entries(parent, key, kind, value) VALUES(?, ?, ?, ?)",
              ct_integer(parent), key, ct_integer(kind), json);
        id = database->sqlite.sqlite3_last_insert_rowid(database->handle);
    } else {
        QUERY(database, "UPDATE entries SET kind = ?, value = ? WHERE id = ?", ct_integer(kind),
              json, ct_integer(id));
    }
    if (kind == KIND_LIST || kind == KIND_MAPPING)
        write_children(connection, id, value, levels - 1);
    return id;
}

/* The id of the container at a key, which is made or split if need be. */
static int64_t enter(Connection *connection, int64_t parent, ct_value key, bool is_list) {
    Database *database = &connection->database;
    ct_run *run = database->run;
    int64_t id = NO_ENTRY;
    ct_value value = ct_none();
    if (ct_find_entry(database, parent, key)) {
        id = ct_column_integer(database, 0);
        if (ct_column_integer(database, 1) != KIND_JSON)
            return id;
        value = ct_column_json(database, 2);
    }
    if (ct_type_of(value) == CT_NONE)
        value = is_list ? ct_list(run) : ct_map(run);
    return write_entry(connection, id, parent, key, value, 1);
}

/* Removes all that is under a key, and gives the key's own id, or NO_ENTRY. */
static int64_t empty_entry(Database *database, int64_t parent, ct_value key) {
    if (!ct_find_entry(database, parent, key))
        return NO_ENTRY;
    int64_t id = ct_column_integer(database, 0);
    if (ct_column_integer(database, 1) == KIND_JSON)
        return id;
    QUERY(database,
          "WITH RECURSIVE below(id) AS (VALUES(?) UNION SELECT entries.id FROM entries, below"
          " WHERE parent = below.id AND kind != 0) DELETE FROM entries WHERE parent IN below",
          ct_integer(id));
    QUERY(database, "DELETE FROM terms WHERE list = ?", ct_integer(id));
    return id;
}

bool ct_remove_entry(Database *database, int64_t parent, ct_value key) {
    int64_t id = empty_entry(database, parent, key);
    if (id != NO_ENTRY)
        QUERY(database, "DELETE FROM entries WHERE id = ?", ct_integer(id));
    return id != NO_ENTRY;
}

/* Makes a new item of a top-level list findable. */
static void index_record(Database *database, ct_value name, int64_t list, int64_t position,
                         ct_value record) {
    ct_run *run = database->run;
    ct_items terms = ct_items_of(run, ct_terms_of(run, name, record));
    for (size_t i = 0; i < terms.count; i++) {
        int64_t number = ct_count_term(database, list, terms.values[i]);
        QUERY(database, "INSERT INTO terms VALUES(?, ?, ?, ?)", ct_integer(list), terms.values[i],
              ct_integer(number), ct_integer(position));
    }
    if (ct_string_is(name, "documents"))
        ct_index_document(database, position, record);
}

static void append(Connection *connection, int64_t list, const ct_delta *change, int levels) {
    Database *database = &connection->database;
    int64_t position = ct_count_items(database, list);
    write_entry(connection, NO_ENTRY, list, ct_integer(position), change->value, levels - 1);
    if (change->path.count == 1)
        index_record(database, change->path.values[0], list, position, change->value);
}

static void replace(Connection *connection, int64_t parent, const ct_delta *change, int levels) {
    Database *database = &connection->database;
    ct_run *run = database->run;
    ct_value top = change->path.values[0], key = change->path.values[change->path.count - 1];
    int64_t id = NO_ENTRY;
    if (change->operation == CT_REMOVE)
        ct_remove_entry(database, parent, key);
    else
        id = write_entry(connection, empty_entry(database, parent, key), parent, key, change->value,
                         levels);

    /* It is the list's last record, so the numbers of each term's other records stay as they are.
     */
    if (change->operation == CT_REMOVE && change->path.count == 2 && ct_type_of(key) == CT_INTEGER)
        QUERY(database, "DELETE FROM terms WHERE list = ? AND position = ?", ct_integer(parent),
              key);

    bool is_whole = change->path.count == 1;
    if (is_whole && ct_string_is(top, "documents"))
        ct_query(database, "DELETE FROM words", NULL, 0);
    else if (ct_string_is(top, "documents"))
        ct_index_document(database, key.as.integer, change->value);
    ct_items records =
        is_whole && ct_is_list(change->value) ? ct_items_of(run, change->value) : (ct_items){0};
    for (size_t i = 0; i < records.count && !ct_has_failed(run); i++)
        index_record(database, top, id, (int64_t)i, records.values[i]);
}

static void write_change(Connection *connection, const ct_delta *change) {
    ct_run *run = connection->database.run;
    const ct_value *path = change->path.values;
    size_t count = change->path.count;
    ct_scope home = ct_home_of(run, path[0]);
    if (connection->roots[home] == NO_ENTRY)
        connection->roots[home] = enter(connection, ROOT_PARENT, ct_root_key(run, home), false);

    int64_t parent = connection->roots[home];
    for (size_t i = 0; i + 1 < count; i++)
        parent = enter(connection, parent, path[i], ct_type_of(path[i + 1]) == CT_INTEGER);
    int levels = split_levels(run, path[0]) - (int)(count - 1);
    if (change->operation == CT_APPEND)
        append(connection, enter(connection, parent, path[count - 1], true), change, levels);
    else
        replace(connection, parent, change, levels);
}

bool ct_write_changes(Connection *connection, const ct_delta *changes, size_t count) {
    ct_run *run = connection->database.run;
    connection->repeated = ct_map(run);
    for (size_t i = 0; i < count; i++)
        count_strings(connection, changes[i].value, 1);
    for (size_t i = 0; i < count && !ct_has_failed(run); i++)
        write_change(connection, &changes[i]);
    ct_remove_entry(&connection->database, ROOT_PARENT, TEXT(BACKUP_KEY));
    return !ct_has_failed(run);
}
