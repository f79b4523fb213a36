#ifndef IR_LOOPS_H
#define IR_LOOPS_H

#include "ir/cfg.h"

/* Needs the dominators. */
void cfg_find_loops(Arena *arena, Cfg *cfg);

#endif
