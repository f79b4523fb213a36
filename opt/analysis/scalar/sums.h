/* Each integer as a sum of scaled terms. An induction variable is its start plus its step times the
 * iteration. Two statements see the same sum as long as its `latest` value is not made anew. */
#ifndef OPT_ANALYSIS_SCALAR_SUMS_H
#define OPT_ANALYSIS_SCALAR_SUMS_H

#include "opt/analysis/scalar/state.h"

Sum sum_of(Scalars *scalars, ValueId id);

/* Of an operand that has one, its offset included, cut to `bits`. */
bool has_sum(const Operand *operand);
Sum sum_at(Scalars *scalars, const Operand *operand, unsigned bits);

/* Of the address of a load, store or atomic that has one; see address_of. */
Sum address_sum(Scalars *scalars, const Stmt *access);

Sum iteration_of(Scalars *scalars, const Loop *loop);

/* The block of the value whose definition last changes the sum; NULL if nothing does. */
const Block *home_of_sum(const Ssa *ssa, Sum sum);

static inline bool is_fixed_in(const Ssa *ssa, Sum sum, const Loop *loop) {
    const Block *home = home_of_sum(ssa, sum);
    return !home || !loop_contains(loop, home);
}

#endif
