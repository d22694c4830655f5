#include "ext/host/store/database.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    METER_INTERVAL = 64, /* in SQLite's instructions */
    INSTRUCTION_STEPS = 3,
    QUERY_STEPS = 128,
    /* A writer holds the lock for milliseconds. After this many tries, about five minutes, whatever
     * holds it is stuck. */
    MOST_TRIES = 20000,
};

static int meter(void *data) {
    Database *database = data;
    return database->is_metered &&
           !ct_spend(database->run, (uint64_t)METER_INTERVAL * INSTRUCTION_STEPS);
}

static bool pause_before_try(int tries) {
    long milliseconds = tries < 15 ? tries + 1 : 15;
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
    return tries < MOST_TRIES;
}

/* For the rare waits within SQLite, such as while another process recovers the log. */
static int wait_for_lock(void *data, int tries) {
    const Database *database = data;
    return pause_before_try(tries) && ct_may_continue(database->run);
}

bool ct_database_fail(Database *database) {
    const Sqlite *sqlite = &database->sqlite;
    int code = sqlite->sqlite3_errcode(database->handle);
    int cause = code == SQLITE_CANTOPEN ? sqlite->sqlite3_system_errno(database->handle) : 0;
    if (code == SQLITE_NOTADB)
        ct_fail_as(database->run, CT_ERROR_DATA, "%s is not a Cantrip store", database->name);
    ct_fail_as(database->run, code == SQLITE_NOMEM ? CT_ERROR_MEMORY : CT_ERROR_STORE,
               "cannot use %s: %s", database->name,
               cause ? strerror(cause) : sqlite->sqlite3_errmsg(database->handle));
    return false;
}

bool ct_database_open(ct_run *run, Database *database, const char *path, int flags,
                      const char *name) {
    const Sqlite *sqlite = &database->sqlite;
    *database = (Database){.run = run, .name = name, .is_metered = true};
    if (!open_sqlite(run, &database->sqlite))
        return false;
    ct_track_database(database);
    ct_enter_sqlite();
    int status =
        sqlite->sqlite3_open_v2(path, &database->handle, flags | SQLITE_OPEN_NOMUTEX, NULL);
    ct_leave_sqlite();
    if (status != SQLITE_OK)
        return ct_database_fail(database);
    sqlite->sqlite3_busy_handler(database->handle, wait_for_lock, database);
    sqlite->sqlite3_progress_handler(database->handle, METER_INTERVAL, meter, database);
    return true;
}

void ct_guard_database(Database *database) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    const char *path = database->sqlite.sqlite3_db_filename(database->handle, "main");
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s%s", path, endings[i]);
        ct_guard_file(&database->guards[i], file, GUARD_STORE);
    }
}

/* Without locks, a writer cannot be kept out. But what it did can be seen, and refused. */
static bool check_unchanged(const Database *database) {
    const struct stat *before = &database->unlocked_file;
    struct stat now;
    if (!database->unlocked_path ||
        (stat(database->unlocked_path, &now) == 0 && now.st_size == before->st_size &&
         now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == before->st_mtim.tv_nsec))
        return true;
    ct_fail_as(database->run, CT_ERROR_STORE, "%s was changed while it was being read; try again",
               database->name);
    return false;
}

bool ct_copy_database(Database *target, Database *source) {
    const Sqlite *sqlite = &target->sqlite;
    ct_enter_sqlite();
    sqlite3_backup *backup =
        sqlite->sqlite3_backup_init(target->handle, "main", source->handle, "main");
    int status = backup ? sqlite->sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite->sqlite3_backup_finish(backup);
    ct_leave_sqlite();
    return status == SQLITE_DONE ? check_unchanged(source) : ct_database_fail(target);
}

static void stop_writing(Database *database) {
    if (database->is_writing)
        ct_leave_sqlite();
    database->is_writing = false;
}

void ct_database_close(Database *database) {
    ct_untrack_database(database);
    stop_writing(database);
    *database = (Database){0};
}

static bool is_usable(const Database *database) {
    if (database->is_inherited)
        ct_fail_as(database->run, CT_ERROR_STORE,
                   "cannot use %s in a run that began before the process forked", database->name);
    return !database->is_inherited;
}

void ct_end_rows(Database *database) {
    if (database->row && !database->is_inherited) {
        ct_enter_sqlite();
        database->sqlite.sqlite3_reset(database->row);
        ct_leave_sqlite();
    }
    database->row = NULL;
}

static int execute(Database *database, const char *sql) {
    ct_end_rows(database);
    database->is_metered = false;
    ct_enter_sqlite();
    int status = database->sqlite.sqlite3_exec(database->handle, sql, NULL, NULL, NULL);
    ct_leave_sqlite();
    database->is_metered = true;
    return status;
}

bool ct_run_sql(Database *database, const char *sql) {
    return is_usable(database) &&
           (execute(database, sql) == SQLITE_OK || ct_database_fail(database));
}

int ct_try_sql(Database *database, const char *sql) {
    database->sqlite.sqlite3_busy_handler(database->handle, NULL, NULL);
    int status = execute(database, sql);
    database->sqlite.sqlite3_busy_handler(database->handle, wait_for_lock, database);
    return status;
}

