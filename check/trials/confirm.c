#include "check/trials/confirm.h"

#include "check/trials/mutation.h"

enum {
    /* A change should run in one trial for each so many that are asked for, if it can at all. */
    TRIALS_PER_HIT = 12,
    CONFIRMING_WORK = 3,
    TRIALS_PER_TURN = 6,
};

/* Works on one change of either module. Returns whether it ran too seldom, and has a lead. */
static bool confirm_point(TrialSearch *search, unsigned side, uint32_t point, uint64_t work_limit) {
    Checker *checker = search->checker;
    const CoverageDemand *demand = &checker->changes.demands[side];
    uint64_t wanted = checker->options->trials / TRIALS_PER_HIT;
    if (!demand->hits[point] || demand->hits[point] >= wanted || demand->hits[point] == UINT8_MAX)
        return false;
    uint32_t near = side == 0                              ? 1 + point
                    : point < demand->program->instr_count ? checker->changes.counterparts[point]
                                                           : 0;
    const ParentTrial *lead = near ? search->leads[0][near - 1] : NULL;
    if (!lead)
        return false;
    Trial best = lead->trial;
    for (unsigned n = 0;
         n < TRIALS_PER_TURN && checker->work < work_limit && !checker->verdict.reason; n++) {
        Arena scratch = {.heap = checker->arena->heap};
        uint64_t seed = mix(checker->options->seed, checker->verdict.trial_number);
        Trial trial = trial_vary_data(checker->before, &checker->profile, &best, seed);
        /* Where buffers overlap, a load may get another's small integers, which are 0 as floats. */
        bool separates = n % 3 == 2;
        if (separates) {
            trial.overlap = POINTERS_APART;
            trial.moved_field = 0;
        }
        uint8_t hits = demand->hits[point];
        run_trial(checker, &scratch, &trial, NULL);
        arena_release(&scratch);
        best = demand->hits[point] > hits && !separates ? trial : best;
    }
    return true;
}

void confirm_changes(TrialSearch *search) {
    Checker *checker = search->checker;
    uint64_t trials = checker->options->trials;
    uint64_t work_limit = checker->work + CONFIRMING_WORK * work_of_trials(checker->options);
    uint64_t last = checker->verdict.trial_number + trials;
    for (bool is_unsure = true; is_unsure;) {
        is_unsure = false;
        for (unsigned side = 0; side < 2; side++) {
            for (uint32_t point = 0; point < point_count(checker->changes.demands[side].program);
                 point++) {
                if (checker->verdict.reason || checker->work >= work_limit ||
                    checker->verdict.trial_number >= last)
                    return;
                is_unsure |= confirm_point(search, side, point, work_limit);
            }
        }
    }
}
