/* The run: all that changes while a template renders, and its budgets of memory, work and depth. */
#ifndef CT_RUNTIME_RUN_H
#define CT_RUNTIME_RUN_H

#include <stdatomic.h>

#include "cantrip_language.h"
#include "runtime/arena.h"
#include "runtime/error.h"
#include "runtime/marks.h"

typedef struct Registry Registry;
typedef struct Binding Binding;
typedef struct Extension Extension;

/* A growing array. Start it as `{0}`, and add to it with PUSH. */
#define VECTOR(Type)            \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

/* The one buffer that all text is written to: see output.h. */
typedef struct Output {
    char *start, *top, *end;
    char *retired; /* the buffer that the last result is in, once a larger one has replaced it */
    VECTOR(MarkedRange) ranges;
    size_t marked;  /* the bytes that the ranges cover; the rest have no marks */
    size_t stamped; /* the bytes that have a site, while spans are on; at most `marked` */
} Output;

/* Where a long string was last indexed, so that a loop over its indexes stays linear. */
typedef struct Bookmark {
    ct_value string;
    size_t length;        /* in code points; 0 until counted */
    size_t index, offset; /* one place in it, in code points and in bytes */
} Bookmark;

typedef struct Deferred {
    void (*release)(void *);
    void *resource;
} Deferred;

/* A place that output came from. */
typedef struct Site {
    const char *name;
    ct_text source;
    Place place;
    bool is_reply; /* its own text is a model's, and so no more trusted than data */
} Site;

enum {
    HINT_COUNT = 1024,
    COPIED_COUNT = 1024,
    BOOKMARK_COUNT = 4
};

struct ct_run {
    ct_keeper *keeper; /* the binding's; may be NULL */
    Arena arena;
    Output output;
    int64_t fuel;          /* steps until the limit and the cancel flag are next checked */
    struct ct_map *copies; /* the run's copies of frozen containers that it changed, by address */
    size_t oldest_change;  /* the position of the oldest value changed since the checkpoint */
    size_t floor;          /* the position where the render began: older values are frozen */
    const Binding *callee; /* the intrinsic being called */
    bool failed;
    bool active;    /* a render is in progress */
    bool tracing;   /* spans are on */
    bool has_grown; /* it has asked for memory since it last gave any back */
    struct ct_probe *probe;
    const ct_language *language; /* the binding's; may be NULL */
    const ct_hold *holds;        /* the newest of the keeper's references; NULL if there is none */
    const struct Frame *frame;   /* of the innermost nested call; NULL outside one */
    ct_options options;          /* of the template being run; `autoescape` follows its blocks */
    bool escapes_by_default;     /* the autoescape option that includes are compiled with */
    unsigned depth;              /* of macros and includes */
    unsigned nesting;            /* of recursion into data */
    uint64_t steps;              /* handed out as fuel so far */
    ct_value missed;             /* the mapping that last lacked a key, for "did you mean" */
    ct_value data;               /* the variables of the template being rendered, for `sys.test` */
    ct_value templates;          /* those loaded during this render, by name */
    ct_value modules;            /* those imported without context, by address */
    ct_value cached;             /* what `ct_cache_value` has kept, by address */
    const Place *place;          /* of the spell, command or call that is running, for notices */
    /* The views that items read from iterators and from the state were hidden from. The call of a
     * filter looks at this afterwards, since it cannot see those items beforehand. */
    Views hidden_by_reads;
    bool has_views;         /* some output is missing from some view */
    bool has_hidden_values; /* so is some value, which a filter could be given */
    bool has_secrets;       /* an encrypted template has run, so a notice could quote it */

    VECTOR(struct BufferEntry) marked; /* the strings that have marks: see marks.c */
    VECTOR(Site) sites;
    uint32_t site;             /* of the instruction that is running, while spans are on */
    ct_value traced;           /* the marked copy of each program, by address */
    ct_value noticed;          /* the places where an undefined value was printed */
    uint8_t hints[HINT_COUNT]; /* for each key tag, the entry where it was last found */
    /* While there are `copies`: true at the hash of each address that has one. */
    bool copied[COPIED_COUNT];
    Bookmark bookmarks[BOOKMARK_COUNT];
    unsigned bookmarks_made;

