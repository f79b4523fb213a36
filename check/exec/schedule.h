/* Runs a grid: one block at a time, and in it one thread at a time until that has to wait. The
 * order depends only on what an optimizer must keep, so both modules get the same one. */
#ifndef CHECK_EXEC_SCHEDULE_H
#define CHECK_EXEC_SCHEDULE_H

#include "check/exec/inputs.h"
#include "check/exec/run.h"

/* `first` is NULL for the program that the inputs were made for: then this also fills in their
 * profile and holds the run to the user's promises. Otherwise it is that program's finished run.
 * `steps` is the budget of each thread. */
ProgramRun *run_program(Arena *arena, const ExecProgram *program, TrialInputs *inputs,
                        const ProgramRun *first, uint64_t steps);

#endif
