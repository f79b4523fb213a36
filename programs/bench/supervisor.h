/* Sees a plan through within its budget, with a new worker after each fault or hang. */
#ifndef PROGRAMS_BENCH_SUPERVISOR_H
#define PROGRAMS_BENCH_SUPERVISOR_H

#include "programs/bench/options.h"
#include "programs/bench/plan.h"

enum { BENCH_EXIT_DIFFER = 1, BENCH_EXIT_NO_GPU = 3 };

/* The budget counts from `start`, by clock_seconds. The table also goes to `copy`, unless that is
 * NULL. Returns the exit status. */
int bench_supervise(const BenchArguments *arguments, const BenchPlan *plan, double start,
                    FILE *copy);

#endif
