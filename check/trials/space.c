#include "check/trials/space.h"

#include "check/exec/inputs.h"
#include "check/exec/invent.h"
#include "check/trials/recipes.h"

#include <stdlib.h>

enum { MAX_LITERALS = 64, MAX_EDGE_VALUES = 24 };

static void add_value(Arena *arena, InputValues *values, uint64_t value) {
    EACH_OF (other, *values)
        if (*other == value)
            return;
    PUSH(arena, *values, value);
}

InputSpace *space_create(Arena *arena, const ProgramChanges *changes, InputProfile *profile,
                         uint32_t assumptions) {
    InputSpace space = {formulas_find(arena, changes), changes->demands[0].program, profile,
                        assumptions};
    EACH_OF (formula, space.formulas.all)
        if (formula->is_literal && (formula->roles & FEEDS_TEST) &&
            space.literals.count < MAX_LITERALS)
            add_value(arena, &space.literals, formula->value.bits);
    bool has_edges = space.formulas.conditions.count || space.formulas.has_changed_division;
    return has_edges ? arena_copy(arena, &space, sizeof space) : NULL;
}

uint64_t *space_locate(const InputSpace *space, Arena *arena, const Trial *trial) {
    const ExecProgram *program = space->program;
    TrialInputs inputs = inputs_create(arena, program, space->profile, trial, space->assumptions);
    uint64_t *point = NEW_ARRAY(arena, uint64_t, space->formulas.inputs.count);
    for (unsigned axis = 0; axis < 3; axis++) {
        point[BLOCK_INPUTS + axis] = trial->block[axis];
        point[GRID_INPUTS + axis] = trial->grid[axis];
    }
    for (uint32_t i = SHAPE_INPUTS; i < space->formulas.inputs.count; i++) {
        const LaunchInput *input = &space->formulas.inputs.items[i];
        MemoryCell cells[8] = {0};
        if (input->place <= program->argument_size) {
            point[i] = inputs.words[input->place] & input_mask(space, i);
        } else {
            inputs_read(&inputs, program, input->place, input->size, input->field, cells);
            point[i] = cells_read(cells, input->size).bits & input_mask(space, i);
        }
    }
    return point;
}

uint64_t *space_copy(const InputSpace *space, Arena *arena, const uint64_t *point) {
    return arena_copy(arena, point, space->formulas.inputs.count * sizeof *point);
}

Trial space_move(const InputSpace *space, Arena *arena, const Trial *trial, const uint64_t *point) {
    Trial moved = *trial;
    for (unsigned axis = 0; axis < 3; axis++) {
        moved.block[axis] = (uint32_t)point[BLOCK_INPUTS + axis];
        moved.grid[axis] = (uint32_t)point[GRID_INPUTS + axis];
        moved.is_solo &= moved.hints.block[axis] < moved.grid[axis];
    }
    moved.is_solo &= moved.hints.thread < shape_volume(moved.block);
    InputPin *pins = NEW_ARRAY(arena, InputPin, space->formulas.inputs.count);
    moved.pins = pins;
    moved.pin_count = 0;
    for (uint32_t i = SHAPE_INPUTS; i < space->formulas.inputs.count; i++) {
        const LaunchInput *input = &space->formulas.inputs.items[i];
        if (space_varies(space, i))
            pins[moved.pin_count++] = (InputPin){input->place, point[i], input->size};
    }
    return moved;
}

bool space_varies(const InputSpace *space, uint32_t input) {
    const LaunchInput *described = &space->formulas.inputs.items[input];
    bool has_role = input_roles(&space->formulas, input) != 0;
    if (input < SHAPE_INPUTS) {
        unsigned index = input < GRID_INPUTS ? SREG_TID + input : SREG_CTAID + input - GRID_INPUTS;
        return has_role || (space->program->specials_read >> index & 1);
    }
    FieldUse use = space->profile->fields[described->field].use;
    /* A pointer may be tested for null, and a size may have been taken for a pointer. */
    if (use == USED_AS_POINTER)
        return !described->is_given && (input_roles(&space->formulas, input) & FEEDS_TEST);
    return !described->is_given && (has_role || use == USED_AS_INTEGER);
}

/* An edge next to a loaded pointer may lie in a window, where no launch can point. */
static bool points_into_window(const InputSpace *space, const uint64_t *point) {
    for (uint32_t i = SHAPE_INPUTS; i < space->formulas.inputs.count; i++) {
        const LaunchInput *input = &space->formulas.inputs.items[i];
        if (input->place <= space->program->argument_size && space_at(point[i]) != SPACE_GLOBAL &&
            space->profile->fields[input->field].use == USED_AS_POINTER)
            return true;
    }
    return false;
}

