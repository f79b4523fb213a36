/* The executor has one memory and no caches, so a missing fence would change no value. Instead each
 * thread of the first module lists its fences, barriers and strong accesses, and the same thread
 * of the second must match each in turn with one that is at least as strong. It may add fences. */
#ifndef CHECK_EXEC_ORDERING_H
#define CHECK_EXEC_ORDERING_H

#include "check/exec/machine.h"

/* Before a thread runs. */
void order_start(Machine *machine, Thread *thread);

/* At a fence, a barrier or a wait. */
void order_fence(Machine *machine);

/* At a strong access. */
void order_access(Machine *machine, uint64_t key, unsigned size);

void order_weak_access(const Machine *machine, MemoryPage *page, unsigned at, unsigned size,
                       bool writes);

/* As a thread ends. */
void order_finish(Machine *machine);

#endif
