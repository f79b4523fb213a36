#include "check/exec/buckets.h"

Buckets buckets_build(Arena *arena, const BucketEntries *entries, uint32_t key_count) {
    Buckets buckets = {.starts = NEW_ARRAY(arena, uint32_t, key_count + 2),
                       .items = NEW_ARRAY(arena, uint32_t, entries->count + 1)};
    for (uint32_t i = 0; i < entries->count; i++)
        buckets.starts[entries->items[i].key + 2]++;
    for (uint32_t key = 0; key < key_count; key++)
        buckets.starts[key + 2] += buckets.starts[key + 1];
    for (uint32_t i = 0; i < entries->count; i++)
        buckets.items[buckets.starts[entries->items[i].key + 1]++] = entries->items[i].item;
    return buckets;
}
