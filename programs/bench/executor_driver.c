/* A stand-in for the CUDA driver that runs a few blocks of each launch on the executor, so that the
 * benchmark can be tested without a GPU. It has no timer. */
#include "check/exec/loader.h"
#include "check/exec/schedule.h"
#include "check/exec/symbols.h"
#include "check/trials/options.h"
#include "parser/parser.h"
#include "programs/bench/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AS_PROTOTYPE(name, ...) int name(__VA_ARGS__);
CUDA_FUNCTIONS(AS_PROTOTYPE)

enum { CACHE_BYTES = 8192, MAX_ALLOCATIONS = ZONE_LIMIT - ZONE_BUFFERS };

typedef struct Variable {
    const Symbol *symbol;
    uint64_t address;
    const uint8_t *initial;
} Variable;

/* Each load of a module has variables of its own. */
typedef struct Instance {
    const Module *module;
    LIST(Variable) variables;
} Instance;

typedef struct Kernel {
    const Instance *instance;
    const Function *function;
} Kernel;

/* The driver's interface has no argument for a device's state. An allocation's address is that of
 * the executor's buffer with its index. As on a GPU, no launch runs after one that has failed. */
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

static uint64_t allocate(size_t size) {
    uint32_t index = 0;
    while (index < device.allocations.count && device.allocations.items[index].bytes)
        index++;
    if (index == device.allocations.count)
        PUSH(&device.arena, device.allocations, (LaunchContents){0});
    uint8_t *bytes = index < MAX_ALLOCATIONS ? calloc(size, 1) : NULL;
    if (!bytes)
        heap_exhausted(&device.heap);
    device.allocations.items[index] = (LaunchContents){.size = size, .bytes = bytes};
    return zone_base(ZONE_BUFFERS + index);
}

static Variable *variable_of(const Instance *instance, const Symbol *symbol) {
    EACH_OF (variable, instance->variables)
        if (variable->symbol == symbol)
            return variable;
    return NULL;
}

/* The executor keeps a module's variables at addresses of its own. */
static uint8_t *byte_for(const Kernel *kernel, const ExecProgram *program, uint64_t address) {
    const PlacedVariable *placed =
        zone_of(address) == ZONE_VARIABLES ? program_variable_at(program, address) : NULL;
    const Variable *variable = placed ? variable_of(kernel->instance, placed->symbol) : NULL;
    return bytes_at(variable ? variable->address + (address - placed->address) : address, 1);
}

static int run_launch(Arena *arena, const Kernel *kernel, const KernelLaunch *launch) {
    const ExecProgram *program =
        program_build(arena, kernel->instance->module, kernel->function, NULL);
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
            uint8_t *byte = page->cells[at].state & CELL_WRITTEN
                                ? byte_for(kernel, program, page->address + at)
                                : NULL;
            if (byte)
                *byte = page->cells[at].bits;
        }
    }
    return CUDA_SUCCESS;
}

static int launch_kernel(const Kernel *kernel, KernelLaunch *launch, void **arguments) {
    Arena arena = {.heap = &device.heap};
    launch->buffers = device.allocations;
    /* An initializer may hold addresses, which differ by kernel, so the executor reads it anew. */
    EACH_OF (variable, kernel->instance->variables) {
        const Symbol *symbol = variable->symbol;
        const uint8_t *bytes = bytes_at(variable->address, symbol->size);
        if (memcmp(bytes, variable->initial, symbol->size) != 0)
            PUSH(
                &arena, launch->variables,
                (LaunchContents){.name = symbol->name->text, .size = symbol->size, .bytes = bytes});
    }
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
    if (device.failure)
        return CUDA_ERROR_LAUNCH_FAILED;
    KernelLaunch launch = {.grid = {grid_x, grid_y, grid_z},
                           .block = {block_x, block_y, block_z},
                           .dynamic_shared = shared};
    return stream || extra ? CUDA_ERROR_NOT_SUPPORTED : launch_kernel(function, &launch, arguments);
}

static void initialize_variables(Instance *instance, const Function *kernel) {
    Arena arena = {.heap = &device.heap};
    const ExecProgram *program = program_build(&arena, instance->module, kernel, NULL);
    EACH_OF (placed, program->variables) {
        Variable *variable = variable_of(instance, placed->symbol);
        if (!variable || !placed->initial)
            continue;
        size_t size = variable->symbol->size;
        variable->initial = arena_copy(&device.arena, placed->initial, size);
        memcpy(bytes_at(variable->address, size), placed->initial, size);
    }
    arena_release(&arena);
}

static Instance *instantiate(const Module *module) {
    Instance *instance = NEW(&device.arena, Instance);
    instance->module = module;
    EACH_POINTER (symbol, module->symbols)
        if ((symbol->space == SPACE_GLOBAL || symbol->space == SPACE_CONST) && symbol->size)
            PUSH(&device.arena, instance->variables,
                 (Variable){symbol, allocate(symbol->size),
                            NEW_ARRAY(&device.arena, uint8_t, symbol->size)});
    EACH_POINTER (function, module->functions)
        if (function->is_kernel && function->first && instance->variables.count)
            initialize_variables(instance, function);
    return instance;
}

int cuModuleLoadData(void **module, const void *image) {
    RETURN_IF_EXHAUSTED();
    ParseError error;
    const Module *parsed =
        parse_module(&device.heap, arena_string(&device.arena, image, strlen(image)), strlen(image),
                     &(ParseOptions){.keep_initializers = true}, &error);
    *module = parsed ? instantiate(parsed) : NULL;
    return parsed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    RETURN_IF_EXHAUSTED();
    const Instance *instance = module;
    const Symbol *symbol = find_module_symbol(instance->module, name);
    if (!symbol || symbol->space != SPACE_CODE || !symbol->function->is_kernel)
        return CUDA_ERROR_NOT_FOUND;
    *function = arena_copy(&device.arena, &(Kernel){instance, symbol->function}, sizeof(Kernel));
    return CUDA_SUCCESS;
}

int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, void *module, const char *name) {
    const Instance *instance = module;
    const Variable *variable = variable_of(instance, find_module_symbol(instance->module, name));
    if (!variable)
        return CUDA_ERROR_NOT_FOUND;
    *size = variable->symbol->size;
    *address = variable->address;
    return CUDA_SUCCESS;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
    RETURN_IF_EXHAUSTED();
    if (size == 0)
        return CUDA_ERROR_INVALID_VALUE;
    *address = allocate(size);
    return CUDA_SUCCESS;
}

int cuMemFree_v2(uint64_t address) {
    if (address != zone_base(zone_of(address)) || !bytes_at(address, 1))
        return CUDA_ERROR_INVALID_VALUE;
    free(bytes_at(address, 1));
    device.allocations.items[zone_of(address) - ZONE_BUFFERS] = (LaunchContents){0};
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

int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size) {
    return copy(bytes_at(to, size), bytes_at(from, size), size);
}

int cuDriverGetVersion(int *version) {
    *version = 0;
    return CUDA_SUCCESS;
}

int cuDeviceGetAttribute(int *value, int attribute, int ordinal) {
    *value = CACHE_BYTES;
    return valid_if(attribute == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE && ordinal == 0);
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
    EACH_OF (allocation, device.allocations)
        free((void *)allocation->bytes);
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
