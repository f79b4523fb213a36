/* Runs a compiler so that the PTX that it makes is optimized. */
#ifndef DRIVER_WRAP_LAUNCH_H
#define DRIVER_WRAP_LAUNCH_H

#include "programs/wrap/settings.h"

_Noreturn void launch_compiler(Settings *settings, Words as_given);

#endif
