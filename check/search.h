/* The search for made-up trials, shared by the files that make it up. */
#ifndef CHECK_SEARCH_H
#define CHECK_SEARCH_H

#include "check/checker.h"

/* The steps that a trial may take on average. A costly kernel gets fewer trials. */
enum { WORK_PER_TRIAL = 16000 };

/* A trial that others may be made from. */
typedef struct Parent {
    Trial trial;
    uint64_t work;
    Ending ending;
    const Instr *stopped;
    bool is_stale;  /* more was learned about the inputs, and it no longer does what it did */
    bool has_grown; /* a larger budget has been tried */
} Parent;

typedef struct Search {
    Checker *checker;
    LIST(const Parent *) parents;
    Parent **leads[2]; /* by point, for RAN and for PASSED: the best trial that did so */
    uint64_t steps;
    uint64_t wasted; /* the work of larger budgets that were spent too */
    uint32_t fresh;
    uint32_t last_advance; /* the last trial that compared something new */
} Search;

static inline bool has_finished(const Parent *parent) {
    return parent->ending == END_FINISHED;
}

/* search.c */
Parent parent_of(const Search *search, const Trial *trial, const Run *run);
Result try_trial(Search *search, Arena *scratch, const Trial *trial, const Probes *probes);
void try_next(Search *search);

/* Returns whether `run` spent its budget and `trial` now has a larger one. Most such trials would
 * spend any, so they get only a share of the work, which try_again counts. */
bool grow_budget(const Search *search, Trial *trial, const Run *run);
const Run *try_again(Search *search, Arena *scratch, const Trial *trial, const Probes *probes);

/* pursuit.c and confirm.c */
void steer(Search *search);
void confirm(Search *search);

#endif
