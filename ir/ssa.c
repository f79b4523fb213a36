/* Builds pruned SSA: phis at the iterated dominance frontiers of the few registers that need any
 * (Cytron and others, 1991), names along the dominator tree, then only the phis that are used. */
#include "ir/ssa.h"

#include "ir/limits.h"

/* A list of numbers, threaded through Builder.links; 0 ends it. */
typedef struct Link {
    uint32_t item, next;
} Link;

typedef struct RegisterFacts {
    uint32_t def_blocks; /* a list */
    uint32_t last_block; /* 1 + the latest block that wrote it */
    bool crosses_blocks; /* read in a block that has not written it yet */
    bool read_undominated;
    ValueId current;
} RegisterFacts;

typedef struct Undo {
    uint32_t reg;
    ValueId value;
} Undo;

typedef struct Builder {
    Arena *arena; /* the SSA's own */
    Arena scratch;
    const Cfg *cfg;
    Ssa *ssa;
    RegisterFacts *facts;
    LIST(Link) links;
    int64_t work_left;
    uint32_t most_values;
    uint32_t *phi_registers; /* a list for each block */
    uint32_t *first_edge;    /* by block: where its successors start in `edge_position` */
    uint32_t *edge_position; /* each edge's place among its target's predecessors */
    ValueId **phi_inputs;    /* by the link in `phi_registers` */
    ValueId *initial;        /* by register */
    LIST(Undo) undo;
    LIST(ValueId) merges;
    uint32_t use_count;
    size_t most_uses;
} Builder;

static void prepend(Builder *builder, uint32_t *list, uint32_t item) {
    PUSH(&builder->scratch, builder->links, (Link){item, *list});
    *list = builder->links.count - 1;
}

static void note_read(Builder *builder, const Register *reg, const Block *block) {
    RegisterFacts *facts = &builder->facts[reg->id];
    if (facts->last_block == block->id + 1)
        return;
    facts->crosses_blocks = true;
    if (!facts->last_block || !dominates(&builder->cfg->blocks[facts->last_block - 1], block))
        facts->read_undominated = true;
}

static void note_write(Builder *builder, const Register *reg, const Block *block) {
    RegisterFacts *facts = &builder->facts[reg->id];
    /* Most registers are written once and need no phi, so their lists are made only on demand. */
    if (builder->ssa->def_count[reg->id]++ && facts->last_block != block->id + 1)
        prepend(builder, &facts->def_blocks, facts->last_block - 1);
    facts->last_block = block->id + 1;
}

static void survey_statement(Builder *builder, const Stmt *stmt, const Block *block) {
    unsigned reads = stmt->guarded ? IS_READ | IS_WRITTEN : IS_READ;
    uint32_t count = stmt->count + stmt->guarded;
    uint32_t writes = 0;
    EACH_OPERAND (operand, stmt) {
        if (operand->flags & reads)
            note_read(builder, operand->reg, block);
        writes += (operand->flags & IS_WRITTEN) != 0;
    }
    for (uint32_t i = 0, left = writes; left; i++)
        if (stmt->operands[i].flags & IS_WRITTEN) {
            note_write(builder, stmt->operands[i].reg, block);
            left--;
        }
    builder->most_values += stmt->guarded ? 2 * writes : writes;
    builder->most_uses += stmt->guarded ? count + 2 * writes : count;
}

static void survey(Builder *builder) {
    const Cfg *cfg = builder->cfg;
    for (uint32_t i = 0; i < cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, cfg->preorder[i])
            survey_statement(builder, stmt, cfg->preorder[i]);
    for (uint32_t i = 0; i < cfg->function->results.count; i++) {
        const Register *reg = cfg->function->results.items[i]->reg;
        builder->most_uses += reg ? cfg->reachable : 0;
        if (reg)
            builder->facts[reg->id].crosses_blocks = builder->facts[reg->id].read_undominated =
                true;
    }
}

