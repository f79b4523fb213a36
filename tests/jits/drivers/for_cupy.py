"""CuPy's kernels, on a device that only notes what is loaded and launched."""

import ctypes

import no_gpu
from cupy_backends.cuda.api import driver

SHARED_BYTES, DYNAMIC_BYTES, CARVEOUT = 1, 8, 9  # of CUfunction_attribute
USUAL = {SHARED_BYTES: 0, DYNAMIC_BYTES: 48 * 1024, CARVEOUT: -1}
modules, launched, attributes = [None], [], {}


def load_module(image):
    # CuPy cuts the last byte off NVRTC's cubin; the driver finds the NUL that ends a `bytes`.
    modules.append(image + b"\0")
    return len(modules) - 1


def get_attribute(which, function):
    return attributes.get((function, which), USUAL[which])


def set_attribute(function, which, value):
    attributes[function, which] = value


# A function's handle is its module's, which is a place in `modules`.
number, handle, anything = ctypes.c_int, ctypes.c_ssize_t, ctypes.py_object
no_gpu.install()
no_gpu.replace(driver, "moduleLoadData", handle, load_module, anything)
no_gpu.replace(driver, "moduleGetFunction", handle, lambda module: module, handle)
no_gpu.replace(driver, "launchKernel", anything, launched.append, handle)
no_gpu.replace(driver, "funcGetAttribute", number, get_attribute, number, handle)
no_gpu.replace(driver, "funcSetAttribute", anything, set_attribute, handle, number, number)

import cupy as cp  # noqa: E402

SOURCE = """extern "C" __global__ void %s(float *source, float *target, int step) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    target[index] = %s;
    target[index + 512] = source[index + 512];
    target[index + 1024] = source[index + 1024];
}"""
copy = cp.RawKernel(SOURCE % ("copy", "source[index / step]"), "copy")
copy_too = cp.RawKernel(SOURCE % ("copy_too", "source[index * step] + 1"), "copy_too")
array = cp.empty(8, cp.float32)


def last_launched():
    return modules[launched[-1]]


def load(name="copy", options=()):
    kernel = globals()[name] if isinstance(name, str) else name
    if options:
        kernel = cp.RawKernel(kernel.code, kernel.name, options)
    kernel((1,), (8,), (array, array, cp.int32(3)))
    return last_launched()
