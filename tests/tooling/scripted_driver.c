/* Found before the stand-in driver, which it links to, and gives it what the executor lacks: a
 * timer, and ways to go wrong. Comments in a module say how it behaves:
 *
 *   // takes: 9 2 4     its times in microseconds, round and round
 *   // again: 5         those of its second load
 *   // varies          each load leaves other bytes at its second argument
 *   // on load: hang    likewise `on launch:`, with `hang`, `crash`, `lose the device`, `print` or
 *                       `dawdle`
 *
 * It writes each launch, event and copy within the device to the file `calls`. */
#define _GNU_SOURCE

#include "programs/bench/cuda.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_PROTOTYPE(name, ...) int name(__VA_ARGS__);
CUDA_FUNCTIONS(AS_PROTOTYPE)
#define STAND_IN(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum { MOST = 4096, CUDA_ERROR_NO_DEVICE = 100 };

typedef struct Loaded {
    void *handle;
    const char *text, *times, *next_time;
} Loaded;

typedef struct Entry {
    void *handle;
    const char *name;
    Loaded *module;
} Entry;

static Loaded modules[MOST];
static Entry entries[MOST];
static const Entry *launched;
static int module_count, entry_count, allocation_count;

static void note(const char *what, long number) {
    FILE *calls = fopen("calls", "a");
    fprintf(calls, "%s %ld\n", what, number);
    fclose(calls);
}

static void misbehave(const char *text, const char *when) {
    const char *how = strstr(text, when);
    if (!how)
        return;
    how += strlen(when);
    note("misbehaves", 0);
    if (strncmp(how, "print", 5) == 0)
        puts("from a kernel");
    if (strncmp(how, "dawdle", 6) == 0)
        usleep(5000);
    if (strncmp(how, "lose the device", 15) == 0)
        fclose(fopen("lost", "w"));
    if (strncmp(how, "crash", 5) == 0 || access("lost", F_OK) == 0)
        raise(SIGKILL);
    while (strncmp(how, "hang", 4) == 0)
        pause();
}

int cuInit(unsigned flags) {
    note("init", flags);
    return access("lost", F_OK) == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

int cuDriverGetVersion(int *version) {
    *version = 13020;
    return CUDA_SUCCESS;
}

int cuModuleLoadData(void **module, const void *image) {
    note("load", module_count);
    misbehave(image, "// on load: ");
    if (strstr(image, ".entry sweep")) {
        FILE *copy = fopen("timer.ptx", "w");
        fputs(image, copy);
        fclose(copy);
    }
    const char *times = strstr(image, "// takes:");
    for (int i = 0; i < module_count; i++)
        if (modules[i].text == image && strstr(image, "// again:"))
            times = strstr(image, "// again:");
    times = times ? strchr(times, ':') + 1 : "100";
    int error = STAND_IN(cuModuleLoadData)(module, image);
    modules[module_count++] = (Loaded){*module, image, times, times};
    return error;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    int error = STAND_IN(cuModuleGetFunction)(function, module, name);
    for (int i = 0; i < module_count; i++)
        if (modules[i].handle == module)
            entries[entry_count++] = (Entry){*function, name, &modules[i]};
    return error;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                   void *stream, void **arguments, void **extra) {
    launched = entries;
    while (launched->handle != function)
        launched++;
    bool is_sweep = strcmp(launched->name, "sweep") == 0;
    note(launched->name, is_sweep ? *(long *)arguments[1] : launched->module - modules);
    misbehave(launched->module->text, "// on launch: ");
    if (strcmp(launched->name, "delay") == 0) /* the executor's clock stands still */
        return CUDA_SUCCESS;
    int error = STAND_IN(cuLaunchKernel)(function, grid_x, grid_y, grid_z, block_x, block_y,
                                         block_z, shared, stream, arguments, extra);
    if (!error && strstr(launched->module->text, "// varies"))
        error = STAND_IN(cuMemcpyHtoD_v2)(*(uint64_t *)arguments[1], &launched, sizeof launched);
    return error;
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
    const char *most = getenv("MOST_ALLOCATIONS");
    note("allocate", (long)size);
    if (most && allocation_count++ >= strtol(most, NULL, 10))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return STAND_IN(cuMemAlloc_v2)(address, size);
}

int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t size) {
    note("copy", (long)size);
    return STAND_IN(cuMemcpyDtoD_v2)(to, from, size);
}

int cuEventRecord(void *event, void *stream) {
    note("event", 0);
    return event && !stream ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
    Loaded *module = launched->module;
    char *rest = NULL;
    *milliseconds = strtof(module->next_time, &rest) / 1000;
    module->next_time = *rest == ' ' ? rest : module->times;
    return start && end ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
