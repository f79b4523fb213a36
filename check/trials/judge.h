/* Runs one trial on the first module, and compares the second if the first gets through. */
#ifndef CHECK_TRIALS_JUDGE_H
#define CHECK_TRIALS_JUDGE_H

#include "check/trials/checker.h"

/* What came of a trial. It lives until `scratch` is released. */
typedef struct TrialResult {
    const ProgramRun *run; /* of the first module */
    bool is_unexplored;    /* it did something that no run had */
    bool is_observable;
    bool has_advanced; /* it was compared, and either module did something that was not yet */
    uint32_t reach;    /* how many of the second module's changes ran */
} TrialResult;

/* With `probes`, a trial that does nothing new is not compared, or counted. One without pins is
 * first fitted to the entry test. */
TrialResult run_trial(Checker *checker, Arena *scratch, const Trial *asked, const Probes *probes);

/* Gives the verdict, with the source offsets that go with it, or 0. */
void conclude(Checker *checker, CheckConclusion conclusion, const char *reason,
              uint32_t before_statement, uint32_t after_statement);

#endif
