/* The process that holds the GPU. */
#ifndef PROGRAMS_BENCH_WORKER_H
#define PROGRAMS_BENCH_WORKER_H

#include "programs/bench/options.h"
#include "programs/bench/plan.h"

/* Works through the plan from pair `first` on, and writes BenchNews to `channel`. The time until
 * `deadline` is shared among the pairs. */
_Noreturn void bench_work(const BenchArguments *arguments, const BenchPlan *plan, uint32_t first,
                          double deadline, int channel);

#endif
