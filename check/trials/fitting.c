#include "check/trials/fitting.h"

enum { MAX_SEARCHES = 12, SWEEPS = 3, WRONG_COMPARISON = 1 << 14, FARTHEST = 1 << 30 };

/* How far a formula is from 0, and a predicate from each of its values. */
typedef struct Distance {
    uint64_t from[2];
} Distance;

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Several ranges or equalities are often merged into one comparison, which stays wrong until all
 * are right. So what merges values is as far from 0 as its sources together. */
static bool merges_values(ExecAction action) {
    return action == DO_OR || action == DO_AND || action == DO_MAX || action == DO_SHR ||
           action == DO_CVT || action == DO_SELP || action == DO_SET;
}

static Distance distance_of(const Formula *formula, const Distance *all) {
    ExecAction action = formula->operation.action;
    Distance a = all[formula->sources[0]];
    Distance b = all[formula->sources[1]];
    uint64_t bits = formula->value.bits;
    uint64_t together = 0;
    for (unsigned i = 0; i < formula->source_count; i++)
        together += all[formula->sources[i]].from[0] + all[formula->sources[i]].from[1];
    together = least(together, FARTHEST);
    if (formula->bits > 1) {
        uint64_t length = bits ? 64 - (uint64_t)__builtin_clzll(bits) : 0;
        return (Distance){{bits && merges_values(action) ? together : length * length}};
    }
    if (action == DO_AND)
        return (Distance){{least(a.from[0], b.from[0]), least(a.from[1] + b.from[1], FARTHEST)}};
    if (action == DO_OR)
        return (Distance){{least(a.from[0] + b.from[0], FARTHEST), least(a.from[1], b.from[1])}};
    if (action == DO_NOT)
        return (Distance){{a.from[1], a.from[0]}};
    Distance distance = {{WRONG_COMPARISON + together, WRONG_COMPARISON + together}};
    if (is_defined(formula->value))
        distance.from[bits] = 0;
    return distance;
}

static uint64_t distance_from_passing(const InputSpace *space, const uint64_t *point,
                                      Distance *distances) {
    const LaunchFormulas *formulas = &space->formulas;
    if (space_region(space, point) == NO_LAUNCH)
        return UINT64_MAX;
    EACH_OF (input, formulas->inputs)
        distances[input->formula] = distance_of(&formulas->all.items[input->formula], distances);
    EACH_OF (id, formulas->steps)
        distances[*id] = distance_of(&formulas->all.items[*id], distances);
    return distances[formulas->falls_back].from[0];
}

/* Gives each input in turn the best of its landmarks and their neighbours. */
static bool descend(const InputSpace *space, Arena *scratch, uint64_t *point) {
    Distance *distances = NEW_ARRAY(scratch, Distance, space->formulas.all.count);
    uint64_t best = distance_from_passing(space, point, distances);
    uint32_t count = space->formulas.inputs.count;
    for (uint32_t turn = 0; turn < SWEEPS * count && best > 0; turn++) {
        uint32_t input = turn % count;
        if (!is_tested(space, input))
            continue;
        InputValues landmarks = space_landmarks(space, scratch, point, input);
        for (uint32_t i = 0; i < 2 * landmarks.count && best > 0; i++) {
            uint64_t old = point[input];
            point[input] = (landmarks.items[i / 2] + i % 2) & input_mask(space, input);
            uint64_t distance = distance_from_passing(space, point, distances);
            if (distance < best)
                best = distance;
            else
                point[input] = old;
        }
    }
    return space_passes(space, point);
}

static bool passes_with(const InputSpace *space, uint64_t *point, uint32_t input, uint64_t value) {
    uint64_t old = point[input];
    point[input] = value;
    if (space_passes(space, point))
        return true;
    point[input] = old;
    return false;
}

/* From the haven, each input goes back to what it was if it can, or else to a small number. */
static uint64_t *approach(const TrialFitter *fitter, Arena *scratch, const uint64_t *wanted,
                          uint64_t seed) {
    const InputSpace *space = fitter->space;
    uint32_t count = space->formulas.inputs.count;
    uint64_t *point = space_copy(space, scratch, wanted);
    for (uint32_t input = 0; input < count; input++)
        if (input < SHAPE_INPUTS || is_tested(space, input))
            point[input] = fitter->haven[input];
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t input = (uint32_t)((seed % count + turn) % count);
        if (point[input] != wanted[input] && !passes_with(space, point, input, wanted[input]) &&
            !is_in_buffer(point[input]))
            passes_with(space, point, input, 1 + mix(seed, wanted[input] + input) % 8);
    }
    return point;
}

const Trial *fit_trial(TrialFitter *fitter, Arena *scratch, const Trial *trial) {
    const InputSpace *space = fitter->space;
    uint64_t *point = space_locate(space, scratch, trial);
    bool passes = space_passes(space, point);
    if (!fitter->haven && (passes || fitter->searches++ < MAX_SEARCHES)) {
        uint64_t *found = space_copy(space, scratch, point);
        if (passes || descend(space, scratch, found))
            fitter->haven = space_copy(space, fitter->arena, found);
    }
    if (!passes && fitter->haven)
        point = approach(fitter, scratch, point, trial->seed);
    Trial fitted = space_move(space, scratch, trial, point);
    return arena_copy(scratch, &fitted, sizeof fitted);
}
