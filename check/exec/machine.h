/* The executor's state while it runs, and what all its parts do with that. */
#ifndef CHECK_EXEC_MACHINE_H
#define CHECK_EXEC_MACHINE_H

#include "check/exec/inputs.h"
#include "check/exec/run.h"

enum { WARP_LANES = 32, THREAD_BITS = 10, BARRIER_COUNT = 16, MAX_ECHOES = 4 };

typedef struct CallFrame CallFrame;
struct CallFrame {
    CallFrame *caller; /* or the next spare frame */
    const Routine *routine;
    const ExecInstr *next;
    ExecValue *registers;
    MemoryCell *cells;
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
typedef struct OpenFork {
    uint32_t join;
    uint64_t path; /* the thread's, before it */
} OpenFork;

/* Bytes to which a thread stored what another had just put there. */
typedef struct EchoedStore {
    uint64_t key;
    uint32_t size, write; /* ByteHistory.write at the time */
} EchoedStore;

typedef struct Thread {
    CallFrame *frame; /* NULL before its first step */
    ThreadState state;
    uint32_t index; /* in its block */
    uint64_t steps;
    uint32_t strong_accesses, printed;
    bool has_waited; /* for a writer outside the launch */
    /* In the first module's run, its events so far. In the second's, those that it has to match. */
    OrderEvents *events;
    uint32_t matched;
    Disorder nearest; /* how its events have so far fallen short of the next one */
    uint8_t acquires, releases, copy_waits; /* among those, up to a limit */
    uint64_t path;                          /* a hash of the ways taken at the open forks */
    LIST(OpenFork) forks;
    EchoedStore echoes[MAX_ECHOES];
    uint32_t echo_count;
    ExecValue carry;
    ThreadHints hints;
    ExecValue sources[MAX_EXEC_ARGS]; /* of its last instruction, at which it may be waiting */
} Thread;

typedef struct Machine {
    jmp_buf on_stop;
    Arena *arena;
    const ExecProgram *program;
    TrialInputs *inputs;
    ProgramRun *run;
    const ProgramRun *first; /* NULL for the first module */
    bool is_reference;       /* it runs the first module */
    const Probes *probes;    /* or NULL */
    uint64_t thread_budget, total_budget;
    uint64_t memory_left;     /* bytes, for pages and frames */
    uint64_t most_steps;      /* of any thread so far */
    CallFrame **spare_frames; /* by Routine.id */

    uint32_t block[3];
    uint64_t block_position;
    Thread *threads;
    uint32_t thread_count;
    Thread *thread; /* the one that is running */
    const ExecInstr *instr;
    uint32_t arrivals[BARRIER_COUNT]; /* by `bar.arrive` */

    /* The clock ticks at each barrier; what was stamped before one is ordered with what follows. */
    uint32_t clock, barrier_time, warp_times[(1 << THREAD_BITS) / WARP_LANES];
    const ExecInstr *race;
    bool has_interleaved;

    Table claims;            /* what the threads of a warp did at each `.uni` */
    const ExecInstr *breach; /* the first access that broke a promise on pointers */
    uint32_t breach_origins[2];
    bool has_rivals, has_regrouped; /* some byte has; parameters were grouped after that */
} Machine;

/* Ends the run at the instruction at hand. */
_Noreturn void stop_run(Machine *machine, RunEnding ending, const char *reason);

/* Ends it if they are more than is left. */
void spend_memory(Machine *machine, uint64_t bytes);

/* In the running thread. */
ExecValue read_arg(const Machine *machine, const ExecArg *arg);

static inline uint64_t require_defined(Machine *machine, ExecValue value, const char *reason) {
    if (!is_defined(value))
        stop_run(machine, END_FAULT, reason);
    return value.bits;
}

static inline ExecValue read_register(const CallFrame *frame, const ExecArg *arg) {
    ExecValue value = frame->registers[arg->index];
    if (arg->number) {
        value.bits = (value.bits + arg->number) & low_ones(arg->bits);
        value.known = is_defined(value) ? ALL_BITS : 0;
        value.marks &= (uint8_t)~MARK_COPY;
    }
    value.bits ^= arg->negated;
    return value;
}

static inline void write_arg(CallFrame *frame, const ExecArg *arg, ExecValue value) {
    if (arg->kind != ARG_REGISTER)
        return;
    uint64_t mask = low_ones(arg->bits);
    value.bits &= mask;
    value.known |= ~mask;
    frame->registers[arg->index] = value;
}

static inline const ExecInstr *waiting_at(const Thread *thread) {
    return thread->frame->next - 1;
}

#endif
