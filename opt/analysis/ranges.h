/* The values that an integer can have, from special registers, launch bounds, masks, counted
 * loops and the comparisons on the way to its use. */
#ifndef OPT_ANALYSIS_RANGES_H
#define OPT_ANALYSIS_RANGES_H

#include "opt/analysis/interval.h"
#include "opt/instructions.h"

/* Of an operand that `at` reads as `bits` wide, its offset included. */
Interval range_at(Pass *pass, const Operand *operand, const Stmt *at, unsigned bits);

/* The same of a value, in a block that its definition dominates. */
Interval range_in(Pass *pass, ValueId id, const Block *block);

/* Of the product in a `mul` or `mad` that is .lo or .wide. */
Interval product_range(Pass *pass, const Stmt *stmt);

#endif
