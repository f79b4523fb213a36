/* Finds the guards that keep trials from the changed code, and chooses which to work on. */
#ifndef CHECK_TRIALS_GOALS_H
#define CHECK_TRIALS_GOALS_H

#include "check/exec/buckets.h"
#include "check/trials/changes.h"

enum { MAX_GUARD_TESTS = 8 };

/* A `setp` that feeds a guard, and the result that is wanted of it. */
typedef struct GuardTest {
    const ExecInstr *instr;
    bool wanted;
} GuardTest;

/* A way that no compared trial has taken at an instruction of the first program. */
typedef struct SteeringGoal {
    const Routine *routine;
    const ExecInstr *instr; /* NULL if there is none */
    uint32_t point;
    PointCoverage way;
    GuardTest tests[MAX_GUARD_TESTS];
    uint32_t test_count;
} SteeringGoal;

/* How the first program's instructions lead to and feed each other. */
typedef struct RouteMap {
    Arena *arena;
    const ExecProgram *program;
    Buckets predecessors; /* by ExecInstr.id, through calls too */
    Buckets *definitions; /* by Routine.id, then by slot: indices in Routine.code */
    uint32_t *stretches;  /* by ExecInstr.id: where its straight stretch of code begins */
    uint16_t *attempts;   /* by point */
} RouteMap;

RouteMap route_map_create(Arena *arena, const ExecProgram *program);

typedef struct ReachingWrites {
    const uint32_t *begin, *end; /* indices in Routine.code */
} ReachingWrites;

/* The last in the reader's straight stretch, or else all that the register has. */
ReachingWrites reaching_writes(const RouteMap *map, const Routine *routine, const ExecInstr *reader,
                               const ExecArg *arg);

/* The nearest to a change that has yet to run, of those that were tried least. `explored` is the
 * coverage of all runs, compared or not. */
SteeringGoal choose_goal(RouteMap *map, const ProgramChanges *changes, const uint8_t *explored);

#endif
