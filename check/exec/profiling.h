/* Fills in the profile and the hints from what the first module's run does with its inputs. */
#ifndef CHECK_EXEC_PROFILING_H
#define CHECK_EXEC_PROFILING_H

#include "check/exec/machine.h"

/* The input that the value came from, or NULL. */
static inline InputField *origin_field(const Machine *machine, ExecValue value) {
    return origin_is_field(value.origin) ? &machine->inputs->profile->fields[value.origin] : NULL;
}

void learn_use(const Machine *machine, ExecValue value, ExecType type);
void learn_pointer(const Machine *machine, ExecValue value, PointerTarget target);
void learn_comparison(const Machine *machine, ExecValue value, ExecValue literal, ExecType type);

/* Of an atomic. */
void learn_update(Machine *machine, ExecValue old, ExecValue operand);

/* Of a `setp`, which `held` or did not. */
void note_hints(const Machine *machine, const ExecValue *sources, bool held);

void note_touch(Machine *machine, ExecValue address, uint64_t generic, unsigned size, bool writes);

#endif
