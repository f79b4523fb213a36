#include "ir/cfg.h"

#include "ir/dominators.h"
#include "ir/loops.h"

static bool is_terminator(const Stmt *stmt) {
    Opcode opcode = stmt->mnemonic->opcode;
    return opcode == OP_BRA || opcode == OP_BRX || opcode == OP_RET || opcode == OP_EXIT ||
           opcode == OP_TRAP;
}

static void count_instruction(Cfg *cfg, const Mnemonic *mnemonic) {
    bool touches_memory = mnemonic->effects.memory != MEMORY_NONE;
    cfg->memory_count += touches_memory;
    cfg->may_access_generic |=
        touches_memory && mnemonic->space == SPACE_GENERIC && mnemonic->opcode != OP_OTHER;
    cfg->opcodes |= (uint64_t)1 << mnemonic->opcode;
}

/* A block starts after a terminator, and at a label that follows an instruction or the entry. */
static void split_blocks(Arena *arena, Arena *scratch, Cfg *cfg) {
    LIST(Block) blocks = {0};
    Block *block = NULL;
    bool takes_labels = false;
    EACH_STMT (stmt, cfg->function) {
        if (!block || block->terminator || (stmt->kind == STMT_LABEL && !takes_labels)) {
            takes_labels = block != NULL;
            PUSH(scratch, blocks, (Block){.first = stmt, .id = blocks.count, .order = UNREACHABLE});
            block = &blocks.items[blocks.count - 1];
        }
        block->last = stmt;
        stmt->block = block->id;
        /* Distances must be the same in a second run, and with or without .loc lines. */
        stmt->index = cfg->stmt_count;
        cfg->stmt_count += stmt->kind == STMT_INSTR || stmt == cfg->function->last;
        if (stmt->kind == STMT_INSTR) {
            takes_labels = false;
            count_instruction(cfg, stmt->mnemonic);
            block->terminator = is_terminator(stmt) ? stmt : NULL;
        } else if (stmt->kind == STMT_PRAGMA) {
            takes_labels = false; /* before a label, it belongs to the block before */
        }
    }
    cfg->blocks = arena_copy(arena, blocks.items, blocks.count * sizeof(Block));
    cfg->count = blocks.count;
}

static Operands targets_of(const Stmt *terminator) {
    if (terminator && is_opcode(terminator, OP_BRA))
        return (Operands){terminator->operands, 1};
    if (terminator && is_opcode(terminator, OP_BRX)) {
        const Stmt *table = terminator->operands[1].label->stmt;
        return (Operands){table->operands, table->count};
    }
    return (Operands){0};
}

static void link_successors(Arena *arena, Arena *scratch, Cfg *cfg) {
    uint32_t *linked_from = NEW_ARRAY(scratch, uint32_t, cfg->count);
    for (uint32_t id = 0; id < cfg->count; id++) {
        Block *block = &cfg->blocks[id];
        Operands targets = targets_of(block->terminator);
        bool falls = !block->terminator || block->terminator->guarded;
        bool is_last = id + 1 == cfg->count;
        block->leaves = (block->terminator && !targets.count) || (falls && is_last);
        block->succs = arena_take(arena, (targets.count + 1) * sizeof(Block *));
        for (uint32_t i = 0; i < targets.count + (falls && !is_last); i++) {
            uint32_t to = i < targets.count ? targets.items[i].label->stmt->block : id + 1;
            if (linked_from[to] != id + 1)
                block->succs[block->succ_count++] = &cfg->blocks[to];
            linked_from[to] = id + 1;
        }
    }
}

static void order_blocks(Arena *arena, Arena *scratch, Cfg *cfg) {
    Block **stack = NEW_ARRAY(scratch, Block *, cfg->count);
    uint32_t *tried = NEW_ARRAY(scratch, uint32_t, cfg->count);
    Block **order = NEW_ARRAY(arena, Block *, cfg->count);
    uint32_t depth = 0;
    uint32_t first = cfg->count;
    stack[depth++] = cfg->blocks;
    cfg->blocks->order = 0;
    while (depth) {
        Block *block = stack[depth - 1];
        if (tried[block->id] == block->succ_count) {
            order[--first] = stack[--depth];
            continue;
        }
        Block *succ = block->succs[tried[block->id]++];
        succ->pred_count++;
        if (!is_reachable(succ)) {
            succ->order = 0;
            stack[depth++] = succ;
        }
    }
    cfg->order = order + first;
    cfg->reachable = cfg->count - first;
}

static void link_predecessors(Arena *arena, Cfg *cfg) {
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        Block *block = cfg->order[i];
        block->order = i;
        block->preds = arena_take(arena, block->pred_count * sizeof(Block *));
        block->pred_count = 0;
    }
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        Block *block = cfg->order[i];
        for (uint32_t s = 0; s < block->succ_count; s++)
            block->succs[s]->preds[block->succs[s]->pred_count++] = block;
    }
}

Cfg *cfg_build(Arena *arena, Function *function) {
    Cfg *cfg = NEW(arena, Cfg);
    cfg->function = function;
    function->is_stale = false;
    Arena scratch = {.heap = arena->heap};
    split_blocks(arena, &scratch, cfg);
    link_successors(arena, &scratch, cfg);
    order_blocks(arena, &scratch, cfg);
    arena_release(&scratch);
    link_predecessors(arena, cfg);
    cfg_find_dominators(arena, cfg);
    cfg_find_loops(arena, cfg);
    return cfg;
}
