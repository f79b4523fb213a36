/* The part of the CUDA driver's interface that the benchmark needs. The driver is loaded at run
 * time, so building takes no CUDA toolkit. */
#ifndef PROGRAMS_BENCH_CUDA_H
#define PROGRAMS_BENCH_CUDA_H

#include <stddef.h>
#include <stdint.h>

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_INVALID_PTX = 218,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_LAUNCH_FAILED = 719,
    CUDA_ERROR_NOT_SUPPORTED = 801,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
};

/* Contexts, modules, functions, streams and events are all opaque pointers. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit, unsigned flags)                                                                      \
    X(cuGetErrorString, int error, const char **text)                                              \
    X(cuDriverGetVersion, int *version)                                                            \
    X(cuDeviceGet, int *device, int ordinal)                                                       \
    X(cuDeviceGetName, char *name, int size, int device)                                           \
    X(cuDeviceGetAttribute, int *value, int attribute, int device)                                 \
    X(cuDevicePrimaryCtxRetain, void **context, int device)                                        \
    X(cuDevicePrimaryCtxRelease_v2, int device)                                                    \
    X(cuCtxSetCurrent, void *context)                                                              \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuModuleLoadData, void **module, const void *image)                                          \
    X(cuModuleGetFunction, void **function, void *module, const char *name)                        \
    X(cuModuleGetGlobal_v2, uint64_t *address, size_t *size, void *module, const char *name)       \
    X(cuFuncSetAttribute, void *function, int attribute, int value)                                \
    X(cuMemAlloc_v2, uint64_t *address, size_t size)                                               \
    X(cuMemFree_v2, uint64_t address)                                                              \
    X(cuMemcpyHtoD_v2, uint64_t to, const void *from, size_t size)                                 \
    X(cuMemcpyDtoH_v2, void *to, uint64_t from, size_t size)                                       \
    X(cuMemcpyDtoD_v2, uint64_t to, uint64_t from, size_t size)                                    \
    X(cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,           \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared, void *stream,         \
      void **arguments, void **extra)                                                              \
    X(cuEventCreate, void **event, unsigned flags)                                                 \
    X(cuEventRecord, void *event, void *stream)                                                    \
    X(cuEventElapsedTime, float *milliseconds, void *start, void *end)

typedef struct Cuda {
#define AS_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
    CUDA_FUNCTIONS(AS_MEMBER)
#undef AS_MEMBER
    char device_name[256];
    int device, version;
} Cuda;

/* Loads the driver and makes its first device current. Returns NULL, or why there is none. */
const char *cuda_open(Cuda *cuda, const char *library);
void cuda_close(const Cuda *cuda);
const char *cuda_error_text(const Cuda *cuda, int error);

#endif
