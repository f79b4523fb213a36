#include "check/trials/boundaries.h"

/* Each stage may run so many times the trials that were asked for. */
enum { EDGE_SHARE = 3, EXTREME_SHARE = 2 };

typedef enum Stage { AT_EDGES, AT_TESTED_EXTREMES, AT_OTHER_EXTREMES } Stage;

/* Only threads far into a grid have indices that a wrong limit spoils, but a small launch is the
 * likelier to finish. So each input is varied from both. */
typedef struct Origins {
    Trial trial;
    uint64_t *near, *far;
} Origins;

static void raise_bounds(Survey *survey, const Origins *origins) {
    uint32_t count = survey->space->formulas.inputs.count;
    for (uint32_t input = 0; input < count; input++) {
        if (!is_raisable(survey, input))
            continue;
        uint64_t old = origins->far[input];
        raise_input(survey, origins->far, input, INT32_MAX);
        RunEnding ending = survey_run(survey, &origins->trial, origins->far);
        survey->habits[input].counts_trips = ending == END_BUDGET;
        if (ending != END_FINISHED)
            origins->far[input] = old;
    }
}

/* The grids whose last index is the last that fits 31 or 32 bits, and the first that does not. */
static InputValues wrapping_grids(Arena *arena, const uint64_t *point) {
    InputValues grids = {0};
    for (unsigned i = 0; i < 4; i++)
        PUSH(arena, grids, ((uint64_t)1 << (31 + i / 2)) / point[BLOCK_INPUTS] + i % 2);
    PUSH(arena, grids, INT32_MAX);
    return grids;
}

static InputValues values_for(Survey *survey, const uint64_t *point, uint32_t input, Stage stage) {
    const InputSpace *space = survey->space;
    bool is_first = is_tested(space, input) || input == GRID_INPUTS;
    if (!space_varies(space, input) || is_first == (stage == AT_OTHER_EXTREMES))
        return (InputValues){0};
    if (stage == AT_EDGES)
        return space_edges(space, &survey->scratch, point, input);
    if (input == GRID_INPUTS)
        return wrapping_grids(&survey->scratch, point);
    return input < SHAPE_INPUTS ? (InputValues){0} : space_extremes(space, &survey->scratch, input);
}

static void vary_input(Survey *survey, const Origins *origins, uint32_t input, Stage stage) {
    const InputSpace *space = survey->space;
    InputValues values = values_for(survey, origins->far, input, stage);
    Trial trial = origins->trial;
    uint64_t *point = space_copy(space, &survey->scratch, origins->far);
    bool is_bound = input >= SHAPE_INPUTS && (input_roles(&space->formulas, input) & FEEDS_BOUND);
    EACH_OF (value, values) {
        /* The thread that comes to the last index below the bound. */
        trial.focus = is_bound ? (*value - 1) % threads_along_x(point) : 0;
        point[input] = *value;
        if (space_passes(space, point) || stage == AT_EDGES || input == GRID_INPUTS)
            survey_run_with(survey, &trial, origins->far, input, *value);
    }
    values = values_for(survey, origins->near, input, stage);
    EACH_OF (value, values) {
        /* Once the grid's size has wrapped to a small stride, only its last blocks finish. */
        trial.focus = input == GRID_INPUTS ? *value * origins->near[BLOCK_INPUTS] - 1 : 0;
        survey_run_with(survey, &trial, origins->near, input, *value);
    }
}

static void run_largest_grid(Survey *survey, const Origins *origins) {
    if (!is_tested(survey->space, GRID_INPUTS) || !is_tested(survey->space, BLOCK_INPUTS))
        return;
    uint64_t *point = space_copy(survey->space, &survey->scratch, origins->near);
    tighten_product(survey, point, GRID_INPUTS, BLOCK_INPUTS);
    for (uint32_t input = 0; input < survey->space->formulas.inputs.count; input++)
        if (is_raisable(survey, input))
            raise_input(survey, point, input, INT32_MAX);
    survey_run(survey, &origins->trial, point);
}

void run_boundaries(Survey *survey) {
    const TrialSearch *search = survey->search;
    uint64_t seed = search->checker->options->seed;
    uint32_t count = survey->space->formulas.inputs.count;
    Origins origins;
    origins.trial = survey_base(survey, search->widest, &origins.near);
    origins.far = space_copy(survey->space, &survey->scratch, origins.near);
    spread_grid(survey, origins.far, seed);
    /* No grid of single threads wraps. */
    space_try(survey->space, origins.near, BLOCK_INPUTS, origins.far[BLOCK_INPUTS]);
    survey_allow(survey, EDGE_SHARE);
    raise_bounds(survey, &origins);
    run_largest_grid(survey, &origins);
    for (Stage stage = AT_EDGES; stage <= AT_OTHER_EXTREMES; stage++) {
        if (stage == AT_TESTED_EXTREMES)
            survey_allow(survey, EXTREME_SHARE);
        /* Where the budget ends this early, another seed starts at another input. */
        for (uint32_t turn = 0; turn < count && survey_may_go_on(survey); turn++)
            vary_input(survey, &origins, (uint32_t)((mix(seed, 0) % count + turn) % count), stage);
    }
    arena_release(&survey->scratch);
}

void run_beyond_test(Survey *survey, const Trial *trial) {
    const InputSpace *space = survey->space;
    uint64_t *point = space_locate(space, &survey->scratch, trial);
    survey_allow(survey, EXTREME_SHARE);
    for (uint32_t input = 0; input < space->formulas.inputs.count; input++) {
        if (!is_tested(space, input))
            continue;
        InputValues edges = space_edges(space, &survey->scratch, point, input);
        uint64_t *moved = space_copy(space, &survey->scratch, point);
        EACH_OF (value, edges) {
            moved[input] = *value;
            if (!space_passes(space, moved))
                survey_run_with(survey, trial, point, input, *value);
        }
    }
    arena_release(&survey->scratch);
}
