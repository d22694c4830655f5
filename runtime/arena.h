/* The arena: a stack of chunks that values are cut from, and given back to only by rewinding. */
#ifndef CT_RUNTIME_ARENA_H
#define CT_RUNTIME_ARENA_H

#include "runtime/value.h"

/* Lets AddressSanitizer see which of the arena's bytes are in use. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

typedef struct Chunk {
    struct Chunk *older, *newer;
    size_t base; /* the arena's position at `bytes` */
    size_t capacity;
    _Alignas(8) char bytes[];
} Chunk;

/* A position counts the bytes handed out so far, so positions order values by age. */
typedef struct Arena {
    char *top, *end;
    uintptr_t bias; /* position minus address, within the current chunk */
    Chunk *chunk;   /* the newer ones are spares */
} Arena;

static inline size_t arena_position(const Arena *arena) {
    return (uintptr_t)arena->top + arena->bias;
}

static inline void *heap_resize(const ct_allocator *allocator, void *block, size_t size) {
    return allocator->resize(allocator->data, block, size);
}
static inline void heap_free(const ct_allocator *allocator, void *block) {
    if (block)
        allocator->resize(allocator->data, block, 0);
}

bool ct_arena_open(ct_run *run);
void ct_arena_close(ct_run *run);
/* Frees the chunks that are not in use, but for `kept` bytes of them. */
void ct_arena_trim(ct_run *run, size_t kept);
/* Moves to a chunk with room for `size` bytes, and allocates them. */
void *ct_arena_grow(ct_run *run, size_t size);
/* Frees all that was allocated after `position`. */
void ct_arena_rewind(ct_run *run, size_t position);
/* The position of a byte in the arena; SIZE_MAX if the address is not in it. */
size_t ct_arena_position_of(const ct_run *run, const char *address);

#endif
