/* What the parts of the scalar analysis keep. Each result is worked out when first asked for. */
#ifndef OPT_ANALYSIS_SCALAR_STATE_H
#define OPT_ANALYSIS_SCALAR_STATE_H

#include "ir/limits.h"
#include "ir/match.h"
#include "opt/analysis/scalar/algebra.h"
#include "opt/analysis/scalar/interval.h"

typedef struct Demand {
    bool *is_known;  /* by value */
    ValueId current; /* that is being worked out, or 0 */
    ValueId swept;   /* all up to this one are known */
    int depth;
} Demand;

typedef struct Scalars {
    const Ssa *ssa;
    Arena *arena;
    bool has_promises, has_test;
    /* By value */
    const struct Fact **facts;
    Interval *ranges;
    Sum *sums;
    Spread *spreads;
    Demand range_demand, sum_demand;
    Algebra algebra;
    /* By loop */
    uint32_t *trips;
    bool *exits_diverge; /* its threads may leave in different iterations */
} Scalars;

/* Has `compute` work out the value's result, once. That may rest only on earlier values, so it is
 * the same whatever was asked before. False for a value that is not earlier. */
static inline bool demand(Scalars *scalars, Demand *state, ValueId id,
                          void (*compute)(Scalars *, ValueId)) {
    ValueId outer = state->current;
    if (!id || (outer && id >= outer))
        return false;
    state->depth++;
    while (!state->is_known[id]) {
        ValueId next = state->current = state->depth > DEEPEST_DEMAND ? ++state->swept : id;
        if (!state->is_known[next])
            compute(scalars, next);
        state->is_known[next] = true;
    }
    state->depth--;
    state->current = outer;
    return true;
}

#endif
