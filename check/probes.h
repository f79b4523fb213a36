/* What a run of the first module compared and loaded, for steering the next. */
#ifndef CHECK_PROBES_H
#define CHECK_PROBES_H

#include "check/program.h"

typedef struct Reading {
    uint64_t bits;
    uint32_t field; /* the input that it came from, or 0 */
    bool is_copy;   /* it is that input, unchanged */
} Reading;

/* The run of a `setp` whose operands were nearest to each other. */
typedef struct Closest {
    Reading operands[2];
    uint64_t gap;
    uint8_t results; /* of all its runs: 1 for false, 2 for true */
} Closest;

typedef struct Probes {
    Closest *comparisons; /* by Instr.id */
    Reading *loads;       /* the last of each site */
} Probes;

Probes probes_create(Arena *arena, const Program *program);
void probes_clear(const Probes *probes, const Program *program);
void probes_note(const Probes *probes, const Instr *instr, const Value *sources,
                 const Value *results);

#endif
