"""Small modules for the tests of ptxopt-check."""

from tools import kernels
from tools.paths import CACHE, TESTS

FOLDER = TESTS / "checker"
HEADER = ".version 8.3\n.target sm_90\n.address_size 64\n"


def module(body, before="", parameters=""):
    """A kernel `k` whose pointers are in `in` and `out` and whose integer is in `n`, with `i` for
    the thread's index, and spare registers p0-p3, h0-h3, r0-r7, f0-f3 and a0-a3."""
    return f"""{HEADER}{before}
.visible .entry k(.param .u64 in_, .param .u64 out_, .param .u32 n_{parameters})
{{
.reg .pred p<4>; .reg .b16 h<4>; .reg .b32 r<8>, n, i; .reg .f32 f<4>; .reg .b64 a<4>, in, out;
ld.param.u64 in, [in_]; ld.param.u64 out, [out_]; ld.param.u32 n, [n_]; mov.u32 i, %tid.x;
{body}
ret;
}}
""".encode()


def edited(ptx, old, new):
    assert old.encode() in ptx
    return ptx.replace(old.encode(), new.encode())


def compiled(name, producer, *flags):
    """The PTX of a source in FOLDER."""
    command = [*kernels.compiler(producer), f"-I{kernels.FOLDER}", *flags]
    output = CACHE / "checker" / producer / f"{name}{''.join(flags)}.ptx"
    prelude = kernels.FOLDER / "prelude.h"
    return kernels.compiled(command, FOLDER / f"{name}.cu", output, prelude).read_bytes()
