/* From the times of a launch to a verdict. docs/gpu.md gives the rule. */
#ifndef PROGRAMS_BENCH_STATISTICS_H
#define PROGRAMS_BENCH_STATISTICS_H

#include "programs/bench/options.h"
#include "programs/bench/plan.h"

/* The quartiles of fewer times say too little about the noise. */
enum { FEWEST_ROUNDS = 7 };

typedef enum BenchVerdict { BENCH_TOO_FEW, BENCH_NOISE, BENCH_GAIN, BENCH_LOSS } BenchVerdict;

typedef struct BenchSamples {
    unsigned rounds;
    double times[BENCH_SIDES][MAX_REPEATS]; /* in microseconds */
} BenchSamples;

typedef struct BenchFigures {
    unsigned rounds; /* 0 if nothing was timed */
    double medians[BENCH_SIDES];
    double spreads[BENCH_SIDES]; /* between the quartiles, as a share of the median */
    double ratio, control;       /* over the original's median */
    double noise;
    BenchVerdict verdict;
} BenchFigures;

/* Sorts the samples, of which there must be some. */
BenchFigures bench_figures(BenchSamples *samples);

#endif
