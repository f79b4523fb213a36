/* Integers of any width up to 64, and sets held as bits. */
#ifndef OPT_BITS_H
#define OPT_BITS_H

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

#define EACH_BIT(bit, set)                                                                         \
    for (uint64_t bit##_left = (set), (bit) = 0;                                                   \
         bit##_left && ((bit) = (uint64_t)__builtin_ctzll(bit##_left), true);                      \
         bit##_left &= bit##_left - 1)

#endif
