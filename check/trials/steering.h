/* Changes an input that a comparison depends on, by about as much as the comparison missed. */
#ifndef CHECK_TRIALS_STEERING_H
#define CHECK_TRIALS_STEERING_H

#include "check/exec/probes.h"
#include "check/exec/profile.h"
#include "check/exec/trial.h"
#include "check/trials/goals.h"

/* How far a run was from the goal: 0 if it took that way, and UINT32_MAX if it never came there. */
uint32_t goal_distance(const SteeringGoal *goal, const ProgramRun *run, const Probes *probes);

/* `parent`, whose run left `probes`, with a change to something that the goal depends on. */
Trial steering_mutate(const RouteMap *map, const InputProfile *profile, const SteeringGoal *goal,
                      const Trial *parent, const Probes *probes, uint64_t seed);

/* Likewise, for a run that did not finish: changes something that led to where it `stopped`. */
Trial steering_repair(const RouteMap *map, const InputProfile *profile, const ExecInstr *stopped,
                      RunEnding ending, const Trial *parent, const Probes *probes, uint64_t seed);

#endif
