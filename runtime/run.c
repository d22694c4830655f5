#include "runtime/run.h"

#include <time.h>

#include "runtime/extension.h"
#include "runtime/hash.h"
#include "runtime/output.h"

enum {
    MEBIBYTE = 1 << 20,
    /* Small enough that a cancel is seen within a millisecond. */
    FUEL_RATION = 1 << 16,
};

static const ct_limits default_limits = {
    .source = 16ULL * MEBIBYTE,
    .reply = 64ULL * MEBIBYTE,
    .data = 256ULL * MEBIBYTE,
    .file = 64ULL * MEBIBYTE,
    .nesting = 200,
    .depth = 200,
    .steps = 200000000,
    .memory = 1024ULL * MEBIBYTE,
    .programs = 32,
    .seconds = 60,
};

ct_run *ct_run_open(const ct_allocator *allocator, uint64_t seed) {
    ct_run *run = heap_resize(allocator, NULL, sizeof *run);
    if (!run)
        return NULL;
    memset(run, 0, offsetof(ct_run, failure.message));
    run->failure.message[0] = run->failure.name[0] = run->failure.details[0] = '\0';
    run->allocator = *allocator;
    run->limits = default_limits;
    run->options.dialect = CT_DIALECT_JINJA;
    run->seed = seed;
    run->random = hash_bytes(&run, sizeof(ct_run *), seed + (uint64_t)time(NULL));
    if (ct_arena_open(run) && ct_output_reserve(run, 1))
        return run;
    ct_run_close(run);
    return NULL;
}

static void release_deferred(ct_run *run, size_t kept) {
    while (run->deferred.count > kept) {
        Deferred deferred = run->deferred.items[--run->deferred.count];
        deferred.release(deferred.resource);
    }
}

void ct_run_close(ct_run *run) {
    ct_allocator allocator = run->allocator;
    release_deferred(run, 0);
    ct_arena_close(run);
    heap_free(&allocator, run->deferred.items);
    heap_free(&allocator, run->marked.items);
    heap_free(&allocator, run->extension);
    heap_free(&allocator, run->output.start);
    heap_free(&allocator, run->output.retired);
    heap_free(&allocator, run->output.ranges.items);
    heap_free(&allocator, run);
}

/* A run keeps its memory for the next render, but not that of a huge one. */
NEVER_INLINE void trim(ct_run *run) {
    const size_t kept = (size_t)16 * MEBIBYTE;
    Output *output = &run->output;
    /* The chunks that are still in use may be spare the next time. */
    run->has_grown = run->arena.chunk->base + run->arena.chunk->capacity > kept;
    /* Above large data, even a small render needs a chunk of that size. */
    ct_arena_trim(run, kept + arena_position(&run->arena));
    char *smaller = (size_t)(output->end - output->start) > 2 * kept
                        ? heap_resize(&run->allocator, output->start, kept)
                        : NULL;
    if (smaller) {
        heap_free(&run->allocator, output->retired);
        heap_free(&run->allocator, output->ranges.items);
        *output = (Output){.start = smaller, .top = smaller, .end = smaller + kept - OUTPUT_SLACK};
    }
}

void ct_run_reset(ct_run *run) {
    release_deferred(run, 0);
    ct_arena_rewind(run, 0);
    output_truncate(run, 0);
    memset(&run->last, 0, sizeof run->last);
    run->sites.count = 0;
    if (run->extension)
        run->extension->type->reset(run);
    run->failed = false;
    if (UNLIKELY(run->has_grown))
        trim(run);
}

/* Whether the host has made no values since the last render. They would lie above its memory. */
static inline bool may_reuse_memory(const ct_run *run) {
    return arena_position(&run->arena) == run->last.end &&
           run->deferred.count == run->last.end_deferred;
}

ALWAYS_INLINE bool start_afresh(ct_run *run) {
    run->floor = run->last.start = arena_position(&run->arena);
    run->last.first_deferred = run->deferred.count;
    run->output.top = run->output.start;
    run->output.marked = run->output.stamped = run->output.ranges.count = 0;
    run->templates = ct_undefined();
    run->modules = ct_undefined();
    run->cached = ct_undefined();
    run->noticed = ct_undefined();
    run->traced = ct_undefined();
    memset(&run->sites, 0, sizeof run->sites);
    run->place = NULL;
    run->has_views = run->has_hidden_values = run->has_secrets = false;
    run->active = true;
    run->steps = run->limits.steps < FUEL_RATION ? run->limits.steps : FUEL_RATION;
    run->fuel = (int64_t)run->steps;
    return true;
}

NEVER_INLINE bool tidy_and_begin(ct_run *run) {
    if (run->active)
        return !ct_failed(ct_fail(run, "this run is already rendering"));
    if (may_reuse_memory(run)) {
        release_deferred(run, run->last.first_deferred);
        ct_arena_rewind(run, run->last.start);
    }
    if (run->has_grown)
        trim(run);
    start_afresh(run);
    if (atomic_load_explicit(&run->cancelled, memory_order_relaxed))
        ct_refuel(run);
    return true;
}

bool ct_run_begin(ct_run *run) {
    /* Most renders leave nothing behind but some memory in one chunk. */
    if (UNLIKELY(run->active || run->has_grown || run->last.end_deferred ||
                 !rewinds_simply(run, run->last.start) ||
                 atomic_load_explicit(&run->cancelled, memory_order_relaxed)))
        return tidy_and_begin(run);
    if (may_reuse_memory(run))
        lower_arena_top(run, run->last.start);
    return start_afresh(run);
}

