/* Claims, which keep two runs with one id from both doing what cannot be undone.
 *
 * Before a run starts its first program, request or tool, it commits a record to `$claims`. The
 * commit of its result removes that again. A second run that finds the record waits while the first
 * one lives. If the first one has ended and the record is still there, nobody knows how far it got.
 *
 * Most stores can tell whether a run lives. With any other, a run shows it by renewing its record.
 */
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "cantrip_front.h"
#include "cantrip_stores.h"
#include "ext/agent/state/state.h"
#include "runtime/hash.h"

enum {
    /* A run that has not renewed its claim for this long is taken for dead. */
    SILENCE_MILLISECONDS = 4 * CT_RENEWAL_MILLISECONDS,
    /* The pauses of a wait double, from 1 ms up to this. */
    LONGEST_PAUSE_MILLISECONDS = 128,
};

/* ---- Waiting ---- */

static int64_t monotonic_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool ct_pause(ct_run *run, unsigned milliseconds) {
#if defined(__wasm__) && !defined(__wasm_atomics__)
    ct_fail_as(run, CT_ERROR_STORE,
               "another run is in progress, and this one has no way to wait for it");
#else
    nanosleep(&(struct timespec){.tv_nsec = (long)milliseconds * 1000000}, NULL);
#endif
    return ct_may_continue(run);
}

/* ---- Finding another run's claim ---- */

/* A prompt and its reply may share an id, so the key also has the kind of run. */
static ct_value claim_key(ct_run *run) {
    return ct_format(run, "%s:%s", agent_of(run)->kind, setup_of(run)->run_id);
}

static ct_value read_claim(ct_run *run, const Draft *draft) {
    return ct_draft_read(run, draft, KEYS(CLAIMS_KEY, claim_key(run)));
}

bool ct_is_claimed_by_other(ct_run *run, const Draft *draft) {
    if (!setup_of(run)->run_id || setup_of(run)->dry_run || agent_of(run)->effects->claim.is_made)
        return false;
    return is_given(read_claim(run, draft));
}

static bool seems_alive(ct_run *run, ct_wait *wait, ct_value claim) {
    ct_store *store = setup_of(run)->store;
    if (STORE_FUNCTION(store, is_claim_held)) {
        const char *name = ct_to_cstring(run, ct_string_at(run, claim, "name"));
        return name && store->is_claim_held(run, store, name);
    }
    int64_t record = ct_state_fingerprint(run, claim), now = monotonic_nanoseconds();
    if (record != wait->record)
        *wait = (ct_wait){.record = record, .since = now};
    return (now - wait->since) / 1000000 < SILENCE_MILLISECONDS;
}

/* Gives whether the claim is still there. A run that seems dead may have committed just after its
 * claim was read, so only the next look decides. */
static bool look_at_claim(ct_run *run, ct_wait *wait) {
    ct_transaction transaction;
    Draft draft = {0};
    ct_value claim = ct_undefined();
    if (ct_begin_transaction(run, &transaction, &draft, false))
        claim = read_claim(run, &draft);
    if (is_given(claim) && wait->has_died)
        ct_fail_as(run, CT_ERROR_STORE,
                   "the outcome of the run '%s' is unknown: it started something that cannot be "
                   "undone, and then ended without a result. Nothing was run again; find out what "
                   "it did, and go on with a new id",
                   setup_of(run)->run_id);
    else if (is_given(claim))
        wait->has_died = !seems_alive(run, wait, claim);
    ct_end_transaction(&transaction);
    return is_given(claim) && !run->failed;
}

void ct_set_wait(ct_run *run, ct_wait *wait) {
    agent_of(run)->wait = wait;
    if (wait)
        wait->milliseconds = 0;
}

/* For a run that may not block. */
static bool look_once(ct_run *run, ct_wait *wait) {
    if (look_at_claim(run, wait)) {
        wait->milliseconds = LONGEST_PAUSE_MILLISECONDS;
        ct_fail_as(run, CT_ERROR_CANCELLED, "another run with the id '%s' is in progress",
                   setup_of(run)->run_id);
    }
    return !run->failed;
}

bool ct_await_claim(ct_run *run) {
    if (agent_of(run)->wait)
        return look_once(run, agent_of(run)->wait);
    ct_wait wait = {0};
    size_t position = arena_position(&run->arena);
    uint64_t step_limit = run->limits.steps, steps = run->steps;
    run->limits.steps = INT64_MAX;
    for (unsigned pause = 1; look_at_claim(run, &wait) && ct_pause(run, pause);) {
        /* However long the wait is, it takes none of the run's memory or steps. */
        ct_arena_rewind(run, position);
        if (pause < LONGEST_PAUSE_MILLISECONDS)
            pause *= 2;
    }
    run->limits.steps = step_limit;
    run->steps = steps;
    return !run->failed;
}

