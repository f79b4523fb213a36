/* SSA over the virtual registers. It is a view: the statements keep their registers, and each
 * register operand in reachable code gains the id of its value. Rebuilt after a change. */
#ifndef IR_SSA_H
#define IR_SSA_H

#include "ir/cfg.h"

typedef enum ValueKind {
    VALUE_UNDEFINED, /* what a register holds before any write */
    VALUE_ARGUMENT,  /* what a `.reg` parameter holds on entry */
    VALUE_RESULT,    /* of an instruction; with one input if it also reads the register */
    VALUE_GUARDED,   /* after a guarded write: inputs are the old value and the result */
    VALUE_PHI,       /* an input for each of the block's predecessors */
} ValueKind;

/* A read by an instruction, or an input of a merge (a phi or a guarded value). */
typedef struct Use {
    Stmt *stmt; /* NULL for a merge */
    union {
        Operand *operand; /* NULL where a `.reg` result is returned */
        ValueId merge;
    };
} Use;

typedef struct Value {
    Register *reg;
    Stmt *def; /* VALUE_RESULT, VALUE_GUARDED */
    ValueId *inputs;
    uint32_t input_count;
    uint32_t block;
    uint32_t first_use, use_count;
    ValueId next_phi; /* in its block */
    uint8_t kind;     /* ValueKind */
} Value;

typedef struct Ssa {
    const Cfg *cfg;
    Value *values; /* from 1; but for a phi's inputs, a value comes after those it is made from */
    uint32_t count;
    Use *uses;
    ValueId *first_phi;  /* by block id */
    uint32_t *def_count; /* by register id, for the registers that there were when it was built */
    uint32_t register_count;
} Ssa;

/* NULL if the function needs more phis than is in proportion to its size. */
Ssa *ssa_build(Arena *arena, const Cfg *cfg);

/* verify.c: NULL, or what is wrong with the statements or their SSA, and where. */
const char *ssa_verify(Arena *arena, const Ssa *ssa, const Stmt **where);

#define EACH_USE(use, ssa, id)                                                                     \
    for (const Use *(use) = (ssa)->uses + (ssa)->values[id].first_use,                             \
                   *use##_end = (use) + (ssa)->values[id].use_count;                               \
         (use) != use##_end; (use)++)

static inline bool is_merge(const Value *value) {
    return value->kind == VALUE_PHI || value->kind == VALUE_GUARDED;
}

/* What a written operand's register holds after its statement. */
static inline ValueId value_after(const Stmt *stmt, const Operand *written) {
    return written->value + stmt->guarded;
}

/* The value that an operand reads, or 0. */
static inline ValueId value_read(const Ssa *ssa, const Operand *operand) {
    if (!(operand->flags & IS_READ) || !operand->value)
        return 0;
    return operand->flags & IS_WRITTEN ? ssa->values[operand->value].inputs[0] : operand->value;
}

#endif
