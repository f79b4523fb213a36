#include "check/exec/convergence.h"

#include "check/exec/graph.h"

/* At worst, with the smaller tables that it has outgrown. */
enum { TABLE_BYTES_PER_CLAIM = 8 * sizeof(TableEntry) };

static void open_fork(Machine *machine, uint32_t join, uint64_t way) {
    Thread *thread = machine->thread;
    /* Each trip of a loop forks anew, and all those forks close together. */
    if (thread->forks.count == thread->frame->forks ||
        thread->forks.items[thread->forks.count - 1].join != join)
        PUSH(machine->arena, thread->forks, (OpenFork){join, thread->path});
    thread->path = mix(mix(thread->path, machine->instr->id), way);
}

/* What the threads of a warp that are together at a `.uni` have done there. */
typedef struct Claim {
    uint64_t way;
    uint32_t lanes;
} Claim;

static void make_claim(Machine *machine, uint64_t way) {
    const Thread *thread = machine->thread;
    uint64_t warp = machine->block_position << THREAD_BITS | thread->index / WARP_LANES;
    uint64_t moment = mix(mix(thread->path, warp), machine->instr->id);
    uint32_t lane = (uint32_t)1 << thread->index % WARP_LANES;
    Claim *claim = table_find(&machine->claims, moment);
    if (!claim) {
        spend_memory(machine, sizeof(Claim) + TABLE_BYTES_PER_CLAIM);
        claim = NEW(machine->arena, Claim);
        table_add(machine->arena, &machine->claims, moment, claim);
    }
    /* A thread can come twice only in a loop that it never leaves. */
    if (!claim->lanes || (claim->lanes & lane))
        *claim = (Claim){.way = way};
    claim->lanes |= lane;
    if (claim->way != way)
        stop_run(machine, END_FAULT,
                 machine->instr->operation.action == DO_LD
                     ? "the threads of a warp give ldu different addresses"
                     : "the threads of a warp go different ways, against .uni");
}

void follow_convergence(Machine *machine, bool runs) {
    Thread *thread = machine->thread;
    const CallFrame *frame = thread->frame;
    const ExecInstr *instr = machine->instr;
    ExecAction action = instr->operation.action;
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
        make_claim(machine, way);

    if (action == DO_CALL)
        open_fork(machine, here + 1, way);
    else if (count_successors(instr) > 1)
        open_fork(machine, frame->routine->joins[here], way);
    if (action == DO_RET && runs)
        thread->forks.count = frame->forks;
}
