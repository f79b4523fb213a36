/* Integer arithmetic, comparisons and choices. */
#include "check/arithmetic.h"

#include <math.h>

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static Wide widen(uint64_t bits, Scalar type) {
    return is_signed(type) ? (Wide)sign_extend(bits, type.bits)
                           : (Wide)(bits & low_mask(type.bits));
}

/* The half of the product that the modifiers ask for. */
static uint64_t product(const Operation *operation, uint64_t a, uint64_t b) {
    Scalar type = operation->type;
    unsigned high = type.bits;
    if (operation->action == DO_MUL24 || operation->action == DO_MAD24) {
        type.bits = 24;
        high = 16;
    }
    UnsignedWide whole = (UnsignedWide)widen(a, type) * (UnsignedWide)widen(b, type);
    return (uint64_t)(has(operation, WORD_HI) ? whole >> high : whole);
}

static uint64_t sum(const Operation *operation, uint64_t a, uint64_t b, Value *carry) {
    Action action = operation->action;
    unsigned bits = operation->type.bits;
    bool subtracts = action == DO_SUB || action == DO_SUBC;
    if (has(operation, WORD_SAT)) {
        int64_t x = sign_extend(a, 32);
        int64_t y = sign_extend(b, 32);
        return (uint64_t)saturate(subtracts ? x - y : x + y, 32, true);
    }
    uint64_t mask = has(operation, WORD_WIDE) ? ALL_BITS : low_mask(bits);
    UnsignedWide addend = b & mask;
    if (action >= DO_ADDC && action <= DO_MADC)
        addend += carry->bits;
    UnsignedWide whole = subtracts ? (a & mask) - addend : (a & mask) + addend;
    if (has(operation, WORD_CC))
        carry->bits = (uint64_t)(whole >> bits) & 1;
    return (uint64_t)whole;
}

static uint64_t dot_product(const Operation *operation, uint64_t a, uint64_t b) {
    unsigned width = operation->action == DO_DP4A ? 8 : 16;
    uint64_t total = 0;
    if (has(operation, WORD_HI))
        b >>= 16;
    for (unsigned i = 0; i < 32 / width; i++)
        total += extend(a >> width * i, width, is_signed(operation->type)) *
                 extend(b >> 8 * i, 8, is_signed(operation->second));
    return total;
}

static uint64_t evaluate(const Operation *operation, uint64_t a, uint64_t b, uint64_t c,
                         Value *carry) {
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
        return has(operation, WORD_RELU) && x < 0 ? 0 : (uint64_t)x;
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
static bool carries_upward(const Operation *operation) {
    Action action = operation->action;
    return (action <= DO_MAD || action == DO_NEG) && !has(operation, WORD_HI) &&
           !has(operation, WORD_SAT);
}

Value integer_arithmetic(const Operation *operation, const Value *sources, Value *carry) {
    Action action = operation->action;
    unsigned bits = operation->type.bits;
    uint64_t a = sources[0].bits;
    uint64_t b = operation->min_sources > 1 ? sources[1].bits : 0;
    uint64_t c = operation->min_sources > 2 ? sources[2].bits : 0;
    uint64_t unknown = action >= DO_ADDC && action <= DO_MADC ? ~carry->known : 0;
    for (unsigned i = 0; i < operation->min_sources; i++)
        unknown |= ~sources[i].known;
    if ((action == DO_DIV || action == DO_REM) && (b & low_mask(bits)) == 0)
        unknown = ALL_BITS;

    Value result = defined_if(!unknown, evaluate(operation, a, b, c, carry));
    if (operation->type.lanes == 2) {
        uint64_t high = evaluate(operation, a >> bits, b >> bits, 0, carry);
        result.bits = (result.bits & low_mask(bits)) | high << bits;
    } else if (unknown && carries_upward(operation)) {
        result.known = ~(unknown | -unknown);
    }
    if (has(operation, WORD_CC))
        carry->known = unknown ? 0 : ALL_BITS;
    return result;
}

Outcome compare_numbers(const Operation *operation, Scalar type, uint64_t a, uint64_t b) {
    if (type.kind != KIND_FLOAT) {
        Wide difference = widen(a, type) - widen(b, type);
        return difference < 0 ? IS_LESS : difference > 0 ? IS_GREATER : IS_EQUAL;
    }
    bool flush = has(operation, WORD_FTZ);
    double x = float_decode(flush ? float_flush(a, type.format) : a, type.format);
    double y = float_decode(flush ? float_flush(b, type.format) : b, type.format);
    if (isnan(x) || isnan(y))
        return IS_UNORDERED;
    return x < y ? IS_LESS : x > y ? IS_GREATER : IS_EQUAL;
}

Value choose(Value condition, Value a, Value b) {
    if (!is_defined(condition))
        return (Value){0};
    return condition.bits ? a : b;
}

Value combine(const Operation *operation, Value a, Value b) {
    static const struct {
        Word word;
        Action action;
    } actions[] = {{WORD_AND, DO_AND}, {WORD_OR, DO_OR},   {WORD_XOR, DO_XOR},
                   {WORD_ADD, DO_ADD}, {WORD_MIN, DO_MIN}, {WORD_MAX, DO_MAX}};
    Value pair[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (!has(operation, actions[i].word))
            continue;
        Operation plain = *operation;
        Value carry = {0};
        plain.action = (uint8_t)actions[i].action;
        plain.min_sources = 2;
        if (plain.action >= DO_AND)
            return bit_arithmetic(&plain, pair);
        return plain.type.kind == KIND_FLOAT ? float_arithmetic(&plain, pair, 2)
                                             : integer_arithmetic(&plain, pair, &carry);
    }
    uint64_t limit = b.bits & low_mask(operation->type.bits);
    if (has(operation, WORD_INC))
        return defined_if(all_defined(pair, 2), a.bits >= limit ? 0 : a.bits + 1);
    if (has(operation, WORD_DEC))
        return defined_if(all_defined(pair, 2), a.bits == 0 || a.bits > limit ? limit : a.bits - 1);
    return b;
}

static Value compare_lane(const Operation *operation, const Value *sources, unsigned lane) {
    Scalar type = source_type(operation);
    unsigned shift = lane * type.bits;
    uint64_t unknown = ~(sources[0].known & sources[1].known) >> shift & low_mask(type.bits);
    Outcome outcome =
        compare_numbers(operation, type, sources[0].bits >> shift, sources[1].bits >> shift);
    return defined_if(!unknown, (outcome & operation->outcomes) != 0);
}

void compare(const Operation *operation, const Value *sources, unsigned count, Value *results) {
    unsigned lanes = source_type(operation).lanes;
    results[0] = compare_lane(operation, sources, 0);
    results[1] = lanes == 2 ? compare_lane(operation, sources, 1)
                            : (Value){.bits = !results[0].bits, .known = results[0].known};
    for (unsigned i = 0; i < 2 && count > 2; i++) {
        Value other = {.bits = sources[2].bits != 0, .known = sources[2].known};
        results[i] = extend_value(combine(operation, results[i], other), 1, false);
    }
    if (operation->action == DO_SETP)
        return;

    Scalar type = operation->type;
    unsigned width = scalar_bits(type) / lanes;
    uint64_t truth =
        type.kind == KIND_FLOAT ? float_encode(1, type.format, ROUND_NEAREST) : low_mask(width);
    uint64_t bits = results[0].bits ? truth : 0;
    if (lanes == 2 && results[1].bits)
        bits |= truth << width;
    results[0] = defined_if(all_defined(results, lanes), bits);
}
