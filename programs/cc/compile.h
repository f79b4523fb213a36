/* One command of the user's, and what every way of running it shares. */
#ifndef PROGRAMS_CC_COMPILE_H
#define PROGRAMS_CC_COMPILE_H

#include "programs/cc/plan.h"
#include "programs/wrap/process.h"
#include "programs/wrap/settings.h"

typedef struct Compile {
    WrapperSettings *settings;
    Words command; /* as the user gave it; this process's environment stays so too */
    Compiler compiler;
    CompilerPlan plan;
    bool runs_program; /* nvcc --run */
} Compile;

/* As run_command, but the compiler keeps its temporary files with ours, so that they go even after
 * a signal. */
int run_compiler(const Compile *compile, Words command, ChildSetup setup);

/* Where the compiler would find the tool that a step calls `name`, or NULL. */
const char *real_tool(const Compile *compile, const char *name);

#endif
