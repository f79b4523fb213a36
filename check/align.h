/* Pairs the equal items of two sequences, keeping their order, as a diff does. */
#ifndef CHECK_ALIGN_H
#define CHECK_ALIGN_H

#include "ir/arena.h"

#define UNPAIRED UINT32_MAX

typedef struct Sequence {
    uint32_t count;
    uint64_t *tokens;   /* 0 is equal to nothing */
    uint32_t *partners; /* each item's in the other sequence, or UNPAIRED */
} Sequence;

/* Adds pairs between those that are already there. */
void align(Arena *arena, const Sequence sequences[2]);

#endif
