/* The search for made-up trials: runs them, and keeps those that others may be made from. */
#ifndef CHECK_TRIALS_SEARCH_H
#define CHECK_TRIALS_SEARCH_H

#include "check/trials/judge.h"

/* A trial that others may be made from. */
typedef struct ParentTrial {
    Trial trial;
    uint64_t work;
    RunEnding ending;
    const ExecInstr *stopped;
    uint32_t reach; /* as in its TrialResult */
    uint32_t pages; /* of memory that it touched */
    bool is_stale;  /* more was learned about the inputs, and it no longer does what it did */
    bool has_grown; /* a larger budget has been tried */
} ParentTrial;

typedef struct TrialSearch {
    Checker *checker;
    LIST(const ParentTrial *) parents;
    ParentTrial **leads[2];    /* by point, for RAN and for PASSED: the best trial that did so */
    const ParentTrial *widest; /* the one with the greatest reach that changed memory, or NULL */
    uint64_t steps;
    uint64_t wasted; /* the work of larger budgets that were spent too */
    uint32_t fresh;
    uint32_t last_advance; /* the last trial that compared something new */
} TrialSearch;

static inline bool has_finished(const ParentTrial *parent) {
    return parent->ending == END_FINISHED;
}

TrialSearch search_create(Checker *checker);

/* Tries fresh trials and variations, until there were enough and none does anything new. */
void search_broadly(TrialSearch *search);

/* Runs the next such trial. */
void try_next(TrialSearch *search);

/* A seeded choice among the trials that finished, mostly one that ran many changes. */
const ParentTrial *good_parent(const TrialSearch *search, uint64_t hash);

ParentTrial parent_of(const TrialSearch *search, const Trial *trial, const ProgramRun *run);
TrialResult try_trial(TrialSearch *search, Arena *scratch, const Trial *trial,
                      const Probes *probes);

/* Returns whether `run` spent its budget and `trial` now has a larger one. Most such trials would
 * spend any, so they get only a share of the work, which try_again counts. */
bool grow_budget(const TrialSearch *search, Trial *trial, const ProgramRun *run);
const ProgramRun *try_again(TrialSearch *search, Arena *scratch, const Trial *trial,
                            const Probes *probes);

#endif
