#include "check/exec/bits.h"

#include "ir/arena.h"

static uint64_t shift_right(uint64_t a, uint64_t count, ExecType type) {
    a = extend_bits(a, type.bits, has_sign(type));
    uint64_t fill = has_sign(type) && a >> 63 ? ALL_BITS : 0;
    return count >= 64 ? fill : ((a ^ fill) >> count) ^ fill;
}

static uint64_t funnel(const ExecOperation *operation, uint64_t low, uint64_t high,
                       uint64_t count) {
    uint64_t both = (low & UINT32_MAX) | high << 32;
    count = has_word(operation, WORD_CLAMP) && count > 32 ? 32 : count;
    count = has_word(operation, WORD_CLAMP) ? count : count & 31;
    return has_word(operation, WORD_LEFT) ? both << count >> 32 : both >> count;
}

static uint64_t permute(const ExecOperation *operation, uint64_t a, uint64_t b,
                        uint64_t selectors) {
    /* Each mode is four plain selectors, chosen by the control's low two bits. */
    static const uint16_t modes[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232},
    };
    for (unsigned mode = 0; mode < COUNT_OF(modes); mode++)
        if (has_word(operation, WORD_F4E + mode))
            selectors = modes[mode][selectors & 3];
    uint64_t bytes = (a & UINT32_MAX) | b << 32;
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t extract(uint64_t a, uint64_t position, uint64_t length, ExecType type) {
    if (length == 0)
        return 0;
    return extend_bits(shift_right(a, position, type), length < 64 ? (unsigned)length : 64,
                       has_sign(type));
}

static uint64_t insert(uint64_t field, uint64_t base, uint64_t position, uint64_t length) {
    if (position >= 64)
        return base;
    uint64_t mask = low_ones((unsigned)length) << position;
    return (base & ~mask) | (field << position & mask);
}

static uint64_t reverse(uint64_t a, unsigned bits) {
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = result << 1 | (a >> i & 1);
    return result;
}

static uint64_t field_width(const ExecOperation *operation, uint64_t width) {
    return has_word(operation, WORD_CLAMP) && (uint32_t)width >= 32 ? 32 : width & 31;
}

/* These only move the bits of `a` and `b` about, so they move a mask of undefined bits as well. */
static uint64_t move_bits(const ExecOperation *operation, uint64_t a, uint64_t b,
                          const ExecValue *sources) {
    ExecType type = operation->type;
    switch (operation->action) {
    case DO_SHL:
        return (uint32_t)sources[1].bits >= 64 ? 0 : a << (uint32_t)sources[1].bits;
    case DO_SHR:
        return shift_right(a, (uint32_t)sources[1].bits, type);
    case DO_SHF:
        return funnel(operation, a, b, (uint32_t)sources[2].bits);
    case DO_PRMT:
        return permute(operation, a, b, sources[2].bits);
    case DO_BFE:
        return extract(a, sources[1].bits & 0xff, sources[2].bits & 0xff, type);
    case DO_BFI:
        return insert(a, b, sources[2].bits & 0xff, sources[3].bits & 0xff);
    case DO_SZEXT:
        return extract(a, 0, field_width(operation, sources[1].bits), type);
    default:
        return reverse(a, type.bits);
    }
}

static ExecValue move(const ExecOperation *operation, const ExecValue *sources) {
    ExecAction action = operation->action;
    unsigned data = action == DO_SHF || action == DO_PRMT || action == DO_BFI ? 2 : 1;
    ExecValue a = sources[0];
    ExecValue b = sources[data - 1];
    ExecValue result = defined_if(all_defined(sources + data, operation->min_sources - data),
                                  move_bits(operation, a.bits, b.bits, sources));
    if (!all_defined(sources, data))
        result.known &= ~move_bits(operation, ~a.known, ~b.known, sources);
    return result;
}

/* A bit is defined if the table gives the same answer whatever the undefined inputs are. */
static ExecValue look_up(const ExecValue *sources) {
    uint64_t may_be[2] = {0, 0};
    for (unsigned row = 0; row < 8; row++) {
        uint64_t possible = ALL_BITS;
        for (unsigned i = 0; i < 3; i++)
            possible &=
                (row >> (2 - i) & 1 ? sources[i].bits : ~sources[i].bits) | ~sources[i].known;
        may_be[sources[3].bits >> row & 1] |= possible;
    }
    return (ExecValue){.bits = may_be[1], .known = may_be[0] ^ may_be[1]};
}

static uint64_t find_top_bit(const ExecOperation *operation, uint64_t a) {
    ExecType type = operation->type;
    a = extend_bits(a, type.bits, has_sign(type));
    if (has_sign(type) && a >> 63)
        a = ~a;
    if (a == 0)
        return UINT32_MAX;
    unsigned top = 63 - (unsigned)__builtin_clzll(a);
    return has_word(operation, WORD_SHIFTAMT) ? type.bits - 1 - top : top;
}

static uint64_t find_nth_bit(uint64_t mask, uint64_t base, int64_t offset) {
    if (offset == 0)
        return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
    int64_t step = offset > 0 ? 1 : -1;
    for (; base < 32; base += (uint64_t)step) {
        offset -= mask >> base & 1 ? step : 0;
        if (offset == 0)
            return base;
    }
    return UINT32_MAX;
}

static uint64_t count_bits(const ExecOperation *operation, const ExecValue *sources) {
    unsigned bits = operation->type.bits;
    uint64_t a = sources[0].bits & low_ones(bits);
    switch (operation->action) {
    case DO_CNOT:
        return a == 0;
    case DO_BMSK:
        return low_ones((unsigned)field_width(operation, sources[1].bits))
               << field_width(operation, a);
    case DO_POPC:
        return (uint64_t)__builtin_popcountll(a);
    case DO_CLZ:
        return a ? (unsigned)__builtin_clzll(a) - (64 - bits) : bits;
    case DO_BFIND:
        return find_top_bit(operation, a);
    default:
        return find_nth_bit(a, (uint32_t)sources[1].bits, extend_sign(sources[2].bits, 32));
    }
}

ExecValue bit_arithmetic(const ExecOperation *operation, const ExecValue *sources) {
    ExecValue a = sources[0];
    ExecValue b = sources[operation->min_sources > 1];
    uint64_t both = a.known & b.known;
    switch (operation->action) {
    case DO_AND:
        return (ExecValue){.bits = a.bits & b.bits,
                           .known = both | (a.known & ~a.bits) | (b.known & ~b.bits)};
    case DO_OR:
        return (ExecValue){.bits = a.bits | b.bits,
                           .known = both | (a.known & a.bits) | (b.known & b.bits)};
    case DO_XOR:
        return (ExecValue){.bits = a.bits ^ b.bits, .known = both};
    case DO_NOT:
        return (ExecValue){.bits = ~a.bits, .known = a.known};
    case DO_LOP3:
        return look_up(sources);
    default:
        if (operation->action >= DO_SHL && operation->action <= DO_SZEXT)
            return move(operation, sources);
        return defined_if(all_defined(sources, operation->min_sources),
                          count_bits(operation, sources));
    }
}
