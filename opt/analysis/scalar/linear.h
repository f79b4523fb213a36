/* The one reading of an instruction as a sum. Ranges, sums, origins and frame pointers each say
 * what an addend and an addition mean to them, and none needs to know which opcodes make one. */
#ifndef OPT_ANALYSIS_SCALAR_LINEAR_H
#define OPT_ANALYSIS_SCALAR_LINEAR_H

#include "ir/instructions.h"

typedef struct Addend {
    const Operand *operand;
    const Operand *factor; /* NULL for none */
    Type type;             /* both are cut to it, and extended from it if the sum is wider */
    bool is_shifted;       /* the factor is 2 to the power of `factor` */
    bool is_negated;
} Addend;

/* Modulo 2^bits. */
typedef struct Linear {
    Addend addends[2];
    uint32_t count;
    unsigned bits;
} Linear;

/* Of an integer mov, cvt, neg, add, sub, mul, mad or shl; `def` may be NULL. See also as_sum. */
bool as_linear(const Stmt *def, Linear *linear);

/* Whether the addend is its operand, unchanged. */
static inline bool is_whole(const Linear *linear, uint32_t index) {
    const Addend *addend = &linear->addends[index];
    return !addend->factor && !addend->is_negated && addend->type.bits == linear->bits;
}

#endif
