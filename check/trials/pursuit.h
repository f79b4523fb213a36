/* Takes one goal after another, until every change has run and something has been observed. */
#ifndef CHECK_TRIALS_PURSUIT_H
#define CHECK_TRIALS_PURSUIT_H

#include "check/trials/search.h"

void pursue_changes(TrialSearch *search);

#endif
