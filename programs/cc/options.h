/* The command line of ptxopt-cc, up to the compiler's name. */
#ifndef PROGRAMS_CC_OPTIONS_H
#define PROGRAMS_CC_OPTIONS_H

#include "programs/shared/usage.h"

extern const ProgramUsage cc_usage;

#endif
