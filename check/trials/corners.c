#include "check/trials/corners.h"

#include "check/exec/invent.h"

enum { CORNER_SHARE = 2 };

typedef struct Corner {
    EdgeSurvey *survey;
    const InputSpace *space;
    uint64_t *point;
    uint64_t state;
} Corner;

/* C leaves the order of operands open, so no operator may have a draw on both sides. */
static uint64_t draw(Corner *corner) {
    return corner->state = mix(corner->state, 0);
}

static bool one_in(Corner *corner, unsigned count) {
    return draw(corner) % count == 0;
}

/* One that varies, with any of these roles if there are some; or else a part of the shape. */
static uint32_t choose_input(Corner *corner, uint8_t roles) {
    uint32_t chosen = GRID_INPUTS;
    for (uint32_t input = 0, seen = 0; input < corner->space->formulas.inputs.count; input++)
        if ((!roles || (input_roles(&corner->space->formulas, input) & roles)) &&
            space_varies(corner->space, input) && one_in(corner, ++seen))
            chosen = input;
    return chosen;
}

static uint64_t choose_ceiling(Corner *corner) {
    static const uint64_t ceilings[] = {INT32_MAX, INT32_MAX, UINT32_MAX, (uint64_t)1 << 33};
    return ceilings[draw(corner) % COUNT_OF(ceilings)];
}

static uint64_t any_size(Corner *corner) {
    uint64_t power = (uint64_t)4 << draw(corner) % 15;
    return power + draw(corner) % power;
}

/* A reciprocal's shift changes at a power of two, and its error is largest next to one. */
static uint64_t awkward_divisor(Corner *corner) {
    unsigned most_bits = one_in(corner, 3) ? 32 : one_in(corner, 2) ? 16 : 4;
    uint64_t power = (uint64_t)2 << draw(corner) % most_bits;
    return one_in(corner, 3) ? 1 + draw(corner) % power : power + draw(corner) % 3 - 1;
}

static void choose_sizes(Corner *corner) {
    const LaunchFormulas *formulas = &corner->space->formulas;
    for (uint32_t input = SHAPE_INPUTS; input < formulas->inputs.count; input++)
        if ((input_roles(formulas, input) & FEEDS_DIVISOR) && space_varies(corner->space, input) &&
            !corner->survey->habits[input].counts_trips && !one_in(corner, 4))
            space_try(corner->space, corner->point, input, awkward_divisor(corner));
    if (one_in(corner, 4))
        return;
    if (one_in(corner, 4) && space_varies(corner->space, GRID_INPUTS)) {
        uint64_t unit = one_in(corner, 3) ? 1 : corner->point[BLOCK_INPUTS];
        raise_input(corner->survey, corner->point, GRID_INPUTS, choose_ceiling(corner) / unit);
    } else {
        spread_grid(corner->survey, corner->point, draw(corner));
    }
    for (uint32_t input = GRID_INPUTS + 1; input < SHAPE_INPUTS; input++)
        if (space_varies(corner->space, input) && one_in(corner, 3))
            raise_input(corner->survey, corner->point, input, any_size(corner));
    /* Two huge sizes often multiply to an address that no buffer has. */
    bool is_modest = one_in(corner, 2);
    bool raises_all = one_in(corner, 2);
    uint32_t first = choose_input(corner, FEEDS_BOUND);
    for (uint32_t turn = 0; turn < formulas->inputs.count; turn++) {
        uint32_t input = (first + turn) % formulas->inputs.count;
        if (is_raisable(corner->survey, input) &&
            (raises_all || !(input_roles(formulas, input) & FEEDS_DIVISOR)))
            raise_input(corner->survey, corner->point, input,
                        is_modest && turn > 0 ? any_size(corner) : choose_ceiling(corner));
    }
}

static void push_to_limit(Corner *corner, uint32_t input) {
    uint64_t *point = corner->point;
    uint32_t other = choose_input(corner, FEEDS_TEST);
    if (!is_tested(corner->space, input))
        return;
    if (other != input && is_tested(corner->space, other) && one_in(corner, 8))
        tighten_product(corner->survey, point, input, other);
    else if (one_in(corner, 3))
        space_push(corner->space, point, input,
                   -(int64_t)(point[input] + choose_ceiling(corner) + 1));
    else
        raise_input(corner->survey, point, input, choose_ceiling(corner));
}

/* A condition that is missing leaves no edge to find. */
static void go_astray(Corner *corner, uint32_t input) {
    InputValues extremes =
        space_extremes(corner->space, &corner->survey->scratch, corner->point, input);
    uint64_t value =
        one_in(corner, 3) ? -corner->point[input] : extremes.items[draw(corner) % extremes.count];
    if (input >= SHAPE_INPUTS)
        space_try(corner->space, corner->point, input, value);
}

