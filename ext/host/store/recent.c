/* Searching the documents that SQLite's store has not indexed. They get an index in memory. For
 * those of a store in memory, that store keeps it; for any others it lasts for the render. */
#include <stdlib.h>

#include "cantrip_stores.h"
#include "ext/host/store/search.h"
#include "ext/host/store/store.h"

static void open_index(ct_run *run, Database *database) {
    if (ct_database_open(run, database, ":memory:", SQLITE_OPEN_READWRITE, "the search index"))
        ct_run_sql(database, CREATE_WORDS "BEGIN");
}

/* Indexes the documents from position `*next` to below `end`. */
static void index_documents(Database *database, ct_value documents, int64_t *next, int64_t end) {
    for (; *next < end && !ct_has_failed(database->run); ++*next)
        ct_index_document(database, *next, ct_item(database->run, documents, ct_integer(*next)));
}

/* ---- The documents of a store in memory ---- */

typedef struct Kept {
    ct_document_index link;
    Database database;
    int64_t end; /* the position of the first document that is not indexed yet */
} Kept;

static void release_kept(ct_document_index *index) {
    ct_database_close(&((Kept *)index)->database);
    free(index);
}

/* An index with no more than `stored` documents: this one, or else a new one. NULL on failure. */
static Kept *reuse_or_open(ct_run *run, Kept *kept, int64_t stored) {
    if (kept && kept->end <= stored && !kept->database.is_inherited) {
        kept->database.run = run;
        return kept;
    }
    if (kept)
        release_kept(&kept->link);
    kept = calloc(1, sizeof *kept);
    if (!kept) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    kept->link.release = release_kept;
    open_index(run, &kept->database);
    return kept;
}

/* As `ct_search_store`, which knows nothing of this index. */
static ct_value search_stored(ct_run *run, ct_value documents, ct_value query, ct_value category,
                              int64_t count, ct_coverage *coverage) {
    ct_value hits = ct_search_store(run, query, category, count, coverage);
    ct_document_index *taken = NULL;
    int64_t stored = ct_take_document_index(run, &taken);
    Kept *kept = stored > 0 ? reuse_or_open(run, (Kept *)taken, stored) : NULL;
    if (!kept)
        return hits;
    coverage->count = stored;
    index_documents(&kept->database, documents, &kept->end, stored);
    if (!ct_has_failed(run))
        hits = ct_search_words(&kept->database, query, category, count);
    ct_end_rows(&kept->database);
    if (ct_has_failed(run))
        release_kept(&kept->link);
    else
        ct_keep_document_index(run, &kept->link);
    return hits;
}

/* ---- All other documents ---- */

typedef struct Recent {
    Database database;
    bool has_cleanup;  /* the run will close the database when it ends */
    uint64_t revision; /* of the list of documents; the index is rebuilt when that changes */
    int64_t end;       /* the position of the first document that is not indexed yet */
} Recent;

static void close_recent(void *recent) {
    ct_database_close(&((Recent *)recent)->database);
}

static Recent *open_recent(ct_run *run, ct_coverage coverage) {
    static const char key;
    Recent *recent = ct_slot(run, &key, sizeof *recent);
    if (!recent || (recent->database.handle && recent->revision == coverage.revision))
        return recent;
    if (!recent->has_cleanup && !(recent->has_cleanup = ct_defer(run, close_recent, recent)))
        return NULL;
    close_recent(recent);
    recent->revision = coverage.revision;
    recent->end = coverage.count;
    open_index(run, &recent->database);
    return recent;
}

ct_value ct_find_documents(ct_run *run, ct_value documents, ct_value query, ct_value category,
                           int64_t count) {
    ct_coverage coverage;
    ct_value hits = search_stored(run, documents, query, category, count, &coverage);
    int64_t total = ct_is_list(documents) ? ct_length(run, documents) : 0;
    Recent *recent =
        coverage.count < total && !ct_has_failed(run) ? open_recent(run, coverage) : NULL;
    if (!recent)
        return ct_has_failed(run) ? ct_bare(CT_FAILED) : hits;

    Database *database = &recent->database;
    index_documents(database, documents, &recent->end, total);
    /* Scores from two indexes cannot be compared, so the store's best hits are added to this index
     * and all are ranked together. */
    ct_items stored = ct_items_of(run, hits);
    for (size_t i = 0; i < stored.count && !ct_has_failed(run); i++) {
        ct_value position = ct_item(run, stored.values[i], ct_integer(0));
        ct_index_document(database, position.as.integer, ct_item(run, documents, position));
    }
    hits = ct_search_words(database, query, category, count);
    if (ct_has_failed(run))
        close_recent(recent);
    return hits;
}
