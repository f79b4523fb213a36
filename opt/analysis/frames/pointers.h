/* Follows the addresses of local objects through the registers. */
#ifndef OPT_ANALYSIS_FRAMES_POINTERS_H
#define OPT_ANALYSIS_FRAMES_POINTERS_H

#include "opt/analysis/frames/layout.h"

/* False if it does not settle. */
bool trace_frame_pointers(Pass *pass, Frames *frames);

/* Whether the result of `stmt` is an address made from `operand` in a way that is understood. */
bool derives_pointer(Pass *pass, const Frames *frames, const Stmt *stmt, const Operand *operand);

/* Of a register or a symbol, its offset included. */
FramePointer frame_pointer_at(const Frames *frames, const Operand *operand);

/* The same for the address of an access in this block. Compilers compute an address above the
 * branch that checks its index. */
FramePointer pointer_in_block(Pass *pass, const Frames *frames, const Operand *address,
                              const Block *block);

Interval pointer_hull(const FramePointer *pointer);

#endif
