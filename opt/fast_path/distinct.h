/* --assume=same-or-disjoint: pointers that differ are `restrict` to each other. */
#ifndef OPT_FAST_PATH_DISTINCT_H
#define OPT_FAST_PATH_DISTINCT_H

#include "opt/pass.h"

/* Whether the kernel is under the promise, and might gain from it. */
bool may_gain_from_distinct(Pass *pass);

/* Adds the comparisons to the test, and tells the alias analysis. False if there is none to add. */
bool test_distinct(Pass *pass);

#endif
