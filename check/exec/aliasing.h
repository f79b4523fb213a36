/* Holds the first module's run to --restrict. Parameters whose addresses it compares or subtracts
 * are one group, within which overlap breaks no promise. */
#ifndef CHECK_EXEC_ALIASING_H
#define CHECK_EXEC_ALIASING_H

#include "check/exec/machine.h"

/* Its value decides, and not its type or use: an integer may be an address; an offset is none. */
bool is_pointer_argument(const Machine *machine, uint32_t origin, uint64_t *address);

/* The instruction at hand compares or subtracts the two. */
void group_pointers(Machine *machine, ExecValue a, ExecValue b);

/* Sets Machine.breach if this access breaks the promise. */
void trace_aliases(Machine *machine, ExecValue address, MemoryPage *page, unsigned at,
                   unsigned size);

/* Names the two pointers of that breach. */
const char *describe_breach(const Machine *machine);

#endif
