/* Computes, beside a frame address, its offset in the frames.
 *
 * Each register that holds such an address gets a twin, written just before it by the same
 * arithmetic. So phis and guards need no care, and the original stays for any other use. */
#ifndef OPT_PASSES_FORWARD_COPIES_OFFSETS_H
#define OPT_PASSES_FORWARD_COPIES_OFFSETS_H

#include "opt/analysis/frames/pointers.h"

typedef struct Offsets {
    Pass *pass;
    const Frames *frames;
    bool *has_twin;   /* by value */
    Register **twins; /* by register id */
} Offsets;

/* An operand that holds the offset that the register points to, wherever the register does. */
Operand offset_operand(Offsets *offsets, const Operand *pointer);

#endif
