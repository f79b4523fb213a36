/* The branches at a routine's start that may choose between two versions of its body. */
#ifndef CHECK_TRIALS_ENTRY_TEST_H
#define CHECK_TRIALS_ENTRY_TEST_H

#include "check/exec/program.h"

/* Straight code with guarded branches to one place, the fallback. The fast path follows it. */
typedef struct EntryTest {
    const Routine *routine; /* NULL if there is none */
    uint32_t last;          /* the index of the last of those branches */
    bool traps;             /* the fallback is only a `trap` */
} EntryTest;

/* Goes by the shape of the code alone, so it also finds an ordinary `if` with an `else`. */
EntryTest entry_test_find(Arena *arena, const Routine *routine);

static inline ExecInstr *last_branch_of(const EntryTest *test) {
    return &test->routine->code.items[test->last];
}

#endif
