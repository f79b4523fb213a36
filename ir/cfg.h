/* Blocks, dominators and loops of one function. Rebuilt after a change, never patched. */
#ifndef IR_CFG_H
#define IR_CFG_H

#include "ir/ir.h"

typedef struct Block Block;
typedef struct Loop Loop;

/* A natural loop. A cycle with several entries is none, and sets Cfg.irreducible. */
struct Loop {
    Block *header;
    Loop *parent;
    uint32_t id;
    uint32_t last;       /* the loops inside it are those with ids in (id, last] */
    Block *latch;        /* NULL if there are several */
    Block *exiting;      /* the one block with an edge out of the loop; NULL for none or several */
    uint32_t exit_count; /* up to 2 */
};

struct Block {
    Stmt *first, *last; /* every statement of the body is in one block */
    Stmt *terminator;   /* bra, brx, ret, exit or trap; NULL if it only falls through */
    Block **succs;      /* branch targets first, the next block last; without repeats */
    Block **preds;      /* the reachable ones */
    uint32_t succ_count, pred_count;
    uint32_t id;    /* in the order of the text */
    uint32_t order; /* in reverse postorder; UNREACHABLE otherwise */
    Block *dominator;
    uint32_t enter, leave; /* it dominates the blocks whose `enter` is in [enter, leave) */
    Loop *loop;            /* the innermost */
    bool leaves;           /* may end the function or the thread */
};

#define UNREACHABLE UINT32_MAX

typedef struct Cfg {
    Function *function;
    Block *blocks; /* the first is the entry, and has no predecessor */
    uint32_t count;
    Block **order;    /* the reachable blocks in reverse postorder */
    Block **preorder; /* the same, by Block.enter */
    uint32_t reachable;
    Loop **loops; /* by id: a loop before those inside it */
    uint32_t loop_count;
    bool irreducible;
    uint32_t stmt_count;   /* above every Stmt.index */
    uint32_t memory_count; /* the instructions that may touch memory */
    uint64_t opcodes;      /* a bit for each Opcode that occurs */
    bool may_access_generic;
} Cfg;

/* Also numbers the statements. */
Cfg *cfg_build(Arena *arena, Function *function);

/* The instructions of a block. */
#define EACH_IN_BLOCK(stmt, block)                                                                 \
    for (Stmt * (stmt) = instr_in_block((block)->first, block); (stmt);                            \
         (stmt) = (stmt) == (block)->last ? NULL : instr_in_block((stmt)->next, block))

static inline Stmt *instr_in_block(Stmt *stmt, const Block *block) {
    for (; stmt->kind != STMT_INSTR; stmt = stmt->next)
        if (stmt == block->last)
            return NULL;
    return stmt;
}

/* Lets a pass spare itself the walk over a function that has nothing for it. */
static inline bool has_opcode(const Cfg *cfg, Opcode opcode) {
    return cfg->opcodes >> opcode & 1;
}

static inline Block *block_of(const Cfg *cfg, const Stmt *stmt) {
    return &cfg->blocks[stmt->block];
}

static inline bool is_reachable(const Block *block) {
    return block->order != UNREACHABLE;
}

static inline bool dominates(const Block *a, const Block *b) {
    return a->enter <= b->enter && b->enter < a->leave;
}

/* Whether every path to `b` has passed `a` first. */
static inline bool stmt_dominates(const Cfg *cfg, const Stmt *a, const Stmt *b) {
    return a->block == b->block ? a->index < b->index
                                : dominates(block_of(cfg, a), block_of(cfg, b));
}

static inline bool loop_contains(const Loop *loop, const Block *block) {
    return block->loop && loop->id <= block->loop->id && block->loop->id <= loop->last;
}

/* The predecessors of a loop's header that are outside it. */
#define EACH_WAY_IN(from, loop)                                                                    \
    for (Block **from##_at = (loop)->header->preds, *(from);                                       \
         from##_at < (loop)->header->preds + (loop)->header->pred_count; from##_at++)              \
        if (!loop_contains(loop, (from) = *from##_at))

static inline bool is_header(const Block *block) {
    return block->loop && block->loop->header == block;
}

static inline Block *target_of(const Cfg *cfg, const Stmt *bra) {
    return block_of(cfg, bra->operands[0].label->stmt);
}

/* Whether the guard's register is true when a block that ends in a guarded `bra` goes to `to`. */
static inline bool guard_value_on_edge(const Block *from, const Block *to) {
    bool taken = from->terminator->operands[0].label->stmt->block == to->id;
    return taken != ((guard_of(from->terminator)->flags & NEGATED) != 0);
}

#endif
