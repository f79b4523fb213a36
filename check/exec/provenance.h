/* Follows where values come from while the first module runs: to learn what its inputs are, and
 * to notice a trial that breaks a promise of --assume. */
#ifndef CHECK_EXEC_PROVENANCE_H
#define CHECK_EXEC_PROVENANCE_H

#include "check/exec/machine.h"

/* Gives the results of arithmetic their origin and marks. */
void trace_instruction(Machine *machine, const ExecValue *sources, ExecValue *results);

/* `is_valid` is whether any memory is there. */
void trace_address(Machine *machine, ExecValue address, uint64_t generic, bool is_valid);

void trace_frame_access(Machine *machine, ExecValue address, uint64_t offset, unsigned size);

#endif
