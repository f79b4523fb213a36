/* Checks `.uni` and `ldu`, although threads run one at a time. Two threads of a warp are together
 * at an instruction if they went the same way at every branch whose paths have not met again. */
#include "check/graph.h"
#include "check/machine.h"

static void open_fork(Machine *machine, uint32_t join, uint64_t way) {
    Thread *thread = machine->thread;
    /* Each trip of a loop forks anew, and all those forks close together. */
    if (thread->forks.count == thread->frame->forks ||
        thread->forks.items[thread->forks.count - 1].join != join)
        PUSH(machine->arena, thread->forks, (Fork){join, thread->path});
    thread->path = mix(mix(thread->path, machine->instr->id), way);
}

/* A page of Machine.claims holds one claim, and its address is a hash of when that was made. */
static void claim(Machine *machine, uint64_t way) {
    const Thread *thread = machine->thread;
    uint64_t warp = machine->block_position << THREAD_BITS | thread->index / WARP_SIZE;
    uint64_t moment = mix(mix(thread->path, warp), machine->instr->id);
    Cell *cells = pages_touch(&machine->claims, moment)->cells;
    uint32_t lane = (uint32_t)1 << thread->index % WARP_SIZE;
    Cell *lanes = &cells[8];
    if (!cells->known)
        spend_memory(machine, sizeof(Page));
    /* A thread can come twice only in a loop that it never leaves. */
    if (!cells->known || (lanes->origin & lane)) {
        cells_write(cells, 8, defined(way), 0);
        lanes->origin = 0;
    }
    lanes->origin |= lane;
    if (cells_read(cells, 8).bits != way)
        stop(machine, END_FAULT,
             machine->instr->operation.action == DO_LD
                 ? "the threads of a warp give ldu different addresses"
                 : "the threads of a warp go different ways, against .uni");
}

void follow_convergence(Machine *machine, bool runs) {
    Thread *thread = machine->thread;
    const Frame *frame = thread->frame;
    const Instr *instr = machine->instr;
    Action action = instr->operation.action;
    uint32_t here = (uint32_t)(instr - frame->routine->code.items);
    while (thread->forks.count > frame->forks &&
           thread->forks.items[thread->forks.count - 1].join == here)
        thread->path = POP(thread->forks).path;

    uint64_t way = runs;
    if (runs && action == DO_BRX) {
        uint64_t index = read_arg(machine, &instr->sources[0]).bits;
        way += index < instr->source_count - 1 ? instr->sources[1 + index].index : 0;
    } else if (runs && (action == DO_CALL || action == DO_LD)) {
        way += read_arg(machine, &instr->sources[0]).bits;
    }
    if (claims_uniformity(instr) && (runs || action != DO_LD))
        claim(machine, way);

    if (action == DO_CALL)
        open_fork(machine, here + 1, way);
    else if (successor_count(instr) > 1)
        open_fork(machine, frame->routine->joins[here], way);
    if (action == DO_RET && runs)
        thread->forks.count = frame->forks;
}
