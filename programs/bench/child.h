/* Starts a worker, listens to it, and ends it. The parent never opens the driver, since a process
 * that has done so cannot hand it to a child. */
#ifndef PROGRAMS_BENCH_CHILD_H
#define PROGRAMS_BENCH_CHILD_H

#include "programs/bench/news.h"

#include <sys/types.h>

typedef struct BenchChild {
    pid_t id; /* negative if it could not be started, and then `error` says why */
    int channel, error;
} BenchChild;

BenchChild bench_child_start(const BenchArguments *arguments, const BenchPlan *plan, uint32_t first,
                             double deadline);

/* Returns false if it says nothing by the deadline. Its death is news of a failure. */
bool bench_child_listen(const BenchChild *child, double deadline, BenchNews *news);

/* Does not wait long, since a process may be stuck in the driver for good. */
void bench_child_stop(const BenchChild *child, bool is_done);

#endif
