/* Makes up a value for an input, to suit its use and the trial's styles. */
#ifndef CHECK_EXEC_INVENT_H
#define CHECK_EXEC_INVENT_H

#include "check/exec/profile.h"
#include "check/exec/trial.h"

typedef struct Inventor {
    const ExecProgram *program;
    const Trial *trial;
    const InputProfile *profile;
    uint32_t assumptions;
} Inventor;

/* `width` bytes for the field `id`, or for none if that is 0. `place` tells its values apart. */
uint64_t invent_value(const Inventor *inventor, uint32_t id, unsigned width, uint64_t place);

/* A multiple of `divisor`, mostly one of the last up to `limit`; or `limit`, if there is none. */
uint64_t multiple_below(uint64_t limit, uint64_t divisor, uint64_t hash);

/* The buffer of the argument with this id, which starts inside it. */
uint64_t own_buffer(uint32_t id);

#endif
