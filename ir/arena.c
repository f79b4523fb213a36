#define _DEFAULT_SOURCE /* for madvise */
#include "ir/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

/* The classes of chunks double in size, from the standard one to a huge page. One huge page costs
 * as much time as 40 small ones, so a heap that has had about that many goes over to slabs. */
enum {
    STANDARD_CHUNK = 32 * 1024,
    HUGE_PAGE = STANDARD_CHUNK << (SIZE_CLASSES - 1),
    SMALL_HEAP = 12 * STANDARD_CHUNK,
    SLAB = 4 * HUGE_PAGE,
};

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
    memset(heap->spare, 0, sizeof heap->spare);
    heap->huge_spare = NULL;
    heap->allocated = heap->slab_left = 0;
}

void heap_expect_growth(Heap *heap) {
    heap->allocated += SMALL_HEAP;
}

void heap_exhausted(Heap *heap) {
    longjmp(heap->on_exhaustion, 1);
}

void advise_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        (void)madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE,
                      MADV_HUGEPAGE);
#else
    (void)memory;
    (void)size;
#endif
}

void *allocate_to_fill(size_t size) {
    if (size < SMALL_HEAP / 2)
        return malloc(size);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (memory)
        advise_huge_pages(memory, size);
    return memory;
}

static void free_chunk(Heap *heap, Chunk *chunk) {
    if (chunk->earlier)
        chunk->earlier->later = chunk->later;
    if (chunk->later)
        chunk->later->earlier = chunk->earlier;
    else
        heap->all = chunk->earlier;
    free(chunk);
}

static Chunk *unlink_chunk(Chunk **link) {
    Chunk *chunk = *link;
    *link = chunk->next;
    return chunk;
}

/* With none that fits, as much is freed as will be allocated, so spares never raise the peak. */
static Chunk *reuse_huge_chunk(Heap *heap, size_t size) {
    Chunk **best = NULL;
    for (Chunk **link = &heap->huge_spare; *link; link = &(*link)->next)
        if ((*link)->size >= size && (*link)->size <= size + size / 2 &&
            (!best || (*link)->size < (*best)->size))
            best = link;
    for (size_t freed = 0; !best && heap->huge_spare && freed < size;) {
        freed += heap->huge_spare->size;
        free_chunk(heap, unlink_chunk(&heap->huge_spare));
    }
    return best ? unlink_chunk(best) : NULL;
}

static Chunk *allocate_chunk(Heap *heap, size_t size) {
    Chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        heap_exhausted(heap);
    advise_huge_pages(chunk, size);
    *chunk = (Chunk){.earlier = heap->all, .size = size};
    if (heap->all)
        heap->all->later = chunk;
    heap->all = chunk;
    return chunk;
}

static Chunk *cut_from_slab(Heap *heap, size_t size) {
    size_t whole = sizeof(Chunk) + size;
    if (heap->slab_left < whole) {
        Chunk *slab = allocate_chunk(heap, SLAB);
        size_t skipped = -(uintptr_t)slab->bytes % HUGE_PAGE;
        heap->slab = slab->bytes + skipped;
        heap->slab_left = SLAB - skipped;
    }
    Chunk *chunk = (Chunk *)heap->slab;
    heap->slab += whole;
    heap->slab_left -= whole;
    *chunk = (Chunk){.size = size};
    return chunk;
}

static unsigned class_of(size_t size) {
    unsigned rank = 0;
    while ((size_t)STANDARD_CHUNK << rank < size)
        rank++;
    return rank;
}

static Chunk *obtain_chunk(Heap *heap, size_t size) {
    if (size > HUGE_PAGE) {
        Chunk *chunk = reuse_huge_chunk(heap, size);
        return chunk ? chunk : allocate_chunk(heap, size);
    }
    unsigned rank = class_of(size);
    if (heap->spare[rank])
        return unlink_chunk(&heap->spare[rank]);
    size = (size_t)STANDARD_CHUNK << rank;
    heap->allocated += size;
    return heap->allocated <= SMALL_HEAP ? allocate_chunk(heap, size) : cut_from_slab(heap, size);
}

/* malloc would give a large chunk back to the system, and each round would fault it in again. */
static void return_chunk(Heap *heap, Chunk *chunk) {
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    Chunk **spares =
        chunk->size > HUGE_PAGE ? &heap->huge_spare : &heap->spare[class_of(chunk->size)];
    chunk->next = *spares;
    *spares = chunk;
}

void *arena_refill(Arena *arena, size_t size) {
    size_t wanted = arena->size < 8 * HUGE_PAGE ? STANDARD_CHUNK : 3 * HUGE_PAGE;
    Chunk *chunk = obtain_chunk(arena->heap, size > wanted ? size : wanted);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->size += chunk->size;
    if (chunk->size - size >= arena->left) {
        arena->next = chunk->bytes + size;
        arena->left = chunk->size - size;
    }
    return chunk->bytes;
}

void arena_rewind(Arena *arena, Arena earlier) {
    while (arena->chunks != earlier.chunks)
        return_chunk(arena->heap, unlink_chunk(&arena->chunks));
    *arena = earlier;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->left);
}

void arena_release(Arena *arena) {
    arena_rewind(arena, (Arena){.heap = arena->heap});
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
