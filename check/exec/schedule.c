#include "check/exec/schedule.h"

#include "check/exec/aliasing.h"
#include "check/exec/execute.h"
#include "check/exec/ordering.h"
#include "check/exec/warp.h"

#include <string.h>

/* A trial without a launch file may take as many steps as so many threads that use up theirs. */
enum { THREAD_BUDGETS_PER_TRIAL = 64 };

/* The second module gets more, as it may hold in registers what the first held in memory. */
enum { MEMORY_BUDGET = 512 << 20, SECOND_MEMORY_BUDGET = 1024 << 20 };

static bool is_at_barrier(const Thread *thread, uint32_t barrier) {
    return thread->state == THREAD_AT_BARRIER && thread->sources[0].bits == barrier;
}

/* Whether `waiting` threads, `live` in all, complete the barrier that `thread` waits at. A warp
 * counts in full, however many of its threads exist. */
static bool is_complete(const Machine *machine, const Thread *thread, uint32_t waiting,
                        uint32_t live) {
    const ExecInstr *instr = waiting_at(thread);
    if (instr->source_count == instr->operation.min_sources)
        return waiting == live;
    uint64_t arrived = waiting + machine->arrivals[thread->sources[0].bits];
    return arrived >= thread->sources[1].bits ||
           (waiting == live && next_multiple(arrived, WARP_LANES) >= thread->sources[1].bits);
}

static bool release_barrier(Machine *machine, const Thread *first, uint32_t live) {
    uint32_t barrier = (uint32_t)first->sources[0].bits;
    uint32_t waiting = 0;
    ExecValue votes = defined_value(0);
    for (const Thread *thread = machine->threads; thread < machine->threads + machine->thread_count;
         thread++) {
        if (!is_at_barrier(thread, barrier))
            continue;
        ExecValue voice = thread->sources[waiting_at(thread)->source_count - 1];
        votes = defined_if(is_defined(votes) && is_defined(voice), votes.bits + (voice.bits != 0));
        waiting++;
    }
    if (!is_complete(machine, first, waiting, live))
        return false;

    for (Thread *thread = machine->threads; thread < machine->threads + machine->thread_count;
         thread++) {
        if (!is_at_barrier(thread, barrier))
            continue;
        const ExecInstr *instr = waiting_at(thread);
        ExecValue result = votes;
        if (!has_word(&instr->operation, WORD_POPC))
            result.bits =
                has_word(&instr->operation, WORD_AND) ? votes.bits == waiting : votes.bits > 0;
        if (instr->result_count)
            write_arg(thread->frame, &instr->results[0], result);
        thread->state = THREAD_READY;
    }
    machine->arrivals[barrier] = 0;
    machine->barrier_time = ++machine->clock;
    return true;
}

/* Readies the threads that can go on. Returns whether there are any. */
static bool release_threads(Machine *machine) {
    const Thread *at_barrier[BARRIER_COUNT] = {0};
    uint32_t live = 0;
    bool released = false;
    for (uint32_t warp = 0; warp * WARP_LANES < machine->thread_count; warp++)
        released |= release_warp(machine, warp);
    for (Thread *thread = machine->threads; thread < machine->threads + machine->thread_count;
         thread++) {
        if (thread->state == THREAD_AT_BARRIER)
            at_barrier[thread->sources[0].bits] = thread;
        if (thread->state == THREAD_YIELDED) {
            thread->state = THREAD_READY;
            released = true;
        }
        if (thread->state != THREAD_DONE) {
            machine->instr = waiting_at(thread);
            live++;
        }
    }
    machine->has_interleaved |= released;
    for (unsigned i = 0; i < BARRIER_COUNT; i++)
        released |= at_barrier[i] && release_barrier(machine, at_barrier[i], live);
    if (live && !released)
        stop_run(machine, END_FAULT, "threads wait for each other forever");
    return released;
}

static void run_block(Machine *machine) {
    const Trial *trial = machine->inputs->trial;
    uint32_t count = machine->thread_count;
    trial_block(trial, machine->block_position, machine->block);
    machine->barrier_time = ++machine->clock;
    memset(machine->arrivals, 0, sizeof machine->arrivals);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = trial_thread(trial, i, count);
        machine->threads[i] = (Thread){.index = index, .hints.thread = index};
        memcpy(machine->threads[i].hints.block, machine->block, sizeof machine->block);
        order_start(machine, &machine->threads[i]);
    }
    do {
        for (uint32_t i = 0; i < count; i++) {
            Thread *thread = &machine->threads[trial->reversed ? count - 1 - i : i];
            if (thread->state == THREAD_READY)
                run_thread(machine, thread);
        }
    } while (release_threads(machine));
}

static void run_grid(Machine *machine) {
    if (setjmp(machine->on_stop))
        return;
    for (; machine->block_position < trial_block_count(machine->inputs->trial);
         machine->block_position++)
        run_block(machine);

    /* Threads that run from barrier to barrier without a pause see each other's stores in the same
     * order in both modules, whatever a correct optimizer did; those that pause may not. */
    if (machine->race && machine->has_interleaved) {
        machine->instr = machine->race;
        stop_run(machine, END_RACE, "threads race");
    }
}

static Machine *run_once(Arena *arena, const ExecProgram *program, TrialInputs *inputs,
                         const ProgramRun *first, uint64_t steps) {
    const Trial *trial = inputs->trial;
    ProgramRun *run = NEW(arena, ProgramRun);
    run->program = program;
    run->memory = (MemoryPages){.arena = arena, .keeps_history = true};
    run->covered = NEW_ARRAY(arena, uint8_t, point_count(program) + 1);
    if (trial->notes_spans && !first)
        run->spans = NEW_ARRAY(arena, AccessSpan, program->instr_count + 1);

    Machine *machine = NEW(arena, Machine);
    machine->arena = arena;
    machine->program = program;
    machine->inputs = inputs;
    machine->run = run;
    machine->first = first;
    machine->probes = first ? NULL : inputs->probes;
    machine->is_reference = !first;
    machine->memory_left = machine->is_reference ? MEMORY_BUDGET : SECOND_MEMORY_BUDGET;
    machine->thread_budget = steps;
    machine->total_budget = trial->launch ? UINT64_MAX : steps * THREAD_BUDGETS_PER_TRIAL;
    machine->spare_frames = NEW_ARRAY(arena, CallFrame *, program->routines.count);
    machine->thread_count = (uint32_t)shape_volume(trial->block);
    if (!inputs->program->is_cooperative && machine->thread_count > trial->thread_limit)
        machine->thread_count = trial->thread_limit;
    if (trial->is_solo)
        machine->thread_count = 1;
    machine->threads = NEW_ARRAY(arena, Thread, machine->thread_count);
    run_grid(machine);
    return machine;
}

ProgramRun *run_program(Arena *arena, const ExecProgram *program, TrialInputs *inputs,
                        const ProgramRun *first, uint64_t steps) {
    Machine *machine = run_once(arena, program, inputs, first, steps);
    /* A comparison joins two parameters for the whole launch, also for what came before it. */
    if (machine->breach && machine->has_regrouped)
        machine = run_once(arena, program, inputs, first, steps);
    ProgramRun *run = machine->run;
    if (machine->breach && run->ending != END_UNSUPPORTED) {
        run->ending = END_PROMISE;
        run->reason = describe_breach(machine);
        run->stmt = machine->breach->stmt;
    }
    return run;
}
