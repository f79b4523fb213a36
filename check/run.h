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

/* A fence, a barrier or a strong access. */
typedef struct Event {
    const Instr *instr;
    uint64_t subject; /* its address and size, or its barrier */
    uint64_t value;   /* a hash of what it stores, or 0 if that may be anything */
    uint32_t slack;   /* the groups of copies that a wait leaves pending */
} Event;

typedef LIST(Event) Events;

/* How the second module's events fall short of the first's. */
typedef struct Disorder {
    const char *reason;
    const Stmt *before, *after; /* `after` may be NULL */
} Disorder;

typedef struct Run {
    const Program *program;
    Ending ending;
    const char *reason; /* unless it finished */
    const Stmt *stmt;   /* where it stopped */
    const Instr *instr; /* likewise, or NULL */
    Pages memory;       /* all but frames and parameters */
    Counts counts;
    Hints hints;           /* of the thread that got furthest */
    uint8_t *covered;      /* Coverage, by point */
    uint64_t strong_trace; /* a hash of the volatile and atomic accesses, in order */
    LIST(Events *) events; /* of each thread, in the first module */
    Disorder disorder;
} Run;

/* Returns whether the run did anything that is new to `all`. */
static inline bool merge_coverage(uint8_t *all, const Run *run) {
    uint8_t added = 0;
    for (uint32_t point = 0; point < point_count(run->program); point++) {
        added |= run->covered[point] & ~all[point];
        all[point] |= run->covered[point];
    }
    return added;
}

/* Each block's shared memory is kept apart by its place in the order of running. */
enum { SHARED_BLOCK_SHIFT = 24, MAX_BLOCKS = 1 << 12 };

static inline uint64_t without_block(uint64_t address) {
    bool is_shared = zone_of(address) == ZONE_SHARED;
    return is_shared ? zone_base(ZONE_SHARED) + (address & low_mask(SHARED_BLOCK_SHIFT)) : address;
}

/* `first` is NULL for the program that the inputs were made for: then this also fills in their
 * profile and holds the run to the user's promises. Otherwise it is that program's finished run.
 * `steps` is the budget of each thread. */
Run *run_program(Arena *arena, const Program *program, Inputs *inputs, const Run *first,
                 uint64_t steps);

/* The number of blocks that run, and the coordinates of each. */
uint64_t trial_block_count(const Trial *trial);
void trial_block(const Trial *trial, uint64_t position, uint32_t coordinates[3]);

#endif
