/* The executor's state, shared by the files that make it up. */
#ifndef CHECK_MACHINE_H
#define CHECK_MACHINE_H

#include "check/run.h"

enum { WARP_SIZE = 32, THREAD_BITS = 10, BARRIER_COUNT = 16 };

typedef struct Frame Frame;
struct Frame {
    Frame *caller; /* or the next spare frame */
    const Routine *routine;
    const Instr *next;
    Value *registers;
    Cell *cells;
    uint32_t address;   /* in the local space */
    uint32_t allocated; /* by `alloca` */
};

typedef enum ThreadState {
    THREAD_READY,
    THREAD_YIELDED, /* it may be spinning on another thread */
    THREAD_AT_WARP_STEP,
    THREAD_AT_BARRIER,
    THREAD_DONE,
} ThreadState;

typedef struct Thread {
    Frame *frame; /* NULL before its first step */
    ThreadState state;
    uint32_t index; /* in its block */
    uint64_t steps;
    uint32_t strong_accesses, printed;
    bool has_waited; /* for a writer outside the launch */
    Value carry;
    Hints hints;
    Value sources[MAX_ARGS]; /* of its last instruction, at which it may be waiting */
} Thread;

typedef struct Machine {
    jmp_buf on_stop;
    Arena *arena;
    const Program *program;
    Inputs *inputs;
    Run *run;
    bool is_reference; /* it runs the first module */
    uint64_t thread_budget, total_budget;
    uint64_t memory_left; /* bytes, for pages and frames */
    uint64_t most_steps;  /* of any thread so far */
    Frame **spare_frames; /* by Routine.id */

    uint32_t block[3];
    uint64_t block_position;
    Thread *threads;
    uint32_t thread_count;
    Thread *thread; /* the one that is running */
    const Instr *instr;
    uint32_t arrivals[BARRIER_COUNT]; /* by `bar.arrive` */

    /* The clock ticks at each barrier; what was stamped before one is ordered with what follows. */
    uint32_t clock, barrier_time, warp_times[(1 << THREAD_BITS) / WARP_SIZE];
    const Instr *race;
    bool has_interleaved;
} Machine;

/* execute.c */
_Noreturn void stop(Machine *machine, Ending ending, const char *reason);
void spend_memory(Machine *machine, uint64_t bytes);
void run_thread(Machine *machine, Thread *thread);
Value read_arg(const Machine *machine, const Arg *arg);
uint64_t require_defined(Machine *machine, Value value, const char *reason);

/* access.c */
void execute_load(Machine *machine, Value *results);
void execute_store(Machine *machine, const Value *sources);
Value execute_atomic(Machine *machine, const Value *sources);
void execute_copy(Machine *machine, const Value *sources);
Value load_generic(Machine *machine, uint64_t address, unsigned size);
void store_output(Machine *machine, uint64_t address, Cell cell);

/* calls.c */
void enter_program(Machine *machine);
void execute_call(Machine *machine);
void execute_return(Machine *machine);
void execute_exit(Machine *machine);

/* warp.c: lets go those of a warp's threads that have all met. Returns whether any had. */
bool release_warp(Machine *machine, uint32_t warp);

/* provenance.c: for the first module only. */
void trace_instruction(Machine *machine, const Value *sources, Value *results);
void trace_address(Machine *machine, Value address, uint64_t generic, bool is_valid);
void trace_frame_access(Machine *machine, Value address, uint64_t offset, unsigned size);
void trace_history(Machine *machine, Value address, Page *page, unsigned at, unsigned size,
                   bool writes);

static inline void write_arg(Frame *frame, const Arg *arg, Value value) {
    if (arg->kind != ARG_REGISTER)
        return;
    uint64_t mask = low_mask(arg->bits);
    value.bits &= mask;
    value.known |= ~mask;
    frame->registers[arg->index] = value;
}

static inline const Instr *waiting_at(const Thread *thread) {
    return thread->frame->next - 1;
}

#endif
