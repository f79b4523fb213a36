/* The values that an integer can have, from special registers, launch bounds, alignments, masks,
 * counted loops and the facts that hold where it is used. interval_bits gives its known bits. */
#ifndef OPT_ANALYSIS_SCALAR_RANGES_H
#define OPT_ANALYSIS_SCALAR_RANGES_H

#include "opt/analysis/scalar/facts.h"
#include "opt/analysis/scalar/linear.h"

/* No pass relies on more of the place of the shared or the local window. */
enum { WINDOW_ALIGNMENT = 4096 };

/* Of an operand that `at` reads as `bits` wide, its offset included. */
Interval range_at(Scalars *scalars, const Operand *operand, const Stmt *at, unsigned bits);

/* The same of a value, in a block that its definition dominates. */
Interval range_in(Scalars *scalars, ValueId id, const Block *block);

/* By its definition alone. */
Interval own_range(Scalars *scalars, ValueId id);

Interval addend_range(Scalars *scalars, const Stmt *def, const Linear *linear, uint32_t index);

/* Those that the ranges leave to an integer_comparison; see outcomes_of. */
unsigned outcomes_by_ranges(Scalars *scalars, const Stmt *test);

/* What a counter with this step gains from its start: any multiple, unless the loop is counted. */
Interval gain_range(const Scalars *scalars, const Loop *loop, int64_t step, unsigned bits);

/* As as_linear, and also of an `or` whose operands share no bit. */
bool as_sum(Scalars *scalars, const Stmt *def, Linear *linear);

/* Whether `value + added` stays within the type, of at most 32 bits. */
bool cannot_wrap(Scalars *scalars, ValueId id, int64_t added, Type type, const Block *block);

/* Has the ranges worked out anew, since more is known. */
void forget_ranges(Scalars *scalars);

#endif
