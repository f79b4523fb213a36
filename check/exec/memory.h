/* Sparse memory, keyed by generic address. */
#ifndef CHECK_EXEC_MEMORY_H
#define CHECK_EXEC_MEMORY_H

#include "check/exec/value.h"
#include "ir/table.h"

/* No access is wider, and every one is aligned, so none crosses a page. */
enum { PAGE_BYTES = 32 };

typedef enum CellState {
    CELL_PRESENT = 1 << 0, /* it has been read or written */
    CELL_WRITTEN = 1 << 1,
    CELL_NC = 1 << 2,      /* read by an .nc load */
    CELL_AWAITED = 1 << 3, /* read after a wait for a writer outside the launch */
    CELL_STORED = 1 << 4,  /* it holds what a store put there; kept only where threads may race */
    CELL_COPIED = 1 << 5,  /* written by `cp.async` */
} CellState;

/* Where the weak loads or stores of a byte stand among their threads' fences. 0 for none. */
typedef struct FencePlacement {
    uint8_t earliest; /* 1 + the fewest acquires that came before one */
    uint8_t latest;   /* 1 + the most releases */
} FencePlacement;

/* Who has used a byte. */
typedef struct ByteHistory {
    uint32_t statement; /* the source offset of its last store, or else of its first load */
    uint32_t pointer;   /* the origin of the first address that reached it */
    uint32_t rival;     /* and of a later one, if a promise keeps the two apart */
    uint32_t write;     /* stamps (races.c) of the last store that changed it, */
    uint32_t reads[2];  /* and of the last loads by two different threads */
    uint32_t echo;      /* and of the last store that changed nothing */
    FencePlacement loads, stores;
    uint8_t first_store; /* 1 + the fewest releases before a weak store, or 0 */
} ByteHistory;

typedef struct MemoryPage {
    uint64_t address;
    MemoryCell cells[PAGE_BYTES];
    ByteHistory history[]; /* one for each cell, if the memory keeps them */
} MemoryPage;

typedef struct MemoryPages {
    Arena *arena;
    bool keeps_history;
    LIST(MemoryPage *) all; /* in the order that they were made */
    Table table;            /* by address / PAGE_BYTES */
} MemoryPages;

/* The page that holds `address`. The first gives NULL if there is none; the second makes it. */
MemoryPage *pages_find(const MemoryPages *pages, uint64_t address);
MemoryPage *pages_touch(MemoryPages *pages, uint64_t address);

/* At most eight cells, least significant first. Their states are left alone. Origins up to
 * `argument_size` name bytes of the arguments, and so count up from cell to cell. */
ExecValue cells_read(const MemoryCell *cells, unsigned count);
void cells_write(MemoryCell *cells, unsigned count, ExecValue value, uint32_t argument_size);

#endif
