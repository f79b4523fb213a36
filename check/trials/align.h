/* Pairs the equal items of two sequences, keeping their order, as a diff does. */
#ifndef CHECK_TRIALS_ALIGN_H
#define CHECK_TRIALS_ALIGN_H

#include "ir/arena.h"

#define UNPAIRED UINT32_MAX

typedef struct TokenSequence {
    uint32_t count;
    uint64_t *tokens;   /* 0 is equal to nothing */
    uint32_t *partners; /* each item's in the other sequence, or UNPAIRED */
} TokenSequence;

/* Adds pairs between those that are already there. */
void align_sequences(Arena *arena, const TokenSequence sequences[2]);

#endif
