/* A rough count of the registers and predicates live at each statement, to keep rewrites from
 * causing spills. A value is taken to live, in the order of the text, from its definition to its
 * last use, and through every loop that it is carried into. */
#ifndef OPT_ANALYSIS_PRESSURE_H
#define OPT_ANALYSIS_PRESSURE_H

#include "opt/pass.h"

typedef enum RegisterFile { WORD_FILE, PREDICATE_FILE } RegisterFile;

typedef struct Stretch {
    uint32_t first, last; /* statement indices */
} Stretch;

/* Where a value lives that is held from one statement to another, or throughout a loop. */
Stretch stretch_between(Pass *pass, const Stmt *from, const Stmt *to);
Stretch stretch_of_loop(Pass *pass, const Loop *loop);

/* Each books `count` more, which may be 0, and returns the most that are then live. */
int32_t add_pressure(Pass *pass, RegisterFile file, Stretch stretch, int32_t count);
uint32_t add_carried_predicates(Pass *pass, const Loop *loop, uint32_t count);

#endif
