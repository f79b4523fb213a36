/* Borrows the C++ runtime's demangler. It is loaded on first use, because linking against it
 * would make every run take twice as long to start. */
#include "programs/shared/demangle.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef char *CxaDemangle(const char *name, char *buffer, size_t *length, int *status);

static CxaDemangle *load_demangler(void) {
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
    CxaDemangle *function = NULL;
    for (size_t i = 0; !function && i < sizeof runtimes / sizeof *runtimes; i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY);
        void *symbol = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
        memcpy(&function, &symbol, sizeof function);
    }
    return function;
}

char *demangle(const char *name, void *context) {
    static _Thread_local CxaDemangle *function;
    static _Thread_local bool is_loaded;
    (void)context;
    /* Without the prefix, a kernel named `f` would be read as the type `float`. */
    if (strncmp(name, "_Z", 2) != 0)
        return NULL;
    if (!is_loaded) {
        function = load_demangler();
        is_loaded = true;
    }
    int status = 0;
    return function ? function(name, NULL, NULL, &status) : NULL;
}
