/* The store in memory.
 *
 * A commit makes a new version of the state, which shares what it did not change with the last one.
 * A reader keeps the version that it began with, and so it never waits for a writer. A version goes
 * when the last run or store that uses it does. */
#include <sched.h>
#include <unistd.h>

#include "cantrip_stores.h"
#include "ext/agent/state/state.h"
#include "ext/agent/state/stores/tree.h"

typedef struct Version {
    atomic_uint users;
    ct_allocator allocator;
    ct_value state;
    ct_value index; /* for each list of records, and each term, the positions that have the term */
    uint64_t edition; /* it grows when the documents change, other than by gaining one */
} Version;

/* It holds the id of the process that has taken it, or 0. The child of a fork has none of the other
 * threads, so it may take a lock that has its parent's id. That is safe, since all that is changed
 * under a lock here becomes visible by the store of one pointer. */
typedef atomic_int Lock;

/* A run that has claimed its id, and has not ended. It lies in that run's memory. */
typedef struct Claimant {
    struct Claimant *next;
    const char *claim;
    int process;
} Claimant;

typedef struct MemoryStore {
    ct_store interface;
    Lock writer;  /* held for a whole writing transaction */
    Lock pointer; /* held for a moment, to use the fields below */
    _Atomic(Version *) newest;
    _Atomic(Claimant *) claimants;
    _Atomic(ct_document_index *) idle_indexes;
} MemoryStore;

/* ---- Locks ---- */

static bool try_lock(Lock *lock, int process) {
    int holder = atomic_load(lock);
    return holder != process && atomic_compare_exchange_strong(lock, &holder, process);
}

static void unlock(Lock *lock) {
    atomic_store(lock, 0);
}

static void lock_pointers(MemoryStore *store) {
    for (int process = getpid(); !try_lock(&store->pointer, process);)
        sched_yield();
}

/* Most writers are done within microseconds, so it sleeps only after a number of tries. */
static bool lock_for_writing(ct_run *run, MemoryStore *store) {
    const unsigned quick_tries = 100;
    int process = getpid();
    for (unsigned tries = 0; !try_lock(&store->writer, process); tries++) {
        if (tries < quick_tries)
            sched_yield();
        else if (!ct_pause(run, 1))
            return false;
    }
    return true;
}

/* ---- Versions ---- */

static Version *share_version(Version *version) {
    atomic_fetch_add(&version->users, 1);
    return version;
}

static Version *share_newest(MemoryStore *store) {
    lock_pointers(store);
    Version *version = share_version(store->newest);
    unlock(&store->pointer);
    return version;
}

static void release_version(void *data) {
    Version *version = data;
    if (atomic_fetch_sub(&version->users, 1) > 1)
        return;
    ct_allocator allocator = version->allocator;
    ct_tree_release(&allocator, version->state);
    ct_tree_release(&allocator, version->index);
    heap_free(&allocator, version);
}

static Version *copy_version(ct_run *run, const Version *old) {
    Version *version = heap_resize(&old->allocator, NULL, sizeof *version);
    if (!version) {
        ct_fail_memory(run);
        return NULL;
    }
    *version = (Version){.users = 1,
                         .allocator = old->allocator,
                         .state = ct_tree_share(old->state),
                         .index = ct_tree_share(old->index),
                         .edition = old->edition};
    return version;
}

/* The strings that a run reads are not copied, so it keeps their version for as long as it keeps
 * its values. A transaction beside the run's own copies what it needs before it ends. */
static bool keep_for_run(ct_run *run, const ct_transaction *transaction, Version *version) {
    Effects *effects = agent_of(run)->effects;
    if (!is_own_transaction(run, transaction) || effects->version == version)
        return true;
    if (!ct_defer(run, release_version, share_version(version)))
        return false;
    effects->version = version;
    return true;
}

/* ---- The index ---- */

static void change_index(TreeWriter *writer, Version *version, ct_delta change) {
    ct_tree_change(writer, &version->index, &change);
}

static void index_record(TreeWriter *writer, Version *version, ct_value name, int64_t position) {
    ct_value record = ct_tree_get(ct_tree_get(version->state, name), ct_integer(position));
    ct_items terms = ct_items_of(writer->run, ct_terms_of(writer->run, name, record));
    for (size_t i = 0; i < terms.count; i++)
        change_index(writer, version,
                     (ct_delta){CT_APPEND, KEYS(name, terms.values[i]), ct_integer(position)});
}

