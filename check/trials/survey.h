/* What the trials at the edges of the second module's conditions share: a budget, and the means to
 * make a launch with huge sizes do something and still finish. */
#ifndef CHECK_TRIALS_SURVEY_H
#define CHECK_TRIALS_SURVEY_H

#include "check/trials/search.h"

/* What was learned of an input. */
typedef struct InputHabit {
    bool counts_trips; /* when it is huge, not even a huge grid lets a trial finish */
    /* Another input that has to move along with it, as a loop's start does with its end. */
    uint32_t follower;
    bool has_follower;
} InputHabit;

typedef struct EdgeSurvey {
    TrialSearch *search;
    const InputSpace *space;
    Arena scratch; /* for points; whoever made them releases it */
    InputHabit *habits;
    uint64_t last_trial, work_limit;
    uint32_t reach; /* of the last trial */
} EdgeSurvey;

EdgeSurvey survey_create(TrialSearch *search);

/* Gives a fresh budget, of so many times the trials that were asked for. */
void survey_allow(EdgeSurvey *survey, unsigned share);
bool survey_may_go_on(const EdgeSurvey *survey);

/* A trial that finished, in a form that hides little; and its point, which passes the entry test.
 */
Trial survey_base(EdgeSurvey *survey, const ParentTrial *parent, uint64_t **point);

/* After a fault, it tries again with the strides aligned. */
RunEnding survey_run(EdgeSurvey *survey, const Trial *base, const uint64_t *point);

/* The same, with one input changed. If that spends the budget, it looks for a follower. */
void survey_run_with(EdgeSurvey *survey, const Trial *base, const uint64_t *point, uint32_t input,
                     uint64_t value);

/* Widens the grid within the point's region, so that a loop over it takes few trips. */
void spread_grid(const EdgeSurvey *survey, uint64_t *point, uint64_t hash);

/* Whether the input is one that threads far into a grid may need to be large. */
bool is_raisable(const EdgeSurvey *survey, uint32_t input);

/* Moves the input up toward `ceiling`, within the point's region. */
void raise_input(const EdgeSurvey *survey, uint64_t *point, uint32_t input, uint64_t ceiling);

/* Makes the product of two inputs as large as the region allows. Only some factors reach a limit
 * such as 2^31 + 1 exactly. */
void tighten_product(const EdgeSurvey *survey, uint64_t *point, uint32_t large, uint32_t small);

static inline uint64_t threads_along_x(const uint64_t *point) {
    return point[GRID_INPUTS] * point[BLOCK_INPUTS];
}

#endif
