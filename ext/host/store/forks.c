/* Keeps stores safe across `fork`.
 *
 * A child does not inherit its parent's locks on a file, but it does inherit SQLite's note that the
 * process has them. Every connection in the child, even a new one, would then write without a lock.
 * So the child closes all that it inherited before it opens one, which clears that note. Such notes
 * are for the whole process, and so is the list of connections here. */
#include <pthread.h>

#include "ext/host/store/database.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_rwlock_t in_sqlite = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t connections = PTHREAD_MUTEX_INITIALIZER;
static Database *newest;

static void before_fork(void) {
    pthread_rwlock_wrlock(&in_sqlite);
    pthread_mutex_lock(&connections);
    ct_lock_guards();
}

static void in_parent(void) {
    ct_unlock_guards();
    pthread_mutex_unlock(&connections);
    pthread_rwlock_unlock(&in_sqlite);
}

/* Most children go on to run a program, so the closing is left until it is needed. */
static void in_child(void) {
    in_sqlite = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    ct_unlock_guards();
    pthread_mutex_unlock(&connections);
    for (Database *database = newest; database; database = database->older)
        database->is_inherited = true;
}

static void watch_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

void ct_enter_sqlite(void) {
    pthread_once(&once, watch_forks);
    pthread_rwlock_rdlock(&in_sqlite);
}

void ct_leave_sqlite(void) {
    pthread_rwlock_unlock(&in_sqlite);
}

void ct_lock_connections(void) {
    pthread_mutex_lock(&connections);
}

void ct_unlock_connections(void) {
    pthread_mutex_unlock(&connections);
}

static void close_handle(Database *database) {
    const Sqlite *sqlite = &database->sqlite;
    if (!database->handle)
        return;
    /* The last connection to close folds the log into the file, and deletes it. An inherited one
     * would take itself for the last. */
    if (database->is_inherited)
        sqlite->sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite->sqlite3_busy_handler(database->handle, NULL, NULL);
    database->is_metered = false;
    for (size_t i = 0; i < MOST_STATEMENTS; i++)
        sqlite->sqlite3_finalize(database->statements[i].prepared);
    sqlite->sqlite3_close(database->handle);
    for (size_t i = 0; i < COUNT_OF(database->guards); i++)
        ct_lift_guard(&database->guards[i]);
    database->handle = NULL;
    database->row = NULL;
}

void ct_track_database(Database *database) {
    ct_enter_sqlite();
    ct_lock_connections();
    for (Database *other = newest; other; other = other->older)
        if (other->is_inherited)
            close_handle(other);
    database->older = newest;
    if (newest)
        newest->newer = database;
    newest = database;
    ct_unlock_connections();
    ct_leave_sqlite();
}

void ct_untrack_database(Database *database) {
    ct_enter_sqlite();
    ct_lock_connections();
    if (database->newer)
        database->newer->older = database->older;
    else if (newest == database)
        newest = database->older;
    if (database->older)
        database->older->newer = database->newer;
    /* Under the lock, so that no new connection opens beside one that was inherited. */
    if (database->is_inherited)
        close_handle(database);
    ct_unlock_connections();
    close_handle(database);
    ct_leave_sqlite();
}
