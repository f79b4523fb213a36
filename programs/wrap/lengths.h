/* Which kernels the guard judges by their length. */
#ifndef PROGRAMS_WRAP_LENGTHS_H
#define PROGRAMS_WRAP_LENGTHS_H

#include "programs/wrap/words.h"

/* The functions of the optimized file that may be longer by design, in themselves or in a callee.
 * `rewrites` is from list_rewrites. */
Words longer_by_design(const char *path, const char *rewrites);

#endif
