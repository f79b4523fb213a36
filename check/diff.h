/* Finds the instructions in which two routines differ. */
#ifndef CHECK_DIFF_H
#define CHECK_DIFF_H

#include "check/flow.h"

/* One of the two routines, with what is found out about it. */
typedef struct Version {
    const Program *program;
    const Flow *flow;
    uint8_t *needs;     /* Coverage, by the program's points; is added to */
    const Stmt **lines; /* likewise: the statement to show for each need */
    uint32_t *partners; /* is set: for each instruction, the other's that stands for it, if any */
} Version;

void diff_routines(Arena *arena, Version versions[2]);

#endif
