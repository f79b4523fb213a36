/* Compares statements of two functions up to the names of their registers and frame variables. */
#ifndef CHECK_TRIALS_RENAMING_H
#define CHECK_TRIALS_RENAMING_H

#include "check/exec/program.h"

typedef enum Likeness {
    ALIKE_IN_NAMES, /* all but labels and the guard's sense */
    ALIKE_IN_SHAPE, /* all but what a renaming may change, and the guard */
    ALIKE_IN_OPCODE,
} Likeness;

/* A hash, never 0, that is equal for instructions that are alike. */
uint64_t instr_token(const Module *module, const ExecInstr *instr, Likeness likeness);

/* One to one, between the names of two functions. Whichever it is, instructions that are equal
 * under it do the same; a poor choice only makes more of them differ. */
typedef struct RoutineRenaming {
    const Function *functions[2];
    uint32_t *partners[2]; /* by Register.id, then by Symbol.id: 1 + the other's, or 0 */
} RoutineRenaming;

RoutineRenaming renaming_create(Arena *arena, const Function *first, const Function *second);

/* Pairs the names in two leaves, if both are free and are declared alike. A parameter pairs only
 * with that of the same position. */
void renaming_extend(RoutineRenaming *renaming, const Operand *first, const Operand *second);

/* Whether two leaves of the same shape name the same thing. */
bool renaming_agrees(const RoutineRenaming *renaming, const Operand *first, const Operand *second);

#endif
