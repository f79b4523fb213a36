/* Finds the guards that keep trials from the changed code, and inputs that may turn them. */
#ifndef CHECK_STEERING_H
#define CHECK_STEERING_H

#include "check/changes.h"
#include "check/graph.h"

enum { MAX_TESTS = 8 };

/* A `setp` that feeds a guard, and the result that is wanted of it. */
typedef struct Test {
    const Instr *instr;
    bool wanted;
} Test;

/* A way that no compared trial has taken at an instruction of the first program. */
typedef struct Goal {
    const Routine *routine;
    const Instr *instr; /* NULL if there is none */
    uint32_t point;
    Coverage way;
    Test tests[MAX_TESTS];
    uint32_t test_count;
} Goal;

typedef struct Steering {
    Arena *arena;
    const Program *program;
    Index predecessors;  /* by Instr.id, through calls too */
    Index *definitions;  /* by Routine.id, then by slot: indices in Routine.code */
    uint32_t *stretches; /* by Instr.id: where its straight stretch of code begins */
    uint16_t *attempts;  /* by point */
} Steering;

Steering steering_create(Arena *arena, const Program *program);

typedef struct Definitions {
    const uint32_t *begin, *end; /* indices in Routine.code */
} Definitions;

/* The last in the reader's straight stretch, or else all that the register has. */
Definitions steering_definitions(const Steering *steering, const Routine *routine,
                                 const Instr *reader, const Arg *arg);

/* The nearest to a change that has yet to run, of those that were tried least. `explored` is the
 * coverage of all runs, compared or not. */
Goal steering_choose(Steering *steering, const Changes *changes, const uint8_t *explored);

/* How far a run was from the goal: 0 if it took that way, and UINT32_MAX if it never came there. */
uint32_t goal_distance(const Goal *goal, const Run *run, const Probes *probes);

/* `parent`, whose run left `probes`, with a change to something that the goal depends on. */
Trial steering_mutate(const Steering *steering, const Profile *profile, const Goal *goal,
                      const Trial *parent, const Probes *probes, uint64_t seed);

/* Likewise, for a run that did not finish: changes something that led to where it `stopped`. */
Trial steering_repair(const Steering *steering, const Profile *profile, const Instr *stopped,
                      Ending ending, const Trial *parent, const Probes *probes, uint64_t seed);

#endif
