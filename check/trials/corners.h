/* Runs seeded launches that pass the second module's conditions with several inputs at their limits
 * at once, and whose indices and data lie next to multiples of its divisors. */
#ifndef CHECK_TRIALS_CORNERS_H
#define CHECK_TRIALS_CORNERS_H

#include "check/trials/survey.h"

void run_corners(EdgeSurvey *survey);

#endif
