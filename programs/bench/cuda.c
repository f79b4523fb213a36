#include "programs/bench/cuda.h"

#include <dlfcn.h>
#include <string.h>

const char *cuda_error_text(const Cuda *cuda, int error) {
    const char *text = NULL;
    return cuda->cuGetErrorString(error, &text) == CUDA_SUCCESS && text ? text : "unknown error";
}

static const char *load(Cuda *cuda, const char *library) {
#define AS_ENTRY(name, ...) {#name, &cuda->name},
    const struct {
        const char *name;
        void *member;
    } entries[] = {CUDA_FUNCTIONS(AS_ENTRY)};
#undef AS_ENTRY
    void *handle = dlopen(library, RTLD_NOW);
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        void *function = handle ? dlsym(handle, entries[i].name) : NULL;
        if (!function)
            return dlerror();
        memcpy(entries[i].member, &function, sizeof function);
    }
    return NULL;
}

const char *cuda_open(Cuda *cuda, const char *library) {
    const char *failure = load(cuda, library);
    if (failure)
        return failure;
    void *context = NULL;
    int error = cuda->cuInit(0);
    if (!error)
        error = cuda->cuDriverGetVersion(&cuda->version);
    if (!error)
        error = cuda->cuDeviceGet(&cuda->device, 0);
    if (!error)
        error = cuda->cuDeviceGetName(cuda->device_name, sizeof cuda->device_name, cuda->device);
    if (!error)
        error = cuda->cuDevicePrimaryCtxRetain(&context, cuda->device);
    if (!error)
        error = cuda->cuCtxSetCurrent(context);
    return error ? cuda_error_text(cuda, error) : NULL;
}

void cuda_close(const Cuda *cuda) {
    cuda->cuDevicePrimaryCtxRelease_v2(cuda->device);
}
