/* How many warps a multiprocessor keeps resident, going by registers (NVIDIA's cuda_occupancy.h).
 */
#ifndef IR_OCCUPANCY_H
#define IR_OCCUPANCY_H

enum {
    REGISTER_FILE = 65536,
    REGISTER_UNIT = 8, /* a thread is given a multiple of this */
};

/* In whole blocks of `threads`. If that is 0, the most that any launch can keep. */
unsigned resident_warps(unsigned sm, unsigned registers, unsigned threads);

#endif
