/* The listing of --print-ssa: blocks in order, each register with the number of its value. */
#ifndef EMIT_LISTING_H
#define EMIT_LISTING_H

#include "emit/emitter.h"

void emit_ssa(const Emitter *emitter, const Ssa *ssa);

#endif
