/* A copy that has to stay is at least made in words.
 *
 * clang copies and fills large structs a byte at a time, and ptxas keeps each byte. A short
 * transfer is made on the way into its loop, which dce removes; a long one takes the loop over. */
#ifndef OPT_PASSES_FORWARD_COPIES_BYTE_LOOPS_H
#define OPT_PASSES_FORWARD_COPIES_BYTE_LOOPS_H

#include "opt/passes/forward_copies/copies.h"

void widen_byte_loops(const Copies *copies);

#endif
