/* A quick guess at the best that a trial could do, since most would be taken back. */
#ifndef OPT_FAST_PATH_PROSPECT_H
#define OPT_FAST_PATH_PROSPECT_H

#include "opt/cost.h"

Estimate best_prospect(Pass *pass, Estimate original);

#endif
