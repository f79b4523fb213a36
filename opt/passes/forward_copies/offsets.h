/* Computes, beside a frame address, its offset in the frames.
 *
 * Each register that holds such an address gets a twin, written just before it by the same
 * arithmetic. So phis and guards need no care, and the original stays for any other use. */
#ifndef OPT_PASSES_FORWARD_COPIES_OFFSETS_H
#define OPT_PASSES_FORWARD_COPIES_OFFSETS_H

#include "opt/passes/forward_copies/copies.h"

/* An operand that holds the offset that the register points to, wherever the register does. */
Operand offset_operand(Copies *copies, const Operand *pointer);

#endif
