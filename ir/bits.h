/* Integers of any width up to 64, and sets held as bits. */
#ifndef IR_BITS_H
#define IR_BITS_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
    return bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t low_mask(unsigned bits) {
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* The greatest power of two that divides `value`, which must not be 0. */
static inline uint64_t lowest_bit(uint64_t value) {
    return value & -value;
}

static inline bool has_one_bit_at_most(uint64_t set) {
    return lowest_bit(set) == set;
}

/* How many bits it takes to write the number. */
static inline unsigned bits_of(uint64_t number) {
    return number ? 64U - (unsigned)__builtin_clzll(number) : 0;
}

static inline uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

#define EACH_BIT(bit, set)                                                                         \
    for (uint64_t bit##_left = (set), (bit) = 0;                                                   \
         bit##_left && ((bit) = (uint64_t)__builtin_ctzll(bit##_left), true);                      \
         bit##_left &= bit##_left - 1)

#endif
