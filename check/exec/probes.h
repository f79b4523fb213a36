/* What a run of the first module compared and loaded, for steering the next. */
#ifndef CHECK_EXEC_PROBES_H
#define CHECK_EXEC_PROBES_H

#include "check/exec/program.h"
#include "check/exec/value.h"

typedef struct ProbeReading {
    uint64_t bits;
    uint32_t field; /* the input that it came from, or 0 */
    bool is_copy;   /* it is that input, unchanged */
} ProbeReading;

/* The run of a `setp` whose operands were nearest to each other. */
typedef struct ClosestComparison {
    ProbeReading operands[2];
    uint64_t gap;
    uint8_t results; /* of all its runs: 1 for false, 2 for true */
} ClosestComparison;

typedef struct Probes {
    ClosestComparison *comparisons; /* by ExecInstr.id */
    ProbeReading *loads;            /* the last of each site */
} Probes;

Probes probes_create(Arena *arena, const ExecProgram *program);
void probes_clear(const Probes *probes, const ExecProgram *program);
void probes_note(const Probes *probes, const ExecInstr *instr, const ExecValue *sources,
                 const ExecValue *results);

#endif
