/* What the parts of the emitter share. */
#ifndef EMIT_EMITTER_H
#define EMIT_EMITTER_H

#include "ir/ssa.h"
#include "ir/text.h"

typedef struct Emitter {
    const Module *module;
    Text *text;
    bool reprint;        /* print every statement from the IR, not only those that changed */
    const Ssa *ssa;      /* if set, registers are printed as their values */
    const char *newline; /* as the input ends its lines */
} Emitter;

#endif
