/* Runs the inputs at which the second module's conditions turn, one input at a time, from a trial
 * that reached many changes. */
#ifndef CHECK_TRIALS_BOUNDARIES_H
#define CHECK_TRIALS_BOUNDARIES_H

#include "check/trials/survey.h"

void run_boundaries(EdgeSurvey *survey);

/* Runs the trial with as little changed as makes it fail the entry test, in several ways. */
void run_beyond_test(EdgeSurvey *survey, const Trial *trial);

/* If no trial has failed the entry test yet, tries those just beyond it. */
void fail_entry_test(EdgeSurvey *survey);

#endif
