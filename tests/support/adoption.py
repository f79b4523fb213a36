"""What the tests of the programs, the wrappers and the package share."""

import os
import re
import subprocess
from pathlib import Path

from tools import install, kernels

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"

# With --restrict, its load becomes ld.global.nc.
COPY_KERNEL = """
.visible .entry NAME(.param .u64 from, .param .u64 to)
{
	.reg .b32 %r<2>;
	.reg .b64 %rd<5>;
	ld.param.u64 %rd1, [from];
	ld.param.u64 %rd2, [to];
	cvta.to.global.u64 %rd3, %rd1;
	cvta.to.global.u64 %rd4, %rd2;
	ld.global.u32 %r1, [%rd3];
	st.global.u32 [%rd4], %r1;
	ret;
}
"""


def module_of(*names):
    return HEADER + "".join(COPY_KERNEL.replace("NAME", name) for name in names)


COPY = module_of("copy")
NVCC = ("nvcc", "-arch=sm_90")
PROMOTED = {("sm_90", "copy")}
NC = "ld.global.nc"


def greedy_kernel():
    """With --restrict its loads are merged, and 60 values wait in registers for a second use."""
    steps = [
        f"ld.global.u32 %r1, [%rd1+{4 * i}]; mad.lo.u32 %r2, %r2, %r1, %r1;"
        f"st.global.u32 [%rd2+{4 * i + 256 * turn}], %r2;"
        for turn in range(2)
        for i in range(60)
    ]
    return (
        ".entry greedy(.param .u64 a, .param .u64 b) {\n.reg .b32 %r<3>; .reg .b64 %rd<3>;\n"
        "mov.u32 %r2, %tid.x;\n"
        "ld.param.u64 %rd1, [a]; cvta.to.global.u64 %rd1, %rd1;\n"
        "ld.param.u64 %rd2, [b]; cvta.to.global.u64 %rd2, %rd2;\n" + "\n".join(steps) + "\nret; }\n"
    )


def environment(**variables):
    return {**os.environ, **{name: str(value) for name, value in variables.items()}}


def call(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def script(path: Path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def clang_with_cuda():
    """clang 22 with the toolkit's headers and programs."""
    toolkit = f"--cuda-path={install.cuda_home()}"
    return [kernels.clang("22"), toolkit, "-Wno-unknown-cuda-version", "-O2"]


def clang():
    """Without the toolkit's headers, which take it seconds to read."""
    flags = ["-nocudainc", "-nocudalib", "-include", str(kernels.FOLDER / "prelude.h")]
    return (*clang_with_cuda(), *flags, "--cuda-gpu-arch=sm_90", "--cuda-include-ptx=all")


def non_coherent_kernels(binary):
    """The (architecture, kernel) pairs whose SASS has a non-coherent load."""
    found = set()
    for image in call("cuobjdump", "-sass", binary).split("code for ")[1:]:
        for function in image.split("Function : ")[1:]:
            if re.search(r"LDG\S*\.CONSTANT", function):
                found.add((image.split()[0], function.split()[0]))
    return found


def embedded_ptx(binary):
    return call("cuobjdump", "-ptx", binary)


def stack_sizes(binary):
    usage = call("cuobjdump", "-res-usage", binary)
    return {name: int(size) for name, size in re.findall(r"Function (\S+):\n.*STACK:(\d+)", usage)}