bool ct_empty_log(Database *database) {
    const Sqlite *sqlite = &database->sqlite;
    ct_end_rows(database);
    sqlite->sqlite3_busy_handler(database->handle, NULL, NULL);
    ct_enter_sqlite();
    int status = sqlite->sqlite3_wal_checkpoint_v2(database->handle, "main",
                                                   SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    ct_leave_sqlite();
    sqlite->sqlite3_busy_handler(database->handle, wait_for_lock, database);
    return status == SQLITE_OK;
}

/* A fork waits for the whole of a writing transaction: closing it in the child would undo it in
 * memory that the parent shares. */
static int try_to_write(Database *database) {
    ct_enter_sqlite();
    int status = ct_try_sql(database, "BEGIN IMMEDIATE");
    database->is_writing = status == SQLITE_OK;
    if (!database->is_writing)
        ct_leave_sqlite();
    return status;
}

bool ct_begin_writing(Database *database) {
    ct_run *run = database->run;
    if (!is_usable(database))
        return false;
    for (int tries = 0; try_to_write(database) == SQLITE_BUSY && pause_before_try(tries); tries++) {
        if (!ct_may_continue(run))
            break;
    }
    return database->is_writing || ct_database_fail(database);
}

bool ct_drop_transaction(Database *database) {
    if (database->is_inherited)
        return false;
    ct_end_rows(database);
    if (!database->sqlite.sqlite3_get_autocommit(database->handle))
        execute(database, "ROLLBACK");
    bool has_ended = database->sqlite.sqlite3_get_autocommit(database->handle);
    if (has_ended)
        stop_writing(database);
    return has_ended;
}

static sqlite3_stmt *prepare(Database *database, const char *sql) {
    size_t at = 0;
    while (at + 1 < MOST_STATEMENTS && database->statements[at].sql &&
           database->statements[at].sql != sql)
        at++;
    sqlite3_stmt **prepared = &database->statements[at].prepared;
    if (database->statements[at].sql != sql) {
        database->sqlite.sqlite3_finalize(*prepared);
        /* Reading the schema is no work of the run's, and cannot be stopped halfway. */
        database->is_metered = false;
        database->sqlite.sqlite3_prepare_v2(database->handle, sql, -1, prepared, NULL);
        database->is_metered = true;
        database->statements[at].sql = *prepared ? sql : NULL;
    }
    return *prepared;
}

int64_t ct_try_query(Database *database, const char *sql) {
    const Sqlite *sqlite = &database->sqlite;
    ct_end_rows(database);
    ct_enter_sqlite();
    sqlite3_stmt *statement = prepare(database, sql);
    database->is_metered = false;
    int64_t integer = 0;
    if (statement && sqlite->sqlite3_step(statement) == SQLITE_ROW)
        integer = sqlite->sqlite3_column_int64(statement, 0);
    sqlite->sqlite3_reset(statement);
    database->is_metered = true;
    ct_leave_sqlite();
    return integer;
}

static int bind_parameter(Database *database, int number, ct_value value) {
    const Sqlite *sqlite = &database->sqlite;
    if (ct_type_of(value) == CT_INTEGER)
        return sqlite->sqlite3_bind_int64(database->row, number, value.as.integer);
    if (ct_type_of(value) != CT_STRING)
        return sqlite->sqlite3_bind_null(database->row, number);
    ct_text text = ct_text_of(value);
    return sqlite->sqlite3_bind_text64(database->row, number, text.length ? text.bytes : "",
                                       text.length, SQLITE_STATIC, SQLITE_UTF8);
}

bool ct_query(Database *database, const char *sql, const ct_value *parameters, size_t count) {
    ct_end_rows(database);
    if (!ct_spend(database->run, QUERY_STEPS) || !is_usable(database))
        return false;
    ct_enter_sqlite();
    bool is_ready = (database->row = prepare(database, sql)) != NULL;
    for (size_t i = 0; is_ready && i < count; i++)
        is_ready = bind_parameter(database, (int)i + 1, parameters[i]) == SQLITE_OK;
    ct_leave_sqlite();
    return is_ready ? ct_next_row(database) : ct_database_fail(database);
}

bool ct_next_row(Database *database) {
    ct_enter_sqlite();
    int status =
        ct_has_failed(database->run) ? SQLITE_DONE : database->sqlite.sqlite3_step(database->row);
    ct_leave_sqlite();
    if (check_unchanged(database) && status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        ct_database_fail(database);
    ct_end_rows(database);
    return false;
}

int64_t ct_column_integer(Database *database, int column) {
    return database->sqlite.sqlite3_column_int64(database->row, column);
}

ct_text ct_column_text(Database *database, int column) {
    const char *bytes = (const char *)database->sqlite.sqlite3_column_text(database->row, column);
    size_t length = (size_t)database->sqlite.sqlite3_column_bytes(database->row, column);
    return bytes ? (ct_text){bytes, length} : (ct_text){"", 0};
}

ct_value ct_column_json(Database *database, int column) {
    ct_run *run = database->run;
    ct_text json = ct_column_text(database, column);
    if (!ct_spend(run, json.length / 2))
        return ct_bare(CT_FAILED);
    ct_value value = ct_parse_json(run, database->name, json.bytes, json.length);
    if (!ct_failed(value))
        return value;
    /* The error is placed in the row, which no user can open, and not in the template. */
    const ct_error *error = ct_last_error(run);
    ct_recover(run);
    if (error->kind == CT_ERROR_DATA)
        return ct_fail_as(run, CT_ERROR_DATA, "%s is damaged: %s", database->name, error->message);
    return ct_fail_as(run, error->kind, "%s", error->message);
}
