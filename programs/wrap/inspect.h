/* Questions about a PTX file that ptxas's figures cannot answer. */
#ifndef PROGRAMS_WRAP_INSPECT_H
#define PROGRAMS_WRAP_INSPECT_H

#include "programs/wrap/figures.h"

/* Each names functions; none if the file cannot be parsed. */

/* All that `callers` reach by direct calls. */
Words callees_of(const char *path, Words callers);

/* `callees`, and all that may reach one of them. */
Words with_callers(const char *path, Words callees);

/* The kernels with .reqntid or .maxntid, each with its `threads`. */
FigureList stated_block_sizes(const char *path);

/* Those that copy a by-value struct or array to the stack, or call one that does. */
Words parameter_copiers(const char *path);

#endif
