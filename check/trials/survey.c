#include "check/trials/survey.h"

enum { FOLLOWERS_PER_TRIAL = 6, LARGEST_FACTOR = 1024, ALIGNMENT = 16 };

/* A thread's budget, from the work of the whole trial that this one is made from. */
enum { LOOP_FACTOR = 4, LEAST_STEPS = 2000 };

EdgeSurvey survey_create(TrialSearch *search) {
    const Checker *checker = search->checker;
    uint32_t count = checker->space->formulas.inputs.count;
    return (EdgeSurvey){.search = search,
                        .space = checker->space,
                        .scratch = {.heap = checker->arena->heap},
                        .habits = NEW_ARRAY(checker->arena, InputHabit, count)};
}

void survey_allow(EdgeSurvey *survey, unsigned share) {
    const Checker *checker = survey->search->checker;
    survey->last_trial = checker->verdict.trial_number + share * checker->options->trials;
    survey->work_limit = checker->work + work_of_trials(checker->options);
}

bool survey_may_go_on(const EdgeSurvey *survey) {
    const Checker *checker = survey->search->checker;
    return !checker->verdict.reason && checker->verdict.trial_number < survey->last_trial &&
           checker->work < survey->work_limit;
}

Trial survey_base(EdgeSurvey *survey, const ParentTrial *parent, uint64_t **point) {
    TrialFitter *fitter = survey->search->checker->fitter;
    Trial base = parent->trial;
    base.is_solo = false;
    base.overlap = POINTERS_APART;
    base.moved_field = 0;
    base.float_salt |= 1;
    /* Most loops that get longer here would spend any budget. */
    uint64_t steps = LEAST_STEPS + LOOP_FACTOR * parent->work;
    base.steps = steps < base.steps ? steps : base.steps;
    *point = space_locate(survey->space, &survey->scratch,
                          fitter ? fit_trial(fitter, &survey->scratch, &base) : &base);
    return base;
}

static RunEnding run_point(EdgeSurvey *survey, const Trial *base, const uint64_t *point) {
    if (!survey_may_go_on(survey) || space_region(survey->space, point) == NO_LAUNCH)
        return END_UNSUPPORTED;
    Arena scratch = {.heap = survey->scratch.heap};
    Trial trial = space_move(survey->space, &scratch, base, point);
    TrialResult result = run_trial(survey->search->checker, &scratch, &trial, NULL);
    RunEnding ending = result.run->ending;
    survey->reach = result.reach;
    arena_release(&scratch);
    return ending;
}

/* Rounds what may be strides in bytes. Returns whether any changed. */
static bool align_strides(const InputSpace *space, uint64_t *point) {
    bool has_changed = false;
    for (uint32_t input = SHAPE_INPUTS; input < space->formulas.inputs.count; input++) {
        uint64_t rounded = point[input] - point[input] % ALIGNMENT;
        if (rounded != point[input] && space_varies(space, input) &&
            !(input_roles(&space->formulas, input) & (FEEDS_BOUND | FEEDS_DIVISOR)))
            has_changed |= space_try(space, point, input, rounded ? rounded : ALIGNMENT);
    }
    return has_changed;
}

RunEnding survey_run(EdgeSurvey *survey, const Trial *base, const uint64_t *point) {
    RunEnding ending = run_point(survey, base, point);
    if (ending != END_FAULT)
        return ending;
    uint64_t *aligned = space_copy(survey->space, &survey->scratch, point);
    return align_strides(survey->space, aligned) ? run_point(survey, base, aligned) : ending;
}

/* Returns whether the trial finishes once the follower has moved by `distance`. */
static bool finishes_with(EdgeSurvey *survey, const Trial *base, uint64_t *point, uint32_t follower,
                          uint64_t distance) {
    uint64_t old = point[follower];
    point[follower] = (old + distance) & input_mask(survey->space, follower);
    bool finishes = survey_run(survey, base, point) == END_FINISHED;
    point[follower] = old;
    return finishes;
}

void survey_run_with(EdgeSurvey *survey, const Trial *base, const uint64_t *point, uint32_t input,
                     uint64_t value) {
    const InputSpace *space = survey->space;
    InputHabit *habit = &survey->habits[input];
    uint64_t *moved = space_copy(space, &survey->scratch, point);
    moved[input] = value;
    if (survey_run(survey, base, moved) != END_BUDGET || input < SHAPE_INPUTS)
        return;
    uint64_t distance = value - point[input];
    if (habit->has_follower) {
        finishes_with(survey, base, moved, habit->follower, distance);
        return;
    }
    /* Each other input is tried once, a few for each trial. */
    for (unsigned tried = 0;
         tried < FOLLOWERS_PER_TRIAL && habit->follower + 1 < space->formulas.inputs.count;) {
        uint32_t other = ++habit->follower;
        if (other < SHAPE_INPUTS || other == input || !space_varies(space, other))
            continue;
        tried++;
        habit->has_follower = finishes_with(survey, base, moved, other, distance);
        if (habit->has_follower)
            return;
    }
}

void raise_input(const EdgeSurvey *survey, uint64_t *point, uint32_t input, uint64_t ceiling) {
    uint64_t mask = input_mask(survey->space, input);
    ceiling = ceiling < mask ? ceiling : mask;
    if (point[input] < ceiling)
        space_push(survey->space, point, input, (int64_t)(ceiling - point[input]));
}

void spread_grid(const EdgeSurvey *survey, uint64_t *point, uint64_t hash) {
    if (!space_varies(survey->space, GRID_INPUTS))
        return;
    if (!survey->space->program->is_cooperative && point[BLOCK_INPUTS] < 4)
        space_try(survey->space, point, BLOCK_INPUTS, 32 << hash % 4);
    /* Not a round number, with which an index that wraps would come back to where it was. */
    uint64_t threads = (3U << 28) + mix(hash, 0) % (1U << 30);
    raise_input(survey, point, GRID_INPUTS, threads / point[BLOCK_INPUTS]);
}

bool is_raisable(const EdgeSurvey *survey, uint32_t input) {
    return input >= SHAPE_INPUTS && (input_roles(&survey->space->formulas, input) & FEEDS_BOUND) &&
           space_varies(survey->space, input) && !survey->habits[input].counts_trips;
}

void tighten_product(const EdgeSurvey *survey, uint64_t *point, uint32_t large, uint32_t small) {
    const InputSpace *space = survey->space;
    uint64_t region = space_region(space, point);
    uint64_t best[2] = {point[large], point[small]};
    uint64_t product = 0;
    for (uint64_t factor = LARGEST_FACTOR; factor > 0 && product <= UINT64_MAX >> 16; factor--) {
        point[large] = product / factor + 1;
        point[small] = factor;
        if (point[large] > input_mask(space, large) || factor > input_mask(space, small) ||
            space_region(space, point) != region)
            continue;
        raise_input(survey, point, large, (uint64_t)1 << 34);
        best[0] = point[large];
        best[1] = factor;
        product = best[0] * factor;
    }
    point[large] = best[0];
    point[small] = best[1];
}
