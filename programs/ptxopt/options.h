/* The command line of ptxopt. */
#ifndef PROGRAMS_PTXOPT_OPTIONS_H
#define PROGRAMS_PTXOPT_OPTIONS_H

#include "programs/shared/usage.h"

typedef struct PtxoptArguments {
    const char *output;
} PtxoptArguments;

extern const ProgramUsage ptxopt_usage;

#endif
