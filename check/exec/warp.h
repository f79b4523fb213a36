/* The instructions at which the threads of a warp meet. */
#ifndef CHECK_EXEC_WARP_H
#define CHECK_EXEC_WARP_H

#include "check/exec/machine.h"

/* Lets go those of a warp's threads that have all met. Returns whether any had. */
bool release_warp(Machine *machine, uint32_t index);

#endif
