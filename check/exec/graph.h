/* A routine's instructions as a graph, in which each is known by its index in Routine.code. */
#ifndef CHECK_EXEC_GRAPH_H
#define CHECK_EXEC_GRAPH_H

#include "check/exec/program.h"

/* The `ret` that ends every routine, and to which all that leaves it leads. */
static inline uint32_t last_instr_of(const Routine *routine) {
    return routine->code.count - 1;
}

static inline bool transfers_control(const ExecInstr *instr) {
    ExecAction action = instr->operation.action;
    return action >= DO_BRA && action <= DO_TRAP && action != DO_CALL;
}

/* The places that it may go to if its guard holds. */
static inline uint32_t count_targets(const ExecInstr *instr) {
    if (instr->id == UINT32_MAX)
        return 0;
    return instr->operation.action == DO_BRX ? instr->source_count - 1 : 1;
}

/* Its targets come first, and then the next instruction if a guard may make it fall through. */
static inline uint32_t count_successors(const ExecInstr *instr) {
    return count_targets(instr) + (transfers_control(instr) && instr->guard.kind != ARG_NONE);
}

static inline uint32_t successor_of(const Routine *routine, uint32_t at, uint32_t which) {
    const ExecInstr *instr = &routine->code.items[at];
    ExecAction action = instr->operation.action;
    if (!transfers_control(instr) || which == count_targets(instr))
        return at + 1;
    if (action == DO_BRA || action == DO_BRX)
        return instr->sources[which + (action == DO_BRX)].index;
    return last_instr_of(routine);
}

/* Whether some jump leads to each instruction. */
bool *find_targets(Arena *arena, const Routine *routine);

/* Each instruction's immediate post-dominator; the last one where there is none. */
uint32_t *find_joins(Arena *arena, const Routine *routine);

#endif
