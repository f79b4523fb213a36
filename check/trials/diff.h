/* Finds the instructions in which two routines differ. */
#ifndef CHECK_TRIALS_DIFF_H
#define CHECK_TRIALS_DIFF_H

#include "check/trials/flow.h"

/* One of the two routines, with what is found out about it. */
typedef struct RoutineVersion {
    const ExecProgram *program;
    const RoutineFlow *flow;
    uint8_t *needs;     /* PointCoverage, by the program's points; is added to */
    const Stmt **lines; /* likewise: the statement to show for each need */
    uint32_t *partners; /* is set: for each instruction, the other's that stands for it, if any */
} RoutineVersion;

void diff_routines(Arena *arena, RoutineVersion versions[2]);

#endif
