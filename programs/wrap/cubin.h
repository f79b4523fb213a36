/* Counts the instructions in a cubin, with no need for nvdisasm. */
#ifndef PROGRAMS_WRAP_CUBIN_H
#define PROGRAMS_WRAP_CUBIN_H

#include "programs/wrap/figures.h"

/* Sets `instructions` to `waits` of each kernel for sm_70 or later that the file has. A callee that
 * was linked into a kernel counts with it; NOPs and ptxas's out-of-line slow paths do not count. */
void cubin_count_instructions(const char *path, FigureList figures);

#endif
