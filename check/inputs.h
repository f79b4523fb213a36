/* A trial's arguments, and the memory that it starts from. Memory gets a value when it is first
 * read, to suit what that load's results have been used for; both modules then see that value. */
#ifndef CHECK_INPUTS_H
#define CHECK_INPUTS_H

#include "check/memory.h"
#include "check/probes.h"
#include "check/trials.h"

typedef struct Inputs {
    const Program *program; /* the first module's */
    const Trial *trial;
    Profile *profile;
    uint32_t assumptions;
    Cell *arguments;
    uint64_t *buffers; /* the addresses of a launch file's */
    /* By the id of a field in the arguments: the eight bytes from there on, and an earlier field
     * that it was compared with, or 0. */
    uint64_t *words;
    uint32_t *groups;
    const Probes *probes; /* where the first run leaves them, or NULL */
    Pages image;
} Inputs;

Inputs inputs_create(Arena *arena, const Program *program, Profile *profile, const Trial *trial,
                     uint32_t assumptions);

/* Fills those of the `size` cells that are not yet present with what the launch starts with at
 * `address`. `reader` is the program that asks, and `field` is 0 or the id of its load. */
void inputs_read(Inputs *inputs, const Program *reader, uint64_t address, unsigned size,
                 uint32_t field, Cell *cells);

/* What the launch starts with at one address. */
Cell inputs_byte(Inputs *inputs, const Program *reader, uint64_t address);

/* Whether the bytes lie in a buffer, or in shared or constant memory that an input points to. */
bool inputs_hold(const Inputs *inputs, uint64_t address, unsigned size);

/* Such as "parameter 1 + 12", for messages. */
const char *inputs_describe(const Inputs *inputs, uint64_t address, Arena *arena);

#endif
