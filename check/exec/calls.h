/* Stack frames, calls and returns. */
#ifndef CHECK_EXEC_CALLS_H
#define CHECK_EXEC_CALLS_H

#include "check/exec/machine.h"

/* Gives the running thread its first frame. */
void enter_program(Machine *machine);

void execute_call(Machine *machine);
void execute_return(Machine *machine);
void execute_exit(Machine *machine);

#endif
