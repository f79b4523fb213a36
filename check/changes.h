/* What differs between two programs, and so has to run before they can be said to agree. */
#ifndef CHECK_CHANGES_H
#define CHECK_CHANGES_H

#include "check/run.h"

typedef LIST(uint32_t) Offsets;

/* Of one program, by its points. */
typedef struct Demand {
    const Program *program;
    uint8_t *needs;     /* Coverage */
    const Stmt **lines; /* the statement to show for each need */
    uint8_t *covered;   /* in the trials that were compared */
    uint8_t *hits;      /* how many of those met a need, up to UINT8_MAX */
} Demand;

/* A variable that the two programs start with different bytes. */
typedef struct ChangedData {
    const Variable *variables[2];
    bool *is_unread; /* by offset: it differs, and no compared trial has used it */
    uint64_t unread;
} ChangedData;

typedef struct Changes {
    Demand demands[2];
    /* By the second program's Instr.id: 1 + the id of the first's nearest counterpart, or 0. */
    uint32_t *counterparts;
    LIST(ChangedData) data;
} Changes;

Changes changes_find(Arena *arena, const Program *before, const Program *after);

/* Takes note of a compared trial. Returns whether either run did anything new. */
bool changes_cover(Changes *changes, const Run *before, const Run *after);

bool changes_remain(const Changes *changes);

static inline uint8_t unmet_need(const Demand *demand, uint32_t point) {
    return demand->needs[point] & (uint8_t)~demand->covered[point];
}

/* The source offsets of one side's changed statements, in order: all, or those still to run. */
Offsets changes_list(Arena *arena, const Changes *changes, unsigned side, bool only_unrun);

#endif
