/* A store over a platform's own database, which keeps each conversation as one JSON text. */
#include "cantrip_stores.h"
#include "ext/agent/state/state.h"
#include "runtime/text.h"

typedef struct PlatformStore {
    ct_store interface;
    ct_platform platform;
    ct_run *run;
    bool is_locked;
} PlatformStore;

/* The text that the run's own transaction loaded last. A reply opens the state again after each
 * tool, and mostly finds the same text, which need not be parsed and kept again. */
typedef struct Loaded {
    ct_value text, state;
} Loaded;

static ct_value parse_state(ct_run *run, ct_text text) {
    ct_value state = ct_parse_json(run, "the state", text.bytes, text.length);
    if (!ct_failed(state) || run->failure.error.kind != CT_ERROR_DATA)
        return state;
    ct_recover(run);
    return ct_fail_as(run, CT_ERROR_DATA, "the stored text of the conversation '%s' is damaged: %s",
                      setup_of(run)->conversation, run->failure.message);
}

static ct_value state_of(ct_run *run, const ct_transaction *transaction, ct_text text) {
    static const char slot_key;
    if (!text.bytes)
        return ct_map(run);
    if (!is_own_transaction(run, transaction))
        return parse_state(run, text);
    Loaded *loaded = ct_slot(run, &slot_key, sizeof *loaded);
    if (!loaded)
        return failure();
    if (is_string(loaded->text) && size_of(loaded->text) == text.length &&
        memcmp(loaded->text.as.bytes, text.bytes, text.length) == 0)
        return loaded->state;
    ct_value state = parse_state(run, text);
    if (!run->failed)
        *loaded = (Loaded){ct_copy_string(run, text.bytes, text.length), state};
    ct_keep(run);
    return state;
}

static bool unlock(PlatformStore *store, ct_text text) {
    store->is_locked = false;
    return store->platform.unlock(store->run, store->platform.data, text);
}

static void end(ct_transaction *transaction) {
    PlatformStore *store = transaction->store->data;
    if (transaction->writes && store->is_locked)
        unlock(store, (ct_text){0});
}

static bool begin(ct_run *run, ct_transaction *transaction) {
    PlatformStore *store = transaction->store->data;
    if (!setup_of(run)->conversation)
        ct_fail(run, "a run with a store needs a conversation");
    if (setup_of(run)->project)
        ct_fail_setting(run, CT_ERROR_SETTING, "project",
                        "a store of the platform's own keeps each conversation apart, so it "
                        "cannot share the variables of a {setting}");
    ct_text text = {0};
    if (run->failed || !store->platform.load(run, store->platform.data, transaction->writes, &text))
        return false;
    store->is_locked |= transaction->writes;
    transaction->state = state_of(run, transaction, text);
    if (run->failed)
        end(transaction);
    return !run->failed;
}

static bool commit(ct_run *run, ct_transaction *transaction, const ct_delta *changes, size_t count,
                   ct_value after) {
    ct_value text = ct_to_json(run, after);
    return !run->failed && unlock(transaction->store->data, ct_text_of(text));
}

static void *hold_claim(ct_run *run, ct_store *interface, const char *claim) {
    PlatformStore *store = interface->data;
    return store->platform.keep_claim(run, store->platform.data, claim) ? store : NULL;
}

static void drop_claim(ct_store *interface, void *held) {
    PlatformStore *store = held;
    store->platform.keep_claim(store->run, store->platform.data, NULL);
}

ct_store *ct_platform_store_sized(ct_run *run, const ct_platform *platform, size_t size) {
    PlatformStore *store = allocate(run, sizeof *store);
    if (!store)
        return NULL;
    *store = (PlatformStore){.interface = {.begin = begin,
                                           .commit = commit,
                                           .end = end,
                                           .data = store,
                                           .size = sizeof(ct_store)},
                             .run = run};
    copy_sized(&store->platform, sizeof store->platform, platform, size);
    if (store->platform.keep_claim) {
        store->interface.hold_claim = hold_claim;
        store->interface.drop_claim = drop_claim;
    }
    return &store->interface;
}
