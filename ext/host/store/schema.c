/* Recognising a store's file, and bringing its tables up to date. */
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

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

/* 0 for a file with nothing in it yet; -1 on failure. */
static int64_t read_version(Database *database) {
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

static bool migrate(ct_run *run, Database *database) {
    /* Another process may have done it since the version was read. */
    int64_t version = ct_begin_writing(database) ? read_version(database) : -1;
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

int64_t ct_inspect_store_file(ct_run *run, Database *database, const char *path, const char *name) {
    struct stat file;
    *database = (Database){0};
    /* SQLite would take a file of one byte for an empty one, and write over it. */
    if (stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || file.st_size == 1))
        ct_fail_as(run, CT_ERROR_DATA, "%s is not a Cantrip store", name);
    const char *log = ct_to_cstring(run, ct_format(run, "%s-wal", path));
    if (ct_has_failed(run) || !ct_database_open(run, database, path, name))
        return -1;

    /* Closing would fold a stranger's log into its file. */
    keep_log_on_close(database, stat(log, &file) == 0);
    int64_t version = read_version(database);
    if (version >= 0)
        keep_log_on_close(database, false);
    return version;
}

bool ct_open_store_file(ct_run *run, Database *database, const char *path, const char *name) {
    int64_t version = ct_inspect_store_file(run, database, path, name);
    return version >= 0 && use_write_ahead_log(database) &&
           (version == latest_version || migrate(run, database));
}
