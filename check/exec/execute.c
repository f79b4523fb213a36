#include "check/exec/execute.h"

#include "check/exec/access.h"
#include "check/exec/bits.h"
#include "check/exec/calls.h"
#include "check/exec/combine.h"
#include "check/exec/comparison.h"
#include "check/exec/convergence.h"
#include "check/exec/floating.h"
#include "check/exec/floats.h"
#include "check/exec/integer.h"
#include "check/exec/ordering.h"
#include "check/exec/provenance.h"
#include "check/exec/video.h"

#include <math.h>

/* A copy, or a pack or unpack by way of bytes. */
static void move(const Machine *machine, const ExecValue *sources, ExecValue *results) {
    const ExecInstr *instr = machine->instr;
    if (instr->source_count == instr->result_count) {
        for (uint32_t i = 0; i < instr->result_count; i++)
            results[i] = sources[i];
        return;
    }
    MemoryCell cells[16] = {0};
    unsigned size = exec_type_bits(instr->operation.type) / 8;
    unsigned part = size / instr->source_count;
    for (uint32_t i = 0; i < instr->source_count && part <= 8; i++)
        cells_write(&cells[(size_t)i * part], part, sources[i], machine->program->argument_size);
    part = size / instr->result_count;
    for (uint32_t i = 0; i < instr->result_count && part <= 8; i++)
        results[i] = cells_read(&cells[(size_t)i * part], part);
}

static ExecValue convert_address(const ExecOperation *operation, ExecValue address) {
    if (!has_word(operation, WORD_TO))
        return defined_if(is_defined(address), address.bits + window_base(operation->space));
    return defined_if(is_defined(address) && in_window(address.bits, operation->space),
                      address.bits - window_base(operation->space));
}

static ExecValue select_by_sign(const ExecOperation *operation, const ExecValue *sources) {
    CompareOutcome outcome = compare_numbers(operation, operation->second, sources[2].bits, 0);
    return choose_value(defined_if(is_defined(sources[2]), outcome & (IS_EQUAL | IS_GREATER)),
                        sources[0], sources[1]);
}

/* `alloca`, `stacksave` and `stackrestore`. */
static ExecValue move_stack(Machine *machine, const ExecValue *sources) {
    const ExecInstr *instr = machine->instr;
    CallFrame *frame = machine->thread->frame;
    uint32_t heap = frame->routine->heap;
    uint64_t base = frame->address + (heap ? frame->routine->regions.items[heap - 1].address : 0);
    uint64_t top = frame->allocated;
    uint64_t start = top;
    if (instr->operation.action == DO_ALLOCA) {
        uint64_t size = require_defined(machine, sources[0], "the size is undefined");
        start =
            next_multiple(top, instr->source_count > 1 && sources[1].bits ? sources[1].bits : 8);
        top = size > ALLOCA_SIZE ? size : start + size;
    } else if (instr->operation.action == DO_STACKRESTORE) {
        top = require_defined(machine, sources[0], "the address is undefined") - base;
    }
    if (top > ALLOCA_SIZE)
        stop_run(machine, END_FAULT, "the stack overflows");
    frame->allocated = (uint32_t)top;
    return (ExecValue){.bits = base + start, .known = ALL_BITS, .origin = FROM_FRAME};
}

/* Made-up trials round an approximation its own way, within its error, so that it does not pass
 * for the exact operation. */
static ExecValue compute_float(const Machine *machine, const ExecValue *sources) {
    const ExecInstr *instr = machine->instr;
    const ExecOperation *operation = &instr->operation;
    ExecValue nearest = float_arithmetic(operation, sources, instr->source_count);
    if (operation->action > DO_SQRT || machine->inputs->trial->launch ||
        !(has_word(operation, WORD_APPROX) || has_word(operation, WORD_FULL)) ||
        !isnormal(float_decode(nearest.bits, operation->type.format)))
        return nearest;
    ExecOperation directed = *operation;
    directed.rounding = has_word(operation, WORD_FULL) ? ROUND_UP : ROUND_DOWN;
    return float_arithmetic(&directed, sources, instr->source_count);
}

