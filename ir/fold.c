#include "ir/fold.h"

#include "ir/bits.h"
#include "ir/typing.h"

int64_t fold_as(int64_t value, Type type) {
    return type.kind == CLASS_SIGNED ? sign_extend((uint64_t)value, type.bits)
                                     : (int64_t)((uint64_t)value & low_mask(type.bits));
}

static bool divide(Opcode opcode, Type type, int64_t a, int64_t b, uint64_t *result) {
    /* The sign of a remainder is up to the machine (section 9.7.1.9). */
    if (b == 0 || (type.kind == CLASS_SIGNED && (b == -1 || (opcode == OP_REM && (a | b) < 0))))
        return false;
    uint64_t quotient = type.kind == CLASS_SIGNED ? (uint64_t)(a / b) : (uint64_t)a / (uint64_t)b;
    *result = opcode == OP_DIV ? quotient : (uint64_t)a - quotient * (uint64_t)b;
    return true;
}

/* A shift by more than the width is one by the width. */
static uint64_t shifted_right(Type type, int64_t a, int64_t count) {
    if (type.kind == CLASS_SIGNED)
        return (uint64_t)(a >> (count < 63 ? count : 63));
    return count < 64 ? (uint64_t)a >> count : 0;
}

static bool compute(const Mnemonic *mnemonic, const int64_t *in, uint64_t *result) {
    Type type = mnemonic->type;
    uint64_t a = (uint64_t)in[0];
    uint64_t b = (uint64_t)in[1];
    bool is_less = type.kind == CLASS_SIGNED ? in[0] < in[1] : a < b;
    const uint64_t results[] = {
        [OP_MOV] = a,
        [OP_CVT] = a,
        [OP_NEG] = -a,
        [OP_NOT] = ~a,
        [OP_ADD] = a + b,
        [OP_SUB] = a - b,
        [OP_MUL] = a * b,
        [OP_MAD] = a * b + (uint64_t)in[2],
        [OP_AND] = a & b,
        [OP_OR] = a | b,
        [OP_XOR] = a ^ b,
        [OP_MIN] = is_less ? a : b,
        [OP_MAX] = is_less ? b : a,
        [OP_SHL] = b < 64 ? a << b : 0,
        [OP_SHR] = shifted_right(type, in[0], (uint32_t)b),
    };
    if (mnemonic->opcode == OP_DIV || mnemonic->opcode == OP_REM)
        return divide(mnemonic->opcode, type, in[0], in[1], result);
    *result = results[mnemonic->opcode];
    return true;
}

static bool is_folded(Opcode opcode) {
    static const Opcode folded[] = {OP_MOV, OP_CVT, OP_NEG, OP_NOT, OP_ADD, OP_SUB,
                                    OP_MUL, OP_MAD, OP_AND, OP_OR,  OP_XOR, OP_MIN,
                                    OP_MAX, OP_SHL, OP_SHR, OP_DIV, OP_REM};
    for (size_t i = 0; i < COUNT_OF(folded); i++)
        if (folded[i] == opcode)
            return true;
    return false;
}

bool fold(const Mnemonic *mnemonic, const int64_t *inputs, uint32_t count, int64_t *result) {
    int64_t in[3] = {0};
    Type to = operand_type(mnemonic, 0);
    if (!is_folded(mnemonic->opcode) || (mnemonic->modifiers & ~(MOD_LO | MOD_WIDE)) ||
        count + 1 != mnemonic->least_operands || !type_is_integer(to) || to.bits > 64)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        Type from = operand_type(mnemonic, i + 1);
        if (!type_is_integer(from) || from.bits > 64)
            return false;
        in[i] = fold_as(inputs[i], from);
    }
    uint64_t bits;
    if (!compute(mnemonic, in, &bits))
        return false;
    *result = sign_extend(bits, to.bits);
    return true;
}
