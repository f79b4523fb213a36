/* A trial's arguments, and the memory that it starts from. Memory gets a value when it is first
 * read, to suit what that load's results have been used for; both modules then see that value. */
#ifndef CHECK_EXEC_INPUTS_H
#define CHECK_EXEC_INPUTS_H

#include "check/exec/memory.h"
#include "check/exec/probes.h"
#include "check/exec/profile.h"
#include "check/exec/trial.h"

typedef struct TrialInputs {
    const ExecProgram *program; /* the first module's */
    const Trial *trial;
    InputProfile *profile;
    uint32_t assumptions;
    MemoryCell *arguments;
    uint64_t *buffers; /* the addresses of a launch file's */
    /* By field: the eight bytes of the arguments from there on, or the last that a load found. */
    uint64_t *words;
    uint32_t *groups; /* by a field in the arguments: an earlier one that it was compared with */
    const Probes *probes; /* where the first run leaves them, or NULL */
    MemoryPages image;
} TrialInputs;

TrialInputs inputs_create(Arena *arena, const ExecProgram *program, InputProfile *profile,
                          const Trial *trial, uint32_t assumptions);

/* Fills those of the `size` cells that are not yet present with what the launch starts with at
 * `address`. `reader` is the program that asks, and `field` is 0 or the id of its load. */
void inputs_read(TrialInputs *inputs, const ExecProgram *reader, uint64_t address, unsigned size,
                 uint32_t field, MemoryCell *cells);

/* What the launch starts with at one address. */
MemoryCell inputs_byte(TrialInputs *inputs, const ExecProgram *reader, uint64_t address);

/* Whether the bytes lie in a buffer, or in shared or constant memory that an input points to. */
bool inputs_hold(const TrialInputs *inputs, uint64_t address, unsigned size);

/* Such as "parameter 1 + 12", for messages. */
const char *inputs_describe(const TrialInputs *inputs, uint64_t address, Arena *arena);

#endif
