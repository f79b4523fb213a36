/* What the hooks of the Python package get from ptxopt-ptxas in place of its report. */
#ifndef PROGRAMS_WRAP_HAND_OVER_H
#define PROGRAMS_WRAP_HAND_OVER_H

#include "programs/wrap/guard.h"

/* Where a hook wants it; NULL if the caller is no hook. */
const char *hand_over_folder(void);

/* Writes the PTX that was assembled to chosen.ptx, and the figures, the guard's notes and the
 * optimizer's messages to outcome.json. Returns whether it could. */
bool hand_over(const JobAttempt *attempt, FigureList before, GuardVerdict verdict);

#endif
