/* Which threads have the same value. SAME_FOR_WARP speaks of those that run a statement together.
 * What is the same for the launch is also the same each time that it is computed. */
#ifndef OPT_ANALYSIS_SCALAR_UNIFORMITY_H
#define OPT_ANALYSIS_SCALAR_UNIFORMITY_H

#include "opt/analysis/scalar/state.h"

Spread spread_at(Scalars *scalars, const Operand *operand, const Stmt *at);

#endif
