/* A stand-in for the CUDA driver that runs a few blocks of each launch on the executor, so that the
 * benchmark can be tested without a GPU. It has no timer. */
#include "check/exec/loader.h"
#include "check/exec/schedule.h"
#include "check/exec/symbols.h"
#include "check/trials/options.h"
#include "parser/parser.h"
#include "programs/bench/cuda.h"

#include <stdio.h>
#include <string.h>

#define AS_PROTOTYPE(name, ...) int name(__VA_ARGS__);
CUDA_FUNCTIONS(AS_PROTOTYPE)

typedef struct Kernel {
    const Module *module;
    const Function *function;
} Kernel;

/* The driver's interface has no argument for a device's state. An allocation's address is that of
 * the executor's buffer with its index; those with a name are a module's variables. */
static struct {
    Heap heap;
    Arena arena;
    ContentsList allocations;
    const char *failure;
} device = {.arena.heap = &device.heap};

#define RETURN_IF_EXHAUSTED()                                                                      \
    if (setjmp(device.heap.on_exhaustion))                                                         \
    return CUDA_ERROR_OUT_OF_MEMORY

static int valid_if(bool condition) {
    return condition ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static uint8_t *bytes_at(uint64_t address, size_t size) {
    uint64_t index = zone_of(address) - ZONE_BUFFERS;
    uint64_t offset = address - zone_base(zone_of(address));
    const LaunchContents *allocation =
        index < device.allocations.count ? &device.allocations.items[index] : NULL;
    if (!allocation || offset > allocation->size || size > allocation->size - offset)
        return NULL;
    return (uint8_t *)allocation->bytes + offset;
}

static uint64_t allocate(const char *name, size_t size) {
    PUSH(&device.arena, device.allocations,
         (LaunchContents){
             .name = name, .size = size, .bytes = NEW_ARRAY(&device.arena, uint8_t, size)});
    return zone_base(ZONE_BUFFERS + device.allocations.count - 1);
}

static int run_launch(Arena *arena, const Kernel *kernel, const KernelLaunch *launch) {
    const ExecProgram *program = program_build(arena, kernel->module, kernel->function, NULL);
    device.failure = program->refusal;
    if (program->refusal)
        return CUDA_ERROR_LAUNCH_FAILED;
    InputProfile profile = profile_create(arena, program);
    Trial trial = trial_of_launch(launch, DEFAULT_BLOCKS);
    TrialInputs inputs = inputs_create(arena, program, &profile, &trial, 0);
    const ProgramRun *run = run_program(arena, program, &inputs, NULL, DEFAULT_STEPS);
    if (run->ending != END_FINISHED) {
        device.failure = arena_string(&device.arena, run->reason, strlen(run->reason));
        return CUDA_ERROR_LAUNCH_FAILED;
    }
    for (uint32_t i = 0; i < run->memory.all.count; i++) {
        const MemoryPage *page = run->memory.all.items[i];
        for (unsigned at = 0; at < PAGE_BYTES; at++) {
            uint8_t *byte =
                page->cells[at].state & CELL_WRITTEN ? bytes_at(page->address + at, 1) : NULL;
            if (byte)
                *byte = page->cells[at].bits;
        }
    }
    return CUDA_SUCCESS;
}

static int launch_kernel(const Kernel *kernel, KernelLaunch *launch, void **arguments) {
    Arena arena = {.heap = &device.heap};
    launch->buffers = device.allocations;
    for (uint32_t i = device.allocations.count; i-- > 0;)
        if (device.allocations.items[i].name)
            PUSH(&arena, launch->variables, device.allocations.items[i]);
    for (uint32_t i = 0; i < kernel->function->inputs.count; i++)
        PUSH(&arena, launch->arguments,
             (LaunchContents){.size = declared_size(kernel->function->inputs.items[i]),
                              .bytes = arguments[i]});
    int error = run_launch(&arena, kernel, launch);
    arena_release(&arena);
    return error;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                   void *stream, void **arguments, void **extra) {
    RETURN_IF_EXHAUSTED();
    KernelLaunch launch = {.grid = {grid_x, grid_y, grid_z},
                           .block = {block_x, block_y, block_z},
                           .dynamic_shared = shared};
    return stream || extra ? CUDA_ERROR_NOT_SUPPORTED : launch_kernel(function, &launch, arguments);
}

int cuModuleLoadData(void **module, const void *image) {
    RETURN_IF_EXHAUSTED();
    ParseError error;
    *module = parse_module(&device.heap, arena_string(&device.arena, image, strlen(image)),
                           strlen(image), &(ParseOptions){.keep_initializers = true}, &error);
    return *module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    RETURN_IF_EXHAUSTED();
    const Symbol *symbol = find_module_symbol(module, name);
    if (!symbol || symbol->space != SPACE_CODE || !symbol->function->is_kernel)
        return CUDA_ERROR_NOT_FOUND;
    *function = arena_copy(&device.arena, &(Kernel){module, symbol->function}, sizeof(Kernel));
    return CUDA_SUCCESS;
}

int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *name) {
    RETURN_IF_EXHAUSTED();
    const Symbol *symbol = find_module_symbol(module, name);
    if (!symbol)
        return CUDA_ERROR_NOT_FOUND;
    *size = symbol->size;
    *address = allocate(symbol->name->text, symbol->size);
    return CUDA_SUCCESS;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
    RETURN_IF_EXHAUSTED();
    *address = allocate(NULL, size);
    return CUDA_SUCCESS;
}

int cuMemFree_v2(uint64_t address) {
    if (!bytes_at(address, 1))
        return CUDA_ERROR_INVALID_VALUE;
    device.allocations.items[zone_of(address) - ZONE_BUFFERS].size = 0;
    return CUDA_SUCCESS;
}

static int copy(void *to, const void *from, size_t size) {
    if (!to || !from)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(to, from, size);
    return CUDA_SUCCESS;
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size) {
    return copy(bytes_at(to, size), from, size);
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) {
    return copy(to, bytes_at(from, size), size);
}

int cuGetErrorString(int error, const char **text) {
    *text = error == CUDA_ERROR_LAUNCH_FAILED ? device.failure : "the executor refuses the call";
    return CUDA_SUCCESS;
}

int cuDeviceGetName(char *name, int size, int ordinal) {
    snprintf(name, (size_t)size, "executor, %d blocks", DEFAULT_BLOCKS);
    return valid_if(ordinal == 0);
}

int cuDevicePrimaryCtxRelease_v2(int ordinal) {
    heap_destroy(&device.heap);
    return valid_if(ordinal == 0);
}

/* The rest only check their arguments. */

int cuInit(unsigned flags) {
    return valid_if(flags == 0);
}

int cuDeviceGet(int *handle, int ordinal) {
    *handle = ordinal;
    return valid_if(ordinal == 0);
}

int cuDevicePrimaryCtxRetain(void **context, int ordinal) {
    *context = &device;
    return valid_if(ordinal == 0);
}

int cuCtxSetCurrent(void *context) {
    return valid_if(context == &device);
}

int cuCtxSynchronize(void) {
    return CUDA_SUCCESS;
}

int cuFuncSetAttribute(void *function, int attribute, int value) {
    return valid_if(function && attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                    value <= SHARED_DYNAMIC_SIZE);
}

int cuEventCreate(void **event, unsigned flags) {
    *event = &device;
    return valid_if(flags == 0);
}

int cuEventRecord(void *event, void *stream) {
    return event && !stream ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_INVALID_VALUE;
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
    return milliseconds && start && end ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_INVALID_VALUE;
}
