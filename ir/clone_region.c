#include "ir/clone_region.h"

#include "ir/blocks.h"
#include "ir/promises.h"
#include "ir/renames.h"

Region loop_region(Arena *arena, const Cfg *cfg, const Loop *loop) {
    Region region = {loop->header};
    for (uint32_t id = 0; id < cfg->count; id++)
        if (loop_contains(loop, &cfg->blocks[id]))
            PUSH(arena, region.blocks, &cfg->blocks[id]);
    return region;
}

typedef struct RegionCloner {
    const Ssa *ssa;
    Function *function;
    bool *has_block;              /* by id */
    bool *is_shared, *is_written; /* by register id: it has a value that leaves, or stays inside */
    StmtList copied;
    Renames renames;
    Builder at;
    Stmt place; /* the builder's `like` */
} RegionCloner;

static bool is_copied(const RegionCloner *cloner, const Stmt *stmt) {
    bool is_shared = stmt->kind == STMT_DECLARATION || stmt->kind == STMT_OPEN ||
                     stmt->kind == STMT_CLOSE || stmt->kind == STMT_DIRECTIVE ||
                     (stmt->kind == STMT_TABLE && stmt->label->kind != LABEL_BRANCH_TARGETS);
    return cloner->has_block[stmt->block] && stmt->kind != STMT_REMOVED &&
           (stmt->scope || !is_shared);
}

/* Whether the value is made in the region, from none outside, and used nowhere else. */
static bool stays_inside(const RegionCloner *cloner, ValueId id) {
    const Ssa *ssa = cloner->ssa;
    const Value *value = value_of(ssa, id);
    const Block *home = home_of(ssa, id);
    for (uint32_t i = 0; value->kind == VALUE_PHI && i < value->input_count; i++)
        if (!cloner->has_block[home->preds[i]->id] &&
            value_of(ssa, value->inputs[i])->kind != VALUE_UNDEFINED)
            return false;
    EACH_USE (use, ssa, id)
        if (!cloner->has_block[use_block(ssa, use)->id])
            return false;
    return cloner->has_block[home->id];
}

static void sort_registers(RegionCloner *cloner, Arena *scratch) {
    cloner->is_shared = NEW_ARRAY(scratch, bool, cloner->function->registers.count);
    cloner->is_written = NEW_ARRAY(scratch, bool, cloner->function->registers.count);
    for (ValueId id = 1; id < cloner->ssa->count; id++) {
        const Value *value = value_of(cloner->ssa, id);
        if (value->use_count && value->kind != VALUE_UNDEFINED)
            (stays_inside(cloner, id) ? cloner->is_written : cloner->is_shared)[value->reg->id] =
                true;
    }
}

static bool is_named_at_end(const RegionCloner *cloner, const Operand *operand) {
    const Function *function = cloner->function;
    if (operand->kind == OPERAND_LABEL)
        return is_copied(cloner, operand->label->stmt) || !operand->label->scope;
    const Symbol *symbol = operand->kind == OPERAND_REGISTER ? operand->reg->symbol
                           : operand->kind == OPERAND_SYMBOL ? operand->symbol
                                                             : NULL;
    if (!symbol || symbol->role == ROLE_MODULE)
        return !symbol || !function->hides_module_names;
    /* What is declared in a `{ }` of the region is declared again, and so cannot be shared. */
    if (symbol->scope && operand->kind == OPERAND_REGISTER && cloner->is_shared[operand->reg->id])
        return false;
    return symbol->scope ? symbol->declaration && is_copied(cloner, symbol->declaration)
                         : !symbol->shadowed;
}

static bool can_copy(const RegionCloner *cloner, const Stmt *stmt) {
    EACH_OPERAND (operand, stmt)
        if (!is_named_at_end(cloner, operand) ||
            (is_opcode(stmt, OP_BRX) && operand->kind == OPERAND_LABEL &&
             !is_copied(cloner, operand->label->stmt)))
            return false;
    return stmt->kind != STMT_DECLARATION || stmt->symbol->space == SPACE_REG ||
           (stmt->symbol->space == SPACE_PARAM && !stmt->symbol->is_range);
}

/* Control may leave a `{ }`, but its text must be all inside the region or all outside. */
static bool can_clone_region(const RegionCloner *cloner, Region region) {
    EACH_POINTER (block, region.blocks)
        for (uint32_t p = 0; block != region.entry && p < block->pred_count; p++)
            if (!cloner->has_block[block->preds[p]->id])
                return false;
    const Stmt *start = region.entry->first;
    if (start->kind == STMT_OPEN ? start->scope && cloner->function->scopes.items[start->scope]
                                 : start->scope)
        return false;
    const Stmt *opening = NULL;
    EACH_STMT (stmt, cloner->function) {
        opening = stmt->scope ? (opening ? opening : stmt) : NULL;
        if ((opening && cloner->has_block[opening->block] != cloner->has_block[stmt->block]) ||
            (is_copied(cloner, stmt) && !can_copy(cloner, stmt)))
            return false;
        if (opening && stmt->kind == STMT_CLOSE && stmt->scope == opening->scope)
            opening = NULL;
    }
    return true;
}

