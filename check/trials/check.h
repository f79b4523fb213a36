/* Decides whether a function does the same in two modules. */
#ifndef CHECK_TRIALS_CHECK_H
#define CHECK_TRIALS_CHECK_H

#include "check/trials/options.h"
#include "check/trials/verdict.h"

/* `demangled` may be NULL. The verdict's text lives in `arena`. */
CheckVerdict check_function(Arena *arena, const Module *before, const Module *after,
                            const Function *function, const char *demangled,
                            const CheckOptions *options);

#endif
