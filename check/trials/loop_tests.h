/* The tests before single loops, each of which may branch to a slow copy of its loop. */
#ifndef CHECK_TRIALS_LOOP_TESTS_H
#define CHECK_TRIALS_LOOP_TESTS_H

#include "check/trials/checker.h"

/* Lists them in the checker. At first each needs only to pass. */
void find_loop_tests(Checker *checker);

/* Calls `run` with every loop sent to its slow copy, as few inputs fail a test. If nothing differs,
 * what ran of the second module counts. The verdict stays as it was. */
void with_slow_loops(Checker *checker, void (*run)(void *context), void *context);

/* From now on `agree` needs each to have failed as well. */
void need_failed_loop_tests(Checker *checker);

#endif
