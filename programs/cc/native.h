/* Under -arch=native, nvcc puts the directory that it was started from before all of PATH, and so
 * the real ptxas before any stand-in. */
#ifndef PROGRAMS_CC_NATIVE_H
#define PROGRAMS_CC_NATIVE_H

#include "programs/cc/compile.h"

/* A command that does the same as `command` without that. */
Words around_native(const Compile *compile, Words command);

#endif
