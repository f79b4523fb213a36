/* Notices where two of the first module's threads use a byte with no barrier between them. */
#ifndef CHECK_EXEC_RACES_H
#define CHECK_EXEC_RACES_H

#include "check/exec/machine.h"

/* `stored` is what a plain store is about to write, or NULL. */
void trace_races(Machine *machine, MemoryPage *page, unsigned at, unsigned size, bool writes,
                 const MemoryCell *stored);

#endif
