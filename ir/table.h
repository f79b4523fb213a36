/* The one hash table: pointers by 64-bit keys. A key is either all that identifies its item, or a
 * hash of that; then several items may share it, and the caller tells them apart. */
#ifndef IR_TABLE_H
#define IR_TABLE_H

#include "ir/arena.h"

typedef struct TableEntry {
    uint64_t key;
    void *item; /* NULL in a free entry */
} TableEntry;

/* Zeroed is empty. Nothing is ever taken out. */
typedef struct Table {
    TableEntry *entries;
    uint32_t count, capacity;
} Table;

/* Makes room for `count` items in all. A table that grows leaves its old entries in the arena. */
void table_reserve(Arena *arena, Table *table, uint32_t count);
void table_add(Arena *arena, Table *table, uint64_t key, void *item);

static inline uint64_t hash_with(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

/* The entry with this key that follows `after`, or the first if that is NULL. NULL at the end. */
static inline TableEntry *table_next(const Table *table, uint64_t key, const TableEntry *after) {
    if (!table->count)
        return NULL;
    for (uint64_t i = after ? (uint64_t)(after - table->entries) + 1 : hash_with(0, key);; i++) {
        TableEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->item)
            return NULL;
        if (entry->key == key)
            return entry;
    }
}

static inline void *table_find(const Table *table, uint64_t key) {
    const TableEntry *entry = table_next(table, key, NULL);
    return entry ? entry->item : NULL;
}

/* The table must not grow meanwhile. */
#define EACH_WITH_KEY(entry, table, key)                                                           \
    for (TableEntry * (entry) = table_next(table, key, NULL); (entry);                             \
         (entry) = table_next(table, key, entry))

#endif
