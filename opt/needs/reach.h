/* Showing that a value lies in a range, by working back to what a test at entry can compute. */
#ifndef OPT_NEEDS_REACH_H
#define OPT_NEEDS_REACH_H

#include "opt/needs/bounds.h"

/* Of the value in that block, with 0 <= low. It adds the findings that this rests on. */
bool show_range(Proof *proof, ValueId id, const Block *block, int64_t low, int64_t high);

#endif
