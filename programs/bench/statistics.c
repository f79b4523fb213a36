#include "programs/bench/statistics.h"

#include <math.h>
#include <stdlib.h>

/* In microseconds, by the documentation of cuEventElapsedTime. */
static const double resolution = 0.5;

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, unsigned count, double share) {
    double place = share * (count - 1);
    unsigned below = (unsigned)place;
    unsigned above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

static BenchVerdict verdict_of(const BenchFigures *figures) {
    if (figures->rounds < FEWEST_ROUNDS)
        return BENCH_TOO_FEW;
    if (figures->ratio * (1 + figures->noise) < 1)
        return BENCH_GAIN;
    return figures->ratio > 1 + figures->noise ? BENCH_LOSS : BENCH_NOISE;
}

BenchFigures bench_figures(BenchSamples *samples) {
    unsigned count = samples->rounds;
    BenchFigures figures = {.rounds = count};
    double widest = 0;
    for (unsigned side = 0; side < BENCH_SIDES; side++) {
        double *times = samples->times[side];
        qsort(times, count, sizeof *times, compare_times);
        double median = fmax(quantile(times, count, 0.5), resolution);
        figures.medians[side] = median;
        figures.spreads[side] =
            (quantile(times, count, 0.75) - quantile(times, count, 0.25)) / median;
        /* A coarse timer gives equal times, which are no sign of precision. */
        widest = fmax(widest, fmax(figures.spreads[side], resolution / median));
    }
    figures.ratio = figures.medians[BENCH_AFTER] / figures.medians[BENCH_BEFORE];
    figures.control = figures.medians[BENCH_CONTROL] / figures.medians[BENCH_BEFORE];
    figures.noise = widest + fabs(figures.control - 1);
    figures.verdict = verdict_of(&figures);
    return figures;
}
