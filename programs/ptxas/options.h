/* What ptxopt-ptxas takes for itself from among ptxas's arguments. */
#ifndef PROGRAMS_PTXAS_OPTIONS_H
#define PROGRAMS_PTXAS_OPTIONS_H

#include "programs/shared/usage.h"

extern const ProgramUsage ptxas_usage;

#endif
