/* ptxopt-bench: runs the launches of a file on a GPU, from two modules; compares the buffers that
 * they leave, and then their times. */
#include "check/exec/symbols.h"
#include "programs/bench/cuda.h"
#include "programs/bench/options.h"
#include "programs/check/sources.h"
#include "programs/shared/command_line.h"
#include "programs/shared/flags.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_DIFFER = 1, EXIT_NO_GPU = 3, SIDES = 2 };

typedef struct Bench {
    Heap heap;
    Arena arena;
    jmp_buf on_driver_error;
    Printer printer;
    BenchArguments arguments;
    CommandLine line;
    LoadedModule sources[SIDES];
    LaunchList launches;
    Cuda cuda;
    void *modules[SIDES];
    void *start, *end; /* events */
} Bench;

/* Both modules get the same addresses, so that stored pointers compare equal. */
typedef struct Setup {
    Arena arena;
    const KernelLaunch *launch;
    uint64_t *addresses;
    uint8_t **initial; /* by buffer */
    void **arguments;
    void *functions[SIDES];
} Setup;

static void require(Bench *bench, int error, const char *what) {
    if (error == CUDA_SUCCESS)
        return;
    print_diagnostic(&bench->printer, PTXOPT_ERROR, "%s: %s", what,
                     cuda_error_text(&bench->cuda, error));
    longjmp(bench->on_driver_error, 1);
}

#define CALL(bench, name, ...) require(bench, (bench)->cuda.name(__VA_ARGS__), #name)

static uint8_t *bytes_of(Setup *setup, const LaunchContents *contents, uint64_t size) {
    uint8_t *bytes = arena_take(&setup->arena, size);
    contents_read(contents, setup->addresses, 0, bytes, size);
    return bytes;
}

static void prepare(Bench *bench, Setup *setup) {
    const KernelLaunch *launch = setup->launch;
    const ContentsList *buffers = &launch->buffers;
    setup->addresses = NEW_ARRAY(&setup->arena, uint64_t, buffers->count + 1);
    setup->initial = NEW_ARRAY(&setup->arena, uint8_t *, buffers->count + 1);
    for (uint32_t i = 0; i < buffers->count; i++) {
        CALL(bench, cuMemAlloc_v2, &setup->addresses[i], buffers->items[i].size);
        setup->initial[i] = bytes_of(setup, &buffers->items[i], buffers->items[i].size);
    }
    const Function *kernel = find_module_symbol(bench->sources[0].module, launch->kernel)->function;
    setup->arguments = NEW_ARRAY(&setup->arena, void *, kernel->inputs.count + 1);
    for (uint32_t i = 0; i < kernel->inputs.count; i++)
        setup->arguments[i] =
            bytes_of(setup, &launch->arguments.items[i], declared_size(kernel->inputs.items[i]));
    for (unsigned side = 0; side < SIDES; side++) {
        CALL(bench, cuModuleGetFunction, &setup->functions[side], bench->modules[side],
             launch->kernel);
        if (launch->dynamic_shared)
            CALL(bench, cuFuncSetAttribute, setup->functions[side],
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->dynamic_shared);
    }
}

static void start_kernel(Bench *bench, const Setup *setup, unsigned side) {
    const KernelLaunch *launch = setup->launch;
    CALL(bench, cuLaunchKernel, setup->functions[side], launch->grid[0], launch->grid[1],
         launch->grid[2], launch->block[0], launch->block[1], launch->block[2],
         launch->dynamic_shared, NULL, setup->arguments, NULL);
}

static void synchronize(Bench *bench, const Setup *setup) {
    require(bench, bench->cuda.cuCtxSynchronize(), setup->launch->kernel);
}

/* What each buffer holds after one launch on the initial values. */
static uint8_t **run_once(Bench *bench, Setup *setup, unsigned side) {
    const KernelLaunch *launch = setup->launch;
    for (uint32_t i = 0; i < launch->buffers.count; i++)
        CALL(bench, cuMemcpyHtoD_v2, setup->addresses[i], setup->initial[i],
             launch->buffers.items[i].size);
    for (uint32_t i = 0; i < launch->variables.count; i++) {
        const LaunchContents *variable = &launch->variables.items[i];
        uint64_t address = 0;
        size_t size = 0;
        CALL(bench, cuModuleGetGlobal_v2, &address, &size, bench->modules[side], variable->name);
        CALL(bench, cuMemcpyHtoD_v2, address, bytes_of(setup, variable, size), size);
    }
    start_kernel(bench, setup, side);
    synchronize(bench, setup);
    uint8_t **results = NEW_ARRAY(&setup->arena, uint8_t *, launch->buffers.count + 1);
    for (uint32_t i = 0; i < launch->buffers.count; i++) {
        results[i] = arena_take(&setup->arena, launch->buffers.items[i].size);
        CALL(bench, cuMemcpyDtoH_v2, results[i], setup->addresses[i],
             launch->buffers.items[i].size);
    }
    return results;
}

/* Returns NULL if the outputs are the same, and are not simply the inputs. */
static const char *compare_outputs(Bench *bench, Setup *setup) {
    uint8_t **before = run_once(bench, setup, 0);
    uint8_t **after = run_once(bench, setup, 1);
    bool has_output = false;
    for (uint32_t i = 0; i < setup->launch->buffers.count; i++) {
        const LaunchContents *buffer = &setup->launch->buffers.items[i];
        has_output |= memcmp(before[i], setup->initial[i], buffer->size) != 0;
        if (memcmp(before[i], after[i], buffer->size) == 0)
            continue;
        size_t at = 0;
        while (before[i][at] == after[i][at])
            at++;
        return arena_format(&setup->arena, "differs at %s + %zu", buffer->name, at);
    }
    return has_output ? NULL : "no buffer changed";
}

