/* What a compiler is going to do, from `nvcc --dryrun` or `clang -###`.
 *
 * The listing is only read. The compiler itself runs its steps, so dependency files, option
 * files, threads and diagnostics all behave as they do without a launcher. */
#ifndef PROGRAMS_CC_PLAN_H
#define PROGRAMS_CC_PLAN_H

#include "programs/wrap/arguments.h"

typedef struct CompilerPlan {
    int status;        /* of the listing; if it is not 0, only `errors` is filled in */
    Words errors;      /* the compiler's own lines */
    Words variables;   /* NAME=VALUE, as nvcc's profile sets them */
    const char *query; /* nvcc's directory, if it puts that first on PATH for -arch=native */

    const char *ptxas;     /* these two as the steps name them; NULL with no such step */
    const char *fatbinary; /* only if it embeds PTX */
    Words ptx_files;       /* that the steps write */
    Words outputs;         /* the files that are written and that no later step reads */
    Words ptxas_options;   /* the demands that hold for PTX which no step assembles */

    bool has_steps;
    bool assembles; /* a ptxas step makes code */
    bool is_debug;
    bool defers_to_link; /* link-time optimization */
    bool stops_at_ir;    /* device code is compiled, but not as far as PTX */
    bool reads_stream;   /* a second run would not find the same input */
} CompilerPlan;

/* Both need the scratch directory. `variables` are set for the compiler. */
Compiler identify_compiler(const char *program);
CompilerPlan plan_of(Compiler compiler, Words command, Words variables);

const char *listing_flag(Compiler compiler);

/* The last value that the plan gives the variable, or NULL. */
const char *plan_variable(const CompilerPlan *plan, const char *name);

#endif