uint64_t space_region(const InputSpace *space, const uint64_t *point) {
    const LaunchFormulas *formulas = &space->formulas;
    if (!shape_is_allowed(space->program, &point[GRID_INPUTS], &point[BLOCK_INPUTS]) ||
        (space->program->entry->is_kernel && points_into_window(space, point)))
        return NO_LAUNCH;
    formulas_evaluate(formulas, point, true);
    uint64_t region = 1;
    EACH_OF (id, formulas->conditions) {
        ExecValue outcome = formulas->all.items[*id].value;
        region = mix(region, is_defined(outcome) ? outcome.bits : 2);
    }
    return region | 1;
}

bool space_passes(const InputSpace *space, const uint64_t *point) {
    const ExecValue *falls_back = &space->formulas.all.items[space->formulas.falls_back].value;
    return space_region(space, point) != NO_LAUNCH && !(falls_back->bits & falls_back->known);
}

static uint64_t region_with(const InputSpace *space, uint64_t *point, uint32_t input,
                            uint64_t value) {
    uint64_t old = point[input];
    point[input] = value & input_mask(space, input);
    uint64_t region = space_region(space, point);
    point[input] = old;
    return region;
}

bool space_try(const InputSpace *space, uint64_t *point, uint32_t input, uint64_t value) {
    bool stays = region_with(space, point, input, value) == space_region(space, point);
    if (stays)
        point[input] = value & input_mask(space, input);
    return stays;
}

/* How many steps from `start` stay in its region, if `most` of them leave it. The steps double
 * first, as far from the start a sum or a product may wrap back into the region. */
static uint64_t steps_within(const InputSpace *space, uint64_t *point, uint32_t input,
                             uint64_t start, uint64_t direction, uint64_t most) {
    uint64_t region = region_with(space, point, input, start);
    uint64_t inside = 0;
    for (uint64_t outside = most; outside - inside > 1;) {
        uint64_t half = (outside - inside) / 2;
        uint64_t next = inside + (half / 16 <= inside ? half : 16 * inside + 1);
        if (region_with(space, point, input, start + direction * next) == region)
            inside = next;
        else
            outside = next;
    }
    return inside;
}

void space_push(const InputSpace *space, uint64_t *point, uint32_t input, int64_t distance) {
    uint64_t direction = distance < 0 ? ALL_BITS : 1;
    uint64_t steps = direction * (uint64_t)distance;
    if (input < SHAPE_INPUTS || (input_roles(&space->formulas, input) & FEEDS_TEST))
        steps = steps_within(space, point, input, point[input], direction, steps + 1);
    point[input] = (point[input] + direction * steps) & input_mask(space, input);
}

InputValues space_extremes(const InputSpace *space, Arena *arena, const uint64_t *point,
                           uint32_t input) {
    uint64_t mask = input_mask(space, input);
    const uint64_t extremes[] = {0,
                                 1,
                                 ALL_BITS,
                                 INT32_MAX,
                                 (uint64_t)INT32_MAX + 1,
                                 UINT32_MAX,
                                 (uint64_t)UINT32_MAX + 1,
                                 (uint64_t)INT32_MIN,
                                 mask / 2,
                                 mask / 2 + 1,
                                 -point[input],
                                 point[input] ^ (mask / 2 + 1),
                                 point[input] ^ (uint64_t)1 << 32};
    InputValues values = {0};
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        add_value(arena, &values, extremes[i] & mask);
    uint32_t field = space->formulas.inputs.items[input].field;
    if (field <= space->program->argument_size &&
        space->profile->fields[field].use == USED_AS_POINTER)
        add_value(arena, &values, own_buffer(field) & mask);
    return values;
}

static int compare_values(const void *one, const void *other) {
    uint64_t a = *(const uint64_t *)one;
    uint64_t b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

InputValues space_landmarks(const InputSpace *space, Arena *arena, const uint64_t *point,
                            uint32_t input) {
    uint64_t mask = input_mask(space, input);
    InputValues values = space_extremes(space, arena, point, input);
    EACH_OF (literal, space->literals) {
        add_value(arena, &values, *literal & mask);
        add_value(arena, &values, -*literal & mask);
    }
    for (uint32_t other = 0; other < space->formulas.inputs.count; other++)
        if (other == input || is_tested(space, other))
            add_value(arena, &values, point[other] & mask);
    qsort(values.items, values.count, sizeof *values.items, compare_values);
    return values;
}

InputValues space_edges(const InputSpace *space, Arena *arena, const uint64_t *point,
                        uint32_t input) {
    InputValues landmarks = space_landmarks(space, arena, point, input);
    InputValues edges = {0};
    uint64_t *moved = space_copy(space, arena, point);
    uint64_t low = 0;
    uint64_t region = region_with(space, moved, input, low);
    EACH_OF (high, landmarks) {
        uint64_t next = region_with(space, moved, input, *high);
        while (region != next && edges.count < MAX_EDGE_VALUES) {
            low += steps_within(space, moved, input, low, 1, *high - low);
            if (region != NO_LAUNCH)
                add_value(arena, &edges, low);
            region = region_with(space, moved, input, ++low);
            if (region != NO_LAUNCH)
                add_value(arena, &edges, low);
        }
        low = *high;
    }
    return edges;
}
