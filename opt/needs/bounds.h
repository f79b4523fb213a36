/* Bounds on a value that a kernel can compute when it starts, and the conditions on them.
 *
 * A bound is made of numbers that are never negative, in 64 bits. The most that it can be is known
 * here and kept within LARGEST_BOUND, by further conditions if need be. So it never wraps in a
 * launch that passes the test. */
#ifndef OPT_NEEDS_BOUNDS_H
#define OPT_NEEDS_BOUNDS_H

#include "opt/analysis/scalar/scalars.h"

#define LARGEST_BOUND (((int64_t)1 << 62) - 1)

/* An operation on two others, a value that is the same for a block, a special register, or else a
 * number. */
typedef struct Bound {
    const char *mnemonic;
    const struct Bound *left, *right;
    ValueId value;
    const Special *special;
    int64_t number; /* of a value, the most that it is taken to be */
} Bound;

/* A value is congruent, in its width, to a number in [low, bound + added]. */
typedef struct Reach {
    bool is_known;
    bool is_exact; /* the number is the bound itself */
    bool is_loose; /* the bound may be far above it, so no multiple of it is worth testing */
    bool is_own;   /* it is not negative wherever the value is, and not just below a branch */
    int64_t low;
    const Bound *bound; /* NULL for 0 */
    int64_t added;
    int64_t most; /* of bound + added, in a launch that meets the conditions so far */
} Reach;

/* A condition on `bound` for the test; or else what follows from the conditions for `value`. */
typedef struct Finding {
    const Bound *bound;
    ValueId value;
    int64_t low, high;
} Finding;

/* What is assumed of a loop's phi while the way round is examined. */
typedef struct Hypothesis {
    ValueId phi;
    Reach reach;
    const struct Hypothesis *outer;
} Hypothesis;

typedef struct Proof {
    Pass *pass;
    Scalars *scalars;
    bool may_test;
    int steps_left;
    LIST(Finding) findings;
    const Hypothesis *hypothesis;
} Proof;

#define UNKNOWN_REACH ((Reach){0})

Reach reach_between(int64_t low, int64_t high);
Reach reach_of_interval(Interval range, unsigned bits);
Reach reach_of_special(Proof *proof, const Special *special);

/* Of a value that the test can compute, with what is known of it. */
Reach reach_of_testable(Proof *proof, ValueId id, Interval range);

/* Each of these takes and may give an unknown reach. */
Reach reach_sum(Proof *proof, Reach a, Reach b);
Reach reach_product(Proof *proof, Reach a, Reach b);
Reach reach_shifted_right(Proof *proof, Reach a, int64_t count);
Reach reach_of_either(Proof *proof, Reach a, Reach b);

/* Adds the condition that keeps it within [low, high], where the value is that very number. */
Reach reach_limited(Proof *proof, Reach reach, int64_t low, int64_t high);

void add_finding(Proof *proof, Finding finding);

#endif
