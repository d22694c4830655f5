/* The SQLite store. It keeps the state as a tree of rows: docs/state.md gives the format. */
#ifndef CT_HOST_STORE_STORE_H
#define CT_HOST_STORE_STORE_H

#include "ext/host/store/database.h"

/* What a row of `entries` holds. The numbers are stored. */
typedef enum Kind {
    KIND_JSON = 0,
    KIND_MAPPING = 1,
    KIND_LIST = 2,
    KIND_TEXT = 3, /* the id of a row of `texts`, which has its JSON */
} Kind;

enum {
    NO_ENTRY = -1,
    ROOT_PARENT = 0,
    SCOPE_COUNT = CT_OF_CONVERSATION + 1,
};

/* It serves one transaction at a time. */
typedef struct Connection {
    Database database;
    int64_t roots[SCOPE_COUNT]; /* the entry of each scope, or NO_ENTRY */
    ct_value repeated;          /* while it commits: see write.c */
    struct Connection *next;    /* among those that are idle */
} Connection;

#define CONVERSATION_PREFIX "conversation:"

/* ---- store.c ---- */

/* An idle connection, or a new one; NULL on failure. */
Connection *ct_take_connection(ct_run *run, ct_store *interface);
/* Ends its transaction, if it has one, and gives it back. */
void ct_return_connection(ct_store *interface, Connection *connection);
/* A path that SQLite gives no meaning of its own, as it does to ":memory:" and "file:x". */
const char *ct_literal_path(ct_run *run, const char *path);

/* ---- schema.c ---- */

/* Opens a store's file, making or upgrading its tables. Anything else is refused, and left as it
 * was. Close the database whatever this gives. */
bool ct_open_store_file(ct_run *run, Database *database, const char *path, const char *name);

/* The same, but it changes nothing. Gives the format's version: 0 for an empty file, -1 on failure.
 */
int64_t ct_inspect_store_file(ct_run *run, Database *database, const char *path, const char *name);

/* ---- read.c ---- */

/* The key of a scope's root entry. */
ct_value ct_root_key(ct_run *run, ct_scope scope);
/* The scope whose root holds a top-level key. */
ct_scope ct_home_of(ct_run *run, ct_value key);
/* Whether `parent` has that key. If so, the row being read is (id, kind, value). */
bool ct_find_entry(Database *database, int64_t parent, ct_value key);
int64_t ct_count_items(Database *database, int64_t list);
int64_t ct_count_term(Database *database, int64_t list, ct_value term);
/* Finds the roots, and gives the state as a lazy mapping. */
ct_value ct_read_state(ct_run *run, Connection *connection);
ct_value ct_read_positions(ct_run *run, ct_transaction *transaction, ct_value list, ct_value term);

/* ---- write.c ---- */

bool ct_write_changes(Connection *connection, const ct_delta *changes, size_t count);
/* Removes a key with all that is under it, and gives whether it was there. */
bool ct_remove_entry(Database *database, int64_t parent, ct_value key);

/* A backup has a root entry with this key, until something is committed to it. */
#define BACKUP_KEY "backup"

/* ---- words.c: the full-text index, of a store or in memory ---- */

#define CREATE_WORDS                                                            \
    "CREATE VIRTUAL TABLE words USING fts5(title, content, category UNINDEXED," \
    " tokenize = 'porter ascii');"

/* Adds or replaces the document at that position of `documents`. */
bool ct_index_document(Database *database, int64_t position, ct_value document);
/* As ct_store's `search`. */
ct_value ct_search_words(Database *database, ct_value query, ct_value category, int64_t count);

#endif