/* A list of blocks for each block. */
static uint32_t *dominance_frontiers(Builder *builder) {
    const Cfg *cfg = builder->cfg;
    uint32_t *frontiers = NEW_ARRAY(&builder->scratch, uint32_t, cfg->count);
    for (uint32_t i = 0; i < cfg->reachable && builder->work_left > 0; i++) {
        const Block *join = cfg->order[i];
        for (uint32_t p = 0; join->pred_count > 1 && p < join->pred_count; p++)
            for (const Block *at = join->preds[p]; at != join->dominator; at = at->dominator) {
                if (frontiers[at->id] && builder->links.items[frontiers[at->id]].item == join->id)
                    break;
                prepend(builder, &frontiers[at->id], join->id);
                builder->work_left--;
            }
    }
    return frontiers;
}

static void place_phis(Builder *builder) {
    const Cfg *cfg = builder->cfg;
    const uint32_t *frontiers = dominance_frontiers(builder);
    uint32_t *placed = NEW_ARRAY(&builder->scratch, uint32_t, cfg->count);
    for (uint32_t reg = 0; reg < builder->ssa->register_count && builder->work_left > 0; reg++) {
        RegisterFacts *facts = &builder->facts[reg];
        builder->most_values += facts->read_undominated || facts->def_blocks;
        if (!facts->last_block || !facts->crosses_blocks ||
            !(facts->read_undominated || facts->def_blocks))
            continue;
        prepend(builder, &facts->def_blocks, facts->last_block - 1);
        while (facts->def_blocks) {
            Link work = builder->links.items[facts->def_blocks];
            facts->def_blocks = work.next;
            for (uint32_t at = frontiers[work.item]; at; at = builder->links.items[at].next) {
                uint32_t join = builder->links.items[at].item;
                builder->work_left--;
                if (placed[join] == reg + 1)
                    continue;
                placed[join] = reg + 1;
                prepend(builder, &builder->phi_registers[join], reg);
                prepend(builder, &facts->def_blocks, join);
                builder->most_values++;
                builder->most_uses += cfg->blocks[join].pred_count;
                builder->work_left -= cfg->blocks[join].pred_count;
            }
        }
    }
}

/* Predecessors are listed in reverse postorder, so counting the edges in that order places them. */
static void prepare_edges(Builder *builder) {
    const Cfg *cfg = builder->cfg;
    uint32_t *seen = NEW_ARRAY(&builder->scratch, uint32_t, cfg->count);
    LIST(uint32_t) positions = {0};
    builder->first_edge = NEW_ARRAY(&builder->scratch, uint32_t, cfg->count);
    builder->phi_inputs = NEW_ARRAY(&builder->scratch, ValueId *, builder->links.count);
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        const Block *block = cfg->order[i];
        builder->first_edge[block->id] = positions.count;
        for (uint32_t s = 0; s < block->succ_count; s++)
            PUSH(&builder->scratch, positions, seen[block->succs[s]->id]++);
        for (uint32_t at = builder->phi_registers[block->id]; at;
             at = builder->links.items[at].next)
            builder->phi_inputs[at] = NEW_ARRAY(builder->arena, ValueId, block->pred_count);
    }
    builder->edge_position = positions.items;
}

/* It takes the fields, since a Value that is built and then copied stalls the processor. */
static ValueId add_value(Builder *builder, ValueKind kind, Register *reg, Stmt *def,
                         uint32_t block) {
    Ssa *ssa = builder->ssa;
    ssa->values[ssa->count] = (Value){reg, def, .kind = kind, .block = block};
    if (kind == VALUE_PHI || kind == VALUE_GUARDED)
        PUSH(&builder->scratch, builder->merges, ssa->count);
    return ssa->count++;
}

static ValueId initial_value(Builder *builder, Register *reg) {
    if (!builder->initial[reg->id]) {
        ValueKind kind = reg->symbol->role == ROLE_INPUT ? VALUE_ARGUMENT : VALUE_UNDEFINED;
        builder->initial[reg->id] = add_value(builder, kind, reg, NULL, 0);
    }
    return builder->initial[reg->id];
}

