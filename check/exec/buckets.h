/* Numbers sorted by dense keys, such as the predecessors of each instruction. */
#ifndef CHECK_EXEC_BUCKETS_H
#define CHECK_EXEC_BUCKETS_H

#include "ir/arena.h"

/* The items of a key are from starts[key] to starts[key + 1]. */
typedef struct Buckets {
    uint32_t *starts, *items;
} Buckets;

typedef struct BucketEntry {
    uint32_t key, item;
} BucketEntry;

typedef LIST(BucketEntry) BucketEntries;

Buckets buckets_build(Arena *arena, const BucketEntries *entries, uint32_t key_count);

#define EACH_ITEM(item, buckets, key)                                                              \
    for (const uint32_t *(item) = (buckets).items + (buckets).starts[key];                         \
         (item) != (buckets).items + (buckets).starts[(key) + 1]; (item)++)

#endif
