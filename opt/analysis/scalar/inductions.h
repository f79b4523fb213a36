/* The phis of a loop's header that gain the same amount on every way round. */
#ifndef OPT_ANALYSIS_SCALAR_INDUCTIONS_H
#define OPT_ANALYSIS_SCALAR_INDUCTIONS_H

#include "ir/match.h"

/* It gains `step + strides * stride`. */
typedef struct Induction {
    int64_t step, strides;
    ValueId stride; /* from outside the loop; 0 if the gain is a constant */
} Induction;

bool is_induction(const Ssa *ssa, ValueId phi, Induction *induction);

/* The same where the gain is a constant. */
bool induction_step(const Ssa *ssa, ValueId phi, int64_t *step);

#endif
