#include "check/exec/warp.h"

#include "check/exec/combine.h"

typedef struct Warp {
    Thread *lanes;
    uint32_t size;
    uint32_t live;
    uint32_t group; /* the lanes that take this step together */
} Warp;

#define EACH_LANE(lane, mask)                                                                      \
    for (uint32_t lane = 0; (lane) < WARP_LANES; (lane)++)                                         \
        if ((mask) >> (lane)&1)

static bool names_its_members(const ExecInstr *instr) {
    return has_word(&instr->operation, WORD_SYNC) && instr->source_count > 0;
}

/* The lanes that take the step with `leader`, or 0 while one of them has yet to come. Without a
 * member mask, they are those at the same instruction. */
static uint32_t find_group(const Warp *warp, const Thread *leader) {
    const ExecInstr *instr = waiting_at(leader);
    bool has_mask = names_its_members(instr);
    uint32_t members = has_mask ? (uint32_t)leader->sources[instr->source_count - 1].bits : 0;
    uint32_t group = 0;
    EACH_LANE(lane, warp->live) {
        const Thread *thread = &warp->lanes[lane];
        if (thread->state != THREAD_AT_WARP_STEP)
            continue;
        const ExecInstr *other = waiting_at(thread);
        bool agrees =
            other->operation.action == instr->operation.action &&
            other->operation.words == instr->operation.words &&
            (!has_mask || (uint32_t)thread->sources[other->source_count - 1].bits == members);
        if (has_mask ? agrees && (members >> lane & 1) : other == instr)
            group |= 1U << lane;
    }
    return has_mask && group != (members & warp->live) ? 0 : group;
}

static void shuffle(const Warp *warp, uint32_t lane, ExecValue *results) {
    const ExecValue *sources = warp->lanes[lane].sources;
    const ExecOperation *operation = &waiting_at(&warp->lanes[lane])->operation;
    int32_t self = (int32_t)lane;
    int32_t offset = (int32_t)(sources[1].bits & 31);
    int32_t segment = (int32_t)(sources[2].bits >> 8 & 31);
    int32_t limit = (self & segment) | ((int32_t)(sources[2].bits & 31) & ~segment);
    int32_t from = (self & segment) | (offset & ~segment);
    if (has_word(operation, WORD_UP))
        from = self - offset;
    else if (has_word(operation, WORD_DOWN))
        from = self + offset;
    else if (has_word(operation, WORD_BFLY))
        from = self ^ offset;
    bool in_range = has_word(operation, WORD_UP) ? from >= limit : from <= limit;
    from = in_range ? from : self;
    if (!all_defined(sources + 1, 2))
        return;
    if (warp->group >> from & 1)
        results[0] = warp->lanes[from].sources[0];
    results[1] = defined_value(in_range);
}

static ExecValue vote(const Warp *warp, const ExecOperation *operation) {
    ExecValue ballot = defined_value(0);
    EACH_LANE(lane, warp->group) {
        ExecValue voice = warp->lanes[lane].sources[0];
        ballot.bits |= (uint64_t)(voice.bits != 0) << lane;
        ballot.known &= ~((uint64_t)!is_defined(voice) << lane);
    }
    if (has_word(operation, WORD_BALLOT))
        return ballot;
    bool all = ballot.bits == warp->group;
    bool any = ballot.bits != 0;
    if (has_word(operation, WORD_ALL) || has_word(operation, WORD_ANY))
        return defined_if(is_defined(ballot), has_word(operation, WORD_ALL) ? all : any);
    return defined_if(is_defined(ballot), all || !any);
}

static void match(const Warp *warp, uint32_t self, const ExecOperation *operation,
                  ExecValue *results) {
    uint32_t equal = 0;
    bool known = true;
    EACH_LANE(lane, warp->group) {
        ExecValue value = warp->lanes[lane].sources[0];
        equal |= (uint32_t)(value.bits == warp->lanes[self].sources[0].bits) << lane;
        known &= is_defined(value);
    }
    bool all = equal == warp->group;
    results[0] = defined_if(known, has_word(operation, WORD_ALL) && !all ? 0 : equal);
    results[1] = defined_if(known, all);
}

static ExecValue reduce(const Warp *warp, const ExecOperation *operation) {
    ExecValue total = warp->lanes[__builtin_ctz(warp->group)].sources[0];
    if (operation->type.kind == LANE_FLOAT) /* a lone lane's .abs */
        total = combine_values(operation, total, total);
    EACH_LANE(lane, warp->group & (warp->group - 1)) {
        total = combine_values(operation, total, warp->lanes[lane].sources[0]);
    }
    return total;
}

static void finish_step(const Warp *warp, uint32_t lane) {
    Thread *thread = &warp->lanes[lane];
    const ExecInstr *instr = waiting_at(thread);
    const ExecOperation *operation = &instr->operation;
    ExecValue results[MAX_EXEC_ARGS] = {0};
    uint32_t first = (uint32_t)__builtin_ctz(warp->group);
    switch (operation->action) {
    case DO_SHFL:
        shuffle(warp, lane, results);
        break;
    case DO_VOTE:
        results[0] = vote(warp, operation);
        break;
    case DO_MATCH:
        match(warp, lane, operation, results);
        break;
    case DO_REDUX:
        results[0] = reduce(warp, operation);
        break;
    case DO_ELECT:
        results[0] = defined_value(first);
        results[1] = defined_value(lane == first);
        break;
    default:
        results[0] = defined_value(warp->group);
    }
    for (uint32_t i = 0; i < instr->result_count; i++)
        write_arg(thread->frame, &instr->results[i], results[i]);
    thread->state = THREAD_READY;
}

bool release_warp(Machine *machine, uint32_t index) {
    uint32_t first = index * WARP_LANES;
    uint32_t left = machine->thread_count - first;
    Warp warp = {.lanes = &machine->threads[first], .size = left < WARP_LANES ? left : WARP_LANES};
    uint32_t waiting = 0;
    for (uint32_t lane = 0; lane < warp.size; lane++) {
        warp.live |= (uint32_t)(warp.lanes[lane].state != THREAD_DONE) << lane;
        waiting |= (uint32_t)(warp.lanes[lane].state == THREAD_AT_WARP_STEP) << lane;
    }
    bool released = false;
    EACH_LANE(leader, waiting) {
        const Thread *thread = &warp.lanes[leader];
        warp.group = thread->state == THREAD_AT_WARP_STEP ? find_group(&warp, thread) : 0;
        if (!warp.group)
            continue;
        if (waiting_at(thread)->operation.action == DO_WARP_SYNC)
            machine->warp_times[index] = ++machine->clock;
        EACH_LANE(lane, warp.group) {
            finish_step(&warp, lane);
        }
        released = true;
    }
    return released;
}
