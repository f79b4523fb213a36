/* The forms that compilers give to a remainder by a constant. */
#ifndef OPT_ANALYSIS_SCALAR_REMAINDERS_H
#define OPT_ANALYSIS_SCALAR_REMAINDERS_H

#include "ir/match.h"

/* The result is `whole % divisor`, where `whole`, read as unsigned, is at most `most`. */
typedef struct Modulo {
    const Operand *whole;
    uint64_t divisor, most;
} Modulo;

/* `x - (x & -2^k)`, or `x - (x * m >> k) * d` with m / 2^k just above 1 / d. */
bool as_modulo(const Ssa *ssa, const Stmt *def, Modulo *modulo);

#endif
