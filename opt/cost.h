/* The cost model. A pass says what a rewrite adds and saves, and this alone says whether it pays.
 *
 * The prices are set by counting the SASS of ptxas 13.0. None has been timed. */
#ifndef OPT_COST_H
#define OPT_COST_H

#include "opt/pass.h"

enum {
    PRICE_OF_INSTRUCTION = 24,
    PRICE_OF_HOLDING = 1, /* one of a thread's few predicates, for one statement */
    PRICE_OF_CHOICE = 2 * PRICE_OF_INSTRUCTION, /* a comparison and a select */
    PRICE_OF_LOCAL_LOAD = 6 * PRICE_OF_INSTRUCTION,
    /* A load's share of a copy on the stack that nothing else needs: of a parameter that ptxas
     * makes, and of the code's own. */
    PRICE_OF_SPILLED_PARAMETER = 8 * PRICE_OF_INSTRUCTION,
    PRICE_OF_FRAME = 24 * PRICE_OF_INSTRUCTION,
};

typedef struct Cost {
    int64_t time; /* the prices of what it adds, less those of what it saves */
    uint64_t growth,
        size; /* the accesses that it adds, and those of their kind that there then are */
    uint32_t bytes, predicates; /* that it holds in registers, */
    const Stmt *from, *to;      /* between these two */
    const Loop *loop;           /* or else all round this */
    bool must_keep_warps;       /* it only hides a wait, which more warps would hide too */
    bool empties_frame;         /* so only a spill would be worse */
} Cost;

typedef enum Objection {
    NO_OBJECTION,
    IS_SLOWER,
    GROWS_TOO_MUCH,
    NEEDS_REGISTERS,
    NEEDS_PREDICATES,
} Objection;

/* With no objection, the registers are booked, so that later rewrites find them taken. */
Objection weigh(Pass *pass, Cost cost);

static inline bool pays(Pass *pass, Cost cost) {
    return weigh(pass, cost) == NO_OBJECTION;
}

/* About how many registers may be live before fewer warps are resident than now. INT32_MAX if a
 * limit stops ptxas first. */
int32_t most_live_for_same_warps(Pass *pass);

static inline int64_t price_of_choosing(uint32_t ways) {
    return ((int64_t)ways - 1) * PRICE_OF_CHOICE;
}

/* What is saved where an indexed read of `reach` bytes of a frame goes, and the frame with it. */
int64_t price_of_indexing(int64_t frame_size, uint64_t reach, bool is_in_loop);

/* Whether the function may get so many more instructions, where that saves time. */
bool grows_within_reason(const Pass *pass, int64_t added);

enum { SIZE_OF_CALL = 8 }; /* with the moves of its arguments */

/* Whether so many calls in one function may each become a copy of a callee of this size. */
bool inlining_pays(int64_t size, uint32_t calls, bool frees_frame);

/* Whether `added` instructions in a kernel's test are worth `saved` in this block. */
bool testing_pays(const Block *block, int added, int saved);

/* About how many instructions of SASS it comes to. */
int instructions_for(const Stmt *stmt);
int64_t size_of_block(const Block *block);

enum { TIME_OF_ACCESS = 5 }; /* to global memory: the work and the delay of one */

typedef struct Estimate {
    int64_t size;
    int64_t work;  /* with those in loops counted several times */
    int64_t delay; /* by accesses to global memory, counted like the work */
    int64_t delay_in_loops;
} Estimate;

int64_t times_counted(const Block *block);
Estimate estimate(const Cfg *cfg);

/* The size of each loop, by its id, without the loops inside it. */
int64_t *estimate_loops(Arena *arena, const Cfg *cfg);

/* Whether saving so many instructions in each iteration is worth some before the loop. */
bool matters_in_loop(int saved, int64_t loop_size);

/* Of so many accesses to global memory, and of loads that must wait behind a store. */
int64_t delay_of(int64_t accesses, int64_t waits);

static inline int64_t time_saved(Estimate before, Estimate after) {
    return before.work + before.delay - after.work - after.delay;
}

/* Whether a fast path, test included, is enough better than the original to stand beside it. */
bool version_pays(Estimate original, Estimate fast);

/* The same for rewrites that need no test. */
bool tuning_pays(Estimate original, Estimate tuned);

#endif
