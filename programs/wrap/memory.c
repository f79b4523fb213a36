#include "programs/wrap/memory.h"

#include <stdio.h>
#include <stdlib.h>

static Heap heap;
Arena wrapper_arena = {.heap = &heap};

int run_with_arena(int (*wrapper)(int argc, char **argv), int argc, char **argv) {
    if (setjmp(heap.on_exhaustion)) {
        fputs("ptxopt: error: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    return wrapper(argc, argv);
}
