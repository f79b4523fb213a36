/* Sets of integers of the form low, low + stride, ..., high.
 *
 * A value of N bits is in the set if it is congruent to a member modulo 2^N. That makes addition
 * and multiplication exact whatever wraps, and leaves signedness to the operations that need it. */
#ifndef OPT_ANALYSIS_SCALAR_INTERVAL_H
#define OPT_ANALYSIS_SCALAR_INTERVAL_H

#include "ir/bits.h"
#include "ir/mnemonic.h"

typedef struct Interval {
    int64_t low, high;
    uint64_t stride; /* 0 if there is one member */
} Interval;

static inline Interval interval_of(int64_t number) {
    return (Interval){number, number, 0};
}

static inline bool intervals_equal(Interval a, Interval b) {
    return a.low == b.low && a.high == b.high && a.stride == b.stride;
}

Interval interval_any(unsigned bits);
Interval interval_between(int64_t low, int64_t high, uint64_t stride);

/* Every number that agrees with the members in their constant low bits. */
Interval interval_unbounded(Interval a, unsigned bits);

Interval interval_add(Interval a, Interval b, unsigned bits);
Interval interval_multiply(Interval a, Interval b, unsigned bits);
Interval interval_and(Interval a, Interval b, unsigned bits);
Interval interval_or(Interval a, Interval b, unsigned bits); /* holds their `xor` too */
Interval interval_join(Interval a, Interval b, unsigned bits);

/* The members within [low, high]; false if there are none. */
bool interval_clip(Interval *a, int64_t low, int64_t high);

/* The numbers that the values stand for in this type. A .u64 of 2^63 or more comes out negative. */
Interval interval_as(Interval a, Type type);

/* The bits that are the same in all members. */
typedef struct KnownBits {
    uint64_t zeros, ones;
} KnownBits;

KnownBits interval_bits(Interval a, unsigned bits);

/* The greatest power of two, up to `most`, that divides all members. */
static inline uint64_t interval_alignment(Interval a, uint64_t most) {
    return lowest_bit((uint64_t)a.low | a.stride | most);
}

/* Whether no two members share a set bit, so that `or` adds them. */
bool intervals_disjoint(Interval a, Interval b, unsigned bits);

bool interval_holds(Interval a, int64_t number);

#endif
