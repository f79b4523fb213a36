/* What a compiler is going to do, from `nvcc --dryrun` or `clang -###`.
 *
 * The listing is only read. The compiler itself runs its steps, so dependency files, option
 * files, threads and diagnostics all behave as they do without a launcher. */
#ifndef DRIVER_WRAP_PLAN_H
#define DRIVER_WRAP_PLAN_H

#include "driver/wrap/words.h"

typedef enum Compiler { COMPILER_OTHER, COMPILER_NVCC, COMPILER_CLANG } Compiler;

typedef struct Plan {
    Words variables;       /* NAME=VALUE, as nvcc's profile sets them */
    const char *ptxas;     /* these two as the steps name them; NULL with no such step */
    const char *fatbinary; /* only if it embeds PTX */
    Words ptx_files;       /* that the steps write */
    bool assembles;        /* a ptxas step makes code */
    bool is_debug;
    bool defers_to_link; /* link-time optimization */
    bool wants_coherent_loads;
} Plan;

/* Both need the scratch directory. A command that the compiler refuses has an empty plan. */
Compiler identify_compiler(const char *program);
Plan plan_of(Compiler compiler, Words command);

/* The last value that the plan gives the variable, or NULL. */
const char *plan_variable(const Plan *plan, const char *name);

/* `command` with `flags` straight after the program's name. */
Words with_leading_flags(Words command, Words flags);

#endif