static void choose_names(RegionCloner *cloner, Arena *scratch) {
    Function *function = cloner->function;
    Renames *renames = &cloner->renames;
    uint32_t register_count = function->registers.count;
    *renames = no_renames(scratch, function);
    EACH_STMT (stmt, function) {
        if (!is_copied(cloner, stmt))
            continue;
        PUSH(scratch, cloner->copied, stmt);
        for (const Symbol *symbol = stmt->kind == STMT_DECLARATION ? stmt->symbol : NULL; symbol;
             symbol = symbol->next)
            copy_symbol(function, renames, symbol);
        if (stmt->kind == STMT_TABLE && stmt->label->kind != LABEL_BRANCH_TARGETS)
            copy_label(function, renames, stmt->label);
        else if (stmt->kind == STMT_LABEL || stmt->kind == STMT_TABLE)
            (renames->labels[stmt->label->id] = fresh_label(function))->kind = stmt->label->kind;
    }
    for (uint32_t id = 0; id < register_count; id++) {
        const Register *reg = function->registers.items[id];
        if (reg->symbol->scope && renames->symbols[reg->symbol->id])
            copy_register(function, renames, reg);
        else if (cloner->is_written[id] && !cloner->is_shared[id] && can_be_fresh(reg) &&
                 reg->symbol->role == ROLE_BODY && !is_stack_pointer(reg))
            renames->registers[id] = fresh_register(function, reg->type.bits).reg;
    }
}

/* A place in the outermost scope that control does not reach, after all other instructions. */
static Builder builder_past_end(Function *function) {
    Stmt *last = function->last->prev;
    while (last->kind == STMT_LOC || last->kind == STMT_REMOVED)
        last = last->prev;
    Builder at = builder_before(function, function->last);
    if (!(is_opcode(last, OP_RET) || is_opcode(last, OP_BRA)) || last->guarded)
        add_instruction(&at, "ret", NULL, 0);
    return at;
}

static bool falls_through(const Block *block) {
    return !block->terminator || block->terminator->guarded;
}

/* By block id, a label for what follows the block, where the copy must jump instead of falling. */
static Label **label_ways_out(const RegionCloner *cloner, Arena *scratch, Region region) {
    const Cfg *cfg = cloner->ssa->cfg;
    Label **labels = NEW_ARRAY(scratch, Label *, cfg->count);
    EACH_POINTER (block, region.blocks) {
        if (!falls_through(block) || block->id + 1 == cfg->count ||
            cloner->has_block[block->id + 1])
            continue;
        Stmt outermost = *block[1].first;
        outermost.scope = 0;
        Builder at = {cloner->function, block->last, &outermost};
        place_label(&at, labels[block->id] = fresh_label(cloner->function));
    }
    return labels;
}

Label *clone_region(Arena *scratch, const Ssa *ssa, Region region) {
    Function *function = ssa->cfg->function;
    RegionCloner cloner = {ssa, function, NEW_ARRAY(scratch, bool, ssa->cfg->count)};
    for (uint32_t i = 0; i < region.blocks.count; i++)
        cloner.has_block[region.blocks.items[i]->id] = true;
    sort_registers(&cloner, scratch);
    if (!can_clone_region(&cloner, region))
        return NULL;
    choose_names(&cloner, scratch);
    Label **ways_out = label_ways_out(&cloner, scratch, region);
    Label *entry = fresh_label(function);
    cloner.at = builder_past_end(function);
    cloner.place = *function->last;
    cloner.at.like = &cloner.place;
    for (uint32_t i = 0, next = 0; i < region.blocks.count; i++) {
        const Block *block = region.blocks.items[i];
        const Stmt *location = location_of(function, block->first);
        if (block == region.entry)
            place_label(&cloner.at, entry);
        if (location && (!i || region.blocks.items[i - 1] != block - 1))
            add_statement(&cloner.at, *location);
        while (next < cloner.copied.count && cloner.copied.items[next]->block == block->id)
            add_renamed_copy(&cloner.at, &cloner.place, &cloner.renames,
                             cloner.copied.items[next++]);
        if (ways_out[block->id])
            ADD(&cloner.at, "bra", label_operand(ways_out[block->id]));
        else if (falls_through(block) && block->id + 1 == ssa->cfg->count)
            add_instruction(&cloner.at, "ret", NULL, 0);
    }
    return entry;
}
