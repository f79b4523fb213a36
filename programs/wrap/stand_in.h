/* What a wrapper does when it is run in place of one of the toolkit's programs. */
#ifndef PROGRAMS_WRAP_STAND_IN_H
#define PROGRAMS_WRAP_STAND_IN_H

#include "programs/wrap/settings.h"

/* `arguments` leaves out the program's name. */
_Noreturn void stand_in_for_ptxas(WrapperSettings *settings, Words arguments);

/* Returns only if this process is not a step of a compiler that ptxopt-cc started. */
void serve_compiler_step(WrapperSettings *settings, char *const *argv);

#endif