static void compute(Machine *machine, const ExecValue *sources, ExecValue *results) {
    const ExecInstr *instr = machine->instr;
    const ExecOperation *operation = &instr->operation;
    ExecAction action = operation->action;
    if (action <= DO_TESTP && operation->type.kind == LANE_FLOAT)
        results[0] = compute_float(machine, sources);
    else if (action <= DO_TESTP)
        results[0] = integer_arithmetic(operation, sources, &machine->thread->carry);
    else if (action <= DO_FNS)
        results[0] = bit_arithmetic(operation, sources);
    else
        results[0] = video_arithmetic(machine->program->module, instr, sources);

    if (action == DO_LOP3 && instr->source_count > 4) {
        ExecValue is_set = defined_if(is_defined(results[0]), (uint32_t)results[0].bits != 0);
        results[1] = combine_values(operation, is_set, sources[4]);
    }
}

static void jump(CallFrame *frame, const ExecArg *label) {
    frame->next = &frame->routine->code.items[label->index];
}

static void arrive_at_barrier(Machine *machine, const ExecValue *sources) {
    uint64_t barrier = require_defined(machine, sources[0], "the barrier is undefined");
    if (barrier >= BARRIER_COUNT)
        stop_run(machine, END_FAULT, "there is no such barrier");
    if (has_word(&machine->instr->operation, WORD_ARRIVE)) {
        machine->arrivals[barrier]++;
        machine->has_interleaved = true;
    } else {
        machine->thread->state = THREAD_AT_BARRIER;
    }
}

/* Returns whether the instruction has results to write now. */
static bool execute(Machine *machine, Thread *thread, ExecValue *results) {
    const ExecInstr *instr = machine->instr;
    const ExecOperation *operation = &instr->operation;
    const ExecValue *sources = thread->sources;
    switch (operation->action) {
    case DO_UNSUPPORTED:
        stop_run(
            machine, END_UNSUPPORTED,
            arena_format(machine->arena, "cannot run this '%.80s'", instr->stmt->mnemonic->text));
    case DO_NOTHING:
        return false;
    case DO_SETP:
    case DO_SET:
        evaluate_comparison(operation, sources, instr->source_count, results);
        return true;
    case DO_SELP:
        results[0] = choose_value(sources[2], sources[0], sources[1]);
        return true;
    case DO_SLCT:
        results[0] = select_by_sign(operation, sources);
        return true;
    case DO_MOV:
        move(machine, sources, results);
        return true;
    case DO_CVT:
        results[0] = convert_value(operation, sources, instr->source_count);
        return true;
    case DO_CVTA:
        results[0] = convert_address(operation, sources[0]);
        return true;
    case DO_ISSPACEP:
        results[0] =
            defined_if(is_defined(sources[0]), in_window(sources[0].bits, operation->space));
        return true;
    case DO_LD:
        execute_load(machine, results);
        return true;
    case DO_ST:
        execute_store(machine, sources);
        return false;
    case DO_ATOM:
        results[0] = execute_atomic(machine, sources);
        return true;
    case DO_CP_ASYNC:
        execute_copy(machine, sources);
        return false;
    case DO_ALLOCA:
    case DO_STACKSAVE:
    case DO_STACKRESTORE:
        results[0] = move_stack(machine, sources);
        return true;
    case DO_CREATEPOLICY:
        results[0] = defined_value(0);
        return true;
    case DO_GRIDDEPCONTROL:
    case DO_FENCE:
    case DO_PROXY_FENCE:
    case DO_CP_GROUP:
        order_fence(machine);
        return false;
    case DO_RET:
        execute_return(machine);
        return false;
    case DO_EXIT:
        execute_exit(machine);
        return false;
    case DO_TRAP:
        stop_run(machine, END_FAULT, "the kernel traps");
    case DO_BAR:
        arrive_at_barrier(machine, sources);
        order_fence(machine);
        return false;
    case DO_WARP_SYNC:
        thread->state = THREAD_AT_WARP_STEP;
        order_fence(machine);
        return false;
    default:
        if (operation->action > DO_BAR) {
            thread->state = THREAD_AT_WARP_STEP;
            return false;
        }
        compute(machine, sources, results);
        return true;
    }
}

