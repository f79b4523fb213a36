/* A launch as a point, with a number for each of the formulas' inputs, and the ways in which the
 * second module's conditions divide such points. */
#ifndef CHECK_TRIALS_SPACE_H
#define CHECK_TRIALS_SPACE_H

#include "check/exec/profile.h"
#include "check/exec/trial.h"
#include "check/trials/formulas.h"

/* The region of a grid, a block or a pointer that the kernel cannot have. */
enum { NO_LAUNCH = 0 };

typedef LIST(uint64_t) InputValues;

typedef struct InputSpace {
    LaunchFormulas formulas;
    const ExecProgram *program; /* the first */
    InputProfile *profile;
    uint32_t assumptions;
    InputValues literals; /* of the conditions */
} InputSpace;

/* NULL if there are no conditions, and no division has changed. */
InputSpace *space_create(Arena *arena, const ProgramChanges *changes, InputProfile *profile,
                         uint32_t assumptions);

/* The trial's point. */
uint64_t *space_locate(const InputSpace *space, Arena *arena, const Trial *trial);
uint64_t *space_copy(const InputSpace *space, Arena *arena, const uint64_t *point);

/* The trial, moved to a point that is a launch. Its pins live in `arena`. */
Trial space_move(const InputSpace *space, Arena *arena, const Trial *trial, const uint64_t *point);

/* Whether a launch is free to choose the input, and it is a number or is tested. */
bool space_varies(const InputSpace *space, uint32_t input);

static inline bool is_tested(const InputSpace *space, uint32_t input) {
    return (input_roles(&space->formulas, input) & FEEDS_TEST) && space_varies(space, input);
}

static inline uint64_t input_mask(const InputSpace *space, uint32_t input) {
    return low_ones(8U * space->formulas.inputs.items[input].size);
}

/* A hash of the outcomes of the conditions. It leaves the test's formulas evaluated. */
uint64_t space_region(const InputSpace *space, const uint64_t *point);

/* Whether it is a launch, and the entry test does not surely send it to the fallback. */
bool space_passes(const InputSpace *space, const uint64_t *point);

/* Gives the input this value if the point then stays in its region. Returns whether it did. */
bool space_try(const InputSpace *space, uint64_t *point, uint32_t input, uint64_t value);

/* Moves the input up by at most `distance`, or down if that is negative, within its region. */
void space_push(const InputSpace *space, uint64_t *point, uint32_t input, int64_t distance);

/* The values at which integers of the input's width change their sign or outgrow 32 bits, and those
 * that differ from the point's only in such a way. */
InputValues space_extremes(const InputSpace *space, Arena *arena, const uint64_t *point,
                           uint32_t input);

/* Those, and what the conditions may compare the input with. In order. */
InputValues space_landmarks(const InputSpace *space, Arena *arena, const uint64_t *point,
                            uint32_t input);

/* The values of the input on both sides of each place where the region changes. */
InputValues space_edges(const InputSpace *space, Arena *arena, const uint64_t *point,
                        uint32_t input);

#endif
