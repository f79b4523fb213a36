/* The command line of ptxopt-check. */
#ifndef PROGRAMS_CHECK_OPTIONS_H
#define PROGRAMS_CHECK_OPTIONS_H

#include "programs/shared/usage.h"

typedef struct CheckArguments {
    LIST(const char *) globs;
    const char *launch_path;
    uint64_t seed, trials, steps, threads, blocks;
    bool counts, json, dump;
} CheckArguments;

extern const ProgramUsage check_usage;

#endif