static inline ValueId current_value(Builder *builder, Register *reg) {
    ValueId current = builder->facts[reg->id].current;
    return current ? current : initial_value(builder, reg);
}

static inline void set_current(Builder *builder, const Register *reg, ValueId value) {
    /* A register with one write that dominates its reads is never looked up where it is stale. */
    RegisterFacts *facts = &builder->facts[reg->id];
    if (facts->read_undominated || builder->ssa->def_count[reg->id] > 1)
        PUSH(&builder->scratch, builder->undo, (Undo){reg->id, facts->current});
    facts->current = value;
}

static void set_inputs(Builder *builder, ValueId id, const ValueId *inputs, uint32_t count) {
    builder->ssa->values[id].inputs = arena_copy(builder->arena, inputs, count * sizeof *inputs);
    builder->ssa->values[id].input_count = count;
}

static void name_write(Builder *builder, Stmt *stmt, Operand *operand) {
    Register *reg = operand->reg;
    ValueId read = operand->value;
    ValueId old = stmt->guarded ? current_value(builder, reg) : 0;
    operand->value = add_value(builder, VALUE_RESULT, reg, stmt, stmt->block);
    if (operand->flags & IS_READ)
        set_inputs(builder, operand->value, (ValueId[]){read}, 1);
    if (stmt->guarded) {
        ValueId merge = add_value(builder, VALUE_GUARDED, reg, stmt, stmt->block);
        set_inputs(builder, merge, (ValueId[]){old, operand->value}, 2);
    }
    set_current(builder, reg, value_after(stmt, operand));
}

static inline void add_use(Builder *builder, ValueId id, Use use) {
    Ssa *ssa = builder->ssa;
    Value *value = &ssa->values[id];
    uint32_t added = builder->use_count++;
    uint32_t first = added;
    if (value->use_count++) {
        first = ssa->next_use[value->last_use];
        ssa->next_use[value->last_use] = added;
    }
    ssa->next_use[added] = first;
    ssa->uses[added] = use;
    value->last_use = added;
}

static void name_statement(Builder *builder, Stmt *stmt) {
    const Operand *after_writes = stmt->operands;
    EACH_OPERAND (operand, stmt) {
        if (operand->flags & IS_WRITTEN)
            after_writes = operand + 1;
        if (operand->flags & IS_READ) {
            operand->value = current_value(builder, operand->reg);
            add_use(builder, operand->value, (Use){.stmt = stmt, .operand = operand});
        }
    }
    for (Operand *operand = stmt->operands; operand != after_writes; operand++)
        if (operand->flags & IS_WRITTEN)
            name_write(builder, stmt, operand);
}

static void name_block(Builder *builder, const Block *block) {
    const Function *function = builder->cfg->function;
    for (uint32_t at = builder->phi_registers[block->id]; at; at = builder->links.items[at].next) {
        Register *reg = function->registers.items[builder->links.items[at].item];
        ValueId phi = add_value(builder, VALUE_PHI, reg, NULL, block->id);
        builder->ssa->values[phi].inputs = builder->phi_inputs[at];
        builder->ssa->values[phi].input_count = block->pred_count;
        set_current(builder, reg, phi);
    }
    EACH_IN_BLOCK (stmt, block)
        name_statement(builder, stmt);
    for (uint32_t i = 0; block->leaves && i < function->results.count; i++)
        if (function->results.items[i]->reg)
            add_use(builder, current_value(builder, function->results.items[i]->reg),
                    (Use){.stmt = block->last});
    for (uint32_t s = 0; s < block->succ_count; s++) {
        uint32_t position = builder->edge_position[builder->first_edge[block->id] + s];
        for (uint32_t at = builder->phi_registers[block->succs[s]->id]; at;
             at = builder->links.items[at].next)
            builder->phi_inputs[at][position] =
                current_value(builder, function->registers.items[builder->links.items[at].item]);
    }
}

