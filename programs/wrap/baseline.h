/* What ptxas makes of the original, for --guard and --report to compare with. */
#ifndef PROGRAMS_WRAP_BASELINE_H
#define PROGRAMS_WRAP_BASELINE_H

#include "programs/wrap/assembly.h"

/* Every function, with its instructions counted. */
FigureList baseline_of_all(const PtxasJob *job);

/* At least the functions that may be worse in `attempt`. The others cost no time. */
FigureList baseline_of_suspects(const PtxasJob *job, const JobAttempt *attempt);

#endif
