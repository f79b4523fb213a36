/* Runs each side once, and compares the buffers and variables that they leave. */
#ifndef PROGRAMS_BENCH_OUTPUTS_H
#define PROGRAMS_BENCH_OUTPUTS_H

#include "programs/bench/workspace.h"

/* Sets the result's text and `is_same`, and marks the regions that change. Returns whether the
 * sides do the same work, so that their times can be compared. */
bool compare_sides(BenchWorkspace *workspace, BenchNews *result);

#endif