static void name_values(Builder *builder) {
    const Cfg *cfg = builder->cfg;
    uint32_t *undo_mark = NEW_ARRAY(&builder->scratch, uint32_t, cfg->count);
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        const Block *block = cfg->preorder[i];
        while (block->dominator && builder->undo.count > undo_mark[block->dominator->id]) {
            Undo undo = POP(builder->undo);
            builder->facts[undo.reg].current = undo.value;
        }
        name_block(builder, block);
        undo_mark[block->id] = builder->undo.count;
    }
}

/* A merge uses its inputs only if something uses it. */
static void link_merges(Builder *builder) {
    Ssa *ssa = builder->ssa;
    LIST(ValueId) work = {0};
    for (uint32_t i = 0; i < builder->merges.count; i++)
        if (ssa->values[builder->merges.items[i]].use_count)
            PUSH(&builder->scratch, work, builder->merges.items[i]);
    while (work.count) {
        ValueId id = POP(work);
        for (uint32_t i = 0; i < ssa->values[id].input_count; i++) {
            ValueId input = ssa->values[id].inputs[i];
            if (!ssa->values[input].use_count && is_merge(&ssa->values[input]))
                PUSH(&builder->scratch, work, input);
            add_use(builder, input, (Use){.merge = id});
        }
    }
}

static void prune_phis(Builder *builder) {
    for (uint32_t i = builder->merges.count; i-- > 0;) {
        Value *value = &builder->ssa->values[builder->merges.items[i]];
        if (value->kind == VALUE_PHI && value->use_count)
            builder->ssa->first_phi[value->block] = builder->merges.items[i];
        else if (value->kind == VALUE_PHI)
            value->input_count = 0;
    }
}

static void forget_unreachable_values(const Cfg *cfg) {
    for (uint32_t id = 0; id < cfg->count; id++)
        if (!is_reachable(&cfg->blocks[id]))
            EACH_IN_BLOCK (stmt, &cfg->blocks[id])
                EACH_OPERAND (operand, stmt)
                    operand->value = 0;
}

Ssa *ssa_build(Arena *arena, const Cfg *cfg) {
    uint32_t registers = cfg->function->registers.count;
    Ssa *ssa = NEW(arena, Ssa);
    *ssa = (Ssa){.cfg = cfg,
                 .register_count = registers,
                 .first_phi = NEW_ARRAY(arena, ValueId, cfg->count),
                 .def_count = NEW_ARRAY(arena, uint32_t, registers)};
    Builder builder = {.arena = arena,
                       .scratch = {.heap = arena->heap},
                       .cfg = cfg,
                       .ssa = ssa,
                       .most_values = 1,
                       .work_left = SSA_STEPS + (int64_t)SSA_STEPS_A_STATEMENT * cfg->stmt_count};
    builder.facts = NEW_ARRAY(&builder.scratch, RegisterFacts, registers);
    builder.phi_registers = NEW_ARRAY(&builder.scratch, uint32_t, cfg->count);
    PUSH(&builder.scratch, builder.links, (Link){0});
    survey(&builder);
    place_phis(&builder);
    if (builder.work_left > 0) {
        builder.initial = NEW_ARRAY(&builder.scratch, ValueId, registers);
        ssa->values = arena_take(arena, builder.most_values * sizeof(Value));
        ssa->uses = arena_take(arena, builder.most_uses * sizeof(Use));
        ssa->next_use = arena_take(arena, builder.most_uses * sizeof(uint32_t));
        add_value(&builder, VALUE_UNDEFINED, NULL, NULL, 0);
        prepare_edges(&builder);
        name_values(&builder);
        link_merges(&builder);
        prune_phis(&builder);
        forget_unreachable_values(cfg);
    }
    arena_release(&builder.scratch);
    return builder.work_left > 0 ? ssa : NULL;
}
