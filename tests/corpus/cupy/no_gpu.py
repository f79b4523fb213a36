"""Lets CuPy run with no GPU: memory is only addresses, and a launch does nothing.

CuPy's compiled modules reach CUDA through tables of C functions, which they read when they are
imported. So `install` must come before `import cupy`.
"""

import ctypes
import itertools

from cupy_backends.cuda.api import driver, runtime

ATTRIBUTES = {75: 9, 76: 0}  # cudaDevAttrComputeCapabilityMajor and Minor.
API = ctypes.pythonapi
API.PyCapsule_SetPointer.argtypes = [ctypes.py_object, ctypes.c_void_p]
callbacks = []  # The tables hold no reference to them.


def replace(module, name, result, answer, *parameters):
    """`parameters` are the types of as many arguments as `answer` takes."""
    callbacks.append(ctypes.PYFUNCTYPE(result, *parameters)(answer))
    API.PyCapsule_SetPointer(module.__pyx_capi__[name], callbacks[-1])
    setattr(module, name, lambda *arguments: answer(*arguments[: len(parameters)]))


def install():
    """Returns a list, which gets each module that CuPy would load."""
    number, address, anything = ctypes.c_int, ctypes.c_ssize_t, ctypes.py_object
    addresses, loaded = itertools.count(1 << 40, 1 << 36), []

    def load(image):
        loaded.append(image)
        return 1

    replace(runtime, "getDevice", number, lambda: 0)
    replace(runtime, "getDeviceCount", number, lambda: 1)
    replace(runtime, "deviceGetAttribute", number, ATTRIBUTES.__getitem__, number)
    replace(runtime, "malloc", address, lambda: next(addresses))
    replace(driver, "ctxGetCurrent", address, lambda: 1)
    replace(driver, "moduleLoadData", address, load, anything)
    replace(driver, "moduleGetFunction", address, lambda: 1)
    for name in ("_ensure_context", "setDevice", "free", "memsetAsync", "memcpyAsync"):
        replace(runtime, name, anything, lambda: None)
    for name in ("launchKernel", "moduleUnload"):
        replace(driver, name, anything, lambda: None)
    return loaded
