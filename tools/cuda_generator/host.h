/* Runs generated kernels on the host. A block's threads take turns, from barrier to barrier. */
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#define __global__
#define __device__
#define __constant__
#define __shared__ static
#define ROLLED
#define THREAD running

enum { MOST_THREADS = 2, STACK_SIZE = 1 << 16 };

static ucontext_t scheduler, threads[MOST_THREADS];
static char stacks[MOST_THREADS][STACK_SIZE];
static unsigned running;
static bool is_waiting;

static void __syncthreads() {
    is_waiting = true;
    swapcontext(&threads[running], &scheduler);
}

static void launch(void (*kernel)(), unsigned count, void *memory, const void *initial,
                   size_t size) {
    memcpy(memory, initial, size);
    for (unsigned i = 0; i < count; i++) {
        getcontext(&threads[i]);
        threads[i].uc_stack.ss_sp = stacks[i];
        threads[i].uc_stack.ss_size = STACK_SIZE;
        threads[i].uc_link = &scheduler;
        makecontext(&threads[i], kernel, 0);
    }
    do {
        is_waiting = false;
        for (running = 0; running < count; running++)
            swapcontext(&scheduler, &threads[running]);
    } while (is_waiting);
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)memory)[i]);
    printf("\n");
}
