/* ptxopt-bench: runs launches on a GPU, from two modules; compares the memory that they leave, and
 * then their times. */
#include "programs/bench/clock.h"
#include "programs/bench/supervisor.h"
#include "programs/shared/command_line.h"
#include "programs/shared/flags.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Bench {
    Heap heap;
    Arena arena;
    Printer printer;
    BenchArguments arguments;
    BenchPlan plan;
    double start;
} Bench;

static int cannot_write(Bench *bench) {
    print_diagnostic(&bench->printer, PTXOPT_ERROR, "cannot write '%s': %s",
                     bench->arguments.output, strerror(errno));
    return EXIT_BAD_USAGE;
}

static int run_plan(Bench *bench) {
    const char *output = bench->arguments.output;
    FILE *copy = output ? fopen(output, "wx") : NULL;
    if (output && !copy)
        return cannot_write(bench);
    int status = bench_supervise(&bench->arguments, &bench->plan, bench->start, copy);
    if (copy && (ferror(copy) | fclose(copy)))
        return cannot_write(bench);
    if (copy && status == BENCH_EXIT_NO_GPU) /* it is empty, and would stop the next attempt */
        remove(output);
    return flags_finish_listing(&bench->printer) == EXIT_SUCCESS ? status : EXIT_BAD_USAGE;
}

static int run(Bench *bench, char *const *arguments) {
    if (setjmp(bench->heap.on_exhaustion)) {
        print_diagnostic(&bench->printer, PTXOPT_ERROR, "out of memory");
        return EXIT_BAD_USAGE;
    }
    CommandLine line = {&bench_usage, &bench->arguments, NULL, &bench->printer, &bench->arena};
    int status = command_line_parse(&line, arguments);
    if (status != COMMAND_PROCEEDS)
        return status == EXIT_SUCCESS ? status : EXIT_BAD_USAGE; /* 1 would mean a difference */
    const char *plan = bench->arguments.plan;
    if (plan && line.files.count != 0)
        return flags_refuse(&bench->printer, "--plan takes the place of the files", NULL);
    if (line.files.count != 0 && line.files.count != 3)
        return flags_refuse(&bench->printer, "expected a launch file and two modules", NULL);
    bool is_valid =
        plan ? bench_plan_read(&bench->plan, plan)
             : line.files.count == 0 || bench_plan_add(&bench->plan, line.files.items, "");
    return is_valid ? run_plan(bench) : EXIT_BAD_USAGE;
}

int main(int argc, char **argv) {
    Bench bench = {.printer = printer_create(bench_usage.program),
                   .arguments = {.driver = "libcuda.so.1", .times[CACHES_WARM] = true},
                   .start = clock_seconds()};
    bench.arena.heap = &bench.heap;
    bench.plan = (BenchPlan){&bench.arena, &bench.printer};
    int status = run(&bench, argv + (argc > 0));
    printer_finish(&bench.printer);
    bench_plan_release(&bench.plan);
    heap_destroy(&bench.heap);
    return status;
}
