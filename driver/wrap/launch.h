/* Runs a compiler so that the PTX that it makes is optimized. */
#ifndef DRIVER_WRAP_LAUNCH_H
#define DRIVER_WRAP_LAUNCH_H

#include "driver/wrap/settings.h"

_Noreturn void launch_compiler(Settings *settings, Words command);

/* Returns only if this process is not a step of a compiler that launch_compiler started. */
void serve_compiler_step(Settings *settings, char *const *argv);

#endif
