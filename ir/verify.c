#include "ir/verify.h"

#include "ir/typing.h"

static const char *check_symbol(const Function *function, const Stmt *stmt, const Symbol *symbol) {
    if (symbol->role == ROLE_MODULE)
        return NULL;
    if (!scope_encloses(function, symbol->scope, stmt->scope))
        return "an operand is not visible in its scope";
    const Stmt *declaration = symbol->declaration;
    if (declaration && declaration->kind == STMT_REMOVED)
        return "an operand's declaration was removed";
    if (declaration && declaration->index > stmt->index)
        return "an operand is used before its declaration";
    return NULL;
}

static const char *check_operand(const Function *function, const Stmt *stmt,
                                 const Operand *operand) {
    switch (operand->kind) {
    case OPERAND_REGISTER:
        if (operand->reg->id >= function->registers.count ||
            function->registers.items[operand->reg->id] != operand->reg)
            return "a register belongs to another function";
        if (!(operand->flags & (IS_READ | IS_WRITTEN)))
            return "a register is neither read nor written";
        return check_symbol(function, stmt, operand->reg->symbol);
    case OPERAND_SYMBOL:
        return check_symbol(function, stmt, operand->symbol);
    case OPERAND_LABEL:
        if (operand->label->stmt->kind == STMT_REMOVED)
            return "a label was removed but is still used";
        return scope_encloses(function, operand->label->scope, stmt->scope)
                   ? NULL
                   : "a label is not visible in its scope";
    default:
        return operand->flags & (IS_READ | IS_WRITTEN) ? "only a register is read or written"
                                                       : NULL;
    }
}

static bool is_defined_before(const Ssa *ssa, ValueId id, const Block *block, const Stmt *stmt) {
    const Value *value = &ssa->values[id];
    if (value->def && stmt)
        return stmt_dominates(ssa->cfg, value->def, stmt);
    return dominates(&ssa->cfg->blocks[value->block], block);
}

/* `latest` holds each register's value as written earlier in this block, or an older one. */
static const char *check_values(const Ssa *ssa, const Stmt *stmt, ValueId *latest) {
    EACH_OPERAND (operand, stmt) {
        if (!(operand->flags & IS_READ))
            continue;
        ValueId id = value_read(ssa, operand);
        ValueId local = latest[operand->reg->id];
        if (!id || id >= ssa->count || ssa->values[id].reg != operand->reg)
            return "an operand reads no value of its register";
        if (!is_defined_before(ssa, id, block_of(ssa->cfg, stmt), stmt))
            return "a value does not dominate its use";
        if (local && ssa->values[local].block == stmt->block && local != id)
            return "an operand reads a value that was overwritten";
    }
    EACH_OPERAND (operand, stmt) {
        if (!(operand->flags & IS_WRITTEN))
            continue;
        if (!operand->value || ssa->values[operand->value].def != stmt)
            return "a result does not name its instruction";
        latest[operand->reg->id] = value_after(stmt, operand);
    }
    return NULL;
}

static const char *check_value(const Ssa *ssa, ValueId id) {
    const Value *value = &ssa->values[id];
    const Block *block = &ssa->cfg->blocks[value->block];
    if (value->kind == VALUE_PHI && value->use_count && value->input_count != block->pred_count)
        return "a phi lacks an input";
    for (uint32_t i = 0; i < value->input_count; i++) {
        if (ssa->values[value->inputs[i]].reg != value->reg)
            return "a merge mixes registers";
        if (value->kind == VALUE_PHI &&
            !is_defined_before(ssa, value->inputs[i], block->preds[i], NULL))
            return "a phi's input does not dominate its edge";
    }
    EACH_USE (use, ssa, id)
        if (use->stmt ? use->operand && value_read(ssa, use->operand) != id
                      : !is_merge(&ssa->values[use->merge]))
            return "a use does not read its value";
    return NULL;
}

const char *verify_structure(Arena *arena, const Ssa *ssa, const Stmt **where) {
    const Function *function = ssa->cfg->function;
    ValueId *latest = NEW_ARRAY(arena, ValueId, function->registers.count);
    const char *fault = NULL;
    for (const Stmt *stmt = function->first; stmt && !fault; stmt = stmt->next) {
        *where = stmt;
        if (stmt->next ? stmt->next->prev != stmt : stmt != function->last)
            return "the statement list is broken";
        if (stmt->kind != STMT_INSTR && stmt->kind != STMT_TABLE)
            continue;
        for (uint32_t i = 0; i < stmt->count + stmt->guarded && !fault; i++)
            fault = check_operand(function, stmt, &stmt->operands[i]);
        if (!fault && stmt->kind == STMT_INSTR && is_reachable(block_of(ssa->cfg, stmt)))
            fault = check_values(ssa, stmt, latest);
    }
    for (ValueId id = 1; id < ssa->count && !fault; id++) {
        *where = ssa->cfg->blocks[ssa->values[id].block].first;
        fault = check_value(ssa, id);
    }
    return fault;
}

const char *verify_types(const Function *function, const Stmt **where) {
    EACH_INSTR (stmt, function) {
        *where = stmt;
        const char *fault = typing_fault(stmt);
        if (fault)
            return fault;
    }
    return NULL;
}
