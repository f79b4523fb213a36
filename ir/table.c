#include "ir/table.h"

static void place(Table *table, TableEntry entry) {
    uint64_t i = hash_with(0, entry.key);
    while (table->entries[i & (table->capacity - 1)].item)
        i++;
    table->entries[i & (table->capacity - 1)] = entry;
}

void table_reserve(Arena *arena, Table *table, uint32_t count) {
    if (count <= table->capacity / 2)
        return;
    if (count > UINT32_MAX / 4)
        heap_exhausted(arena->heap);
    Table grown = {.count = table->count, .capacity = 16};
    while (grown.capacity / 2 < count)
        grown.capacity *= 2;
    grown.entries = NEW_ARRAY(arena, TableEntry, grown.capacity);
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->entries[i].item)
            place(&grown, table->entries[i]);
    *table = grown;
}

void table_add(Arena *arena, Table *table, uint64_t key, void *item) {
    if (table->count >= table->capacity / 2)
        table_reserve(arena, table, table->count + 1);
    place(table, (TableEntry){key, item});
    table->count++;
}
