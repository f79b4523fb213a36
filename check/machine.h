/* The executor's state, shared by the files that make it up. */
#ifndef CHECK_MACHINE_H
#define CHECK_MACHINE_H

#include "check/run.h"

enum { WARP_SIZE = 32, THREAD_BITS = 10, BARRIER_COUNT = 16, MAX_ECHOES = 4 };

typedef struct Frame Frame;
struct Frame {
    Frame *caller; /* or the next spare frame */
    const Routine *routine;
    const Instr *next;
    Value *registers;
    Cell *cells;
    uint32_t address;   /* in the local space */
    uint32_t allocated; /* by `alloca` */
    uint32_t forks;     /* how many of its thread's were open when it was called */
};

typedef enum ThreadState {
    THREAD_READY,
    THREAD_YIELDED, /* it may be spinning on another thread */
    THREAD_AT_WARP_STEP,
    THREAD_AT_BARRIER,
    THREAD_DONE,
} ThreadState;

/* A branch whose paths have yet to meet. */
typedef struct Fork {
    uint32_t join;
    uint64_t path; /* the thread's, before it */
} Fork;

/* Bytes to which a thread stored what another had just put there. */
typedef struct Echo {
    uint64_t key;
    uint32_t size, write; /* History.write at the time */
} Echo;

typedef struct Thread {
    Frame *frame; /* NULL before its first step */
    ThreadState state;
    uint32_t index; /* in its block */
    uint64_t steps;
    uint32_t strong_accesses, printed;
    bool has_waited; /* for a writer outside the launch */
    /* In the first module's run, its events so far. In the second's, those that it has to match. */
    Events *events;
    uint32_t matched;
    Disorder nearest; /* how its events have so far fallen short of the next one */
    uint8_t acquires, releases, copy_waits; /* among those, up to a limit */
    uint64_t path;                          /* a hash of the ways taken at the open forks */
    LIST(Fork) forks;
    Echo echoes[MAX_ECHOES];
    uint32_t echo_count;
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
    const Run *first;     /* NULL for the first module */
    bool is_reference;    /* it runs the first module */
    const Probes *probes; /* or NULL */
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

    Pages claims;        /* what the first thread of a warp did at each `.uni` */
    const Instr *breach; /* the first access that broke --restrict */
    uint32_t breach_origins[2];
    bool has_rivals, has_regrouped; /* some byte has; parameters were grouped after that */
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
void trace_update(Machine *machine, Value old, Value operand);
void trace_address(Machine *machine, Value address, uint64_t generic, bool is_valid);
void trace_frame_access(Machine *machine, Value address, uint64_t offset, unsigned size);
void trace_touch(Machine *machine, Value address, uint64_t generic, bool writes);

/* aliasing.c, likewise. */
bool is_pointer_argument(const Machine *machine, uint32_t origin, uint64_t *address);
void group_pointers(Machine *machine, Value a, Value b);
void trace_aliases(Machine *machine, Value address, Page *page, unsigned at, unsigned size);
const char *describe_breach(const Machine *machine);

/* races.c, likewise. `stored` may be NULL. */
void trace_races(Machine *machine, Page *page, unsigned at, unsigned size, bool writes,
                 const Cell *stored);

/* ordering.c */
void order_start(Machine *machine, Thread *thread);
void order_fence(Machine *machine);
void order_access(Machine *machine, uint64_t key, unsigned size);
void order_weak_access(const Machine *machine, Page *page, unsigned at, unsigned size, bool writes);
void order_finish(Machine *machine);

/* convergence.c: before each instruction, if the program claims uniformity. */
void follow_convergence(Machine *machine, bool runs);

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
