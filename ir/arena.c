#include "ir/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Small enough that a module of tiny functions, an arena each, stays in proportion. */
enum { SMALL_CHUNK = 1024, STANDARD_CHUNK = 32 * 1024, SMALL_CHUNKS_FIRST = 4 };

struct Chunk {
    Chunk *earlier, *later; /* in Heap.all */
    Chunk *next;            /* in its arena, or in Heap.spare */
    size_t size;
    char bytes[];
};

void heap_destroy(Heap *heap) {
    while (heap->all) {
        Chunk *chunk = heap->all;
        heap->all = chunk->earlier;
        free(chunk);
    }
    heap->spare = NULL;
}

void heap_exhausted(Heap *heap) {
    longjmp(heap->on_exhaustion, 1);
}

static Chunk *obtain_chunk(Heap *heap, size_t size) {
    Chunk *chunk = heap->spare;
    if (chunk && size <= STANDARD_CHUNK) {
        heap->spare = chunk->next;
        return chunk;
    }
    chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        heap_exhausted(heap);
    *chunk = (Chunk){.earlier = heap->all, .size = size};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    if (heap->all)
        heap->all->later = chunk;
    heap->all = chunk;
    return chunk;
}

static void return_chunk(Heap *heap, Chunk *chunk) {
    if (chunk->size == STANDARD_CHUNK) {
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        chunk->next = heap->spare;
        heap->spare = chunk;
        return;
    }
    if (chunk->earlier)
        chunk->earlier->later = chunk->later;
    if (chunk->later)
        chunk->later->earlier = chunk->earlier;
    else
        heap->all = chunk->earlier;
    free(chunk);
}

static bool is_young(const Arena *arena) {
    int count = 0;
    for (const Chunk *chunk = arena->chunks; chunk; chunk = chunk->next)
        if (++count == SMALL_CHUNKS_FIRST)
            return false;
    return true;
}

void *arena_refill(Arena *arena, size_t size) {
    size_t wanted = size <= SMALL_CHUNK && is_young(arena) ? SMALL_CHUNK : STANDARD_CHUNK;
    Chunk *chunk = obtain_chunk(arena->heap, size > wanted ? size : wanted);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (chunk->size - size >= arena->left) {
        arena->next = chunk->bytes + size;
        arena->left = chunk->size - size;
    }
    return chunk->bytes;
}

void arena_release(Arena *arena) {
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        return_chunk(arena->heap, chunk);
    }
    *arena = (Arena){.heap = arena->heap};
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        heap_exhausted(arena->heap);
    return memset(arena_take(arena, total), 0, total);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_take(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_take(arena, size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, const void *items, uint32_t *capacity, size_t size) {
    if (*capacity > UINT32_MAX / 2)
        heap_exhausted(arena->heap);
    uint32_t old = *capacity;
    *capacity = old ? 2 * old : 4;
    void *grown = arena_take(arena, *capacity * size);
    return old ? memcpy(grown, items, old * size) : grown;
}
