/* The executor: runs one program on one trial. */
#ifndef CHECK_RUN_H
#define CHECK_RUN_H

#include "check/inputs.h"

typedef enum Ending {
    END_FINISHED,
    END_FAULT,
    END_PROMISE, /* the inputs break a promise of --restrict or --assume */
    END_RACE,    /* threads raced in a way that lets a correct optimizer change the outcome */
    END_BUDGET,
    END_UNSUPPORTED,
    END_COUNT,
} Ending;

enum { COUNTED_SPACES = SPACE_PARAM + 1 };

/* Accesses are counted under the space that the instruction names. */
typedef struct Counts {
    uint64_t instructions;
    uint64_t loads[COUNTED_SPACES], stores[COUNTED_SPACES];
    uint64_t nc_loads; /* among the global ones */
    uint64_t atomics;
} Counts;

typedef struct Run {
    const Program *program;
    Ending ending;
    const char *reason; /* unless it finished */
    const Stmt *stmt;   /* where it stopped */
    Pages memory;       /* all but frames and parameters */
    Counts counts;
    Hints hints;           /* of the thread that got furthest */
    uint8_t *covered;      /* by Instr.id */
    uint64_t strong_trace; /* a hash of the volatile and atomic accesses, in order */
} Run;

/* Each block's shared memory is kept apart by its place in the order of running. */
enum { SHARED_BLOCK_SHIFT = 24, MAX_BLOCKS = 1 << 12 };

static inline uint64_t without_block(uint64_t address) {
    bool is_shared = zone_of(address) == ZONE_SHARED;
    return is_shared ? zone_base(ZONE_SHARED) + (address & low_mask(SHARED_BLOCK_SHIFT)) : address;
}

/* Where `program` is the one that the inputs were made for, this also fills in their profile and
 * holds the run to the user's promises. `steps` is the budget of each thread. */
Run *run_program(Arena *arena, const Program *program, Inputs *inputs, uint64_t steps);

/* The number of blocks that run, and the coordinates of each. */
uint64_t trial_block_count(const Trial *trial);
void trial_block(const Trial *trial, uint64_t position, uint32_t coordinates[3]);

#endif
