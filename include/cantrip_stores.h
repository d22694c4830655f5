/* The stores that libcantrip has itself, and the operations on a conversation's history.
 *
 * cantrip_agent.h has the interface that every store serves, and cantrip_host.h has SQLite's. */
#ifndef CANTRIP_STORES_H
#define CANTRIP_STORES_H

#include "cantrip_agent.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A store in memory ---- */

/* Makes a store for one conversation; NULL on failure. It is empty if `saved` has NULL bytes.
 * Threads may share it, and the child of a `fork` gets a copy that works whatever those threads
 * were doing. It uses the engine's allocator, but needs neither the engine nor the run afterwards.
 */
CT_API ct_store *ct_memory_store_new(ct_run *run, ct_text saved);
/* All that such a store holds, run ids included, as a string for `saved`. A ct_platform keeps the
 * same text. */
CT_API ct_value ct_memory_store_save(ct_run *run, ct_store *store);
/* For a run that has used such a store: a new one, with the state as the run left it. That takes
 * constant time, since the two share all that neither has changed. NULL on failure. */
CT_API ct_store *ct_memory_store_after(ct_run *run);
/* Call it when no run is in progress on the store. It takes NULL too. */
CT_API void ct_memory_store_free(ct_store *store);

/* A run of its own, which makes the state equal to `state` and forgets its run ids and what could
 * be undone. If `origin` is not undefined, `state` is an edited copy of that export. Only the edits
 * are then made, so that what other runs have committed since the export stays. */
CT_API bool ct_replace_state(ct_run *run, ct_value state, ct_value origin);

/* The start of a struct that holds a search index. A store in memory keeps it between runs, so that
 * its documents are indexed once. Its maker sets `release`, and the store sets the rest. */
typedef struct ct_document_index {
    void (*release)(struct ct_document_index *index);
    struct ct_document_index *next;
    uint64_t edition;
} ct_document_index;

/* How many of the run's documents are those of its store in memory: 0 if it has no such store, or
 * has replaced one of them. Unless that is 0, `*index` is NULL or an index that the store has kept.
 * Since then, documents have only been added. No other run has that index until it is given back.
 */
CT_API int64_t ct_take_document_index(ct_run *run, ct_document_index **index);
/* Gives the run's store that index, or a new one, for the documents that the run sees there. */
CT_API void ct_keep_document_index(ct_run *run, ct_document_index *index);

/* ---- A store in the platform's own database ---- */

/* What a platform does to keep the run's conversation, as one JSON text that it need not read. Each
 * function gets `data`. One that gives false should fail the run first, to say why.
 *
 * No run holds the lock while it renders, streams or calls a tool. A host whose database is
 * asynchronous suspends the run inside these functions, as it does inside a tool. If it cannot, it
 * takes the lock and fetches the text before the call that ends the run. Its `save` then only
 * starts the write, which it awaits before it starts a tool and before it reports the result. */
typedef struct ct_platform {
    /* Gives the text that was last saved, or NULL bytes if there is none. The bytes must last until
     * the next of these calls. With `locks`, it first takes the conversation's lock. */
    bool (*load)(ct_run *run, void *data, bool locks, ct_text *text);
    /* Follows each `load` that took the lock. It saves `text`, unless that has NULL bytes, and
     * gives the lock back. The run may have failed. */
    bool (*unlock)(ct_run *run, void *data, ct_text text);
    /* Told when the run has claimed its id, and with a NULL `claim` when it is done with it.
     * Meanwhile the platform calls `ct_renew_claim` every CT_RENEWAL_MILLISECONDS. If this is NULL,
     * a second run with that id gives up waiting for one that takes longer than a few of those. */
    bool (*keep_claim)(ct_run *run, void *data, const char *claim);
    void *data;
} ct_platform;

enum {
    CT_RENEWAL_MILLISECONDS = 1500
};

/* A store for this run alone, until it is reset; NULL on failure. `platform` is copied. All parts
 * of the state are in the conversation's text, so the run cannot have a `project`. */
CT_API ct_store *ct_platform_store_sized(ct_run *run, const ct_platform *platform, size_t size);
static inline ct_store *ct_platform_store(ct_run *run, const ct_platform *platform) {
    return ct_platform_store_sized(run, platform, sizeof *platform);
}
/* A run of its own, on the same conversation, which shows that the run with this claim lives. */
CT_API bool ct_renew_claim(ct_run *run, const char *claim);

/* ---- A conversation's history: each of these is a run of its own, on any store ---- */

/* Takes back the latest reply and the results that were handed back to it, or the whole latest
 * turn. A `kept` event reports each thing that stays, with `what`, `name` and `message`. */
CT_API bool ct_undo(ct_run *run, bool whole_turn);
/* Replaces the first `before` messages of the transcript by a user's message with the summary. A
 * call stays, with its results, if it is open or if one of them is not among those messages. */
CT_API bool ct_compact(ct_run *run, ct_value summary, int64_t before);

#ifdef __cplusplus
}
#endif

#endif