/* ---- Making one ---- */

/* Children of one fork have the same random numbers, so the process and the time go in too. */
ct_value ct_unique_name(ct_run *run) {
    int64_t salt[] = {getpid(), monotonic_nanoseconds()};
    uint64_t number = hash_bytes(salt, sizeof salt, (uintptr_t)run ^ run->seed);
    return ct_format(run, "%016" PRIx64, number);
}

static void write_claim(ct_run *run, Draft *draft, Claim *claim) {
    ct_store *store = setup_of(run)->store;
    const char *name = ct_to_cstring(run, ct_unique_name(run));
    if (name && STORE_FUNCTION(store, hold_claim) && !claim->held) {
        claim->held = store->hold_claim(run, store, name);
        if (!claim->held)
            ct_fail_as(run, CT_ERROR_STORE, "the run's id could not be claimed");
    }
    if (run->failed)
        return;
    ct_value record = RECORD(run, "name", ct_cstring(run, name), "renewals", ct_integer(0));
    ct_apply(run, draft, (ct_delta){CT_SET, KEYS(CLAIMS_KEY, claim_key(run)), record},
             ct_undefined());
    claim->is_made = ct_commit_draft(run, draft);
}

/* It has a transaction of its own, since a template's values may still point into the run's. */
static void claim_id(ct_run *run, Effects *effects) {
    bool must_wait = false;
    do {
        ct_transaction transaction;
        Draft draft = {0};
        must_wait = false;
        if (ct_begin_transaction(run, &transaction, &draft, true) &&
            !ct_find_earlier_result(run, &draft)) {
            must_wait = ct_is_claimed_by_other(run, &draft);
            if (!must_wait)
                write_claim(run, &draft, &effects->claim);
        }
        ct_end_transaction(&transaction);
    } while (must_wait && ct_await_claim(run));
    ct_keep(run);
    if (!effects->claim.is_made)
        ct_drop_claim(run);
    /* This failure only ends the work. The run then gives the other one's result. */
    effects->is_overtaken = ct_is_retry(run) && !run->failed;
    if (effects->is_overtaken)
        ct_fail_as(run, CT_ERROR_CANCELLED, "another run with this id has committed");
}

bool ct_begin_irreversible(ct_run *run, ct_value name) {
    const ct_setup *setup = setup_of(run);
    if (!setup->store || setup->dry_run)
        return ct_may_continue(run);
    Effects *effects = ct_may_continue(run) ? ct_effects(run) : NULL;
    if (!effects)
        return false;
    if (setup->run_id && !effects->claim.is_made)
        claim_id(run, effects);
    if (run->failed)
        return false;
    effects->is_unrepeatable = true;
    ct_keep(run);
    return is_undefined(name) || PUSH(run, effects->irreversible, name);
}

/* ---- Ending one ---- */

void ct_remove_claim(ct_run *run, Draft *draft) {
    if (agent_of(run)->effects->claim.is_made)
        ct_apply(run, draft,
                 (ct_delta){CT_REMOVE, KEYS(CLAIMS_KEY, claim_key(run)), ct_undefined()},
                 ct_undefined());
}

void ct_drop_claim(ct_run *run) {
    Claim *claim = &agent_of(run)->effects->claim;
    ct_store *store = setup_of(run)->store;
    if (claim->held)
        store->drop_claim(store, claim->held);
    claim->held = NULL;
}

void ct_recover_if_overtaken(ct_run *run) {
    Effects *effects = agent_of(run)->effects;
    if (effects && effects->is_overtaken) {
        effects->is_overtaken = false;
        ct_recover(run);
    }
}

/* ---- Renewing one ---- */

static void renew(ct_run *run, void *name) {
    ct_value stored = ct_state_part(run, CLAIMS_KEY);
    ct_entries claims = ct_is_mapping(stored) ? ct_entries_of(run, stored) : (ct_entries){0};
    for (size_t i = 0; i < claims.count; i++) {
        ct_entry claim = claims.values[i];
        if (string_is(ct_get(run, claim.value, "name"), name))
            ct_change_path(run, CT_SET, ct_integer(ct_integer_at(run, claim.value, "renewals") + 1),
                           KEYS(CLAIMS_KEY, claim.key, LITERAL("renewals")));
    }
}

static ct_value start_renewing(ct_run *run, void *name) {
    return ct_perform(run, renew, name) ? ct_written() : failure();
}

bool ct_renew_claim(ct_run *run, const char *claim) {
    return ct_transact(run, start_renewing, (void *)claim);
}
