#include "runtime/arena.h"

#include "runtime/language.h"

enum {
    FIRST_CHUNK = 32 << 10
};

static void enter(Arena *arena, Chunk *chunk, size_t position) {
    arena->chunk = chunk;
    arena->top = chunk->bytes + (position - chunk->base);
    arena->end = chunk->bytes + chunk->capacity;
    arena->bias = chunk->base - (uintptr_t)chunk->bytes;
}

static Chunk *new_chunk(ct_run *run, size_t capacity) {
    Chunk *chunk = heap_resize(&run->allocator, NULL, sizeof *chunk + capacity);
    if (!chunk) {
        ct_fail_memory(run);
        return NULL;
    }
    *chunk = (Chunk){.older = run->arena.chunk, .capacity = capacity};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
    return chunk;
}

static void free_chunks(ct_run *run, Chunk *chunk) {
    while (chunk) {
        Chunk *newer = chunk->newer;
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->capacity);
        heap_free(&run->allocator, chunk);
        chunk = newer;
    }
}

bool ct_arena_open(ct_run *run) {
    Chunk *chunk = new_chunk(run, FIRST_CHUNK);
    if (chunk)
        enter(&run->arena, chunk, 0);
    return chunk != NULL;
}

void ct_arena_close(ct_run *run) {
    if (run->holds)
        ct_arena_rewind(run, 0);
    Chunk *first = run->arena.chunk;
    while (first && first->older)
        first = first->older;
    free_chunks(run, first);
}

void ct_arena_trim(ct_run *run, size_t kept) {
    Chunk *chunk = run->arena.chunk;
    for (; chunk->newer && chunk->newer->capacity <= kept; chunk = chunk->newer)
        kept -= chunk->newer->capacity;
    free_chunks(run, chunk->newer);
    chunk->newer = NULL;
}

void *ct_arena_grow(ct_run *run, size_t size) {
    Arena *arena = &run->arena;
    size_t left = ct_memory_left(run) & ~(size_t)7;
    /* A string's length has 32 bits, so no block may be longer. */
    if (size > left || size > UINT32_MAX) {
        ct_fail_memory_limit(run);
        return NULL;
    }
    size_t position = arena_position(arena), rounded = (size + 7) & ~(size_t)7;
    Chunk *chunk = arena->chunk->newer;
    if (!chunk || chunk->capacity < rounded || chunk->capacity > left) {
        free_chunks(run, chunk);
        run->has_grown = true;
        /* Doubling keeps the chunks few, which finding one by address relies on. */
        size_t capacity = position + FIRST_CHUNK + rounded;
        chunk = arena->chunk->newer = new_chunk(run, capacity < left ? capacity : left);
        if (!chunk)
            return NULL;
    }
    chunk->base = position;
    enter(arena, chunk, position + rounded);
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, size);
    return chunk->bytes;
}

/* Tells the run's caches that these bytes are about to be reused. */
static inline void forget(ct_run *run, const char *start, const char *end) {
    for (unsigned i = 0; i < run->bookmarks_made && i < BOOKMARK_COUNT; i++) {
        uintptr_t address = (uintptr_t)run->bookmarks[i].string.as.bytes;
        if (address >= (uintptr_t)start && address < (uintptr_t)end)
            run->bookmarks[i].string = ct_undefined();
    }
    ASAN_POISON_MEMORY_REGION(start, (size_t)(end - start));
}

ALWAYS_INLINE void rewind_to(ct_run *run, size_t position) {
    Arena *arena = &run->arena;
    run->fuel -= (int64_t)((arena_position(arena) - position) / 16);
    run->missed = ct_undefined();
    while (UNLIKELY(arena->chunk->base > position)) {
        forget(run, arena->chunk->bytes, arena->top);
        enter(arena, arena->chunk->older, arena->chunk->base);
    }
    char *top = arena->chunk->bytes + (position - arena->chunk->base);
    forget(run, top, arena->top);
    arena->top = top;
}

NEVER_INLINE void release_and_rewind(ct_run *run, size_t position) {
    ct_release_holds(run, position);
    rewind_to(run, position);
}

void ct_arena_rewind(ct_run *run, size_t position) {
    if (UNLIKELY(run->holds != NULL))
        release_and_rewind(run, position);
    else
        rewind_to(run, position);
}

size_t ct_arena_position_of(const ct_run *run, const char *address) {
    for (const Chunk *chunk = run->arena.chunk; chunk; chunk = chunk->older) {
        size_t offset = (uintptr_t)address - (uintptr_t)chunk->bytes;
        if (offset < chunk->capacity)
            return chunk->base + offset;
    }
    return SIZE_MAX;
}
