/* Replaces a load from a frame with loads from the sources, as its plan says. */
#ifndef OPT_PASSES_FORWARD_COPIES_LOADS_H
#define OPT_PASSES_FORWARD_COPIES_LOADS_H

#include "opt/passes/forward_copies/copies.h"

void forward_load(Copies *copies, const Plan *plan);
void read_by_name(Pass *pass, Stmt *load, Symbol *source, int64_t offset);
Operand source_address(const Copies *copies, Builder *at, Symbol *source, bool generic);

#endif
