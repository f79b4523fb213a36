/* A change that has run only once or twice may have run on zeros, which hide most mistakes. This
 * runs it again on other data. */
#ifndef CHECK_TRIALS_CONFIRM_H
#define CHECK_TRIALS_CONFIRM_H

#include "check/trials/search.h"

void confirm_changes(TrialSearch *search);

#endif
