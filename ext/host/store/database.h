/* One connection to SQLite, whose failures and work go to a run. */
#ifndef CT_HOST_STORE_DATABASE_H
#define CT_HOST_STORE_DATABASE_H

#include <sqlite3.h>
#include <sys/stat.h>

#include "ext/host/intrinsics.h"
#include "ext/host/library.h"
#include "ext/host/system.h"

// clang-format off
#define SQLITE_FUNCTIONS(X) \
    X(sqlite3_open_v2) X(sqlite3_close) X(sqlite3_db_config) X(sqlite3_db_filename) \
    X(sqlite3_db_readonly) \
    X(sqlite3_errmsg) X(sqlite3_errcode) X(sqlite3_system_errno) X(sqlite3_exec) \
    X(sqlite3_busy_handler) X(sqlite3_progress_handler) X(sqlite3_last_insert_rowid) \
    X(sqlite3_prepare_v2) X(sqlite3_step) X(sqlite3_reset) X(sqlite3_finalize) \
    X(sqlite3_bind_int64) X(sqlite3_bind_text64) X(sqlite3_bind_null) \
    X(sqlite3_column_type) X(sqlite3_column_int64) X(sqlite3_column_double) \
    X(sqlite3_column_text) X(sqlite3_column_bytes) \
    X(sqlite3_get_autocommit) X(sqlite3_changes) X(sqlite3_wal_checkpoint_v2) \
    X(sqlite3_backup_init) X(sqlite3_backup_step) X(sqlite3_backup_finish)
// clang-format on
CT_LIBRARY(Sqlite, open_sqlite, CT_HAS_SQLITE, SQLITE_FUNCTIONS)

enum {
    MOST_STATEMENTS = 32
};

typedef struct Database {
    Sqlite sqlite;
    sqlite3 *handle;
    ct_run *run;       /* that is using it */
    const char *name;  /* for errors */
    bool is_metered;   /* its work counts as the run's steps, and stops with the run */
    bool is_writing;   /* it has the lock of its file */
    bool is_inherited; /* from the parent process, so it must not be used: see forks.c */
    Guard guards[3];   /* of its file, that file's log, and the log's index */
    /* If it reads a file without locks: that file, and how it was when it was opened. */
    const char *unlocked_path;
    struct stat unlocked_file;
    struct Database *older, *newer; /* among all that are open */
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[MOST_STATEMENTS];
    sqlite3_stmt *row; /* the statement being read */
} Database;

/* Opens a file with SQLite's `flags`. The path ":memory:" is a database in memory, and "" one in a
 * temporary file. Close it whatever this gives. It must not move while it is open, and `name` must
 * outlive it. */
bool ct_database_open(ct_run *run, Database *database, const char *path, int flags,
                      const char *name);
/* Keeps the rest of the process from opening those of its files that exist now. */
void ct_guard_database(Database *database);
/* Copies all of `source` as it is at one moment, in place of what `target` holds. */
bool ct_copy_database(Database *target, Database *source);
void ct_database_close(Database *database);
/* Fails the run with SQLite's last error, and gives false. */
bool ct_database_fail(Database *database);

/* Runs statements that have no parameters, to their end whatever the run's limits. */
bool ct_run_sql(Database *database, const char *sql);
/* The same, but it waits for no lock and fails no run. It gives SQLite's status. */
int ct_try_sql(Database *database, const char *sql);
/* The integer in a query's first row, or 0 if it has none or fails. It fails no run. */
int64_t ct_try_query(Database *database, const char *sql);
/* Folds the log into the file, and empties it. It does not wait: false if someone is using it. */
bool ct_empty_log(Database *database);
/* Starts a transaction that has the file's lock, and waits for that unless the run is cancelled. */
bool ct_begin_writing(Database *database);
/* Ends any transaction that has not committed. False if the connection is of no more use. */
bool ct_drop_transaction(Database *database);
/* Starts a statement, and gives whether it has a first row. `sql` must be a literal: it is prepared
 * once, and found again by its address. The parameters are integers, strings and none. */
bool ct_query(Database *database, const char *sql, const ct_value *parameters, size_t count);
#define QUERY(database, sql, ...)                            \
    ct_query(database, sql, (const ct_value[]){__VA_ARGS__}, \
             sizeof((const ct_value[]){__VA_ARGS__}) / sizeof(ct_value))
bool ct_next_row(Database *database);
/* Lets go of the statement being read; the next query does that too. */
void ct_end_rows(Database *database);

int64_t ct_column_integer(Database *database, int column);
/* It lasts until the next row. */
ct_text ct_column_text(Database *database, int column);
ct_value ct_column_json(Database *database, int column);

/* ---- forks.c ---- */

/* These bracket each use of SQLite, and may be nested. A fork waits until no thread is between
 * them. */
void ct_enter_sqlite(void);
void ct_leave_sqlite(void);
/* These bracket a change to a list of connections that threads share. */
void ct_lock_connections(void);
void ct_unlock_connections(void);
/* Adds a database to those that are open, before it opens its file. */
void ct_track_database(Database *database);
/* Closes its handle, and takes it off that list. */
void ct_untrack_database(Database *database);

#endif
