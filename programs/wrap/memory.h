/* The wrappers are short-lived, so all that they make lasts until the process ends, and running out
 * of memory ends it. */
#ifndef PROGRAMS_WRAP_MEMORY_H
#define PROGRAMS_WRAP_MEMORY_H

#include "ir/arena.h"

extern Arena wrapper_arena;

/* Nothing may be allocated outside `wrapper`. Returns its exit status. */
int run_with_arena(int (*wrapper)(int argc, char **argv), int argc, char **argv);

#endif
