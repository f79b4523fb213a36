/* What differs between two programs, and so has to run before they can be said to agree. */
#ifndef CHECK_TRIALS_CHANGES_H
#define CHECK_TRIALS_CHANGES_H

#include "check/trials/entry_test.h"
#include "check/trials/verdict.h"

/* Of one program, by its points. */
typedef struct CoverageDemand {
    const ExecProgram *program;
    uint8_t *needs;     /* PointCoverage */
    const Stmt **lines; /* the statement to show for each need */
    uint8_t *covered;   /* in the trials that were compared */
    uint8_t *hits;      /* how many of those met a need, up to UINT8_MAX */
} CoverageDemand;

/* A variable that the two programs start with different bytes. */
typedef struct ChangedData {
    const PlacedVariable *variables[2];
    bool *is_unread; /* by offset: it differs, and no compared trial has used it */
    uint64_t unread;
} ChangedData;

/* How much of the second program is compared with the first. */
typedef enum BodyVersion {
    WHOLE_BODY,
    /* What it lacks of the first program is worth running, but the test may rule that out. */
    FAST_PATH,
    FALLBACK,
} BodyVersion;

typedef struct ProgramChanges {
    BodyVersion version;
    EntryTest test; /* unless it is the whole body */
    CoverageDemand demands[2];
    /* By the second program's ExecInstr.id: 1 + the id of the first's nearest counterpart, or 0. */
    uint32_t *counterparts;
    LIST(ChangedData) data;
} ProgramChanges;

ProgramChanges changes_find(Arena *arena, const ExecProgram *before, const ExecProgram *after);

/* Of one version, as if the other were not there. */
ProgramChanges changes_of_version(Arena *arena, const ExecProgram *before, const ExecProgram *after,
                                  const EntryTest *test, BodyVersion version);

/* Takes note of a compared trial. Returns whether either run did anything new. */
bool changes_cover(ProgramChanges *changes, const ProgramRun *before, const ProgramRun *after);

bool changes_remain(const ProgramChanges *changes);

static inline uint8_t unmet_need(const CoverageDemand *demand, uint32_t point) {
    return demand->needs[point] & (uint8_t)~demand->covered[point];
}

/* The source offsets of one side's changed statements, in order: all, or those still to run. */
SourceOffsets changes_list(Arena *arena, const ProgramChanges *changes, unsigned side,
                           bool only_unrun);

#endif
