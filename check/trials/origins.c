#include "check/trials/origins.h"

#include <string.h>

enum { SHARE = 1, FEW_BLOCKS = 3, LEAST_NUMBER = 4, SMALL_BOUND = 13, MIDDLE_BOUND = 1021 };

typedef struct Growth {
    EdgeSurvey *survey;
    const Trial *trial;
    uint64_t *point;
    uint32_t reach;
} Growth;

/* Takes the new point if it finishes, and runs as many changes as the old one. */
static RunEnding grow_to(Growth *growth, uint64_t *point) {
    EdgeSurvey *survey = growth->survey;
    if (memcmp(point, growth->point, survey->space->formulas.inputs.count * sizeof *point) == 0)
        return END_FINISHED;
    RunEnding ending = survey_run(survey, growth->trial, point);
    /* Huge launches go other ways, so a few changes may be lost. */
    if (ending == END_FINISHED && survey->reach >= growth->reach - growth->reach / 4)
        growth->point = point;
    return ending;
}

static uint64_t *copy_of(const Growth *growth) {
    return space_copy(growth->survey->space, &growth->survey->scratch, growth->point);
}

static bool is_number(const EdgeSurvey *survey, uint32_t input) {
    return input >= SHAPE_INPUTS && space_varies(survey->space, input);
}

/* All that are `chosen` at once if that works, or else each that can be. */
static void raise_inputs(Growth *growth, bool (*chosen)(const EdgeSurvey *, uint32_t),
                         uint64_t ceiling) {
    EdgeSurvey *survey = growth->survey;
    uint32_t count = survey->space->formulas.inputs.count;
    uint64_t *point = copy_of(growth);
    for (uint32_t input = 0; input < count; input++)
        if (chosen(survey, input))
            raise_input(survey, point, input, ceiling);
    grow_to(growth, point);
    for (uint32_t input = 0; input < count && growth->point != point; input++) {
        if (!chosen(survey, input))
            continue;
        uint64_t *raised = copy_of(growth);
        raise_input(survey, raised, input, ceiling);
        if (grow_to(growth, raised) == END_BUDGET && ceiling > SMALL_BOUND)
            survey->habits[input].counts_trips = true;
    }
}

/* An index of 0 hides most mistakes, and no grid of single threads wraps. */
static void widen_shape(Growth *growth) {
    const InputSpace *space = growth->survey->space;
    uint64_t *point = copy_of(growth);
    for (uint32_t input = GRID_INPUTS; input < SHAPE_INPUTS; input++)
        if (space_varies(space, input))
            raise_input(growth->survey, point, input, FEW_BLOCKS);
    if (!space->program->is_cooperative && space_varies(space, BLOCK_INPUTS))
        raise_input(growth->survey, point, BLOCK_INPUTS, 4);
    grow_to(growth, point);
}

SurveyOrigins find_origins(EdgeSurvey *survey, const ParentTrial *parent) {
    const Checker *checker = survey->search->checker;
    SurveyOrigins origins;
    origins.trial = survey_base(survey, parent, &origins.near);
    Growth growth = {survey, &origins.trial, origins.near, parent->reach};
    survey_allow(survey, SHARE);
    widen_shape(&growth);
    raise_inputs(&growth, is_number, LEAST_NUMBER);
    raise_inputs(&growth, is_raisable, SMALL_BOUND);
    origins.near = growth.point;
    growth.point = copy_of(&growth);
    spread_grid(survey, growth.point, mix(checker->options->seed, checker->verdict.trial_number));
    raise_inputs(&growth, is_raisable, MIDDLE_BOUND);
    raise_inputs(&growth, is_raisable, INT32_MAX);
    origins.far = growth.point;
    return origins;
}
