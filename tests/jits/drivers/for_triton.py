"""Triton's kernels, which go through its caches as in a launch."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


class Hopper:
    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)


triton.runtime.driver.set_active(Hopper())


@triton.jit
def copy(source, target, step):
    index = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(target + index, tl.load(source + index // step))
    tl.store(target + index + 512, tl.load(source + index + 512))
    tl.store(target + index + 1024, tl.load(source + index + 1024))


@triton.jit
def copy_too(source, target, step):
    index = tl.program_id(0) * 128 + tl.arange(0, 128)
    tl.store(target + index, tl.load(source + index * step) + 1)


def load(name="copy", **options):
    tensor = triton.MockTensor(tl.float32)
    return globals()[name].warmup(tensor, tensor, 3, grid=(1,), **options).kernel