static void unindex_last_record(TreeWriter *writer, Version *version, ct_value name) {
    ct_value records = ct_tree_get(version->state, name);
    ct_value record = ct_tree_get(records, ct_integer(ct_tree_count(records) - 1));
    ct_items terms = ct_items_of(writer->run, ct_terms_of(writer->run, name, record));
    for (size_t i = 0; i < terms.count; i++) {
        ct_value term = terms.values[i];
        int64_t count = ct_tree_count(ct_tree_get(ct_tree_get(version->index, name), term));
        ct_items path = count > 1 ? KEYS(name, term, ct_integer(count - 1)) : KEYS(name, term);
        change_index(writer, version, (ct_delta){CT_REMOVE, path, ct_undefined()});
    }
}

/* A record that replaces another has the same id, and so it needs no change to the index. */
static void change_version(TreeWriter *writer, Version *version, const ct_delta *change) {
    ct_value name = change->path.values[0];
    bool has_records = ct_holds_records(name), is_whole = change->path.count == 1;
    if (string_is(name, "documents") && !(is_whole && change->operation == CT_APPEND))
        version->edition++;
    if (has_records && !is_whole && change->operation == CT_REMOVE)
        unindex_last_record(writer, version, name);
    if (!ct_tree_change(writer, &version->state, change) || !has_records || !is_whole)
        return;
    int64_t count = ct_tree_count(ct_tree_get(version->state, name)), first = count - 1;
    if (change->operation != CT_APPEND) {
        change_index(writer, version, (ct_delta){CT_REMOVE, KEYS(name), ct_undefined()});
        first = 0;
    }
    for (int64_t position = first; position < count && !writer->run->failed; position++)
        index_record(writer, version, name, position);
}

static ct_value find(ct_run *run, ct_transaction *transaction, ct_value list, ct_value term) {
    const Version *version = transaction->data;
    ct_value positions = ct_tree_get(ct_tree_get(version->index, list), term);
    return is_undefined(positions) ? ct_list(run) : positions;
}

/* ---- Transactions ---- */

static void end(ct_transaction *transaction) {
    MemoryStore *store = transaction->store->data;
    if (transaction->writes)
        unlock(&store->writer);
    release_version(transaction->data);
}

static bool begin(ct_run *run, ct_transaction *transaction) {
    MemoryStore *store = transaction->store->data;
    if (transaction->writes && !lock_for_writing(run, store))
        return false;
    Version *version = share_newest(store);
    transaction->data = version;
    transaction->state = is_none(version->state) ? ct_map(run) : version->state;
    if (!run->failed && keep_for_run(run, transaction, version))
        return true;
    end(transaction);
    return false;
}

static bool commit(ct_run *run, ct_transaction *transaction, const ct_delta *changes, size_t count,
                   ct_value after) {
    MemoryStore *store = transaction->store->data;
    Version *version = copy_version(run, transaction->data);
    if (!version)
        return false;
    TreeWriter writer = {.run = run, .allocator = &version->allocator};
    for (size_t i = 0; i < count && !run->failed; i++)
        change_version(&writer, version, &changes[i]);
    ct_tree_close_writer(&writer);
    if (run->failed || !keep_for_run(run, transaction, version)) {
        release_version(version);
        return false;
    }
    lock_pointers(store);
    Version *replaced = atomic_exchange(&store->newest, version);
    unlock(&store->pointer);
    release_version(replaced);
    return true;
}

/* ---- Claims ---- */

static void *hold_claim(ct_run *run, ct_store *interface, const char *claim) {
    MemoryStore *store = interface->data;
    Claimant *claimant = allocate(run, sizeof *claimant);
    if (!claimant)
        return NULL;
    lock_pointers(store);
    *claimant = (Claimant){store->claimants, claim, getpid()};
    store->claimants = claimant;
    unlock(&store->pointer);
    return claimant;
}

static void drop_claim(ct_store *interface, void *held) {
    MemoryStore *store = interface->data;
    const Claimant *dropped = held;
    lock_pointers(store);
    if (store->claimants == dropped)
        store->claimants = dropped->next;
    for (Claimant *claimant = store->claimants; claimant; claimant = claimant->next)
        if (claimant->next == dropped)
            claimant->next = dropped->next;
    unlock(&store->pointer);
}

