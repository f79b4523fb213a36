#include "programs/bench/device.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void device_tell(const BenchDevice *device, const BenchNews *news) {
    if (write(device->channel, news, sizeof *news) != sizeof *news)
        _exit(EXIT_FAILURE);
}

void device_fail(const BenchDevice *device, const char *what, const char *why) {
    BenchNews news = {.kind = NEWS_FAILURE};
    snprintf(news.text, sizeof news.text, "%.100s%s%s", what, what[0] ? ": " : "", why);
    device_tell(device, &news);
    _exit(EXIT_FAILURE);
}

void device_require(const BenchDevice *device, int error, const char *what) {
    if (error != CUDA_SUCCESS)
        device_fail(device, what, cuda_error_text(&device->cuda, error));
}

void device_turn_to(const BenchDevice *device, BenchSide side) {
    device_tell(device, &(BenchNews){.kind = NEWS_STEP, .side = side});
}

static void add_variable(BenchDevice *device, DeviceModule *module, const char *name) {
    DeviceVariable variable = {.name = name};
    int error =
        device->cuda.cuModuleGetGlobal_v2(&variable.address, &variable.size, module->handle, name);
    if (error == CUDA_ERROR_NOT_FOUND) /* ptxas may drop one that no code uses */
        return;
    device_require(device, error, name);
    uint8_t *initial = arena_take(&device->arena, variable.size);
    DEVICE_CALL(device, cuMemcpyDtoH_v2, initial, variable.address, variable.size);
    variable.initial = initial;
    PUSH(&device->arena, module->variables, variable);
}

static bool is_device_data(const Symbol *symbol) {
    return (symbol->space == SPACE_GLOBAL || symbol->space == SPACE_CONST) && symbol->size > 0 &&
           symbol->type.kind != CLASS_OPAQUE;
}

const DeviceModule *device_module(BenchDevice *device, const BenchPair *pair, BenchSide side) {
    const LoadedModule *source = side == BENCH_AFTER ? pair->after : pair->before;
    bool is_control = side == BENCH_CONTROL;
    EACH_POINTER (module, device->modules)
        if (module->source == source && module->is_control == is_control)
            return module;
    DeviceModule *module = NEW(&device->arena, DeviceModule);
    *module = (DeviceModule){source, is_control};
    device_require(device, device->cuda.cuModuleLoadData(&module->handle, source->input.bytes),
                   source->name);
    EACH_POINTER (symbol, source->module->symbols)
        if (is_device_data(symbol))
            add_variable(device, module, symbol->name->text);
    PUSH(&device->arena, device->modules, module);
    return module;
}

const DeviceVariable *device_variable(const DeviceModule *module, const char *name) {
    EACH_OF (variable, module->variables)
        if (strcmp(variable->name, name) == 0)
            return variable;
    return NULL;
}
