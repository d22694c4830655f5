/* The SQLite store as a ct_store: connections and transactions. */
#include "host/store/store.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct SqliteStore {
    ct_store interface;
    char *path; /* absolute, so that a change of folder does not move the store */
    char *name;
    pthread_mutex_t lock;
    Connection *idle;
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

static Connection *take_connection(ct_run *run, SqliteStore *store) {
    pthread_mutex_lock(&store->lock);
    Connection *connection = store->idle;
    store->idle = connection ? connection->next : NULL;
    pthread_mutex_unlock(&store->lock);
    if (!connection)
        return open_connection(run, store->path, store->name);
    connection->database.run = run;
    return connection;
}

static void return_connection(SqliteStore *store, Connection *connection) {
    pthread_mutex_lock(&store->lock);
    connection->next = store->idle;
    store->idle = connection;
    pthread_mutex_unlock(&store->lock);
}

static void end(ct_transaction *transaction) {
    Connection *connection = transaction->data;
    Database *database = &connection->database;
    ct_end_rows(database);
    database->is_metered = false;
    database->sqlite.sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    if (database->sqlite.sqlite3_get_autocommit(database->handle))
        return_connection(transaction->store->data, connection);
    else
        close_connection(connection);
}

static bool begin(ct_run *run, ct_transaction *transaction) {
    if (!ct_run_setup(run)->conversation)
        return !ct_failed(ct_fail(run, "a run with a store needs a conversation"));
    Connection *connection = transaction->data = take_connection(run, transaction->store->data);
    if (!connection)
        return false;
    if (ct_run_sql(&connection->database, transaction->writes ? "BEGIN IMMEDIATE" : "BEGIN"))
        transaction->state = ct_read_state(run, connection);
    if (ct_has_failed(run))
        end(transaction);
    return !ct_has_failed(run);
}

static bool commit(ct_run *run, ct_transaction *transaction, const ct_delta *changes, size_t count,
                   ct_value after) {
    Connection *connection = transaction->data;
    for (size_t i = 0; i < count; i++)
        if (!ct_write_change(run, connection, &changes[i]))
            return false;
    return ct_run_sql(&connection->database, "COMMIT");
}

static ct_value search(ct_run *run, ct_transaction *transaction, ct_value query, ct_value category,
                       int64_t count) {
    Connection *connection = transaction->data;
    return ct_search_words(&connection->database, query, category, count);
}

/* SQLite gives its own meaning to names such as ":memory:" and "file:x". */
static const char *literal_path(ct_run *run, const char *path) {
    return ct_to_cstring(run, ct_format(run, "%s%s", path[0] == '/' ? "" : "./", path));
}

ct_store *ct_store_open(ct_run *run, const char *path) {
    const char *literal = literal_path(run, path);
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
                           PTHREAD_MUTEX_INITIALIZER,
                           connection};
    return &store->interface;
}

void ct_store_close(ct_store *interface) {
    if (!interface)
        return;
    SqliteStore *store = interface->data;
    for (Connection *connection; (connection = store->idle);) {
        store->idle = connection->next;
        close_connection(connection);
    }
    pthread_mutex_destroy(&store->lock);
    free(store->path);
    free(store->name);
    free(store);
}

static bool is_same_file(const char *left, const char *right) {
    struct stat first, second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static void copy_database(Database *target, Database *source) {
    const Sqlite *sqlite = &target->sqlite;
    sqlite3_backup *backup =
        sqlite->sqlite3_backup_init(target->handle, "main", source->handle, "main");
    int status = backup ? sqlite->sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite->sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE)
        ct_database_fail(target);
}

bool ct_store_backup(ct_run *run, ct_store *interface, const char *path) {
    SqliteStore *store = interface->data;
    if (is_same_file(store->path, path))
        return !ct_failed(ct_fail(run, "%s is the store itself", path));
    const char *literal = literal_path(run, path);
    Connection *source = literal ? take_connection(run, store) : NULL;
    if (!source)
        return false;
    Connection *target = open_connection(run, literal, path);
    if (target) {
        copy_database(&target->database, &source->database);
        close_connection(target);
    }
    return_connection(store, source);
    return !ct_has_failed(run);
}
