/* Tests that what a kernel writes is apart from what else it touches.
 *
 * At the entry they bound all threads' accesses, which allows `.nc`. Before a loop they bound only
 * this thread's, on this way through, but may use what it has loaded. */
#ifndef OPT_OVERLAP_OVERLAP_H
#define OPT_OVERLAP_OVERLAP_H

#include "opt/pass.h"

/* Whether some store keeps a load waiting, or has it repeated. */
bool may_gain_from_overlap_test(Pass *pass);

/* These are for a trial. Each tags the accesses with their zones, or else returns false and leaves
 * the function to be restored. The second takes the next loop that might gain, and gives it a
 * slow copy at the function's end. */
bool test_overlap_at_entry(Pass *pass);
bool test_overlap_before_loop(Pass *pass);

/* How many loops the latter has to choose from. */
uint32_t count_loops_to_test(Pass *pass);

void forget_zones(Pass *pass);

#endif
