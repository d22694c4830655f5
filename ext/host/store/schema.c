/* Recognising a store's file, and bringing its tables up to date. */
#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ext/host/store/store.h"

enum {
    APPLICATION_ID = 0x43545250, /* "CTRP" */
    MOST_SWITCHES = 30000,
};

#define RELEASE_TEXT                                          \
    " WHEN old.kind = 3 BEGIN"                                \
    " UPDATE texts SET uses = uses - 1 WHERE id = old.value;" \
    " DELETE FROM texts WHERE id = old.value AND uses = 0; END;"

/* A store of version n has had the first n of these. Add to the end, and never change one. */
static const char *const migrations[] = {
    "CREATE TABLE entries(id INTEGER PRIMARY KEY, parent INTEGER NOT NULL, key NOT NULL,"
    " kind INTEGER NOT NULL, value TEXT, UNIQUE(parent, key));"
    "CREATE TABLE terms(list INTEGER, term TEXT, number INTEGER, position INTEGER NOT NULL,"
    " PRIMARY KEY(list, term, number)) WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE words USING fts5(title, content, category UNINDEXED, tokenize = ascii);",
    /* The index holds the stems of English words, and entries can share a text. */
    "ALTER TABLE words RENAME TO unstemmed;" CREATE_WORDS
    "INSERT INTO words(rowid, title, content, category)"
    " SELECT rowid, title, content, category FROM unstemmed;"
    "DROP TABLE unstemmed;"
    "CREATE TABLE texts(id INTEGER PRIMARY KEY, uses INTEGER NOT NULL, value TEXT NOT NULL);"
    "CREATE TRIGGER entry_deleted AFTER DELETE ON entries" RELEASE_TEXT
    "CREATE TRIGGER entry_updated AFTER UPDATE ON entries" RELEASE_TEXT,
};
static const int64_t latest_version = COUNT_OF(migrations);

bool ct_is_latest_version(int64_t version) {
    return version == latest_version;
}

int64_t ct_store_version(Database *database) {
    if (!ct_query(database,
                  "SELECT application_id, user_version, EXISTS(SELECT 1 FROM sqlite_master)"
                  " FROM pragma_application_id, pragma_user_version",
                  NULL, 0))
        return -1;
    int64_t application = ct_column_integer(database, 0), version = ct_column_integer(database, 1);
    bool is_blank = application == 0 && version == 0 && !ct_column_integer(database, 2);
    ct_end_rows(database);
    if (!is_blank && (application != APPLICATION_ID || version < 1))
        ct_fail_as(database->run, CT_ERROR_DATA, "%s is not a Cantrip store", database->name);
    else if (version > latest_version)
        ct_fail_as(database->run, CT_ERROR_DATA,
                   "%s was made by a newer Cantrip: its format is version %" PRId64
                   ", and this one reads up to %" PRId64,
                   database->name, version, latest_version);
    return ct_has_failed(database->run) ? -1 : version;
}

/* When several switch at once, SQLite turns all but one away instead of making them wait. */
static bool use_write_ahead_log(Database *database) {
    /* After a burst, the log shrinks to the size at which it is folded into the file. What is
     * deleted is written over, so that nothing of an erased conversation stays in free pages. */
    static const char settings[] = "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304;"
                                   "PRAGMA secure_delete = ON";
    for (int tries = 0; tries < MOST_SWITCHES; tries++) {
        int status = ct_try_sql(database, settings);
        if (status == SQLITE_OK)
            return true;
        if (status != SQLITE_BUSY || !ct_may_continue(database->run))
            break;
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return ct_database_fail(database);
}

static bool migrate(Database *database) {
    ct_run *run = database->run;
    /* Another process may have done it since the version was read. */
    int64_t version = ct_begin_writing(database) ? ct_store_version(database) : -1;
    while (version >= 0 && version < latest_version && ct_run_sql(database, migrations[version]))
        version++;
    const char *end = ct_to_cstring(
        run, ct_format(run, "PRAGMA application_id = %d; PRAGMA user_version = %" PRId64 "; COMMIT",
                       APPLICATION_ID, latest_version));
    return !ct_has_failed(run) && ct_run_sql(database, end) && ct_drop_transaction(database);
}

static void keep_log_on_close(Database *database, bool keep) {
    database->sqlite.sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep,
                                       NULL);
}

