#include "check/exec/integer.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static Wide widen(uint64_t bits, ExecType type) {
    return has_sign(type) ? (Wide)extend_sign(bits, type.bits) : (Wide)(bits & low_ones(type.bits));
}

/* The half of the product that the modifiers ask for. */
static uint64_t product(const ExecOperation *operation, uint64_t a, uint64_t b) {
    ExecType type = operation->type;
    unsigned high = type.bits;
    if (operation->action == DO_MUL24 || operation->action == DO_MAD24) {
        type.bits = 24;
        high = 16;
    }
    UnsignedWide whole = (UnsignedWide)widen(a, type) * (UnsignedWide)widen(b, type);
    return (uint64_t)(has_word(operation, WORD_HI) ? whole >> high : whole);
}

static uint64_t sum(const ExecOperation *operation, uint64_t a, uint64_t b, ExecValue *carry) {
    ExecAction action = operation->action;
    unsigned bits = operation->type.bits;
    bool subtracts = action == DO_SUB || action == DO_SUBC;
    if (has_word(operation, WORD_SAT)) {
        int64_t x = extend_sign(a, 32);
        int64_t y = extend_sign(b, 32);
        return (uint64_t)saturate_to(subtracts ? x - y : x + y, 32, true);
    }
    uint64_t mask = has_word(operation, WORD_WIDE) ? ALL_BITS : low_ones(bits);
    UnsignedWide addend = b & mask;
    if (action >= DO_ADDC && action <= DO_MADC)
        addend += carry->bits;
    UnsignedWide whole = subtracts ? (a & mask) - addend : (a & mask) + addend;
    if (has_word(operation, WORD_CC))
        carry->bits = (uint64_t)(whole >> bits) & 1;
    return (uint64_t)whole;
}

static uint64_t dot_product(const ExecOperation *operation, uint64_t a, uint64_t b) {
    unsigned width = operation->action == DO_DP4A ? 8 : 16;
    uint64_t total = 0;
    if (has_word(operation, WORD_HI))
        b >>= 16;
    for (unsigned i = 0; i < 32 / width; i++)
        total += extend_bits(a >> width * i, width, has_sign(operation->type)) *
                 extend_bits(b >> 8 * i, 8, has_sign(operation->second));
    return total;
}

static uint64_t evaluate(const ExecOperation *operation, uint64_t a, uint64_t b, uint64_t c,
                         ExecValue *carry) {
    Wide x = widen(a, operation->type);
    Wide y = widen(b, operation->type);
    switch (operation->action) {
    case DO_MUL:
    case DO_MUL24:
        return product(operation, a, b);
    case DO_MAD:
    case DO_MADC:
    case DO_MAD24:
        return sum(operation, product(operation, a, b), c, carry);
    case DO_DIV:
        return y ? (uint64_t)(x / y) : 0;
    case DO_REM:
        return y ? (uint64_t)(x % y) : 0;
    case DO_ABS:
        return (uint64_t)(x < 0 ? -x : x);
    case DO_NEG:
        return -a;
    case DO_MIN:
    case DO_MAX:
        x = (x < y) == (operation->action == DO_MIN) ? x : y;
        return has_word(operation, WORD_RELU) && x < 0 ? 0 : (uint64_t)x;
    case DO_SAD:
        return c + (uint64_t)(x < y ? y - x : x - y);
    case DO_DP4A:
    case DO_DP2A:
        return c + dot_product(operation, a, b);
    default:
        return sum(operation, a, b, carry);
    }
}

/* Whether each bit of the result depends only on the sources' bits at or below it. */
static bool carries_upward(const ExecOperation *operation) {
    ExecAction action = operation->action;
    return (action <= DO_MAD || action == DO_NEG) && !has_word(operation, WORD_HI) &&
           !has_word(operation, WORD_SAT);
}

ExecValue integer_arithmetic(const ExecOperation *operation, const ExecValue *sources,
                             ExecValue *carry) {
    ExecAction action = operation->action;
    unsigned bits = operation->type.bits;
    uint64_t a = sources[0].bits;
    uint64_t b = operation->min_sources > 1 ? sources[1].bits : 0;
    uint64_t c = operation->min_sources > 2 ? sources[2].bits : 0;
    uint64_t unknown = action >= DO_ADDC && action <= DO_MADC ? ~carry->known : 0;
    for (unsigned i = 0; i < operation->min_sources; i++)
        unknown |= ~sources[i].known;
    if ((action == DO_DIV || action == DO_REM) && (b & low_ones(bits)) == 0)
        unknown = ALL_BITS;

    ExecValue result = defined_if(!unknown, evaluate(operation, a, b, c, carry));
    if (operation->type.lanes == 2) {
        uint64_t high = evaluate(operation, a >> bits, b >> bits, 0, carry);
        result.bits = (result.bits & low_ones(bits)) | high << bits;
    } else if (unknown && carries_upward(operation)) {
        result.known = ~(unknown | -unknown);
    }
    if (has_word(operation, WORD_CC))
        carry->known = unknown ? 0 : ALL_BITS;
    return result;
}
