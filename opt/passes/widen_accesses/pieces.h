/* The accesses that could be part of a wider one, and what may stand between them. */
#ifndef OPT_PASSES_WIDEN_ACCESSES_PIECES_H
#define OPT_PASSES_WIDEN_ACCESSES_PIECES_H

#include "opt/needs/alignment.h"

enum { WIDEST_ACCESS = 32, ACCESS_WIDTHS = 5 };

/* An instruction that touches global memory or orders it. Those of a block are side by side. */
typedef struct Piece {
    Stmt *stmt;
    Sum address;
    uint32_t size;    /* 0 if it cannot be merged; it then has no address */
    uint32_t stretch; /* nothing moves from one to another */
    struct Anchor *anchor;
    struct Bundle *bundle; /* in the plan being made */
} Piece;

/* Pieces of one block and kind, each a constant away from the others, by rising address. */
typedef struct Row {
    Piece **items;
    uint32_t count;
} Row;

typedef struct Pieces {
    Alignments alignments;
    LIST(Piece) all;
    LIST(Row) rows; /* those with adjacent pieces */
} Pieces;

/* A plain global or generic access that nothing asks to be made just as it is. */
bool may_be_widened(const Pass *pass, const Stmt *stmt);

/* In bytes, for this one's space and the module's target. */
uint32_t widest_for(const Pass *pass, const Stmt *access);

void find_pieces(Pieces *pieces);

/* Of its address. */
Residue residue_of(Pieces *pieces, const Piece *piece, uint32_t modulus);

/* How far `to` lies above `from`, whose address has the same terms. */
static inline uint64_t bytes_between(const Piece *from, const Piece *to) {
    return (uint64_t)to->address.constant - (uint64_t)from->address.constant;
}

#endif
