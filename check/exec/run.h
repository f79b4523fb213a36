/* What came of running one program on one trial. */
#ifndef CHECK_EXEC_RUN_H
#define CHECK_EXEC_RUN_H

#include "check/exec/hints.h"
#include "check/exec/memory.h"
#include "check/exec/program.h"

typedef enum RunEnding {
    END_FINISHED,
    END_FAULT,
    END_PROMISE, /* the inputs break a promise of --restrict or --assume */
    END_RACE,    /* threads raced in a way that lets a correct optimizer change the outcome */
    END_BUDGET,
    END_UNSUPPORTED,
    END_COUNT,
} RunEnding;

enum { COUNTED_SPACES = SPACE_PARAM + 1 };

/* Accesses are counted under the space that the instruction names. */
typedef struct RunCounts {
    uint64_t instructions;
    uint64_t loads[COUNTED_SPACES], stores[COUNTED_SPACES];
    uint64_t nc_loads; /* among the global ones */
    uint64_t atomics;
} RunCounts;

/* A fence, a barrier or a strong access. */
typedef struct OrderEvent {
    const ExecInstr *instr;
    uint64_t subject; /* its address and size, or its barrier */
    uint64_t value;   /* a hash of what it stores, or 0 if that may be anything */
    uint32_t slack;   /* the groups of copies that a wait leaves pending */
} OrderEvent;

typedef LIST(OrderEvent) OrderEvents;

/* How the second module's events fall short of the first's. */
typedef struct Disorder {
    const char *reason;
    const Stmt *before, *after; /* `after` may be NULL */
} Disorder;

typedef struct ProgramRun {
    const ExecProgram *program;
    RunEnding ending;
    const char *reason;     /* unless it finished */
    const Stmt *stmt;       /* where it stopped */
    const ExecInstr *instr; /* likewise, or NULL */
    MemoryPages memory;     /* all but frames and parameters */
    RunCounts counts;
    ThreadHints hints;          /* of the thread that got furthest */
    AccessSpan *spans;          /* by ExecInstr.id, if the trial asks for them */
    uint8_t *covered;           /* PointCoverage, by point */
    uint64_t strong_trace;      /* a hash of the volatile and atomic accesses, in order */
    LIST(OrderEvents *) events; /* of each thread, in the first module */
    Disorder disorder;
} ProgramRun;

/* Returns whether the run did anything that is new to `all`. */
static inline bool merge_coverage(uint8_t *all, const ProgramRun *run) {
    uint8_t added = 0;
    for (uint32_t point = 0; point < point_count(run->program); point++) {
        added |= run->covered[point] & ~all[point];
        all[point] |= run->covered[point];
    }
    return added;
}

/* Each block's shared memory is kept apart by its place in the order of running. */
enum { SHARED_BLOCK_SHIFT = 24, MAX_RUN_BLOCKS = 1 << 12 };

static inline uint64_t without_block(uint64_t address) {
    bool is_shared = zone_of(address) == ZONE_SHARED;
    return is_shared ? zone_base(ZONE_SHARED) + (address & low_ones(SHARED_BLOCK_SHIFT)) : address;
}

#endif
