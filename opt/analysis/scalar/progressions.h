/* The sums that are known exactly: `base + start + step * i` in iteration i of a loop, where the
 * base is a variable's address or absent. */
#ifndef OPT_ANALYSIS_SCALAR_PROGRESSIONS_H
#define OPT_ANALYSIS_SCALAR_PROGRESSIONS_H

#include "opt/analysis/scalar/state.h"

/* Its numbers are kept small enough that nothing wraps in a loop with a trip count. */
typedef struct Progression {
    Symbol *base;
    const Loop *loop; /* NULL if `step` is 0 */
    int32_t start, step;
    bool known;
    bool generic; /* the base is converted to a generic address */
} Progression;

/* Of an operand as `at` reads it, its offset included. */
Progression progression_at(Scalars *scalars, const Operand *operand, const Stmt *at);

#endif
