"""Numba's kernels, on a device that only notes what is loaded and launched."""

from types import SimpleNamespace

import numpy as np
from numba import cuda
from numba.cuda import codegen, dispatcher

launched = []


class Function:
    def __init__(self, module):
        self.module, self.carveout = module, None

    def set_shared_memory_carveout(self, carveout):
        self.carveout = carveout


class Module:
    initialized = True

    def __init__(self, image, *callbacks):
        self.cubin = bytes(image.code)

    def get_function(self, name):
        return Function(self)


device = SimpleNamespace(id=0, compute_capability=(9, 0))
context = SimpleNamespace(device=device, create_module_image=Module)
codegen.devices = SimpleNamespace(get_context=lambda: context)
dispatcher.get_current_device = lambda: device
dispatcher.config.CUDA_LOW_OCCUPANCY_WARNINGS = False


def launch(self, *arguments):
    launched.append(self._codelibrary.get_cufunc())


dispatcher._Kernel.launch = launch


@cuda.jit(cache=True)
def copy(source, target, step):
    index = cuda.grid(1)
    target[index] = source[index // step]
    target[index + 512] = source[index + 512]
    target[index + 1024] = source[index + 1024]


@cuda.jit(cache=True)
def copy_too(source, target, step):
    index = cuda.grid(1)
    target[index] = source[index * step] + 1


def load(name="copy", **options):
    kernel = globals()[name] if isinstance(name, str) else name
    if options:
        kernel = cuda.jit(**options)(kernel.py_func)
    array = np.zeros(8, np.float32)
    kernel[1, 8](array, array.copy(), np.int32(3))
    return launched[-1].module.cubin
