#include "opt/passes/reuse_loads/recompute.h"

static bool is_made_later(const Pass *pass, const Operand *operand, Earlier place) {
    if (operand->kind != OPERAND_REGISTER)
        return false;
    if (place.loop)
        return loop_contains(place.loop, home_of(pass->ssa, operand->value));
    const Stmt *def = value_of(pass->ssa, operand->value)->def;
    return def && def->block == place.stmt->block && def->index >= place.stmt->index;
}

/* What the function's closing brace can name is in the outermost scope. */
static bool is_nameable(const Pass *pass, const Symbol *symbol, Earlier place) {
    if (!place.loop)
        return can_name(pass->function, symbol, place.stmt);
    EACH_WAY_IN (from, place.loop)
        if (!can_name(pass->function, symbol, from->last))
            return false;
    return can_name(pass->function, symbol, pass->function->last);
}

/* `budget` bounds the recursion. */
static bool can_compute(const Pass *pass, const Operand *operand, Earlier place, int *budget) {
    if (operand->kind == OPERAND_SYMBOL)
        return is_nameable(pass, operand->symbol, place);
    if (operand->kind != OPERAND_REGISTER)
        return operand->kind == OPERAND_INTEGER ||
               (operand->kind == OPERAND_SPECIAL && operand->special->fixed &&
                !pass->function->hides_specials);
    if (!is_made_later(pass, operand, place))
        return !operand->reg->pinned && is_nameable(pass, operand->reg->symbol, place);
    const Stmt *def = definition_of(pass->ssa, operand->value);
    if (!def || --*budget < 0 || !type_is_integer(def->mnemonic->type) ||
        def->operands->reg->type.bits < 16 || def->operands->reg->type.bits > 64)
        return false;
    const Operand *read = is_opcode(def, OP_LD) && is_plain_access(def) ? address_of(def) : NULL;
    bool is_parameter = read && read->kind == OPERAND_SYMBOL && read->symbol->role == ROLE_INPUT &&
                        pass->function->is_kernel;
    if (def->mnemonic->effects.motion != MOTION_PURE && !is_parameter)
        return false;
    for (uint32_t i = 1; i < def->count; i++)
        if (!can_compute(pass, &def->operands[i], place, budget))
            return false;
    return true;
}

bool can_compute_at(const Pass *pass, const Operand *operand, Earlier place) {
    int budget = MOST_RECOMPUTED;
    return can_compute(pass, operand, place, &budget);
}

/* A value that is made earlier is in its register all the way to its use, or there would be a phi.
 */
Operand compute_at(const Pass *pass, Builder *at, Operand operand, Earlier place) {
    if (!is_made_later(pass, &operand, place))
        return operand;
    const Stmt *def = definition_of(pass->ssa, operand.value);
    Operand *operands = NEW_ARRAY(pass->scratch, Operand, def->count);
    for (uint32_t i = 1; i < def->count; i++)
        operands[i] = compute_at(pass, at, def->operands[i], place);
    operands[0] = fresh_register(pass->function, operand.reg->type.bits);
    add_instruction(at, def->mnemonic->text, operands, def->count);
    operand.reg = operands->reg;
    return operand;
}
