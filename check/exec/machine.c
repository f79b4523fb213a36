#include "check/exec/machine.h"

_Noreturn void stop_run(Machine *machine, RunEnding ending, const char *reason) {
    machine->run->ending = ending;
    machine->run->reason = reason;
    machine->run->hints = machine->thread->hints;
    machine->run->stmt = machine->instr ? machine->instr->stmt : machine->program->entry->first;
    machine->run->instr = machine->instr;
    longjmp(machine->on_stop, 1);
}

void spend_memory(Machine *machine, uint64_t bytes) {
    if (bytes > machine->memory_left)
        stop_run(machine, END_BUDGET, "the budget of memory is spent");
    machine->memory_left -= bytes;
}

static uint64_t read_special(const Machine *machine, const ExecArg *arg) {
    const Trial *trial = machine->inputs->trial;
    uint32_t index = machine->thread->index;
    uint64_t lane = (uint64_t)1 << index % WARP_LANES;
    unsigned axis = arg->index % 3;
    switch (arg->index < SREG_LANEID ? arg->index - axis : arg->index) {
    case SREG_TID:
        for (unsigned i = 0; i < axis; i++)
            index /= trial->block[i];
        return index % trial->block[axis];
    case SREG_NTID:
        return trial->block[axis];
    case SREG_CTAID:
        return machine->block[axis];
    case SREG_NCTAID:
        return trial->grid[axis];
    case SREG_LANEID:
        return index % WARP_LANES;
    case SREG_WARPID:
        return index / WARP_LANES;
    case SREG_LANEMASK:
        return (arg->number & IS_LESS ? lane - 1 : 0) | (arg->number & IS_EQUAL ? lane : 0) |
               (arg->number & IS_GREATER ? (uint32_t)(-2 * lane) : 0);
    case SREG_CLOCK:
        /* Time passes only at what an optimizer has to keep, so that both modules agree on it. */
        return 1000 * (uint64_t)(1 + machine->thread->strong_accesses);
    default:
        return trial->dynamic_shared;
    }
}

ExecValue read_arg(const Machine *machine, const ExecArg *arg) {
    const CallFrame *frame = machine->thread->frame;
    ExecValue value = defined_value(arg->number);
    switch (arg->kind) {
    case ARG_REGISTER:
        return read_register(frame, arg);
    case ARG_LITERAL:
        value.marks = MARK_CONSTANT;
        return value;
    case ARG_ADDRESS:
        value.origin = FROM_VARIABLE;
        return value;
    case ARG_FRAME:
        value.bits += frame->address + frame->routine->regions.items[arg->index].address;
        value.origin = FROM_FRAME;
        return value;
    case ARG_SPECIAL:
        return defined_value(read_special(machine, arg));
    default:
        return (ExecValue){0};
    }
}