/* Branches and calls, whose sources are not all values. */
static void transfer(Machine *machine, CallFrame *frame) {
    const ExecInstr *instr = machine->instr;
    if (instr->operation.action == DO_BRA) {
        jump(frame, &instr->sources[0]);
    } else if (instr->operation.action == DO_CALL) {
        execute_call(machine);
    } else {
        uint64_t index = require_defined(machine, read_arg(machine, &instr->sources[0]),
                                         "an undefined value decides a branch");
        if (index >= instr->source_count - 1)
            stop_run(machine, END_FAULT, "the index is outside the table of targets");
        machine->run->covered[machine->program->instr_count + instr->site + index] |= RAN;
        jump(frame, &instr->sources[1 + index]);
    }
}

/* As read_arg, but in place: most of the executor's time goes into moving values. */
static inline void fetch(const Machine *machine, const CallFrame *frame, const ExecArg *arg,
                         ExecValue *value) {
    if (arg->kind == ARG_REGISTER && !arg->number) {
        const ExecValue *held = &frame->registers[arg->index];
        value->bits = held->bits ^ arg->negated;
        value->known = held->known;
        value->origin = held->origin;
        value->marks = held->marks;
        value->copied = held->copied;
    } else if (arg->kind == ARG_LITERAL) {
        value->bits = arg->number;
        value->known = ALL_BITS;
        value->origin = 0;
        value->marks = MARK_CONSTANT;
        value->copied = 0;
    } else {
        *value = read_arg(machine, arg);
    }
}

static inline bool guard_holds(Machine *machine, const CallFrame *frame, const ExecArg *guard) {
    ExecValue value;
    fetch(machine, frame, guard, &value);
    return require_defined(machine, value, "an undefined value decides a branch or guard");
}

static inline void step(Machine *machine, Thread *thread) {
    CallFrame *frame = thread->frame;
    const ExecInstr *instr = machine->instr = frame->next++;
    ExecAction action = instr->operation.action;
    bool runs = instr->guard.kind == ARG_NONE || guard_holds(machine, frame, &instr->guard);
    if (instr->id != UINT32_MAX) {
        machine->run->counts.instructions++;
        machine->run->covered[instr->id] |= REACHED | (runs ? RAN : PASSED);
    }
    if (machine->program->claims_uniformity)
        follow_convergence(machine, runs);
    if (!runs)
        return;
    if (action >= DO_BRA && action <= DO_CALL) {
        transfer(machine, frame);
        return;
    }

    ExecValue results[MAX_EXEC_ARGS];
    for (uint32_t i = 0; i < instr->source_count; i++)
        fetch(machine, frame, &instr->sources[i], &thread->sources[i]);
    for (uint32_t i = 0; i < instr->result_count; i++)
        results[i] = (ExecValue){0};
    if (!execute(machine, thread, results))
        return;
    if (machine->is_reference && action < DO_LD)
        trace_instruction(machine, thread->sources, results);
    if (machine->probes)
        probes_note(machine->probes, instr, thread->sources, results);
    for (uint32_t i = 0; i < instr->result_count; i++)
        write_arg(frame, &instr->results[i], results[i]);
}

void run_thread(Machine *machine, Thread *thread) {
    machine->thread = thread;
    if (!thread->frame)
        enter_program(machine);
    while (thread->state == THREAD_READY) {
        if (++thread->steps > machine->thread_budget ||
            machine->run->counts.instructions > machine->total_budget)
            stop_run(machine, END_BUDGET, "the step budget is spent");
        step(machine, thread);
    }
    if (thread->steps > machine->most_steps) {
        machine->most_steps = thread->steps;
        machine->run->hints = thread->hints;
    }
}
