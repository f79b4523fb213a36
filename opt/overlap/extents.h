/* The least and the most that a polynomial can be, in terms of what is fixed. */
#ifndef OPT_OVERLAP_EXTENTS_H
#define OPT_OVERLAP_EXTENTS_H

#include "opt/overlap/atoms.h"

/* A bound that is the greatest of these. A lower bound is kept as an upper one of the negative. */
typedef LIST(Poly) Ceiling;

/* Raises the ceiling over all that the polynomial is in that context. Like the next, it adds the
 * requirements that this rests on, and returns false if there is no bound that is worth testing. */
bool raise_ceiling(Survey *survey, const Context *context, Poly poly, Ceiling *ceiling);

bool discharge(Survey *survey, const Context *context, ObligationList obligations);

/* Drops the parts that others are now known to exceed. */
void prune_ceiling(const Survey *survey, Ceiling *ceiling);

/* What the ranges of the atoms show. It is all numbers where that is too wide. */
Interval known_range(const Survey *survey, const Poly *poly);

#endif
