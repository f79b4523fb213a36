/* What the process that holds the GPU tells the one that watches it. */
#ifndef PROGRAMS_BENCH_NEWS_H
#define PROGRAMS_BENCH_NEWS_H

#include "programs/bench/statistics.h"

typedef enum BenchNewsKind {
    NEWS_READY,  /* the text is the device's name */
    NEWS_STEP,   /* it turns to this side */
    NEWS_RESULT, /* of the next pair; the text says how the outputs compare */
    NEWS_FAILURE,
} BenchNewsKind;

/* Small enough to pass through a pipe in one piece. */
typedef struct BenchNews {
    BenchNewsKind kind;
    BenchSide side;
    int driver_version;
    bool is_same;
    char text[256];
    BenchFigures figures[CACHE_STATES];
} BenchNews;

#endif
