#include "programs/bench/workspace.h"

#include "check/exec/symbols.h"

static const uint8_t *bytes_of(const BenchWorkspace *workspace, Arena *arena,
                               const LaunchContents *contents, size_t size) {
    uint8_t *bytes = arena_take(arena, size);
    contents_read(contents, workspace->addresses, 0, bytes, size);
    return bytes;
}

static BenchRegion new_region(Arena *arena, const char *name, const LaunchContents *contents,
                              size_t size) {
    return (BenchRegion){name, contents, size, .expected = arena_take(arena, size),
                         .found = arena_take(arena, size)};
}

static void free_buffers(BenchWorkspace *workspace) {
    for (uint32_t i = 0; workspace->launch && i < workspace->launch->buffers.count; i++) {
        DEVICE_CALL(workspace->device, cuMemFree_v2, workspace->addresses[i]);
        if (workspace->buffers[i].spare)
            DEVICE_CALL(workspace->device, cuMemFree_v2, workspace->buffers[i].spare);
    }
    arena_release(&workspace->launch_arena);
}

/* Without room for it, the buffer is restored from the host, which only takes longer. */
static uint64_t spare_copy(const BenchDevice *device, const uint8_t *bytes, size_t size) {
    uint64_t address = 0;
    int error = device->cuda.cuMemAlloc_v2(&address, size);
    if (error == CUDA_ERROR_OUT_OF_MEMORY)
        return 0;
    device_require(device, error, "cuMemAlloc_v2");
    DEVICE_CALL(device, cuMemcpyHtoD_v2, address, bytes, size);
    return address;
}

static void make_buffers(BenchWorkspace *workspace) {
    Arena *arena = &workspace->launch_arena;
    const ContentsList *list = &workspace->launch->buffers;
    workspace->addresses = NEW_ARRAY(arena, uint64_t, list->count + 1);
    workspace->buffers = NEW_ARRAY(arena, BenchRegion, list->count + 1);
    for (uint32_t i = 0; i < list->count; i++)
        DEVICE_CALL(workspace->device, cuMemAlloc_v2, &workspace->addresses[i],
                    list->items[i].size);
    for (uint32_t i = 0; i < list->count; i++) {
        const LaunchContents *contents = &list->items[i];
        const uint8_t *initial = bytes_of(workspace, arena, contents, contents->size);
        BenchRegion *buffer = &workspace->buffers[i];
        *buffer = new_region(arena, contents->name, contents, contents->size);
        buffer->spare = spare_copy(workspace->device, initial, contents->size);
        for (unsigned side = 0; side < BENCH_SIDES; side++) {
            buffer->address[side] = workspace->addresses[i];
            buffer->initial[side] = initial;
        }
    }
}

static void add_variable(BenchWorkspace *workspace, const DeviceVariable *original,
                         const DeviceModule *const modules[BENCH_SIDES]) {
    Arena *arena = &workspace->pair_arena;
    const LaunchContents *given = contents_named(&workspace->launch->variables, original->name);
    const uint8_t *bytes = given ? bytes_of(workspace, arena, given, original->size) : NULL;
    BenchRegion region = new_region(arena, original->name, given, original->size);
    for (unsigned side = 0; side < BENCH_SIDES; side++) {
        const DeviceVariable *variable = device_variable(modules[side], original->name);
        if (!variable || variable->size != original->size)
            continue;
        region.address[side] = variable->address;
        region.initial[side] = given ? bytes : variable->initial;
    }
    PUSH(arena, workspace->regions, region);
}

static const DeviceModule *load_side(BenchWorkspace *workspace, const BenchPair *pair,
                                     BenchSide side) {
    BenchDevice *device = workspace->device;
    const KernelLaunch *launch = pair->launch;
    device_turn_to(device, side);
    const DeviceModule *module = device_module(device, pair, side);
    DEVICE_CALL(device, cuModuleGetFunction, &workspace->functions[side], module->handle,
                launch->kernel);
    if (launch->dynamic_shared)
        DEVICE_CALL(device, cuFuncSetAttribute, workspace->functions[side],
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->dynamic_shared);
    EACH_OF (given, launch->variables)
        if (!device_variable(module, given->name))
            device_fail(device, given->name, "the driver finds no such variable");
    return module;
}

static void make_arguments(BenchWorkspace *workspace, const Module *module) {
    const KernelLaunch *launch = workspace->launch;
    const SymbolList *inputs = &find_module_symbol(module, launch->kernel)->function->inputs;
    workspace->arguments = NEW_ARRAY(&workspace->pair_arena, void *, inputs->count + 1);
    for (uint32_t i = 0; i < inputs->count; i++)
        workspace->arguments[i] =
            (void *)bytes_of(workspace, &workspace->pair_arena, &launch->arguments.items[i],
                             declared_size(inputs->items[i]));
}

void workspace_enter(BenchWorkspace *workspace, const BenchPair *pair) {
    workspace->launch_arena.heap = workspace->pair_arena.heap = workspace->device->arena.heap;
    device_turn_to(workspace->device, BENCH_BEFORE);
    if (workspace->launch != pair->launch) {
        free_buffers(workspace);
        workspace->launch = pair->launch;
        make_buffers(workspace);
    }
    arena_release(&workspace->pair_arena);
    workspace->regions.count = workspace->regions.capacity = 0;
    const DeviceModule *modules[BENCH_SIDES];
    for (unsigned side = 0; side < BENCH_SIDES; side++)
        modules[side] = load_side(workspace, pair, side);
    for (uint32_t i = 0; i < pair->launch->buffers.count; i++)
        PUSH(&workspace->pair_arena, workspace->regions, workspace->buffers[i]);
    EACH_OF (variable, modules[BENCH_BEFORE]->variables)
        add_variable(workspace, variable, modules);
    make_arguments(workspace, pair->before->module);
}

void workspace_restore(const BenchWorkspace *workspace, const BenchRegion *region, BenchSide side) {
    uint64_t address = region->address[side];
    if (region->spare)
        DEVICE_CALL(workspace->device, cuMemcpyDtoD_v2, address, region->spare, region->size);
    else if (address)
        DEVICE_CALL(workspace->device, cuMemcpyHtoD_v2, address, region->initial[side],
                    region->size);
}

void workspace_launch(const BenchWorkspace *workspace, BenchSide side) {
    const KernelLaunch *launch = workspace->launch;
    DEVICE_CALL(workspace->device, cuLaunchKernel, workspace->functions[side], launch->grid[0],
                launch->grid[1], launch->grid[2], launch->block[0], launch->block[1],
                launch->block[2], launch->dynamic_shared, NULL, workspace->arguments, NULL);
}

void workspace_wait(const BenchWorkspace *workspace) {
    const BenchDevice *device = workspace->device;
    device_require(device, device->cuda.cuCtxSynchronize(), workspace->launch->kernel);
}
