/* Loads, stores and atomics, with the checks that a GPU does not make. */
#ifndef CHECK_EXEC_ACCESS_H
#define CHECK_EXEC_ACCESS_H

#include "check/exec/machine.h"

void execute_load(Machine *machine, ExecValue *results);
void execute_store(Machine *machine, const ExecValue *sources);
ExecValue execute_atomic(Machine *machine, const ExecValue *sources);
void execute_copy(Machine *machine, const ExecValue *sources);

/* A load that no instruction makes, as for printf. */
ExecValue load_generic(Machine *machine, uint64_t address, unsigned size);

/* Records a byte of a function's results, or of what is printed. */
void store_output(Machine *machine, uint64_t address, MemoryCell cell);

#endif