/* To the child of a fork, the runs of its parent's threads have died. */
static bool is_claim_held(ct_run *run, ct_store *interface, const char *claim) {
    MemoryStore *store = interface->data;
    lock_pointers(store);
    const Claimant *claimant = store->claimants;
    while (claimant && strcmp(claimant->claim, claim) != 0)
        claimant = claimant->next;
    bool is_held = claimant && claimant->process == getpid();
    unlock(&store->pointer);
    return is_held;
}

/* ---- Search indexes ---- */

static ct_document_index *take_idle_index(MemoryStore *store) {
    lock_pointers(store);
    ct_document_index *index = store->idle_indexes;
    if (index)
        store->idle_indexes = index->next;
    unlock(&store->pointer);
    return index;
}

int64_t ct_take_document_index(ct_run *run, ct_document_index **index) {
    const ct_store *interface = setup_of(run)->store;
    int64_t count = interface && interface->begin == begin ? ct_count_stored_documents(run) : 0;
    if (count == 0)
        return 0;
    const Version *version = agent_of(run)->effects->transaction.data;
    while ((*index = take_idle_index(interface->data)) && (*index)->edition != version->edition)
        (*index)->release(*index);
    return count;
}

void ct_keep_document_index(ct_run *run, ct_document_index *index) {
    MemoryStore *store = setup_of(run)->store->data;
    const Version *version = agent_of(run)->effects->transaction.data;
    index->edition = version->edition;
    lock_pointers(store);
    index->next = store->idle_indexes;
    store->idle_indexes = index;
    unlock(&store->pointer);
}

/* ---- Stores ---- */

/* It takes over one use of the version, which is NULL after a failure. */
static ct_store *new_store(ct_run *run, Version *version) {
    if (!version)
        return NULL;
    MemoryStore *store = heap_resize(&version->allocator, NULL, sizeof *store);
    if (!store) {
        release_version(version);
        ct_fail_memory(run);
        return NULL;
    }
    *store = (MemoryStore){.interface = {.begin = begin,
                                         .commit = commit,
                                         .end = end,
                                         .find = find,
                                         .data = store,
                                         .size = sizeof(ct_store),
                                         .hold_claim = hold_claim,
                                         .drop_claim = drop_claim,
                                         .is_claim_held = is_claim_held},
                           .newest = version};
    return &store->interface;
}

static void fill_version(ct_run *run, Version *version, ct_text saved) {
    ct_value state = ct_parse_json(run, "the saved state", saved.bytes, saved.length);
    if (!ct_failed(state) && !ct_is_mapping(state))
        ct_fail_shape(run, (ct_items){0}, "a mapping", state);
    ct_entries entries = run->failed ? (ct_entries){0} : ct_entries_of(run, state);
    TreeWriter writer = {.run = run, .allocator = &version->allocator};
    for (size_t i = 0; i < entries.count && !run->failed; i++)
        change_version(&writer, version,
                       &(ct_delta){CT_SET, KEYS(entries.values[i].key), entries.values[i].value});
    ct_tree_close_writer(&writer);
}

ct_store *ct_memory_store_new(ct_run *run, ct_text saved) {
    const Version empty = {.allocator = run->allocator, .state = ct_none(), .index = ct_none()};
    Version *version = copy_version(run, &empty);
    if (version && saved.bytes)
        fill_version(run, version, saved);
    if (!version || !run->failed)
        return new_store(run, version);
    release_version(version);
    return NULL;
}

ct_value ct_memory_store_save(ct_run *run, ct_store *store) {
    Version *version = share_newest(store->data);
    ct_value text = is_none(version->state) ? LITERAL("{}") : ct_to_json(run, version->state);
    release_version(version);
    return text;
}

ct_store *ct_memory_store_after(ct_run *run) {
    const Effects *effects = agent_of(run)->effects;
    if (effects && effects->version)
        return new_store(run, share_version(effects->version));
    ct_fail(run, "this run has not used a store in memory");
    return NULL;
}

void ct_memory_store_free(ct_store *interface) {
    if (!interface)
        return;
    MemoryStore *store = interface->data;
    for (ct_document_index *index; (index = take_idle_index(store));)
        index->release(index);
    Version *version = store->newest;
    heap_free(&version->allocator, store);
    release_version(version);
}
