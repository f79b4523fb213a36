/* The host's clock, by which the budget is kept. */
#ifndef PROGRAMS_BENCH_CLOCK_H
#define PROGRAMS_BENCH_CLOCK_H

/* From a start that all processes share. */
double clock_seconds(void);

#endif