static int compare_times(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The modules take turns, so that a drifting clock affects both. Each timed launch follows one that
 * is not, which hides the time that it takes to submit. Returns false if the device has no timer.
 */
static bool measure(Bench *bench, const Setup *setup, double medians[SIDES]) {
    float times[SIDES][MAX_REPEATS];
    for (uint64_t turn = 0; turn < SIDES * bench->arguments.repeats; turn++) {
        unsigned side = turn % SIDES;
        start_kernel(bench, setup, side);
        int error = bench->cuda.cuEventRecord(bench->start, NULL);
        if (error == CUDA_ERROR_NOT_SUPPORTED)
            return false;
        require(bench, error, "cuEventRecord");
        start_kernel(bench, setup, side);
        CALL(bench, cuEventRecord, bench->end, NULL);
        synchronize(bench, setup);
        CALL(bench, cuEventElapsedTime, &times[side][turn / SIDES], bench->start, bench->end);
    }
    for (unsigned side = 0; side < SIDES; side++) {
        qsort(times[side], bench->arguments.repeats, sizeof(float), compare_times);
        medians[side] = 1000.0 *
                        (times[side][(bench->arguments.repeats - 1) / 2] +
                         times[side][bench->arguments.repeats / 2]) /
                        2;
    }
    return true;
}

static bool run_launch(Bench *bench, const KernelLaunch *launch) {
    Setup setup = {.arena.heap = &bench->heap, .launch = launch};
    prepare(bench, &setup);
    const char *problem = compare_outputs(bench, &setup);
    double medians[SIDES];
    bool is_timed = !problem && measure(bench, &setup, medians);
    printf("| %s | %s | %s |", bench->sources[1].name, launch->kernel, problem ? problem : "same");
    if (is_timed)
        printf(" %.1f | %.1f | %.3f |", medians[0], medians[1], medians[1] / medians[0]);
    else
        fputs(" - | - | - |", stdout);
    printf(" %s |\n", bench->cuda.device_name);
    for (uint32_t i = 0; i < launch->buffers.count; i++)
        CALL(bench, cuMemFree_v2, setup.addresses[i]);
    arena_release(&setup.arena);
    return !problem;
}

static int run_launches(Bench *bench) {
    if (setjmp(bench->on_driver_error))
        return EXIT_BAD_USAGE;
    for (unsigned side = 0; side < SIDES; side++)
        require(
            bench,
            bench->cuda.cuModuleLoadData(&bench->modules[side], bench->sources[side].input.bytes),
            bench->sources[side].name);
    CALL(bench, cuEventCreate, &bench->start, 0);
    CALL(bench, cuEventCreate, &bench->end, 0);
    unsigned problems = 0;
    for (uint32_t i = 0; i < bench->launches.count; i++)
        problems += !run_launch(bench, &bench->launches.items[i]);
    return problems ? EXIT_DIFFER : EXIT_SUCCESS;
}

static bool load_files(Bench *bench) {
    for (unsigned side = 0; side < SIDES; side++) {
        LoadedModule *source = &bench->sources[side];
        bench->launches = (LaunchList){0};
        if (!source_load(source, bench->line.files.items[1 + side], &bench->arena,
                         &bench->printer) ||
            !launches_load(&bench->launches, bench->line.files.items[0], source->module,
                           &bench->arena, &bench->printer))
            return false;
    }
    return true;
}

static int run_on_device(Bench *bench) {
    const char *failure = cuda_open(&bench->cuda, bench->arguments.driver);
    if (failure) {
        print_diagnostic(&bench->printer, PTXOPT_ERROR, "there is no GPU to run on: %s", failure);
        return EXIT_NO_GPU;
    }
    if (bench->line.files.count == 0)
        puts("| module | kernel | output | before, us | after, us | ratio | device |\n"
             "|---|---|---|--:|--:|--:|---|");
    int status = bench->line.files.count ? run_launches(bench) : EXIT_SUCCESS;
    cuda_close(&bench->cuda);
    return flags_finish_listing(&bench->printer) == EXIT_SUCCESS ? status : EXIT_BAD_USAGE;
}

static int run(Bench *bench, char *const *arguments) {
    if (setjmp(bench->heap.on_exhaustion)) {
        print_diagnostic(&bench->printer, PTXOPT_ERROR, "out of memory");
        return EXIT_BAD_USAGE;
    }
    bench->line =
        (CommandLine){&bench_usage, &bench->arguments, NULL, &bench->printer, &bench->arena};
    int status = command_line_parse(&bench->line, arguments);
    if (status != COMMAND_PROCEEDS)
        return status == EXIT_SUCCESS ? status : EXIT_BAD_USAGE; /* 1 would mean a difference */
    if (bench->line.files.count != 0 && bench->line.files.count != 1 + SIDES)
        return flags_refuse(&bench->printer, "expected a launch file and two modules", NULL);
    return bench->line.files.count == 0 || load_files(bench) ? run_on_device(bench)
                                                             : EXIT_BAD_USAGE;
}

int main(int argc, char **argv) {
    Bench bench = {.printer = printer_create(bench_usage.program),
                   .arguments.driver = "libcuda.so.1"};
    bench.arena.heap = &bench.heap;
    int status = run(&bench, argv + (argc > 0));
    printer_finish(&bench.printer);
    for (unsigned side = 0; side < SIDES; side++)
        source_release(&bench.sources[side]);
    heap_destroy(&bench.heap);
    return status;
}
