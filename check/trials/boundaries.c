#include "check/trials/boundaries.h"

#include "check/trials/origins.h"

/* Each stage may run so many times the trials that were asked for. */
enum { EDGE_SHARE = 3, EXTREME_SHARE = 2, REPEAT_SHARE = 1 };

/* One trial's values may hide a mistake, so for each so many trials there is another origin. */
enum { TRIALS_PER_REPEAT = 100, MAX_REPEATS = 2 };

typedef enum Stage { AT_EDGES, AT_TESTED_EXTREMES, AT_OTHER_EXTREMES } Stage;

/* The grids whose last index is the last that fits 31 or 32 bits, and the first that does not. */
static InputValues wrapping_grids(Arena *arena, const uint64_t *point) {
    InputValues grids = {0};
    for (unsigned i = 0; i < 4; i++)
        PUSH(arena, grids, ((uint64_t)1 << (31 + i / 2)) / point[BLOCK_INPUTS] + i % 2);
    PUSH(arena, grids, INT32_MAX);
    return grids;
}

static InputValues values_for(EdgeSurvey *survey, const uint64_t *point, uint32_t input,
                              Stage stage) {
    const InputSpace *space = survey->space;
    bool is_first = is_tested(space, input) || input == GRID_INPUTS;
    if (!space_varies(space, input) || is_first == (stage == AT_OTHER_EXTREMES))
        return (InputValues){0};
    if (stage == AT_EDGES)
        return space_edges(space, &survey->scratch, point, input);
    if (input == GRID_INPUTS)
        return wrapping_grids(&survey->scratch, point);
    return input < SHAPE_INPUTS ? (InputValues){0}
                                : space_extremes(space, &survey->scratch, point, input);
}

static void vary_input(EdgeSurvey *survey, const SurveyOrigins *origins, uint32_t input,
                       Stage stage, bool is_repeat) {
    const InputSpace *space = survey->space;
    InputValues values = values_for(survey, origins->far, input, stage);
    Trial trial = origins->trial;
    uint64_t *point = space_copy(space, &survey->scratch, origins->far);
    bool is_bound = input >= SHAPE_INPUTS && (input_roles(&space->formulas, input) & FEEDS_BOUND);
    EACH_OF (value, values) {
        /* The thread that comes to the last index below the bound. */
        trial.focus = is_bound ? (*value - 1) % threads_along_x(point) : 0;
        point[input] = *value;
        if (space_passes(space, point) ||
            (!is_repeat && (stage == AT_EDGES || input == GRID_INPUTS)))
            survey_run_with(survey, &trial, origins->far, input, *value);
    }
    values = values_for(survey, origins->near, input, stage);
    point = space_copy(space, &survey->scratch, origins->near);
    EACH_OF (value, values) {
        /* Once the grid's size has wrapped to a small stride, only its last blocks finish. */
        trial.focus = input == GRID_INPUTS ? *value * origins->near[BLOCK_INPUTS] - 1 : 0;
        point[input] = *value;
        if (!is_repeat || space_passes(space, point))
            survey_run_with(survey, &trial, origins->near, input, *value);
    }
}

static void run_largest_grid(EdgeSurvey *survey, const SurveyOrigins *origins) {
    if (!is_tested(survey->space, GRID_INPUTS) || !is_tested(survey->space, BLOCK_INPUTS))
        return;
    for (unsigned i = 0; i < 2; i++) {
        uint64_t *point =
            space_copy(survey->space, &survey->scratch, i ? origins->far : origins->near);
        tighten_product(survey, point, GRID_INPUTS, BLOCK_INPUTS);
        survey_run(survey, &origins->trial, point);
    }
}

/* A repeat runs only what passes the test, as only that can show the test to be wrong. */
static void vary_inputs(EdgeSurvey *survey, const ParentTrial *parent, bool is_repeat,
                        uint64_t hash) {
    uint32_t count = survey->space->formulas.inputs.count;
    SurveyOrigins origins = find_origins(survey, parent);
    survey_allow(survey, is_repeat ? REPEAT_SHARE : EDGE_SHARE);
    run_largest_grid(survey, &origins);
    for (Stage stage = AT_EDGES; stage <= AT_OTHER_EXTREMES; stage++) {
        if (stage == AT_TESTED_EXTREMES && !is_repeat)
            survey_allow(survey, EXTREME_SHARE);
        /* Where the budget ends this early, another seed starts at another input. */
        for (uint32_t turn = 0; turn < count && survey_may_go_on(survey); turn++)
            vary_input(survey, &origins, (uint32_t)((hash % count + turn) % count), stage,
                       is_repeat);
    }
    arena_release(&survey->scratch);
}

void run_boundaries(EdgeSurvey *survey) {
    const CheckOptions *options = survey->search->checker->options;
    vary_inputs(survey, survey->search->widest, false, mix(options->seed, 0));
    for (uint64_t n = 1; n <= MAX_REPEATS && n <= options->trials / TRIALS_PER_REPEAT; n++)
        vary_inputs(survey, good_parent(survey->search, mix(~options->seed, n)), true,
                    mix(options->seed, n));
}

void run_beyond_test(EdgeSurvey *survey, const Trial *trial) {
    const InputSpace *space = survey->space;
    uint64_t *point = space_locate(space, &survey->scratch, trial);
    survey_allow(survey, EXTREME_SHARE);
    for (uint32_t input = 0; input < space->formulas.inputs.count; input++) {
        if (!is_tested(space, input))
            continue;
        InputValues edges = space_edges(space, &survey->scratch, point, input);
        uint64_t *moved = space_copy(space, &survey->scratch, point);
        /* The follower may have been tried at an extreme, where no trial finishes. */
        if (!survey->habits[input].has_follower)
            survey->habits[input].follower = 0;
        EACH_OF (value, edges) {
            moved[input] = *value;
            if (!space_passes(space, moved))
                survey_run_with(survey, trial, point, input, *value);
        }
    }
    arena_release(&survey->scratch);
}

void fail_entry_test(EdgeSurvey *survey) {
    const ProgramChanges *changes = &survey->search->checker->changes;
    if (changes->version != FAST_PATH ||
        (changes->demands[1].covered[last_branch_of(&changes->test)->id] & RAN))
        return;
    Arena arena = {.heap = survey->scratch.heap};
    uint64_t *point = NULL;
    Trial base = survey_base(survey, survey->search->widest, &point);
    base = space_move(survey->space, &arena, &base, point);
    run_beyond_test(survey, &base);
    arena_release(&arena);
}
