/* --specialize: given values become constants in the fast path, and conditions in its test. */
#ifndef OPT_FAST_PATH_SPECIALIZE_H
#define OPT_FAST_PATH_SPECIALIZE_H

#include "opt/pass.h"

typedef struct Constant {
    const GivenValue *given;
    uint32_t size; /* in bytes */
    uint64_t bits;
} Constant;

typedef LIST(Constant) ConstantList;

/* What is given for this kernel. It warns of entries that do not fit it, and leaves them out. */
ConstantList find_constants(Pass *pass, Arena *arena);

/* During a trial. Only what the kernel reads is tested. */
void apply_constants(Pass *pass, ConstantList constants);

#endif
