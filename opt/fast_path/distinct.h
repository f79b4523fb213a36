/* --assume=same-or-disjoint: pointers that differ are `restrict` to each other. */
#ifndef OPT_FAST_PATH_DISTINCT_H
#define OPT_FAST_PATH_DISTINCT_H

#include "opt/pass.h"

/* How many comparisons the kernel might gain from; 0 if it is not under the promise. */
int64_t pairs_worth_testing(Pass *pass);

/* Adds the comparisons to the test, and tells the alias analysis. False if there is none to add. */
bool test_distinct(Pass *pass);

#endif
