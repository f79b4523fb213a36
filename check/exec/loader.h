/* Makes the program of an entry: all that it reaches, lowered and initialized. */
#ifndef CHECK_EXEC_LOADER_H
#define CHECK_EXEC_LOADER_H

#include "check/exec/program.h"

/* What has the same name in `peer`, which may be NULL, gets the same address. */
ExecProgram *program_build(Arena *arena, const Module *module, const Function *entry,
                           const ExecProgram *peer);

#endif
