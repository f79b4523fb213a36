/* --dump: a trial's inputs and results, in enough detail to run it somewhere else. */
#ifndef PROGRAMS_CHECK_DUMP_H
#define PROGRAMS_CHECK_DUMP_H

#include "check/run.h"

/* Prints one JSON object on one line. `context` is unused. */
void dump_run(Inputs *inputs, const Run *run, void *context);

#endif