/* The address by which SQLite opens a file with a parameter; NULL on failure. */
static const char *uri_of(ct_run *run, const char *path, const char *parameter) {
    char *escaped = ct_allocate(run, strlen("file:") + 3 * strlen(path) + 1);
    if (!escaped)
        return NULL;
    char *end = stpcpy(escaped, "file:");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        end += snprintf(end, sizeof "%00", *at == '/' || isalnum(*at) ? "%c" : "%%%02x", *at);
    return ct_add_to_path(run, escaped, "?", parameter);
}

static bool can_write(const char *path) {
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* Even to read, SQLite makes a log and its index beside the file. In a read-only folder it cannot.
 * Beside a read-only file it would leave them behind, read-only too, in the way of later writers.
 * So such a store is read without locks, unless someone else has made those two files. */
static bool open_to_read(ct_run *run, Database *database, const char *path, const char *name,
                         const struct stat *file) {
    const char *log = ct_add_to_path(run, path, "-wal", "");
    const char *index = ct_add_to_path(run, path, "-shm", "");
    char *folder = (char *)ct_add_to_path(run, path, "", "");
    if (!log || !index || !folder)
        return false;
    strrchr(folder, '/')[1] = '\0';
    if ((can_write(path) && can_write(folder)) || (exists(log) && exists(index)))
        return ct_database_open(run, database, path, SQLITE_OPEN_READWRITE, name);

    /* A log without its index, as in a copied folder, has commits too. In the exclusive mode,
     * SQLite builds the index in memory. */
    const char *uri = uri_of(run, path, exists(log) ? "vfs=unix-none" : "immutable=1");
    if (!uri || !ct_database_open(run, database, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, name))
        return false;
    database->unlocked_path = path;
    database->unlocked_file = *file;
    keep_log_on_close(database, true);
    return ct_run_sql(database, "PRAGMA locking_mode = EXCLUSIVE");
}

bool ct_open_store_file(ct_run *run, Database *database, const char *path, const char *name,
                        bool to_write) {
    struct stat file;
    *database = (Database){0};
    bool is_there = stat(path, &file) == 0;
    if (!is_there && !to_write)
        ct_fail_as(run, CT_ERROR_STORE, "cannot open %s: %s", name, strerror(errno));
    /* SQLite would take a file of one byte for an empty one, and write over it. */
    if (is_there && (!S_ISREG(file.st_mode) || file.st_size == 1))
        ct_fail_as(run, CT_ERROR_DATA, "%s is not a Cantrip store", name);
    const char *log = ct_add_to_path(run, path, "-wal", "");
    if (ct_has_failed(run))
        return false;
    bool had_log = exists(log);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    if (to_write ? !ct_database_open(run, database, path, flags, name)
                 : !open_to_read(run, database, path, name, &file))
        return false;

    /* Closing would fold a log that was there into the file, which only a writer may do. */
    if (had_log)
        keep_log_on_close(database, true);
    bool is_store = ct_store_version(database) >= 0;
    ct_guard_database(database);
    /* On macOS, only these make SQLite's writes reach the disk in order. */
    return is_store &&
           ct_run_sql(database, "PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
}

bool ct_prepare_store_file(Database *database) {
    int64_t version = ct_store_version(database);
    if (version < 0)
        return false;
    keep_log_on_close(database, false);
    bool is_ready =
        use_write_ahead_log(database) &&
        (version == latest_version ? ct_store_version(database) >= 0 : migrate(database));
    /* The log and its index exist once the file has been read in that mode. */
    ct_guard_database(database);
    return is_ready;
}

bool ct_open_upgraded_copy(ct_run *run, Database *copy, Database *source, const char *name) {
    return ct_database_open(run, copy, "", SQLITE_OPEN_READWRITE, name) &&
           (!source || ct_copy_database(copy, source)) && migrate(copy);
}
