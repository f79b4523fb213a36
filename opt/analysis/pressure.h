/* A rough count of the registers and predicates live at each statement, to keep rewrites from
 * causing spills. A value is taken to live, in the order of the text, from its definition to its
 * last use, and through every loop that it is carried into. */
#ifndef OPT_ANALYSIS_PRESSURE_H
#define OPT_ANALYSIS_PRESSURE_H

#include "opt/instructions.h"

/* Books `bytes` of registers from one statement to another; false if they do not fit. */
bool reserve_registers(Pass *pass, const Stmt *from, const Stmt *to, uint32_t bytes);

/* The same, throughout a loop. */
bool reserve_registers_in(Pass *pass, const Loop *loop, uint32_t bytes);

/* The same for one of a thread's seven predicates. */
bool reserve_predicate(Pass *pass, const Stmt *from, const Stmt *to);

#endif
