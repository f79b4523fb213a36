/* Has a compiler find this program in place of ptxas and fatbinary. */
#ifndef PROGRAMS_CC_REDIRECT_H
#define PROGRAMS_CC_REDIRECT_H

#include "programs/cc/compile.h"

/* Returns a wait status. */
int run_with_stand_ins(const Compile *compile);

#endif
