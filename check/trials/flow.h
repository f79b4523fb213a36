/* What a routine's text alone shows: which instructions can run, and which can matter. */
#ifndef CHECK_TRIALS_FLOW_H
#define CHECK_TRIALS_FLOW_H

#include "check/trials/entry_test.h"

typedef enum GuardOutcome { GUARD_VARIES, GUARD_HOLDS, GUARD_FAILS } GuardOutcome;

/* Each array is by the index in Routine.code. */
typedef struct RoutineFlow {
    const Routine *routine;
    uint8_t *guards; /* GuardOutcome */
    bool *is_reachable;
    bool *matters;     /* it has an effect, or decides or feeds something that has */
    uint32_t test_end; /* of a version: what comes before is the test, unless it matters */
} RoutineFlow;

/* A load whose result is unused may still fault, so it matters where it is new. */
RoutineFlow flow_of(Arena *arena, const Routine *routine, bool loads_matter);

/* Of a routine in the second module, as if its test always went one way. */
RoutineFlow flow_of_version(Arena *arena, const EntryTest *test, bool falls_back);

/* The same, if the instructions that are `kept` matter too. */
RoutineFlow flow_keeping(Arena *arena, const RoutineFlow *flow, const bool *kept);

/* Whether the edge to this successor can be taken. */
bool flow_has_edge(const RoutineFlow *flow, uint32_t at, uint32_t which);

/* Whether all that the instruction does is to pass control to one place. */
bool flow_only_passes(const RoutineFlow *flow, uint32_t at);

/* For each instruction, the first from there on that is not `skipped`, or the number of
 * instructions if there is none. A skipped one is left by its last edge. */
uint32_t *flow_arrivals(Arena *arena, const RoutineFlow *flow, const bool *skipped);

/* How many of the statement's leaves are results that it does not also read. */
static inline uint32_t result_leaves(const ExecInstr *instr) {
    return instr->operation.has_result ? operand_at(instr->stmt, 0).count : 0;
}

#endif
