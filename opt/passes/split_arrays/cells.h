/* Bytes of memory that are held in registers, and the loads and stores that reach them there.
 *
 * A cell is a word. Two words are one cell of 64 bits if they are only ever accessed together, so
 * that a pointer stays in one piece. */
#ifndef OPT_PASSES_SPLIT_ARRAYS_CELLS_H
#define OPT_PASSES_SPLIT_ARRAYS_CELLS_H

#include "ir/build.h"
#include "ir/limits.h"

enum { CELL_SIZE = 4 };

typedef struct Cells {
    Function *function;
    Register **registers; /* by word; each is made on first use */
    bool *is_parted;      /* by pair of words */
} Cells;

/* Where an access may start. */
typedef struct Starts {
    int32_t items[MOST_CHOICES]; /* rising, and not negative */
    uint32_t count;
    Operand actual; /* if there are several: a 32-bit register that holds one of them */
} Starts;

Cells cells_create(Arena *arena, Function *function, uint64_t size);

/* Whether a plain load or store that starts there has a form that cells can serve. */
bool fits_cells(const Stmt *access, int64_t start);

/* Every access must be announced before the first is replaced. */
void announce_access(Cells *cells, const Stmt *access, const Starts *starts);

/* About how many instructions `imitate_access` adds. */
int64_t size_of_imitation(const Stmt *access, const Starts *starts);

/* Adds what does to the cells as the access does to memory, under its guard. */
void imitate_access(Builder *at, Cells *cells, const Stmt *access, const Starts *starts);

/* Writes 0 to the cell that starts at this word, if it is in use. A cell that is written in part
 * would otherwise be undefined, and live from the function's start. */
void clear_cell(Builder *at, const Cells *cells, uint32_t word);

#endif