static uint64_t value_among(Corner *corner, const FormulaIds *ids, uint64_t otherwise) {
    if (ids->count == 0)
        return otherwise;
    ExecValue value =
        corner->space->formulas.all.items[ids->items[draw(corner) % ids->count]].value;
    return is_defined(value) && value.bits ? value.bits : otherwise;
}

/* A quotient is often divided again, so the index is a multiple of several divisors. */
static uint64_t choose_focus(Corner *corner, uint64_t divisor) {
    const LaunchFormulas *formulas = &corner->space->formulas;
    uint64_t threads = threads_along_x(corner->point);
    uint64_t bound = value_among(corner, &formulas->bounds, threads);
    uint64_t last = (bound > threads && one_in(corner, 2) ? threads : bound) - 1;
    if (formulas->divisors.count == 0 || one_in(corner, 4))
        return last % threads;
    for (uint64_t product = 0; one_in(corner, 2);) {
        uint64_t factor = value_among(corner, &formulas->divisors, 1);
        if (!__builtin_mul_overflow(divisor, factor, &product) && product <= last)
            divisor = product;
    }
    /* Or it is the block's index that is divided. */
    if (one_in(corner, 6))
        return multiple_below(corner->point[GRID_INPUTS] - 1, divisor, draw(corner)) *
               corner->point[BLOCK_INPUTS];
    return multiple_below(last, divisor, draw(corner)) % threads;
}

static void choose_dividends(Corner *corner, Trial *trial) {
    if (one_in(corner, 3)) {
        trial->memory_style = STYLE_DIVIDING;
        trial->memory_salt = draw(corner);
    }
    uint32_t input = choose_input(corner, 0);
    if (input >= SHAPE_INPUTS && !(input_roles(&corner->space->formulas, input) & FEEDS_DIVISOR) &&
        !corner->survey->habits[input].counts_trips && one_in(corner, 2)) {
        uint64_t ceiling = choose_ceiling(corner);
        uint64_t multiple = multiple_below(ceiling, trial->divisor, draw(corner));
        space_try(corner->space, corner->point, input, multiple - draw(corner) % 2);
    }
}

/* A product, say, may fail the test only where several inputs are large. */
static void cross_edge(Corner *corner, const Trial *trial) {
    uint32_t input = choose_input(corner, FEEDS_TEST);
    InputValues edges = space_edges(corner->space, &corner->survey->scratch, corner->point, input);
    EACH_OF (value, edges)
        survey_run_with(corner->survey, trial, corner->point, input, *value);
}

static bool has_failed_test(const ProgramChanges *changes) {
    return changes->demands[1].covered[last_branch_of(&changes->test)->id] & RAN;
}

static void run_corner(EdgeSurvey *survey) {
    const Checker *checker = survey->search->checker;
    const LaunchFormulas *formulas = &survey->space->formulas;
    Corner corner = {.survey = survey,
                     .space = survey->space,
                     .state = mix(checker->options->seed, checker->verdict.trial_number)};
    const ParentTrial *parent =
        one_in(&corner, 2) ? good_parent(survey->search, draw(&corner)) : survey->search->widest;
    Trial trial = survey_base(survey, parent, &corner.point);
    /* What is pushed first gets the room that two inputs share. */
    if (one_in(&corner, 3))
        push_to_limit(&corner, choose_input(&corner, FEEDS_TEST));
    choose_sizes(&corner);
    while (one_in(&corner, 2))
        push_to_limit(&corner, choose_input(&corner, FEEDS_TEST));
    if (one_in(&corner, 3))
        go_astray(&corner, choose_input(&corner, one_in(&corner, 2) ? FEEDS_DIVISOR : 0));
    formulas_evaluate(formulas, corner.point, false);
    trial.divisor = value_among(&corner, &formulas->divisors, awkward_divisor(&corner));
    trial.focus = one_in(&corner, 6) ? 0 : choose_focus(&corner, trial.divisor);
    if (formulas->has_changed_division)
        choose_dividends(&corner, &trial);
    survey_run(survey, &trial, corner.point);
    if (formulas->falls_back && !has_failed_test(&checker->changes))
        cross_edge(&corner, &trial);
    arena_release(&survey->scratch);
}

void run_corners(EdgeSurvey *survey) {
    uint64_t count = CORNER_SHARE * survey->search->checker->options->trials;
    survey_allow(survey, CORNER_SHARE);
    for (; count > 0 && survey_may_go_on(survey); count--)
        run_corner(survey);
}
