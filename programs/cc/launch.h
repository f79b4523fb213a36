/* Runs a compiler so that the PTX that it makes is optimized. */
#ifndef PROGRAMS_CC_LAUNCH_H
#define PROGRAMS_CC_LAUNCH_H

#include "programs/wrap/settings.h"

_Noreturn void launch_compiler(WrapperSettings *settings, Words as_given);

#endif
