#include "ir/snapshot.h"

#include <string.h>

typedef struct Saved {
    Stmt stmt;
    const Operand *operands;
    struct Saved *next;
} Saved;

struct Snapshot {
    Function function;
    Saved *first;
    uint32_t *fresh_counts;
};

static size_t operand_bytes(const Stmt *stmt) {
    return (stmt->count + stmt->guarded) * sizeof(Operand);
}

Snapshot *snapshot_take(Arena *arena, const Function *function) {
    Snapshot *snapshot = NEW(arena, Snapshot);
    *snapshot = (Snapshot){*function, NULL, NEW_ARRAY(arena, uint32_t, function->fresh.count)};
    for (uint32_t i = 0; i < function->fresh.count; i++)
        snapshot->fresh_counts[i] = function->fresh.items[i]->range;
    for (const Stmt *stmt = function->last; stmt; stmt = stmt->prev) {
        size_t size = operand_bytes(stmt);
        Saved saved = {*stmt, size ? arena_copy(arena, stmt->operands, size) : NULL,
                       snapshot->first};
        snapshot->first = arena_copy(arena, &saved, sizeof saved);
    }
    return snapshot;
}

void snapshot_restore(const Snapshot *snapshot, Function *function) {
    *function = snapshot->function;
    function->is_stale = true;
    for (uint32_t i = 0; i < function->fresh.count; i++)
        function->fresh.items[i]->range = snapshot->fresh_counts[i];
    Stmt *stmt = function->first;
    for (const Saved *saved = snapshot->first; saved; saved = saved->next, stmt = stmt->next) {
        *stmt = saved->stmt;
        if (saved->operands)
            memcpy(stmt->operands, saved->operands, operand_bytes(stmt));
    }
}
