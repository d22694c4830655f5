/* Work on a store as a whole: backing it up, and listing and erasing its conversations. */
#include <string.h>
#include <sys/stat.h>

#include "ext/host/store/store.h"

/* ---- Backups ---- */

static bool is_same_file(const char *left, const char *right) {
    struct stat first, second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Only what is empty, or is still an earlier backup, may be replaced. */
static bool open_target(ct_run *run, Database *target, const char *path) {
    const char *literal = ct_literal_path(run, path);
    int64_t version = literal ? ct_inspect_store_file(run, target, literal, path) : -1;
    if (version > 0 && !QUERY(target, "SELECT 1 FROM entries WHERE parent = ? AND key = ?",
                              ct_integer(ROOT_PARENT), TEXT(BACKUP_KEY)))
        ct_fail_as(run, CT_ERROR_STORE,
                   "%s is a store with data of its own, and not a backup; remove it first, if it "
                   "is to be replaced",
                   path);
    ct_end_rows(target);
    return !ct_has_failed(run);
}

static void copy_database(Database *target, Database *source) {
    const Sqlite *sqlite = &target->sqlite;
    ct_enter_sqlite();
    sqlite3_backup *backup =
        sqlite->sqlite3_backup_init(target->handle, "main", source->handle, "main");
    int status = backup ? sqlite->sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite->sqlite3_backup_finish(backup);
    ct_leave_sqlite();
    if (status != SQLITE_DONE)
        ct_database_fail(target);
    QUERY(target, "INSERT OR IGNORE INTO entries(parent, key, kind, value) VALUES(?, ?, ?, 'true')",
          ct_integer(ROOT_PARENT), TEXT(BACKUP_KEY), ct_integer(KIND_JSON));
}

bool ct_store_backup(ct_run *run, ct_store *store, const char *path) {
    Connection *connection = ct_take_connection(run, store);
    if (!connection)
        return false;
    Database *source = &connection->database, target = {0};
    if (is_same_file(source->sqlite.sqlite3_db_filename(source->handle, "main"), path))
        ct_fail_as(run, CT_ERROR_STORE, "%s is the store itself", path);
    else if (open_target(run, &target, path))
        copy_database(&target, source);
    ct_database_close(&target);
    ct_return_connection(store, connection);
    return !ct_has_failed(run);
}

/* ---- Conversations ---- */

ct_value ct_store_conversations(ct_run *run, ct_store *store) {
    const size_t prefix = strlen(CONVERSATION_PREFIX);
    Connection *connection = ct_take_connection(run, store);
    if (!connection)
        return ct_bare(CT_FAILED);
    Database *database = &connection->database;
    ct_value ids = ct_list(run);
    for (bool found =
             QUERY(database,
                   "SELECT key FROM entries WHERE parent = ? AND key GLOB '" CONVERSATION_PREFIX
                   "*' ORDER BY id",
                   ct_integer(ROOT_PARENT));
         found; found = ct_next_row(database)) {
        ct_text key = ct_column_text(database, 0);
        ct_append(run, ids, ct_mended_string(run, key.bytes + prefix, key.length - prefix));
    }
    ct_return_connection(store, connection);
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ids;
}

/* The log still has the old pages. It is emptied unless someone is reading, who must not be waited
 * for; then it is written over in time. */
static void empty_log(Database *database) {
    ct_try_sql(database, "PRAGMA wal_checkpoint(TRUNCATE)");
}

bool ct_store_delete(ct_run *run, ct_store *store, const char *conversation) {
    Connection *connection = ct_take_connection(run, store);
    if (!connection)
        return false;
    Database *database = &connection->database;
    ct_value key = ct_format(run, CONVERSATION_PREFIX "%s", conversation);
    if (ct_begin_writing(database)) {
        QUERY(database,
              "DELETE FROM terms WHERE list IN (SELECT id FROM entries WHERE parent ="
              " (SELECT id FROM entries WHERE parent = ? AND key = ?))",
              ct_integer(ROOT_PARENT), key);
        if (!ct_remove_entry(database, ROOT_PARENT, key))
            ct_fail_as(run, CT_ERROR_NOT_FOUND, "%s has no conversation '%s'", database->name,
                       conversation);
    }
    if (!ct_has_failed(run) && ct_run_sql(database, "COMMIT") && ct_drop_transaction(database))
        empty_log(database);
    ct_return_connection(store, connection);
    return !ct_has_failed(run);
}
