#include "opt/analysis/scalar/remainders.h"

/* `factor * multiplier >> shift`, with no bit lost. */
typedef struct Scaled {
    const Operand *factor;
    uint64_t multiplier;
    unsigned shift;
} Scaled;

static const Stmt *maker_of(const Ssa *ssa, const Operand *operand) {
    return is_plain_register(operand) && operand->value ? definition_of(ssa, operand->value) : NULL;
}

/* The high half of a product of `bits`, shifted further or not. */
static bool as_scaled(const Ssa *ssa, const Operand *quotient, unsigned bits, Scaled *scaled) {
    const Stmt *def = maker_of(ssa, quotient);
    bool is_cut = def && is_integer_op(def, OP_CVT, 2, 0) && def->mnemonic->type.bits == bits &&
                  def->mnemonic->source_type.bits == 2 * bits;
    def = is_cut ? maker_of(ssa, &def->operands[1]) : def;
    int64_t shift = 0;
    if (def && is_integer_op(def, OP_SHR, 3, 0) && def->mnemonic->type.kind != CLASS_SIGNED &&
        def->mnemonic->type.bits == bits << is_cut &&
        constant_of(ssa, &def->operands[2], 32, &shift))
        def = maker_of(ssa, &def->operands[1]);
    uint32_t half = is_cut ? MOD_WIDE : MOD_HI;
    int64_t multiplier;
    if (!def || !is_integer_op(def, OP_MUL, 3, half) || def->mnemonic->type.kind == CLASS_SIGNED ||
        !(def->mnemonic->modifiers & half) || def->mnemonic->type.bits != bits || shift < 0 ||
        shift >= bits << is_cut || !constant_of(ssa, &def->operands[2], bits, &multiplier))
        return false;
    *scaled = (Scaled){&def->operands[1], (uint64_t)multiplier & low_mask(bits),
                       (unsigned)shift + (is_cut ? 0 : bits)};
    return true;
}

static bool are_one_value(const Ssa *ssa, const Operand *a, const Operand *b) {
    return is_plain_register(a) && is_plain_register(b) && a->value && b->value &&
           strip_copies(ssa, a->value) == strip_copies(ssa, b->value);
}

/* With m * d = 2^k + e, x * m / 2^k exceeds x / d by less than 1 / d as long as x * e < 2^k. */
static bool divides_by(const Ssa *ssa, const Operand *quotient, unsigned bits, Modulo *modulo) {
    Scaled scaled;
    if (bits > 32 || modulo->divisor < 2 || modulo->divisor > INT16_MAX ||
        !as_scaled(ssa, quotient, bits, &scaled) ||
        !are_one_value(ssa, scaled.factor, modulo->whole))
        return false;
    uint64_t power = (uint64_t)1 << scaled.shift;
    uint64_t product = scaled.multiplier * modulo->divisor;
    modulo->most = product > power ? (power - 1) / (product - power) : UINT64_MAX;
    return product >= power;
}

bool as_modulo(const Ssa *ssa, const Stmt *def, Modulo *modulo) {
    unsigned bits = def->mnemonic->type.bits;
    int64_t constant;
    if (is_integer_op(def, OP_MAD, 4, MOD_LO) &&
        constant_of(ssa, &def->operands[2], bits, &constant)) {
        *modulo = (Modulo){&def->operands[3], -(uint64_t)constant};
        return divides_by(ssa, &def->operands[1], bits, modulo);
    }
    const Stmt *rounded =
        is_integer_op(def, OP_SUB, 3, 0) ? maker_of(ssa, &def->operands[2]) : NULL;
    if (!rounded || rounded->count != 3 || rounded->mnemonic->type.bits != bits ||
        !constant_of(ssa, &rounded->operands[2], bits, &constant))
        return false;
    if (is_integer_op(rounded, OP_AND, 3, 0)) {
        *modulo = (Modulo){&def->operands[1], -(uint64_t)constant, UINT64_MAX};
        return constant < 0 && are_one_value(ssa, modulo->whole, &rounded->operands[1]);
    }
    *modulo = (Modulo){&def->operands[1], (uint64_t)constant};
    return is_integer_op(rounded, OP_MUL, 3, MOD_LO) &&
           divides_by(ssa, &rounded->operands[1], bits, modulo);
}
