/* The SQLite store as a ct_store: connections and transactions. */
#include "ext/host/store/store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static Connection *new_connection(ct_run *run) {
    Connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    return connection;
}

static Connection *open_connection(ct_run *run, const SqliteStore *store, bool to_write) {
    Connection *connection = new_connection(run);
    if (!connection)
        return NULL;
    Database *database = &connection->database;
    if (!ct_open_store_file(run, database, store->path, store->name, to_write)) {
        close_connection(connection);
        return NULL;
    }
    connection->is_reusable = database->sqlite.sqlite3_db_readonly(database->handle, "main") == 0;
    return connection;
}

/* A reader gets one of these for a store in an older format, or with no `source` for a missing one.
 */
static Connection *open_copy(ct_run *run, const SqliteStore *store, Database *source) {
    Connection *copy = new_connection(run);
    if (copy && !ct_open_upgraded_copy(run, &copy->database, source, store->name)) {
        close_connection(copy);
        return NULL;
    }
    return copy;
}

static Connection *take_idle(SqliteStore *store) {
    ct_lock_connections();
    Connection *connection = store->idle;
    store->idle = connection ? connection->next : NULL;
    store->idle_count -= connection != NULL;
    ct_unlock_connections();
    return connection;
}

const char *ct_store_path(const ct_store *interface) {
    return ((const SqliteStore *)interface->data)->path;
}

bool ct_store_exists(const ct_store *interface) {
    return access(ct_store_path(interface), F_OK) == 0 || errno != ENOENT;
}

Connection *ct_take_connection(ct_run *run, ct_store *interface, Purpose purpose) {
    SqliteStore *store = interface->data;
    Connection *connection;
    while ((connection = take_idle(store)) && connection->database.is_inherited)
        close_connection(connection);
    if (connection)
        connection->database.run = run;
    else if (purpose == TO_READ && !ct_store_exists(interface))
        return open_copy(run, store, NULL);
    else
        connection = open_connection(run, store, purpose == TO_WRITE);
    if (!connection || connection->can_write || purpose == TO_INSPECT)
        return connection;

    Database *database = &connection->database;
    if (purpose == TO_WRITE) {
        connection->can_write = ct_prepare_store_file(database);
        if (connection->can_write)
            return connection;
        close_connection(connection);
        return NULL;
    }
    int64_t version = ct_store_version(database);
    if (ct_is_latest_version(version))
        return connection;
    Connection *copy = version < 0 ? NULL : open_copy(run, store, version ? database : NULL);
    ct_return_connection(interface, connection);
    return copy;
}

void ct_return_connection(ct_store *interface, Connection *connection) {
    SqliteStore *store = interface->data;
    bool is_kept = ct_drop_transaction(&connection->database) && connection->is_reusable;
    if (is_kept && connection->can_write)
        ct_finish_erasing(&connection->database);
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
    /* A run that will commit must learn at its start, before it calls any tool, that it cannot. */
    Purpose purpose = ct_run_setup(run)->dry_run && !transaction->writes ? TO_READ : TO_WRITE;
    Connection *connection = ct_take_connection(run, transaction->store, purpose);
    transaction->data = connection;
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

ct_store *ct_store_attach(ct_run *run, const char *path) {
    const char *resolved = ct_resolve_path(run, path);
    if (!resolved) {
        ct_fail_as(run, CT_ERROR_STORE, "cannot use %s: %s", path, strerror(errno));
        return NULL;
    }
    SqliteStore *store = malloc(sizeof *store);
    if (!store) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    *store = (SqliteStore){
        .interface = {.begin = begin,
                      .commit = commit,
                      .end = end,
                      .find = ct_read_positions,
                      .search = search,
                      .data = store,
                      .size = sizeof(ct_store),
                      .hold_claim = ct_hold_claim_file,
                      .drop_claim = ct_drop_claim_file,
                      .is_claim_held = ct_is_claim_file_held},
        .path = strdup(resolved),
        .name = strdup(path),
    };
    ct_store *interface = &store->interface;
    if (!store->path || !store->name)
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    /* A file that is no store is refused at once. */
    Connection *connection = NULL;
    if (!ct_has_failed(run) && ct_store_exists(interface))
        connection = ct_take_connection(run, interface, TO_INSPECT);
    if (connection)
        ct_return_connection(interface, connection);
    if (!ct_has_failed(run))
        return interface;
    ct_store_close(interface);
    return NULL;
}

ct_store *ct_store_open(ct_run *run, const char *path) {
    ct_store *store = ct_store_attach(run, path);
    Connection *connection = store ? ct_take_connection(run, store, TO_WRITE) : NULL;
    if (!connection) {
        ct_store_close(store);
        return NULL;
    }
    ct_return_connection(store, connection);
    return store;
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
