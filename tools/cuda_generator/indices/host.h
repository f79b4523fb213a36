/* Runs kernels of index arithmetic on the host, and prints a line for each launch: the words that
 * it stored, or why it has no result. The buffers are too large to exist, so LOAD and STORE stand
 * for them. The program is built to trap where C++ leaves the arithmetic undefined. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define ROLLED
#define TID(axis) running->index.axis
#define NTID(axis) block.axis
#define CTAID(axis) block_index.axis
#define NCTAID(axis) grid.axis
#define LOAD(address) load((unsigned long)(address), sizeof *(address))
#define STORE(address, value) store((unsigned long)(address), value)
#define TRIP count_trip()

enum { MOST_THREADS = 16, MOST_TRIPS = 100, STACK_SIZE = 1 << 16 };
static const unsigned long IN = 1UL << 44, OUT = 2UL << 44, SUMS = 3UL << 44;
static const unsigned long REACH = 2 * VAST_WORDS; /* in bytes, either way from those */

struct Shape {
    unsigned x, y;
};
struct Thread {
    ucontext_t context;
    Shape index;
    unsigned trips;
    char stack[STACK_SIZE];
};
struct Launch {
    Shape grid, block;
    unsigned long long values[16];
};

static Shape grid, block, block_index;
static const unsigned long long *values;
static Thread threads[MOST_THREADS], *running;
static ucontext_t scheduler;
static sigjmp_buf abandoned;
static bool is_waiting;

static void abandon(const char *reason) {
    printf(" %s", reason);
    siglongjmp(abandoned, 1);
}

static void count_trip() {
    if (++running->trips > MOST_TRIPS)
        abandon("long");
}

static unsigned load(unsigned long address, unsigned size) {
    unsigned long offset = address - (IN - REACH);
    if (offset >= 2 * REACH)
        abandon("stray");
    unsigned word = RAMP_START + RAMP_STEP * (offset / 4);
    return size == 4 ? word : word >> offset % 4 * 8 & 255;
}

static void store(unsigned long address, unsigned value) {
    bool is_sum = address - SUMS < REACH;
    unsigned long offset = address - (is_sum ? SUMS : OUT - REACH);
    if (offset >= 2 * REACH)
        abandon("stray");
    printf(" %s:%lu:%u", is_sum ? "sums" : "out", offset, value);
}

static void __syncthreads() {
    is_waiting = true;
    swapcontext(&running->context, &scheduler);
}

static int opaque(int value) {
    return value;
}

static unsigned from_first_lane(unsigned value) {
    static unsigned first;
    if (running == threads)
        first = value;
    __syncthreads();
    value = first;
    __syncthreads();
    return value;
}

static void run_block(void (*kernel)()) {
    unsigned count = block.x * block.y;
    for (unsigned i = 0; i < count; i++) {
        Thread *thread = &threads[i];
        thread->index = {i % block.x, i / block.x};
        thread->trips = 0;
        getcontext(&thread->context);
        thread->context.uc_stack.ss_sp = thread->stack;
        thread->context.uc_stack.ss_size = STACK_SIZE;
        thread->context.uc_link = &scheduler;
        makecontext(&thread->context, kernel, 0);
    }
    do {
        is_waiting = false;
        for (running = threads; running < threads + count; running++)
            swapcontext(&scheduler, &running->context);
    } while (is_waiting);
}

/* The first two blocks and the last, as the executor chooses three. */
static void run_launch(void (*kernel)(), const Launch &launch) {
    grid = launch.grid, block = launch.block, values = launch.values;
    unsigned long count = (unsigned long)grid.x * grid.y;
    signal(SIGILL, [](int) { abandon("undefined"); });
    if (!sigsetjmp(abandoned, 1)) {
        for (unsigned long i = 0; i < count; i = i == 1 && count > 2 ? count - 1 : i + 1) {
            block_index = {(unsigned)(i % grid.x), (unsigned)(i / grid.x)};
            run_block(kernel);
        }
    }
    printf("\n");
}