    ct_limits limits;
    ct_setting_namer *setting_namer; /* the front end's; may be NULL */
    Extension *extension;            /* the agent language; NULL in a build without it */
    ct_engine *engine;
    const Registry *registry;
    const ct_syntax *syntax; /* the engine's; its `block_start` is NULL while all is as usual */
    ct_allocator allocator;
    /* Finds an included template, which then lasts as the run's values do. */
    const ct_template *(*find_template)(ct_run *run, ct_value name);
    /* Compiles a bundle's encrypted section; the caller releases the template. */
    ct_template *(*compile_encrypted)(ct_run *run, const char *name, ct_text ciphertext,
                                      const ct_options *options);
    uint64_t seed;   /* for hashing; secret, so that data cannot be made to collide */
    uint64_t random; /* the state of `ct_random` */
    int64_t now;
    bool now_is_fixed;
    atomic_bool cancelled;
    unsigned interrupts_deferred; /* above 0 during short work that must not stop halfway */

    VECTOR(Deferred) deferred;
    /* What the last render left behind, which the next one frees. */
    struct {
        size_t start, end, first_deferred, end_deferred;
        size_t size; /* of its output, with all views in it */
        /* Until the render ends, a view with no bytes is the output buffer, which can move. */
        ct_text views[CT_DISPLAY + 1];
    } last;
    Failure failure;
};

/* Sets up and tears down all but `engine`, `registry`, `extension` and the two callbacks. */
ct_run *ct_run_open(const ct_allocator *allocator, uint64_t seed);
void ct_run_close(ct_run *run);
/* These bracket a render. The first is false if one is in progress, the second if it failed. */
bool ct_run_begin(ct_run *run);
bool ct_run_end(ct_run *run);
/* Makes the output buffer the result. */
void ct_run_take_views(ct_run *run);
/* Both of the last two, for a render that has not failed and has no part hidden from a view. */
bool ct_run_end_plainly(ct_run *run);
uint64_t ct_random(ct_run *run);

/* Ends a public call that reports its own failure, so that the next one starts clean. */
static inline bool report_outcome(ct_run *run) {
    bool succeeded = !run->failed;
    if (!run->active)
        run->failed = false;
    return succeeded;
}

/* Whether the run may go on after its failure, without whatever failed. */
static inline bool is_recoverable(const ct_run *run) {
    return run->failure.error.kind != CT_ERROR_MEMORY &&
           run->failure.error.kind != CT_ERROR_CANCELLED;
}

/* The dialects that have `sys`, `role` and spells. */
static inline bool has_agent_names(ct_dialect dialect) {
    return dialect == CT_DIALECT_AGENT || dialect == CT_DIALECT_SPELL;
}

/* ---- Memory ---- */

/* The most items of a list or a mapping: a count has 32 bits, and their size must fit a size_t. */
#define MOST_ITEMS (SIZE_MAX / 64 < UINT32_MAX ? SIZE_MAX / 64 : UINT32_MAX)

/* How many more bytes the limit on memory allows. */
size_t ct_memory_left(const ct_run *run);
ct_value ct_fail_memory_limit(ct_run *run);

