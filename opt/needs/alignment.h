/* What an address is modulo a power of two, and what the kernel's test must show for that.
 *
 * It is proved by known bits, by a declared `.ptr .align`, by a branch on low bits, or by an access
 * that has run, since the ISA has each aligned to its size. The test can add that a pointer, or a
 * pitch that an index is multiplied by, is a multiple of something. */
#ifndef OPT_NEEDS_ALIGNMENT_H
#define OPT_NEEDS_ALIGNMENT_H

#include "opt/analysis/scalar/scalars.h"

/* Fewer launches meet each than the one before. */
typedef enum Asking { ASKS_NOTHING, ASKS_POINTERS, ASKS_PITCHES } Asking;

/* A condition for the test. */
typedef struct Multiple {
    ValueId value;
    uint32_t of;
} Multiple;

typedef LIST(Multiple) MultipleList;

typedef struct Residue {
    bool is_known;
    Asking asks;
    uint32_t rest;
    MultipleList conditions;
} Residue;

/* It lasts as long as the pass's scratch arena. */
typedef struct Alignments {
    Pass *pass;
    bool may_test;
    bool has_witnesses;
    Table witnesses; /* by the terms of a sum */
} Alignments;

/* Of the address of a plain access. `modulus` is a power of two. Its own alignment and that of the
 * accesses before it count as known. With `entered`, it is of that loop's first iteration. */
Residue address_residue(Alignments *alignments, const Stmt *access, uint32_t modulus,
                        const Loop *entered);

/* Keeps one condition for each value. */
void add_multiples(Arena *arena, MultipleList *all, MultipleList more);

/* Adds them to the test, as one comparison. Like `granted`, this comes before any edit. */
void require_multiples(Pass *pass, MultipleList multiples);

#endif
