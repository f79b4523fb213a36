/* The instructions that are functions of their sources. A result's bits above its width are
 * arbitrary, and it has no origin unless it is a copy. */
#ifndef CHECK_ARITHMETIC_H
#define CHECK_ARITHMETIC_H

#include "check/program.h"

/* DO_ADD to DO_DP2A on integers. `carry` is the thread's flag. */
Value integer_arithmetic(const Operation *operation, const Value *sources, Value *carry);

/* DO_ADD to DO_TESTP on floats. */
Value float_arithmetic(const Operation *operation, const Value *sources, unsigned count);

/* DO_AND to DO_FNS. */
Value bit_arithmetic(const Operation *operation, const Value *sources);

Value convert(const Operation *operation, const Value *sources, unsigned count);

/* `setp` writes two results and `set` one. */
void compare(const Operation *operation, const Value *sources, unsigned count, Value *results);

Outcome compare_numbers(const Operation *operation, Scalar type, uint64_t a, uint64_t b);

/* `condition ? a : b`. */
Value choose(Value condition, Value a, Value b);

/* The .and, .or, .xor, .add, .min, .max, .inc, .dec or .exch of an atomic or a reduction. */
Value combine(const Operation *operation, Value a, Value b);

Value video_arithmetic(const Module *module, const Instr *instr, const Value *sources);

static inline bool all_defined(const Value *values, unsigned count) {
    uint64_t known = ALL_BITS;
    for (unsigned i = 0; i < count; i++)
        known &= values[i].known;
    return known == ALL_BITS;
}

static inline int64_t clamp(int64_t number, int64_t least, int64_t greatest) {
    if (number < least)
        return least;
    return number > greatest ? greatest : number;
}

/* For types of at most 32 bits. */
static inline int64_t saturate(int64_t number, unsigned bits, bool is_signed) {
    int64_t greatest = (int64_t)low_mask(bits - is_signed);
    return clamp(number, is_signed ? -greatest - 1 : 0, greatest);
}

#endif
