/* Searching the documents that no store has indexed: those of a state in memory, and those that are
 * still pending. They get an index in memory, which lasts for the render. */
#include "ext/host/store/search.h"
#include "ext/host/store/store.h"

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
    if (ct_database_open(run, &recent->database, ":memory:", SQLITE_OPEN_READWRITE,
                         "the search index"))
        ct_run_sql(&recent->database, CREATE_WORDS "BEGIN");
    return recent;
}

ct_value ct_find_documents(ct_run *run, ct_value documents, ct_value query, ct_value category,
                           int64_t count) {
    ct_coverage coverage;
    ct_value hits = ct_search_store(run, query, category, count, &coverage);
    int64_t total = ct_is_list(documents) ? ct_length(run, documents) : 0;
    Recent *recent =
        coverage.count < total && !ct_has_failed(run) ? open_recent(run, coverage) : NULL;
    if (!recent)
        return ct_has_failed(run) ? ct_bare(CT_FAILED) : hits;

    Database *database = &recent->database;
    for (; recent->end < total && !ct_has_failed(run); recent->end++)
        ct_index_document(database, recent->end, ct_item(run, documents, ct_integer(recent->end)));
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
