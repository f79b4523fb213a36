/* What a wrapper does when it is run in place of one of the toolkit's programs. */
#ifndef DRIVER_WRAP_STAND_IN_H
#define DRIVER_WRAP_STAND_IN_H

#include "driver/wrap/settings.h"

/* Set by ptxopt-cc for the compiler's steps: its scratch directory, and the real fatbinary. */
#define LAUNCH_VARIABLE "PTXOPT_INTERNAL_LAUNCH"
#define FATBINARY_VARIABLE "PTXOPT_INTERNAL_FATBINARY"

/* `arguments` leaves out the program's name. */
_Noreturn void stand_in_for_ptxas(Settings *settings, Words arguments);

/* Embeds the optimized PTX, with the same choices that were made when it was assembled. */
_Noreturn void stand_in_for_fatbinary(Settings *settings, Words arguments);

#endif
