/* Work on a store as a whole: backing it up, and listing and erasing its conversations. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ext/host/store/store.h"

/* A store has a root entry with this key while its log may still hold an erased conversation. */
#define ERASING_KEY "erasing"

/* ---- Backups ---- */

static bool holds_data(Database *database) {
    bool found = ct_store_version(database) > 0 &&
                 ct_query(database,
                          "SELECT 1 FROM entries WHERE parent = 0"
                          " AND key NOT IN ('" BACKUP_KEY "', '" ERASING_KEY "')",
                          NULL, 0);
    ct_end_rows(database);
    return found;
}

/* Only what is empty, or is still an earlier backup, may be replaced. */
static bool check_replaceable(Database *target, Database *source) {
    ct_run *run = target->run;
    if (ct_store_version(target) > 0 &&
        !QUERY(target, "SELECT 1 FROM entries WHERE parent = ? AND key = ?",
               ct_integer(ROOT_PARENT), TEXT(BACKUP_KEY)))
        ct_fail_as(run, CT_ERROR_STORE,
                   "%s is a store with data of its own, and not a backup; remove it first, if it "
                   "is to be replaced",
                   target->name);
    else if (holds_data(target) && !holds_data(source))
        ct_fail_as(run, CT_ERROR_STORE,
                   "%s is empty, and the backup %s is not; remove that first, if it is to be "
                   "replaced",
                   source->name, target->name);
    ct_end_rows(target);
    return !ct_has_failed(run);
}

/* A new backup may be read only by those who may read the store. Gives whether it made the file. */
static bool create_like(const char *path, const char *store_path) {
    struct stat store;
    if (stat(store_path, &store) != 0)
        return false;
    mode_t mode = (store.st_mode & 0666) | 0600;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    ct_close_quietly(file);
    return file >= 0;
}

static void write_backup(Database *source, const char *store_path, const char *path,
                         const char *name) {
    ct_run *run = source->run;
    Database target;
    bool is_new = create_like(path, store_path);
    if (ct_open_store_file(run, &target, path, name, true) && check_replaceable(&target, source) &&
        ct_copy_database(&target, source) && ct_store_version(&target) > 0)
        QUERY(&target,
              "INSERT OR IGNORE INTO entries(parent, key, kind, value) VALUES(?, ?, ?, 'true')",
              ct_integer(ROOT_PARENT), TEXT(BACKUP_KEY), ct_integer(KIND_JSON));
    /* A backup is one file, which can be copied as it is. */
    if (!ct_has_failed(run))
        ct_empty_log(&target);
    ct_database_close(&target);
    if (is_new && ct_has_failed(run))
        unlink(path);
}

bool ct_store_backup(ct_run *run, ct_store *store, const char *path) {
    Connection *connection = ct_take_connection(run, store, TO_INSPECT);
    if (!connection)
        return false;
    const char *store_path = ct_store_path(store), *resolved = ct_resolve_path(run, path);
    if (!resolved)
        ct_fail_as(run, CT_ERROR_STORE, "cannot use %s: %s", path, strerror(errno));
    else if (ct_is_file_of_store(run, store_path, resolved) ||
             ct_is_file_of_store(run, resolved, store_path))
        ct_fail_as(run, CT_ERROR_STORE, "%s is the store itself, or shares a file with it", path);
    else
        write_backup(&connection->database, store_path, resolved, path);
    ct_return_connection(store, connection);
    return !ct_has_failed(run);
}

/* ---- Conversations ---- */

ct_value ct_store_conversations(ct_run *run, ct_store *store) {
    const size_t prefix = strlen(CONVERSATION_PREFIX);
    ct_value ids = ct_list(run);
    if (!ct_store_exists(store))
        return ids;
    Connection *connection = ct_take_connection(run, store, TO_INSPECT);
    if (!connection)
        return ct_bare(CT_FAILED);
    Database *database = &connection->database;
    for (bool found =
             ct_store_version(database) > 0 &&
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

/* ---- Erasing ----
 *
 * A deletion writes over the conversation's pages, but the log and the file keep the old ones for
 * as long as an earlier reader may need them. That reader may be the very thread that deletes, so
 * it is waited for only briefly. A mark stays in the store instead, and whichever transaction ends
 * after the last such reader, in any process, empties the log. */

enum {
    ERASING_TRIES = 50,
    ERASING_PAUSE = 4000000, /* in nanoseconds */
};

static int64_t erasing_mark(Database *database) {
    return ct_try_query(database,
                        "SELECT value FROM entries WHERE parent = 0 AND key = '" ERASING_KEY "'");
}

void ct_finish_erasing(Database *database) {
    int64_t mark = erasing_mark(database);
    if (!mark || !ct_empty_log(database))
        return;
    /* A deletion that came meanwhile has a mark of its own, which must stay. */
    char sql[128];
    snprintf(sql, sizeof sql,
             "DELETE FROM entries WHERE parent = 0 AND key = '" ERASING_KEY "'"
             " AND value = '%" PRId64 "'",
             mark);
    ct_try_sql(database, sql);
}

static void wait_for_erasing(Database *database) {
    for (int tries = 0; tries < ERASING_TRIES && !ct_empty_log(database); tries++)
        nanosleep(&(struct timespec){.tv_nsec = ERASING_PAUSE}, NULL);
}

bool ct_store_delete(ct_run *run, ct_store *store, const char *conversation) {
    if (!ct_store_exists(store))
        return !ct_failed(
            ct_fail_as(run, CT_ERROR_NOT_FOUND, "there is no store %s", ct_store_path(store)));
    Connection *connection = ct_take_connection(run, store, TO_WRITE);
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
        QUERY(database,
              "REPLACE INTO entries(parent, key, kind, value) VALUES(?, ?, ?, random() | 1)",
              ct_integer(ROOT_PARENT), TEXT(ERASING_KEY), ct_integer(KIND_JSON));
    }
    if (!ct_has_failed(run) && ct_run_sql(database, "COMMIT") && ct_drop_transaction(database))
        wait_for_erasing(database);
    ct_return_connection(store, connection);
    return !ct_has_failed(run);
}
