/* Reads launch files. docs/launch-files.md gives the format. */
#ifndef CHECK_TRIALS_LAUNCH_FILE_H
#define CHECK_TRIALS_LAUNCH_FILE_H

#include "check/exec/launch.h"
#include "ir/ir.h"

typedef struct LaunchError {
    const char *text;
    unsigned line;
} LaunchError;

/* Each returns false, and says why, for a file that is malformed or does not suit the module. */
bool launches_parse(Arena *arena, const char *text, size_t size, LaunchList *launches,
                    LaunchError *error);
bool launch_fits(Arena *arena, const KernelLaunch *launch, const Module *module,
                 LaunchError *error);

#endif
