/* The SQLite store as a ct_store: connections and transactions. */
#include "ext/host/store/store.h"

#include <stdlib.h>
#include <string.h>

/* Each connection has two descriptors open. */
enum {
    MOST_IDLE = 8
};

typedef struct SqliteStore {
    ct_store interface;
    char *path; /* absolute, so that a change of folder does not move the store */
    char *name;
    Connection *idle;
    size_t idle_count;
} SqliteStore;

static void close_connection(Connection *connection) {
    ct_database_close(&connection->database);
    free(connection);
}

static Connection *open_connection(ct_run *run, const char *path, const char *name) {
    Connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    } else if (!ct_open_store_file(run, &connection->database, path, name)) {
        close_connection(connection);
        connection = NULL;
    }
    return connection;
}

static Connection *take_idle(SqliteStore *store) {
    ct_lock_connections();
    Connection *connection = store->idle;
    store->idle = connection ? connection->next : NULL;
    store->idle_count -= connection != NULL;
    ct_unlock_connections();
    return connection;
}

Connection *ct_take_connection(ct_run *run, ct_store *interface) {
    SqliteStore *store = interface->data;
    Connection *connection;
    while ((connection = take_idle(store)) && connection->database.is_inherited)
        close_connection(connection);
    if (!connection)
        return open_connection(run, store->path, store->name);
    connection->database.run = run;
    return connection;
}

void ct_return_connection(ct_store *interface, Connection *connection) {
    SqliteStore *store = interface->data;
    bool is_kept = ct_drop_transaction(&connection->database);
    ct_lock_connections();
    is_kept &= store->idle_count < MOST_IDLE;
    if (is_kept) {
        connection->next = store->idle;
        store->idle = connection;
        store->idle_count++;
    }
    ct_unlock_connections();
    if (!is_kept)
        close_connection(connection);
}

static void end(ct_transaction *transaction) {
    ct_return_connection(transaction->store, transaction->data);
}

static bool begin(ct_run *run, ct_transaction *transaction) {
    if (!ct_run_setup(run)->conversation)
        return !ct_failed(ct_fail(run, "a run with a store needs a conversation"));
    Connection *connection = transaction->data = ct_take_connection(run, transaction->store);
    if (!connection)
        return false;
    if (transaction->writes ? ct_begin_writing(&connection->database)
                            : ct_run_sql(&connection->database, "BEGIN"))
        transaction->state = ct_read_state(run, connection);
    if (ct_has_failed(run))
        end(transaction);
    return !ct_has_failed(run);
}

static bool commit(ct_run *run, ct_transaction *transaction, const ct_delta *changes, size_t count,
                   ct_value after) {
    Connection *connection = transaction->data;
    return ct_write_changes(connection, changes, count) &&
           ct_run_sql(&connection->database, "COMMIT");
}

static ct_value search(ct_run *run, ct_transaction *transaction, ct_value query, ct_value category,
                       int64_t count) {
    Connection *connection = transaction->data;
    return ct_search_words(&connection->database, query, category, count);
}

const char *ct_literal_path(ct_run *run, const char *path) {
    return ct_to_cstring(run, ct_format(run, "%s%s", path[0] == '/' ? "" : "./", path));
}

ct_store *ct_store_open(ct_run *run, const char *path) {
    const char *literal = ct_literal_path(run, path);
    Connection *connection = literal ? open_connection(run, literal, path) : NULL;
    if (!connection)
        return NULL;
    Database *database = &connection->database;
    SqliteStore *store = malloc(sizeof *store);
    char *absolute = strdup(database->sqlite.sqlite3_db_filename(database->handle, "main"));
    char *name = strdup(path);
    if (!store || !absolute || !name) {
        free(store);
        free(absolute);
        free(name);
        close_connection(connection);
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    database->name = name;
    *store = (SqliteStore){{begin, commit, end, ct_read_positions, search, store, sizeof(ct_store)},
                           absolute,
                           name,
                           connection,
                           1};
    return &store->interface;
}

void ct_store_close(ct_store *interface) {
    if (!interface)
        return;
    SqliteStore *store = interface->data;
    for (Connection *connection; (connection = take_idle(store));)
        close_connection(connection);
    free(store->path);
    free(store->name);
    free(store);
}
