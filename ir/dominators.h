#ifndef IR_DOMINATORS_H
#define IR_DOMINATORS_H

#include "ir/cfg.h"

void cfg_find_dominators(Arena *arena, Cfg *cfg);

/* By block id, the nearest block on every path to the function's end; NULL where that is the end
 * itself, or no path leads there. */
Block **cfg_postdominators(Arena *arena, const Cfg *cfg);

#endif
