#include "ir/match.h"

#include "ir/limits.h"
#include "ir/typing.h"

ValueId strip_copies(const Ssa *ssa, ValueId id) {
    for (int steps = 0; steps < LONGEST_COPY_CHAIN; steps++) {
        const Stmt *def = definition_of(ssa, id);
        const Operand *source = def ? copy_source(def) : NULL;
        if (!source || !is_plain_register(source) || !source->value)
            break;
        id = source->value;
    }
    return id;
}

bool constant_of(const Ssa *ssa, const Operand *operand, unsigned bits, int64_t *constant) {
    if (is_plain_register(operand) && operand->value && !(operand->flags & NEGATED) &&
        operand->reg->type.bits >= bits) {
        const Stmt *def = definition_of(ssa, strip_copies(ssa, operand->value));
        operand = def ? copy_source(def) : NULL;
    }
    if (!operand || operand->kind != OPERAND_INTEGER)
        return false;
    *constant = bits == 1 ? operand->number != 0 : sign_extend((uint64_t)operand->number, bits);
    return true;
}

const Stmt *integer_comparison(const Ssa *ssa, ValueId predicate) {
    const Stmt *def = definition_of(ssa, strip_copies(ssa, predicate));
    bool fits = def && is_integer_op(def, OP_SETP, 3, 0) && def->mnemonic->compare >= CMP_EQ &&
                def->mnemonic->compare <= CMP_GE;
    return fits ? def : NULL;
}

static bool commutes(Opcode opcode) {
    return opcode == OP_ADD || opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR ||
           opcode == OP_MIN || opcode == OP_MAX;
}

/* It recurses as deep as the pattern is. */
static bool match_operand(const Ssa *ssa, const Stmt *stmt, uint32_t index, Pattern pattern) {
    Operand *operand = &stmt->operands[index];
    bool is_register = is_plain_register(operand) && operand->value && !(operand->flags & NEGATED);
    if (pattern.constant)
        return constant_of(ssa, operand, operand_type(stmt->mnemonic, index).bits,
                           pattern.constant);
    if (pattern.reg)
        *pattern.reg = operand;
    if (!pattern.def)
        return !pattern.reg || is_register;
    Stmt *def = *pattern.def = is_register ? definition_of(ssa, operand->value) : NULL;
    return def && is_opcode(def, pattern.opcode) &&
           match_inputs(ssa, def, pattern.inputs, pattern.count);
}

bool match_inputs(const Ssa *ssa, const Stmt *stmt, const Pattern *inputs, uint32_t count) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    bool is_logic = mnemonic->type.kind == CLASS_PREDICATE && stmt->count == count + 1;
    if (!(is_logic || is_integer_op(stmt, mnemonic->opcode, count + 1, 0)) ||
        !is_plain_register(stmt->operands))
        return false;
    uint32_t matched = 0;
    while (matched < count && match_operand(ssa, stmt, matched + 1, inputs[matched]))
        matched++;
    return matched == count ||
           (count == 2 && commutes(mnemonic->opcode) && match_operand(ssa, stmt, 2, inputs[0]) &&
            match_operand(ssa, stmt, 1, inputs[1]));
}
