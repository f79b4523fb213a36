/* Values as polynomials, and the branches above a block as constraints on them. */
#ifndef OPT_OVERLAP_EXPANSION_H
#define OPT_OVERLAP_EXPANSION_H

#include "opt/overlap/atoms.h"

/* Congruent to the operand in its width, given the obligations that this adds. */
Poly expand(Survey *survey, const Operand *operand, ObligationList *obligations);

const Context *context_of(Survey *survey, const Block *block);

#endif
