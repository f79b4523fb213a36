/* How often a loop runs, where a counter's comparison decides at its only exit. */
#ifndef OPT_ANALYSIS_SCALAR_TRIPS_H
#define OPT_ANALYSIS_SCALAR_TRIPS_H

#include "opt/analysis/scalar/state.h"

/* How often the loop goes round each time that it is entered, as an unsigned number. */
typedef struct Repeats {
    Sum count;     /* the loop does not change it */
    unsigned bits; /* 0 if it is not known */
} Repeats;

Repeats repeats_of(Scalars *scalars, const Loop *loop);

/* The loop goes round at most `top / step + 1` times, if `top` is in [least_top, INT32_MAX]. That
 * is the start of a counter that falls to a constant, or the limit of one that rises from one. */
typedef struct Course {
    ValueId top;
    int64_t least_top;
    uint64_t step;
} Course;

bool find_course(Scalars *scalars, const Loop *loop, Course *course);

/* Fills in Scalars.trips. */
void count_loops(Scalars *scalars);

/* How often the header runs, where that is a constant of at most MOST_TRIPS; otherwise 0. */
static inline uint32_t trip_count(const Scalars *scalars, const Loop *loop) {
    return scalars->trips[loop->id];
}

/* The n such that the block runs in just the first n iterations of its loop; 0 if not known. */
uint32_t times_run(const Scalars *scalars, const Block *block);

#endif
