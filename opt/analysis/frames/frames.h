/* The frames of a function, and what its callees do through the addresses that it passes them. */
#ifndef OPT_ANALYSIS_FRAMES_FRAMES_H
#define OPT_ANALYSIS_FRAMES_FRAMES_H

#include "opt/analysis/frames/accesses.h"

const Frames *frames_of(Pass *pass);

/* The same for what a `.func` does through one of its pointer arguments, which is at offset 0. */
const Frames *frames_of_argument(Pass *pass, ArgumentKey key);

/* Whether a function only reads through a pointer argument, itself or in those that it calls. */
Reader *reader_of(Pass *pass, Function *callee, ArgumentKey key);

#endif
