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
    bool is_reusable;           /* it has the store's own file, with locks */
    bool can_write;             /* the file is in write-ahead mode, and has today's format */
    int64_t roots[SCOPE_COUNT]; /* the entry of each scope, or NO_ENTRY */
    ct_value repeated;          /* while it commits: see write.c */
    struct Connection *next;    /* among those that are idle */
} Connection;

#define CONVERSATION_PREFIX "conversation:"

/* ---- store.c ---- */

/* What a connection is for. Only the first ever makes, upgrades or writes the store's file. */
typedef enum Purpose {
    TO_WRITE,
    TO_READ,    /* in today's format; a file that is not there reads as an empty store */
    TO_INSPECT, /* in the format that it has; the file must be there */
} Purpose;

/* An idle connection, or a new one; NULL on failure. */
Connection *ct_take_connection(ct_run *run, ct_store *interface, Purpose purpose);
/* Ends its transaction, if it has one, and gives it back. */
void ct_return_connection(ct_store *interface, Connection *connection);
/* The absolute path of its file, and whether that exists. */
const char *ct_store_path(const ct_store *interface);
bool ct_store_exists(const ct_store *interface);

/* ---- claims.c: the functions of ct_store for claims ---- */

void *ct_hold_claim_file(ct_run *run, ct_store *store, const char *claim);
void ct_drop_claim_file(ct_store *store, void *held);
bool ct_is_claim_file_held(ct_run *run, ct_store *store, const char *claim);

/* ---- schema.c ---- */

/* Opens a store's file, and changes nothing in it. Anything else is refused. `path` is absolute,
 * and must outlive the database, which the caller closes whatever this gives. Only `to_write` makes
 * a file that is missing. */
bool ct_open_store_file(ct_run *run, Database *database, const char *path, const char *name,
                        bool to_write);
/* The format's version: 0 for an empty file, -1 on failure. */
int64_t ct_store_version(Database *database);
bool ct_is_latest_version(int64_t version);
/* Makes or upgrades the tables of an open file, so that it can be written. */
bool ct_prepare_store_file(Database *database);
/* Opens a temporary database in today's format, with all that `source` holds. That may be NULL. */
bool ct_open_upgraded_copy(ct_run *run, Database *copy, Database *source, const char *name);

/* ---- upkeep.c ---- */

/* Completes a `ct_store_delete` that a reader held up, if there was one and it now can. */
void ct_finish_erasing(Database *database);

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
