#include "opt/analysis/scalar/linear.h"

/* A result that is narrower than its register is extended again, as its own type says. */
static bool convert(const Mnemonic *cvt, Linear *linear) {
    Type from = cvt->source_type;
    Type to = cvt->type;
    linear->addends->type = from.bits < to.bits ? from : to;
    return type_is_integer(from) && from.bits <= 64 && to.bits <= linear->bits &&
           (to.bits == linear->bits || from.bits >= to.bits || from.kind != CLASS_SIGNED ||
            to.kind == CLASS_SIGNED);
}

bool as_linear(const Stmt *def, Linear *linear) {
    static const uint8_t addend_counts[OP_XOR + 1] = {
        [OP_MOV] = 1, [OP_CVT] = 1, [OP_NEG] = 1, [OP_MUL] = 1,
        [OP_SHL] = 1, [OP_ADD] = 2, [OP_SUB] = 2, [OP_MAD] = 2};
    Opcode opcode = def ? def->mnemonic->opcode : OP_UNKNOWN;
    if (!addend_counts[opcode] ||
        !is_integer_op(def, opcode, def->mnemonic->least_operands, MOD_LO | MOD_WIDE) ||
        !is_plain_register(def->operands) || def->operands->reg->type.bits > 64)
        return false;
    const Operand *in = def->operands;
    Type type = def->mnemonic->type;
    unsigned bits = in->reg->type.bits;
    bool has_factor = opcode == OP_MUL || opcode == OP_MAD || opcode == OP_SHL;
    *linear =
        (Linear){{{&in[1], has_factor ? &in[2] : NULL, type, opcode == OP_SHL, opcode == OP_NEG},
                  {&in[def->count - 1], NULL, {type.kind, (uint8_t)bits}, false, opcode == OP_SUB}},
                 addend_counts[opcode],
                 bits};
    if (opcode == OP_CVT)
        return convert(def->mnemonic, linear);
    return bits == (def->mnemonic->modifiers & MOD_WIDE ? 2U * type.bits : type.bits);
}
