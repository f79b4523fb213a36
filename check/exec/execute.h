/* Runs one thread until it ends or has to wait. */
#ifndef CHECK_EXEC_EXECUTE_H
#define CHECK_EXEC_EXECUTE_H

#include "check/exec/machine.h"

void run_thread(Machine *machine, Thread *thread);

#endif
