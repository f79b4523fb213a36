/* Trials that put buffers where a test of the pointers has to turn. */
#ifndef CHECK_TRIALS_PLACEMENTS_H
#define CHECK_TRIALS_PLACEMENTS_H

#include "check/trials/search.h"

/* Makes buffers equal, overlap by one element at either end, just touch, and lie out of line. */
void run_placements(TrialSearch *search);

#endif
