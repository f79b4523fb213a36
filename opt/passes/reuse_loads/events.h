/* Lists the events, sorts the plain accesses by address, and says which may touch each other. */
#ifndef OPT_PASSES_REUSE_LOADS_EVENTS_H
#define OPT_PASSES_REUSE_LOADS_EVENTS_H

#include "opt/passes/reuse_loads/reuse.h"

/* Three steps, each dearer than the last. The first returns false if there are too few accesses to
 * work on, and the second if no two overlap and none stays put while a loop runs. */
bool list_events(Reuse *reuse);
bool sort_accesses(Reuse *reuse);
void find_footprints(Reuse *reuse);

/* Whether `other` may change, or may see, the bytes of a plain access. Both take the values that
 * the addresses are made from to be the same ones at the two statements. */
bool may_write(const Reuse *reuse, const Event *other, const Event *access);
bool may_read(const Reuse *reuse, const Event *other, const Event *access);

/* Whether the address is the same throughout the loop, which may be NULL. */
bool is_invariant(const Reuse *reuse, const Event *access, const Loop *loop);

/* In reverse postorder, and then in the order of the block. */
bool runs_before(const Reuse *reuse, const Event *a, const Event *b);

#endif
