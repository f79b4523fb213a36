/* What the steps of a compiler tell the launcher, by files in its scratch directory. */
#ifndef PROGRAMS_WRAP_MARKS_H
#define PROGRAMS_WRAP_MARKS_H

#include <stdbool.h>

/* Set by ptxopt-cc for the compiler's steps. */
#define LAUNCH_VARIABLE "PTXOPT_INTERNAL_LAUNCH"       /* its scratch directory */
#define FATBINARY_VARIABLE "PTXOPT_INTERNAL_FATBINARY" /* the real one */
#define OPTIONS_VARIABLE "PTXOPT_INTERNAL_OPTIONS"     /* CompilerPlan.ptxas_options */

typedef enum StepMark { MARK_PTXAS_RAN, MARK_FATBINARY_RAN, MARK_OBJECTED } StepMark;

/* Does nothing outside a step. */
void leave_mark(StepMark mark);

/* For the launcher. */
bool has_mark(StepMark mark);

#endif
