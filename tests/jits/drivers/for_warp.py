"""Warp's kernels, each in a module of its own, as its cache holds them for a launch."""

from pathlib import Path

import warp as wp

wp.config.log_level = wp.LOG_WARNING
wp.init()


@wp.kernel(module=wp.get_module("one"), enable_backward=False)
def copy(source: wp.array(dtype=float), target: wp.array(dtype=float), step: int):
    target[wp.tid()] = source[wp.tid() // step]
    target[wp.tid() + 512] = source[wp.tid() + 512]
    target[wp.tid() + 1024] = source[wp.tid() + 1024]


@wp.kernel(module=wp.get_module("two"), enable_backward=False)
def copy_too(source: wp.array(dtype=float), target: wp.array(dtype=float), step: int):
    target[wp.tid()] = source[wp.tid() * step] + 1.0


def load(name="copy", use_ptx=False, **options):
    module = (globals()[name] if isinstance(name, str) else name).module
    if options:
        wp.set_module_options(options, module)
    [path] = wp.compile_aot_module(module, arch=90, use_ptx=use_ptx)
    return Path(path).read_bytes()