ALWAYS_INLINE void *allocate(ct_run *run, size_t size) {
    char *block = run->arena.top;
    if (UNLIKELY(size > (size_t)(run->arena.end - block)))
        return ct_arena_grow(run, size);
    /* Both ends are aligned, so rounding up cannot pass `end`. */
    run->arena.top = block + ((size + 7) & ~(size_t)7);
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

static inline void *allocate_array(ct_run *run, size_t count, size_t size) {
    size_t total;
    return allocate(run, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

/* Makes room in a VECTOR for one more item, which `PUSH` adds. False on failure. */
#define RESERVE(run, vector)                                  \
    ((vector).count < (vector).capacity ||                    \
     ct_vector_grow(run, &(vector).items, &(vector).capacity, \
                    sizeof(__typeof__(*(vector).items))))
#define PUSH(run, vector, ...) \
    (RESERVE(run, vector) && ((vector).items[(vector).count++] = (__VA_ARGS__), true))
bool ct_vector_grow(ct_run *run, void *items_pointer, size_t *capacity, size_t item_size);
/* The same for a vector that is on the heap, so that it outlives the arena's values. */
#define HEAP_PUSH(run, vector, ...)                                                             \
    (((vector).count < (vector).capacity ||                                                     \
      ct_heap_vector_grow(run, &(vector).items, &(vector).capacity, sizeof *(vector).items)) && \
     ((vector).items[(vector).count++] = (__VA_ARGS__), true))
bool ct_heap_vector_grow(ct_run *run, void *items_pointer, size_t *capacity, size_t item_size);

/* Where and when a value that can change was made. */
typedef struct Birth {
    const ct_run *owner;
    size_t position;
} Birth;

/* Take it before allocating the value. */
static inline Birth birth_now(const ct_run *run) {
    return (Birth){run, arena_position(&run->arena)};
}
static inline bool is_frozen(const ct_run *run, Birth birth) {
    return birth.owner != run || birth.position < run->floor;
}
/* Call it on storing a pointer into an existing value: what it points to must now live as long. */
static inline void write_barrier(ct_run *run, Birth birth) {
    if (birth.position < run->oldest_change)
        run->oldest_change = birth.position;
}

/* Whether `lower_arena_top` does all that `ct_arena_rewind` would. */
ALWAYS_INLINE bool rewinds_simply(const ct_run *run, size_t position) {
    return LIKELY(!run->holds && !run->bookmarks_made && run->arena.chunk->base <= position);
}
ALWAYS_INLINE void lower_arena_top(ct_run *run, size_t position) {
    size_t size = arena_position(&run->arena) - position;
    run->fuel -= (int64_t)(size / 16);
    run->missed = ct_undefined();
    run->arena.top -= size;
    ASAN_POISON_MEMORY_REGION(run->arena.top, size);
}

/* A loop pass or a macro call gives its memory back, unless it stored into something older. */
typedef struct Checkpoint {
    size_t position, outer_change;
} Checkpoint;

static inline Checkpoint checkpoint_open(ct_run *run) {
    Checkpoint checkpoint = {arena_position(&run->arena), run->oldest_change};
    run->oldest_change = SIZE_MAX;
    return checkpoint;
}
/* Closes it and keeps the memory. */
static inline void checkpoint_close(ct_run *run, Checkpoint checkpoint) {
    if (checkpoint.outer_change < run->oldest_change)
        run->oldest_change = checkpoint.outer_change;
}
/* Closes it, and gives whether the memory went back. */
static inline bool checkpoint_release(ct_run *run, Checkpoint checkpoint) {
    bool unreachable = run->oldest_change >= checkpoint.position;
    if (unreachable && rewinds_simply(run, checkpoint.position))
        lower_arena_top(run, checkpoint.position);
    else if (unreachable)
        ct_arena_rewind(run, checkpoint.position);
    checkpoint_close(run, checkpoint);
    return unreachable;
}

/* ---- Work and depth ---- */

bool ct_refuel(ct_run *run);

/* A step is about an instruction's work. Making text and values is counted when their memory is
 * given back; what only reads (a search, a comparison, a sort) must count itself. */
static inline bool spend(ct_run *run, uint64_t steps) {
    run->fuel -= (int64_t)steps;
    return LIKELY(run->fuel >= 0) || ct_refuel(run);
}
/* For bytes that memchr, memcmp or vector code goes through. */
static inline bool spend_bytes(ct_run *run, size_t size) {
    return spend(run, size / 16);
}

/* Guards recursion into data. After a true, call `unnest`. */
static inline bool nest(ct_run *run) {
    if (UNLIKELY(run->nesting >= run->limits.nesting)) {
        ct_fail_limit(run, "the nesting of values passes", run->limits.nesting, "nesting");
        return false;
    }
    run->nesting++;
    return true;
}
static inline void unnest(ct_run *run) {
    run->nesting--;
}

/* Whether an undefined value may stand for nothing. In strict mode it fails the run instead. */
static inline bool permit_undefined(ct_run *run, ct_value undefined) {
    if (LIKELY(!run->options.strict) || (undefined.head & UNDEFINED_LENIENT))
        return true;
    ct_fail_undefined(run, undefined);
    return false;
}

#endif
