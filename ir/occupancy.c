#include "ir/occupancy.h"

enum { THREADS_IN_WARP = 32 };

static unsigned warp_slots(unsigned sm) {
    if (sm == 75)
        return 32;
    return (sm >= 86 && sm <= 89) || sm == 101 || sm >= 110 ? 48 : 64;
}

static unsigned block_slots(unsigned sm) {
    if (sm < 50 || sm == 75 || (sm > 80 && sm < 89))
        return 16;
    return sm == 89 || sm == 101 || sm >= 110 ? 24 : 32;
}

static unsigned fewer(unsigned a, unsigned b) {
    return a < b ? a : b;
}

/* A warp's registers all come from one of the multiprocessor's partitions. */
unsigned resident_warps(unsigned sm, unsigned registers, unsigned threads) {
    unsigned units = registers ? (registers + REGISTER_UNIT - 1) / REGISTER_UNIT : 1;
    unsigned partitions = sm == 60 ? 2 : 4;
    unsigned in_partition = (sm == 37 ? 2 * REGISTER_FILE : REGISTER_FILE) / partitions;
    unsigned fitting = partitions * (in_partition / (units * REGISTER_UNIT * THREADS_IN_WARP));
    unsigned warps = fewer(fitting, warp_slots(sm));
    unsigned in_block = (threads + THREADS_IN_WARP - 1) / THREADS_IN_WARP;
    return in_block ? in_block * fewer(warps / in_block, block_slots(sm)) : warps;
}
