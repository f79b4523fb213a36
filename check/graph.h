/* A routine's instructions as a graph, in which each is known by its index in Routine.code. */
#ifndef CHECK_GRAPH_H
#define CHECK_GRAPH_H

#include "check/program.h"

/* The `ret` that ends every routine, and to which all that leaves it leads. */
static inline uint32_t last_of(const Routine *routine) {
    return routine->code.count - 1;
}

static inline bool transfers(const Instr *instr) {
    Action action = instr->operation.action;
    return action >= DO_BRA && action <= DO_TRAP && action != DO_CALL;
}

/* The places that it may go to if its guard holds. */
static inline uint32_t target_count(const Instr *instr) {
    if (instr->id == UINT32_MAX)
        return 0;
    return instr->operation.action == DO_BRX ? instr->source_count - 1 : 1;
}

/* Its targets come first, and then the next instruction if a guard may make it fall through. */
static inline uint32_t successor_count(const Instr *instr) {
    return target_count(instr) + (transfers(instr) && instr->guard.kind != ARG_NONE);
}

static inline uint32_t successor(const Routine *routine, uint32_t at, uint32_t which) {
    const Instr *instr = &routine->code.items[at];
    Action action = instr->operation.action;
    if (!transfers(instr) || which == target_count(instr))
        return at + 1;
    if (action == DO_BRA || action == DO_BRX)
        return instr->sources[which + (action == DO_BRX)].index;
    return last_of(routine);
}

/* For each of some things, a list of numbers: those of `i` are from starts[i] to starts[i + 1]. */
typedef struct Index {
    uint32_t *starts, *items;
} Index;

typedef struct Entry {
    uint32_t key, item;
} Entry;

typedef LIST(Entry) Entries;

Index index_build(Arena *arena, const Entries *entries, uint32_t key_count);

#define EACH_ITEM(item, index, key)                                                                \
    for (const uint32_t *(item) = (index).items + (index).starts[key];                             \
         (item) != (index).items + (index).starts[(key) + 1]; (item)++)

/* Each instruction's immediate post-dominator; the last one where there is none. */
uint32_t *find_joins(Arena *arena, const Routine *routine);

#endif
