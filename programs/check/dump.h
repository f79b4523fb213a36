/* --dump: a trial's inputs and results, in enough detail to run it somewhere else. */
#ifndef PROGRAMS_CHECK_DUMP_H
#define PROGRAMS_CHECK_DUMP_H

#include "check/exec/inputs.h"
#include "check/exec/run.h"

/* Prints one JSON object on one line. `context` is unused. */
void dump_run(TrialInputs *inputs, const ProgramRun *run, void *context);

#endif
