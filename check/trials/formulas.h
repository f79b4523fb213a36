/* Values that follow from a launch's arguments, constants and shape, worked out with no run: the
 * comparisons that only the second module has, and the first module's bounds and divisors. */
#ifndef CHECK_TRIALS_FORMULAS_H
#define CHECK_TRIALS_FORMULAS_H

#include "check/exec/value.h"
#include "check/trials/changes.h"

/* The first inputs are x, y and z of each. */
enum { BLOCK_INPUTS = 0, GRID_INPUTS = 3, SHAPE_INPUTS = 6, MAX_FORMULA_SOURCES = 4 };

/* What a value goes into. */
typedef enum FormulaRole {
    FEEDS_TEST = 1 << 0,
    FEEDS_BOUND = 1 << 1, /* what the first module compares with something that varies */
    FEEDS_DIVISOR = 1 << 2,
} FormulaRole;

typedef struct LaunchInput {
    uint64_t place; /* as in an InputPin */
    uint32_t field; /* 0 if the first module does not load it by name */
    uint32_t formula;
    uint8_t size;
    bool is_given; /* by an initializer */
} LaunchInput;

/* An input, a literal, or an operation on earlier formulas. */
typedef struct Formula {
    ExecOperation operation;
    uint32_t sources[MAX_FORMULA_SOURCES];
    uint8_t source_count, bits;
    uint8_t roles; /* FormulaRole */
    bool is_literal;
    ExecValue value; /* at the last evaluation */
} Formula;

typedef LIST(uint32_t) FormulaIds;

typedef struct LaunchFormulas {
    LIST(LaunchInput) inputs;
    LIST(Formula) all; /* 0 stands for anything else */
    FormulaIds conditions, bounds, divisors;
    FormulaIds steps;    /* the operations that feed the test, in order */
    uint32_t falls_back; /* the entry test's outcome, or 0 */
    bool has_changed_division;
} LaunchFormulas;

/* The conditions are the comparisons of the entry test, or without one, all that have changed.
 * `%ctaid` is taken to be the last block's. */
LaunchFormulas formulas_find(Arena *arena, const ProgramChanges *changes);

/* Gives a value to the formulas that feed the test, or to all that have a role. */
void formulas_evaluate(const LaunchFormulas *formulas, const uint64_t *inputs, bool only_test);

static inline uint8_t input_roles(const LaunchFormulas *formulas, uint32_t input) {
    return formulas->all.items[formulas->inputs.items[input].formula].roles;
}

#endif
