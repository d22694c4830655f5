/* What stands in for this folder in a build without SQLite's headers. */
#include "ext/host/library.h"
#include "ext/host/store/search.h"

static ct_value refuse(ct_run *run) {
    return ct_fail_unbuilt(run, "stores and search", "libsqlite3-dev");
}

ct_store *ct_store_attach(ct_run *run, const char *path) {
    return ct_store_open(run, path);
}

ct_store *ct_store_open(ct_run *run, const char *path) {
    refuse(run);
    return NULL;
}

void ct_store_close(ct_store *store) {
}

bool ct_store_backup(ct_run *run, ct_store *store, const char *path) {
    return !ct_failed(refuse(run));
}

ct_value ct_store_conversations(ct_run *run, ct_store *store) {
    return refuse(run);
}

bool ct_store_delete(ct_run *run, ct_store *store, const char *conversation) {
    return !ct_failed(refuse(run));
}

ct_value ct_find_documents(ct_run *run, ct_value documents, ct_value query, ct_value category,
                           int64_t count) {
    return refuse(run);
}
