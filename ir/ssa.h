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
    uint32_t input_count : 29;
    uint32_t kind : 3; /* ValueKind */
    uint32_t block;
    uint32_t last_use, use_count;
} Value;

typedef struct Ssa {
    const Cfg *cfg;
    Value *values; /* from 1; but for a phi's inputs, a value comes after those it is made from */
    uint32_t count;
    Use *uses;
    uint32_t *next_use;  /* by use: those of one value form a ring */
    ValueId *first_phi;  /* by block id: the first that is used; the others follow it */
    uint32_t *def_count; /* by register id, for the registers that there were when it was built */
    uint32_t register_count;
} Ssa;

/* NULL if the function needs more phis than is in proportion to its size. */
Ssa *ssa_build(Arena *arena, const Cfg *cfg);

#define EACH_USE(use, ssa, id)                                                                     \
    for (const Use *(use) = use_after(ssa, id, NULL); (use); (use) = use_after(ssa, id, use))

#define EACH_PHI(phi, ssa, block_id)                                                               \
    for (ValueId phi = (ssa)->first_phi[block_id]; (phi); (phi) = phi_after(ssa, phi))

static inline const Value *value_of(const Ssa *ssa, ValueId id) {
    return &ssa->values[id];
}

static inline const Block *home_of(const Ssa *ssa, ValueId id) {
    return &ssa->cfg->blocks[ssa->values[id].block];
}

static inline const Use *use_after(const Ssa *ssa, ValueId id, const Use *use) {
    const Value *value = &ssa->values[id];
    if (!value->use_count || use == &ssa->uses[value->last_use])
        return NULL;
    return &ssa->uses[ssa->next_use[use ? use - ssa->uses : value->last_use]];
}

static inline ValueId phi_after(const Ssa *ssa, ValueId id) {
    uint32_t block = ssa->values[id].block;
    while (++id < ssa->count && ssa->values[id].kind == VALUE_PHI && ssa->values[id].block == block)
        if (ssa->values[id].use_count)
            return id;
    return 0;
}

static inline const Block *use_block(const Ssa *ssa, const Use *use) {
    return &ssa->cfg->blocks[use->stmt ? use->stmt->block : ssa->values[use->merge].block];
}

static inline bool is_merge(const Value *value) {
    return value->kind == VALUE_PHI || value->kind == VALUE_GUARDED;
}

/* The input of a phi on the way from one of its block's predecessors. */
static inline ValueId value_from(const Ssa *ssa, ValueId phi, const Block *from) {
    uint32_t i = 0;
    while (home_of(ssa, phi)->preds[i] != from)
        i++;
    return ssa->values[phi].inputs[i];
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
