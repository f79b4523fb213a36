/* Checks `.uni` and `ldu`, although threads run one at a time. Two threads of a warp are together
 * at an instruction if they went the same way at every branch whose paths have not met again. */
#ifndef CHECK_EXEC_CONVERGENCE_H
#define CHECK_EXEC_CONVERGENCE_H

#include "check/exec/machine.h"

/* Before each instruction, if the program claims uniformity. `runs` is whether its guard holds. */
void follow_convergence(Machine *machine, bool runs);

#endif
