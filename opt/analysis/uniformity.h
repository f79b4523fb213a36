/* Which values may differ between the threads of a warp. It guides choices of speed only. */
#ifndef OPT_ANALYSIS_UNIFORMITY_H
#define OPT_ANALYSIS_UNIFORMITY_H

#include "opt/instructions.h"

bool varies_by_thread(Pass *pass, const Operand *operand);

#endif
