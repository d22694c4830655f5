/* Stores: the one in memory, and the text that JavaScript fetches from the platform's database.
 *
 * That database is asynchronous, and the module cannot wait for it. So JavaScript takes the lock
 * and puts the text into the session first, and saves what the run has left there afterwards. */
#include <stdlib.h>

#include "bindings/js/module/module.h"

/* ---- In memory ---- */

/* The argument is what `save_memory` gave, or undefined. */
OPERATION(new_memory) {
    return js_handle(
        ct_memory_store_new(run, ct_is_string(args[0]) ? ct_text_of(args[0]) : (ct_text){0}));
}

OPERATION(save_memory) {
    return ct_memory_store_save(run, js_pointer(args[0]));
}

EXPORT(free_memory) void js_free_memory(ct_store *store) {
    ct_memory_store_free(store);
}

/* ---- The platform's own ---- */

static bool replace_text(ct_run *run, Stored *stored, ct_text text) {
    char *copy = text.bytes ? malloc(text.length + 1) : NULL;
    if (text.bytes && !copy)
        return !ct_failed(ct_fail_as(run, CT_ERROR_MEMORY, "out of memory"));
    if (copy)
        memcpy(copy, text.bytes, text.length);
    free(stored->bytes);
    stored->bytes = copy;
    stored->length = text.length;
    return true;
}

static bool load(ct_run *run, void *data, bool locks, ct_text *text) {
    const Stored *stored = data;
    *text = (ct_text){stored->bytes, stored->length};
    return true;
}

static bool unlock(ct_run *run, void *data, ct_text text) {
    Stored *stored = data;
    if (!text.bytes)
        return true;
    if (!replace_text(run, stored, text))
        return false;
    stored->is_changed = true;
    return true;
}

static bool keep_claim(ct_run *run, void *data, const char *claim) {
    Stored *stored = data;
    strncpy(stored->claim, claim ? claim : "", sizeof stored->claim - 1);
    return true;
}

ct_store *js_platform_store(Session *session) {
    ct_platform platform = {load, unlock, keep_claim, &session->stored};
    return ct_platform_store(session->run, &platform);
}

/* The first argument of these is another session, whose run may be in progress or have failed. */

OPERATION(set_stored) {
    Stored *stored = &((Session *)js_pointer(args[0]))->stored;
    stored->is_changed = false;
    return js_outcome(
        replace_text(run, stored, ct_is_string(args[1]) ? ct_text_of(args[1]) : (ct_text){0}));
}

/* Undefined if nothing has changed. */
OPERATION(changed_text) {
    const Stored *stored = &((Session *)js_pointer(args[0]))->stored;
    return stored->is_changed ? ct_borrow(stored->bytes, stored->length, false) : ct_undefined();
}

/* The run's claim on its id; "" if it has none. */
OPERATION(claim_of) {
    const Session *other = js_pointer(args[0]);
    return other ? ct_borrow_cstring(other->stored.claim) : ct_undefined();
}

EXPORT(renewal_milliseconds) int js_renewal_milliseconds(void) {
    return CT_RENEWAL_MILLISECONDS;
}

OPERATION(renew_claim) {
    const char *claim = ct_to_cstring(run, args[0]);
    return js_outcome(claim && ct_renew_claim(run, claim));
}
