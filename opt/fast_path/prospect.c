#include "opt/fast_path/prospect.h"

static bool adds_constant(const Ssa *ssa, const Operand *operand) {
    const Stmt *def = is_plain_register(operand) ? definition_of(ssa, operand->value) : NULL;
    return def && is_opcode(def, OP_ADD) && def->count == 3 &&
           def->operands[2].kind == OPERAND_INTEGER;
}

/* With what falls away around it, such as the rest of a sign fix. */
static int most_saved_at(const Ssa *ssa, const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    bool is_wide = mnemonic->type.bits == 64;
    if (!type_is_integer(mnemonic->type) || stmt->count < 2)
        return 0;
    const Operand *last = &stmt->operands[stmt->count - 1];
    bool is_literal = last->kind == OPERAND_INTEGER;
    switch (mnemonic->opcode) {
    case OP_DIV:
    case OP_REM:
        return is_wide ? 25 : mnemonic->type.kind == CLASS_SIGNED ? 12 : 5;
    case OP_MUL:
    case OP_MAD:
        if (is_wide)
            return instructions_for(stmt);
        return (mnemonic->modifiers & MOD_WIDE) && mnemonic->type.kind == CLASS_UNSIGNED &&
                       adds_constant(ssa, &stmt->operands[1])
                   ? 4
                   : 0;
    case OP_CVT:
        return is_wide && mnemonic->source_type.kind == CLASS_UNSIGNED && adds_constant(ssa, last) ? 4 : 0;
    case OP_SHR:
        return is_literal && last->number == mnemonic->type.bits - 1 ? 3 + 3 * is_wide : is_wide;
    case OP_SETP:
        return is_literal && mnemonic->type.kind == CLASS_SIGNED && mnemonic->compare > CMP_NE &&
                       (last->number == 0 || last->number == -1)
                   ? 2 + 4 * is_wide
                   : 2 * is_wide;
    case OP_SELP:
    case OP_MIN:
    case OP_MAX:
        return is_wide;
    default:
        return 0;
    }
}

Estimate best_prospect(const Pass *pass, Estimate original) {
    for (uint32_t i = 0; i < pass->cfg->reachable; i++) {
        int64_t saved = 0;
        EACH_IN_BLOCK (stmt, pass->cfg->order[i])
            saved += most_saved_at(pass->ssa, stmt);
        original.size -= saved;
        original.work -= saved * times_counted(pass->cfg->order[i]);
    }
    return original;
}