void ct_run_take_views(ct_run *run) {
    ct_text *views = run->last.views;
    size_t size = run->last.size = output_size(run);
    for (int view = 0; view <= CT_DISPLAY; view++)
        views[view] = (ct_text){NULL, size};
    for (int view = 0;
         UNLIKELY(run->has_views) && run->output.ranges.count && view <= CT_DISPLAY && !run->failed;
         view++)
        views[view] =
            ct_text_of(ct_select_view(run, ct_read_output_ranges(run, 0), (ct_view)view, false));
}

/* Makes the output buffer the result, with a NUL after it that later writes leave alone. */
static inline void lend_output(ct_run *run) {
    Output *output = &run->output;
    for (int view = 0; view <= CT_DISPLAY; view++)
        run->last.views[view].bytes = output->start;
    *output->top = '\0';
    output->top += output->top < output->end;
}

ALWAYS_INLINE void come_to_rest(ct_run *run) {
    run->last.end = arena_position(&run->arena);
    run->last.end_deferred = run->deferred.count;
    run->active = false;
    run->floor = 0;
    run->copies = NULL;
    run->missed = ct_undefined();
    run->options = (ct_options){.dialect = CT_DIALECT_JINJA};
    run->bookmarks_made = 0;
}

bool ct_run_end(ct_run *run) {
    if (UNLIKELY(run->failed)) {
        memset(run->last.views, 0, sizeof run->last.views);
        output_truncate(run, run->last.size = 0);
    }
    if (!run->last.views[CT_TEXT].bytes)
        lend_output(run);
    come_to_rest(run);
    return report_outcome(run);
}

bool ct_run_end_plainly(ct_run *run) {
    size_t size = run->last.size = output_size(run);
    for (int view = 0; view <= CT_DISPLAY; view++)
        run->last.views[view].length = size;
    lend_output(run);
    come_to_rest(run);
    return true;
}

/* Fails the run if it was cancelled, or if its host has an interrupt for it. */
static void heed_interrupts(ct_run *run) {
    if (run->interrupts_deferred)
        return;
    if (run->active && atomic_load_explicit(&run->cancelled, memory_order_relaxed)) {
        atomic_store(&run->cancelled, false);
        ct_fail_as(run, CT_ERROR_CANCELLED, "the run was cancelled");
    } else if (!run->failed && run->extension && run->extension->type->is_interrupted(run)) {
        ct_fail_as(run, CT_ERROR_CANCELLED, "the run was interrupted");
    }
}

bool ct_refuel(ct_run *run) {
    if (!run->active) {
        run->fuel = FUEL_RATION;
        return true;
    }
    heed_interrupts(run);
    run->steps += (uint64_t)-run->fuel;
    run->fuel = 0;
    if (run->steps > run->limits.steps)
        ct_fail_limit(run, "the steps of this run pass", run->limits.steps, "steps");
    if (run->failed) {
        run->fuel = -1; /* so that even a `spend` of nothing is false, and ends its loop */
        return false;
    }
    uint64_t left = run->limits.steps - run->steps;
    run->fuel = left < FUEL_RATION ? (int64_t)left : FUEL_RATION;
    run->steps += (uint64_t)run->fuel;
    return true;
}

bool ct_spend(ct_run *run, uint64_t steps) {
    const uint64_t most = 1ULL << 56; /* keeps `fuel` from wrapping */
    return spend(run, steps < most ? steps : most) && !run->failed;
}

bool ct_may_continue(ct_run *run) {
    heed_interrupts(run);
    return ct_spend(run, 0);
}

size_t ct_memory_left(const ct_run *run) {
    size_t used = arena_position(&run->arena) - run->floor + output_size(run) +
                  run->output.ranges.count * sizeof(MarkedRange);
    return used < run->limits.memory ? run->limits.memory - used : 0;
}

ct_value ct_fail_memory_limit(ct_run *run) {
    return ct_fail_limit(run, "the memory of this run passes", run->limits.memory, "memory");
}

void *ct_allocate(ct_run *run, size_t size) {
    return allocate(run, size);
}

bool ct_vector_grow(ct_run *run, void *items_pointer, size_t *capacity, size_t item_size) {
    size_t wanted = *capacity ? *capacity * 2 : 16;
    void *old, *grown = allocate_array(run, wanted, item_size);
    if (!grown)
        return false;
    memcpy(&old, items_pointer, sizeof old);
    if (*capacity)
        memcpy(grown, old, *capacity * item_size);
    memcpy(items_pointer, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

bool ct_heap_vector_grow(ct_run *run, void *items_pointer, size_t *capacity, size_t item_size) {
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    size_t wanted = *capacity * 2 + 16;
    if (*capacity * item_size > ct_memory_left(run))
        return !ct_failed(ct_fail_memory_limit(run));
    if (!(items = heap_resize(&run->allocator, items, wanted * item_size)))
        return !ct_failed(ct_fail_memory(run));
    memcpy(items_pointer, &items, sizeof items);
    *capacity = wanted;
    return true;
}

void ct_keep(ct_run *run) {
    run->oldest_change = 0;
}

bool ct_defer(ct_run *run, void (*release)(void *), void *resource) {
    if (HEAP_PUSH(run, run->deferred, (Deferred){release, resource}))
        return true;
    release(resource);
    return false;
}

uint64_t ct_random(ct_run *run) {
    run->random++;
    return hash_bytes(&run->random, sizeof run->random, 0);
}

ct_limits *ct_run_limits(ct_run *run) {
    return &run->limits;
}

void ct_cancel(ct_run *run) {
    atomic_store(&run->cancelled, true);
}

void ct_set_now(ct_run *run, int64_t seconds) {
    run->now = seconds;
    run->now_is_fixed = true;
}

int64_t ct_now(const ct_run *run) {
    return run->now_is_fixed ? run->now : (int64_t)time(NULL);
}
