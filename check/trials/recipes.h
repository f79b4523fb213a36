/* Makes trials from nothing, in shapes that suit the kernel. */
#ifndef CHECK_TRIALS_RECIPES_H
#define CHECK_TRIALS_RECIPES_H

#include "check/exec/program.h"
#include "check/exec/trial.h"

/* The trial of this number in a fixed sequence, which starts with the likeliest to get far. */
Trial trial_fresh(const ExecProgram *program, uint64_t seed, uint32_t number);

/* Gives it another grid and block. */
void trial_reshape(const ExecProgram *program, Trial *trial, uint64_t hash);

/* Gives it one thread, or a few of a few blocks. */
void trial_shrink(const ExecProgram *program, Trial *trial, uint64_t hash);

/* Returns whether the kernel allows a block of that size. */
bool trial_resize_block(const ExecProgram *program, Trial *trial, unsigned axis, uint64_t size);

/* Whether the kernel can be launched so. */
bool shape_is_allowed(const ExecProgram *program, const uint64_t grid[3], const uint64_t block[3]);

#endif
