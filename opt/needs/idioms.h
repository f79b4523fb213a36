/* Forms whose bounds are tighter than those of their parts. */
#ifndef OPT_NEEDS_IDIOMS_H
#define OPT_NEEDS_IDIOMS_H

#include "opt/analysis/scalar/scalars.h"

/* The axis, as a letter, if the value is `%ctaid * %ntid + %tid` where that fits 31 bits; or 0. */
char axis_of_global_index(Scalars *scalars, ValueId id);

/* The earliest value that has the same low 32 bits by copies, conversions and masks. */
ValueId source_of_low_half(const Ssa *ssa, ValueId id);

bool have_same_low_half(Scalars *scalars, const Operand *a, const Operand *b);

/* `whole - whole / divisor * divisor`, or `whole - whole % divisor`, if the two and the inputs of
 * each division lie in 31 bits. There are several divisions where a branch chooses the width. */
typedef struct Remainder {
    const Operand *whole;
    const Operand *divisor; /* NULL for the second form */
    const Stmt *divisions[MOST_DIVISIONS_JOINED];
    uint32_t count;
} Remainder;

bool as_remainder(Scalars *scalars, const Stmt *def, Remainder *remainder);

#endif
