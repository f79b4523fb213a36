/* The scalar analysis: all that is known of a function's integers.
 *
 * Its parts rest on each other in this order: linear forms and facts, ranges, sums, trip counts.
 * Loops are counted first, on ranges that know no counts; every query then has them. */
#ifndef OPT_ANALYSIS_SCALAR_SCALARS_H
#define OPT_ANALYSIS_SCALAR_SCALARS_H

#include "opt/analysis/scalar/inductions.h"
#include "opt/analysis/scalar/progressions.h"
#include "opt/analysis/scalar/ranges.h"
#include "opt/analysis/scalar/sums.h"
#include "opt/analysis/scalar/trips.h"
#include "opt/analysis/scalar/uniformity.h"
#include "opt/pass.h"

static inline Scalars *scalars_of(Pass *pass) {
    if (!pass->analyses.scalars) {
        Scalars *scalars = pass->analyses.scalars = NEW(pass->arena, Scalars);
        *scalars = (Scalars){pass->ssa, pass->arena, pass->assumptions != 0,
                             pass->fast_path != NULL, .algebra = {pass->arena}};
        count_loops(scalars);
    }
    return pass->analyses.scalars;
}

#endif
