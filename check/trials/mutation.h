/* Makes trials from earlier ones. */
#ifndef CHECK_TRIALS_MUTATION_H
#define CHECK_TRIALS_MUTATION_H

#include "check/exec/profile.h"
#include "check/exec/trial.h"

/* `parent` with a few fields, its shape or its overlaps changed. */
Trial trial_mutate(const ExecProgram *program, const InputProfile *profile, const Trial *parent,
                   uint64_t seed);

/* `parent` with other data, but likely the same path. */
Trial trial_vary_data(const ExecProgram *program, const InputProfile *profile, const Trial *parent,
                      uint64_t seed);

/* It replaces the field's earlier ones, unless it is partial. Without room, the oldest goes. */
void trial_override(Trial *trial, FieldOverride override);

#endif
