/* Lowers a function's statements to instructions whose operands are all resolved. */
#ifndef CHECK_EXEC_LOWER_H
#define CHECK_EXEC_LOWER_H

#include "check/exec/program.h"

/* Adds to the program the variables and functions that it names. */
void lower_routine(ExecProgram *program, Routine *routine);

#endif
