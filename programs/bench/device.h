/* An open GPU and the modules on it. A fault spoils the driver for the whole process, so a failed
 * call is reported and ends the process. */
#ifndef PROGRAMS_BENCH_DEVICE_H
#define PROGRAMS_BENCH_DEVICE_H

#include "programs/bench/cuda.h"
#include "programs/bench/news.h"

typedef struct DeviceVariable {
    const char *name;
    uint64_t address;
    size_t size;
    const uint8_t *initial; /* as the module was loaded */
} DeviceVariable;

typedef struct DeviceModule {
    const LoadedModule *source;
    bool is_control;
    void *handle;
    LIST(DeviceVariable) variables;
} DeviceModule;

typedef struct BenchDevice {
    Cuda cuda;
    Arena arena;
    int channel; /* for the news */
    LIST(DeviceModule *) modules;
} BenchDevice;

void device_tell(const BenchDevice *device, const BenchNews *news);
_Noreturn void device_fail(const BenchDevice *device, const char *what, const char *why);
void device_require(const BenchDevice *device, int error, const char *what);

#define DEVICE_CALL(device, name, ...)                                                             \
    device_require(device, (device)->cuda.name(__VA_ARGS__), #name)

/* Says whose fault a failure or a silence from here on is. */
void device_turn_to(const BenchDevice *device, BenchSide side);

/* The driver compiles it the first time. */
const DeviceModule *device_module(BenchDevice *device, const BenchPair *pair, BenchSide side);

/* NULL if the module has none of this name. */
const DeviceVariable *device_variable(const DeviceModule *module, const char *name);

#endif
