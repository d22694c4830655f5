/* Private runs, for work that must outlive the caller's values or that cannot share its render. */
#ifndef CT_CHAT_RUNS_H
#define CT_CHAT_RUNS_H

#include "runtime/json.h"
#include "runtime/text.h"

/* A new run with the same engine, limits and clock. NULL, with `run` failed, without memory. */
static inline ct_run *ct_run_like(ct_run *run) {
    ct_run *like = ct_run_new(run->engine);
    if (!like) {
        ct_fail_memory(run);
        return NULL;
    }
    like->limits = run->limits;
    like->now = run->now;
    like->now_is_fixed = run->now_is_fixed;
    return like;
}

/* Fails a run with the last error of another. */
static inline void ct_fail_like(ct_run *run, const ct_run *other) {
    if (!run->failed)
        ct_fail_as(run, other->failure.error.kind, "%s", other->failure.message);
}

/* A copy for `target` of a value that JSON can hold. */
static inline ct_value ct_copy_between(ct_run *source, ct_run *target, ct_value value) {
    if (is_string(value))
        return ct_copy_string(target, value.as.bytes, size_of(value));
    if (ct_type_of(value) <= CT_FLOAT)
        return value;
    ct_value json = ct_to_json(source, value);
    return ct_failed(json) ? ct_none() : ct_read_json(target, ct_text_of(json), &(size_t){0});
}

#endif
