/* The launches from which single inputs are varied. */
#ifndef CHECK_TRIALS_ORIGINS_H
#define CHECK_TRIALS_ORIGINS_H

#include "check/trials/survey.h"

/* Only threads far into a grid have indices that a wrong limit spoils, but a small launch is the
 * likelier to finish. Both points pass the entry test, and live in the survey's scratch. */
typedef struct SurveyOrigins {
    Trial trial;
    uint64_t *near, *far;
} SurveyOrigins;

/* Grows them from a trial that finished, and learns the inputs' habits. */
SurveyOrigins find_origins(EdgeSurvey *survey, const ParentTrial *parent);

#endif
