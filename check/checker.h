/* The state of one function's check, shared by the files that make it up. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "check/changes.h"
#include "check/check.h"

typedef struct Checker {
    Arena *arena;
    const CheckOptions *options;
    Program *before, *after;
    Profile profile;
    Changes changes;
    uint32_t assumptions;
    uint64_t work;
    uint32_t retries, observed;
    uint8_t *explored; /* by any run of the first module */
    Verdict verdict;
    const char *obstacle;
    uint32_t obstacle_statement, obstacle_depth;
} Checker;

/* What came of a trial. It lives until `scratch` is released. */
typedef struct Result {
    const Run *run;     /* of the first module */
    bool is_unexplored; /* it did something that no run had */
    bool is_observable;
    bool has_advanced; /* it was compared, and either module did something that was not yet */
} Result;

/* judge.c. With `probes`, a trial that does nothing new is not compared, or counted. */
Result run_trial(Checker *checker, Arena *scratch, const Trial *trial, const Probes *probes);
void conclude(Checker *checker, Conclusion conclusion, const char *reason,
              uint32_t before_statement, uint32_t after_statement);

/* search.c */
void search(Checker *checker);

#endif
