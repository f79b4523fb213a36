/* Arenas. Allocation never returns NULL: it jumps to Heap.on_exhaustion, where heap_destroy frees
 * every arena at once, so no caller needs an error path. */
#ifndef IR_ARENA_H
#define IR_ARENA_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* AddressSanitizer sees only whole chunks, unless it is told which bytes have been handed out. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_IS_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_IS_SANITIZED)
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

typedef struct Chunk Chunk;

enum { SIZE_CLASSES = 7 };

/* Starts zeroed; call setjmp(on_exhaustion) before the first allocation. */
typedef struct Heap {
    jmp_buf on_exhaustion;
    Chunk *all;                 /* that came from malloc */
    Chunk *spare[SIZE_CLASSES]; /* released chunks, reused while they are still in the cache */
    Chunk *huge_spare;
    size_t allocated; /* in chunks of the classes */
    char *slab;       /* huge pages, from which those are cut once there are a few */
    size_t slab_left;
} Heap;

typedef struct Arena {
    Heap *heap;
    Chunk *chunks;
    char *next;
    size_t left;
    size_t size; /* of its chunks */
} Arena;

void heap_destroy(Heap *heap);

/* For a heap that is sure to grow: it does not begin with small pages. */
void heap_expect_growth(Heap *heap);
_Noreturn void heap_exhausted(Heap *heap);

/* As malloc, for memory that will mostly be written. A large block starts on a huge page. */
void *allocate_to_fill(size_t size);

/* Page faults are a third of the time that a very large input takes. */
void advise_huge_pages(void *memory, size_t size);

void *arena_refill(Arena *arena, size_t size);
void arena_release(Arena *arena);

/* Releases what was taken since `earlier` was copied from the arena. */
void arena_rewind(Arena *arena, Arena earlier);

/* Uninitialized memory, aligned to 8 bytes. */
static inline void *arena_take(Arena *arena, size_t size) {
    size_t padded = (size + ARENA_GAP + 7) & ~(size_t)7;
    void *memory = arena->next;
    if (padded >= arena->left) {
        memory = arena_refill(arena, padded);
    } else {
        arena->next += padded;
        arena->left -= padded;
    }
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *arena_grow(Arena *arena, const void *items, uint32_t *capacity, size_t size);

#define NEW(arena, Type) ((Type *)arena_zeroed(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array in an arena; zeroed is empty. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

#define PUSH(arena, list, ...)                                                                     \
    ((list).count == (list).capacity                                                               \
         ? (void)((list).items =                                                                   \
                      arena_grow(arena, (list).items, &(list).capacity, sizeof *(list).items))     \
         : (void)0,                                                                                \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* For an empty list whose length can be foreseen: a list that grows leaves its old copies behind.
 */
#define RESERVE(arena, list, most)                                                                 \
    ((list).capacity = (most),                                                                     \
     (list).items = arena_take(arena, (list).capacity * sizeof *(list).items))

/* Point at each item, or take each from a list of pointers. The list must not grow meanwhile. */
#define EACH_OF(item, list)                                                                        \
    for (__typeof__((list).items + 0)(item) = (list).items;                                        \
         (item) && (item) < (list).items + (list).count; (item)++)

#define EACH_POINTER(item, list)                                                                   \
    for (__typeof__ (*(list).items)(item), *item##_at = (list).items;                              \
         item##_at && item##_at < (list).items + (list).count && ((item) = *item##_at, true);      \
         item##_at++)

#define POP(list) ((list).items[--(list).count])

#endif
